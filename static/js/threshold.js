// Shows one of the stops that came with the page. The server worked out every figure; this only formats them.

const byId = (id) => document.getElementById(id);
const form = byId("threshold");
const stops = JSON.parse(byId("stops").textContent);
const inForce = stops[form.dataset.inForce];
const margins = stops.filter((stop) => stop.margin !== null);
const [slider, target, daily, plot, line] = ["margin", "target", "daily", "plot", "line"].map(byId);
let chosen;

const digits = (options) => new Intl.NumberFormat("en", options).format;
const count = digits({ maximumFractionDigits: 0 });
const few = digits({ maximumFractionDigits: 1 });
const FORMATS = {
  count,
  percent: digits({ style: "percent", minimumFractionDigits: 1 }),
  margin: digits({ minimumFractionDigits: 2, maximumFractionDigits: 3 }),
  daily(share) {
    const photos = share * Math.max(daily.valueAsNumber || 0, 0);
    return photos < 10 ? few(photos) : count(photos);
  },
};

function fill(parent, valueOf) {
  for (const element of parent.querySelectorAll("[data-figure]")) {
    const value = valueOf(element.dataset.figure);
    element.textContent = value === null ? "–" : (FORMATS[element.dataset.format] ?? String)(value);
  }
}

function showTags(stop) {
  for (const row of byId("tags").tBodies[0].rows) {
    const { tag, column } = row.dataset;
    const [reason, own] = [stop.heldBack[tag], stop.raised[tag]];
    const note = own ? `Needs a margin of ${FORMATS.margin(own)} to be accurate enough.` : "";
    fill(row, (name) => stop[name][column]);
    row.querySelector("progress").value = stop.tagCoverage[column] ?? 0;
    row.querySelector("[data-reason]").textContent = reason ? `Held back. ${reason}` : note;
  }
}

function showPlace(stop) {
  for (const name of ["handle", "mark"]) {
    const [x, y] = stop[name];
    byId(name).setAttribute("cx", `${x}%`);
    byId(name).setAttribute("cy", `${y ?? 0}%`);
  }
  for (const end of ["x1", "x2"]) byId("rule").setAttribute(end, `${stop.handle[0]}%`);
}

function showControls(stop) {
  slider.value = margins.indexOf(nearest((other) => other.margin - (stop.threshold ?? 1)));
  const spoken = ["accuracy", "coverage"].map((name) => `${name} ${FORMATS.percent(stop[name] ?? 0)}`);
  slider.ariaValueText = stop.threshold === null ? "None" : [FORMATS.margin(stop.threshold), ...spoken].join(", ");
  target.value = stop.margin === null ? stops.indexOf(stop) : "";
  form.querySelector("[name=target]").value = stop.target;
  form.querySelector("[name=margin]").value = stop.margin ?? "";
  byId("apply").disabled = stop === inForce;
  line.value = stop.threshold ?? "";
  line.dispatchEvent(new Event("change"));
}

function show(stop) {
  chosen = stop;
  const holds = {
    ...stop,
    changed: stop !== inForce,
    inForce: stop === inForce,
    heldBack: stop.tagged > 0 && stop.mark[0] !== stop.handle[0],
  };
  for (const element of form.querySelectorAll("[data-when]")) element.toggleAttribute("hidden", !holds[element.dataset.when]);
  fill(form, (name) => stop[name]);
  showTags(stop);
  showPlace(stop);
  showControls(stop);
}

function nearest(distance) {
  return margins.reduce((best, stop) => (Math.abs(distance(stop)) < Math.abs(distance(best)) ? stop : best));
}

function drag(event) {
  if (event.type === "pointerdown") plot.setPointerCapture(event.pointerId);
  else if (!plot.hasPointerCapture(event.pointerId)) return;
  const { left, width } = plot.getBoundingClientRect();
  show(nearest((stop) => stop.handle[0] - (100 * (event.clientX - left)) / width));
}

plot.addEventListener("pointerdown", drag);
plot.addEventListener("pointermove", drag);
slider.addEventListener("input", () => show(margins[slider.value]));
target.addEventListener("input", () => show(stops[target.value]));
daily.addEventListener("input", () => show(chosen));
// Enter in a form's field would otherwise press Apply.
daily.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
byId("reset").addEventListener("click", () => {
  show(inForce);
  slider.focus();
});

slider.max = margins.length - 1;
show(stops[form.dataset.chosen]);
