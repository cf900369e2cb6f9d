// Lets a question's crop region be drawn on a photo. The four fields hold it, in percent.

const fieldset = document.getElementById("crop");
const fields = [...fieldset.querySelectorAll("input")];
const photo = fieldset.querySelector(".crop");
let start;

function draw() {
  const [left, top, right, bottom] = fields.map((field) => field.valueAsNumber);
  if (photo) photo.lastElementChild.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
}

function set(edges) {
  for (const [index, field] of fields.entries()) field.value = edges[index];
  draw();
}

function place({ clientX, clientY }) {
  const { left, top, width, height } = photo.getBoundingClientRect();
  const shares = [(clientX - left) / width, (clientY - top) / height];
  return shares.map((share) => Math.round(100 * Math.min(Math.max(share, 0), 1)));
}

photo?.addEventListener("pointerdown", (event) => {
  photo.setPointerCapture(event.pointerId);
  start = place(event);
});
photo?.addEventListener("pointermove", (event) => {
  if (!photo.hasPointerCapture(event.pointerId)) return;
  const [[x1, y1], [x2, y2]] = [start, place(event)];
  if (x1 !== x2 && y1 !== y2) set([Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)]);
});
fieldset.addEventListener("input", draw);
fieldset.querySelector("button").addEventListener("click", () => set([0, 0, 100, 100]));
draw();
