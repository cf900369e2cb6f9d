// Typing to find any tag.

const MOVES = { ArrowDown: 1, ArrowUp: -1 };

export function listenForFinding(deck) {
  deck.element.addEventListener("input", ({ target }) => target.matches(".find") && narrow(target));
  deck.element.addEventListener("keydown", (event) => event.target.matches(".find") && steer(event, deck));
  deck.element.addEventListener("shown", () => clear(deck.step.querySelector(".find")));
}

/** A letter that is typed anywhere starts a search. */
export function startFinding(event, deck) {
  const input = deck.step?.querySelector(".find");
  if (!input || !/^[\p{L}/]$/u.test(event.key)) return;
  if (!input.offsetParent) input.closest("[popover]")?.showPopover();
  input.focus();
  if (event.key === "/") event.preventDefault();
}

function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase().trim();
}

/** Lower is better: the whole name, its start, the starts of its words, then anywhere in it. */
function rank(name, typed) {
  const parts = typed.split(/\s+/);
  const words = name.split(/[\s-]+/);
  return [
    name === typed,
    name.startsWith(typed),
    parts.every((part) => words.some((word) => word.startsWith(part))),
    parts.every((part) => name.includes(part)),
  ].indexOf(true);
}

function chips(input) {
  return [...input.parentElement.querySelectorAll("button")];
}

function narrow(input) {
  const typed = fold(input.value);
  const ranks = new Map(chips(input).map((chip) => [chip, rank(fold(chip.querySelector("span").textContent), typed)]));
  for (const [chip, place] of ranks) chip.hidden = place < 0;
  const [best] = chips(input).filter((chip) => !chip.hidden).sort((a, b) => ranks.get(a) - ranks.get(b));
  mark(input, typed && best);
}

function mark(input, marked) {
  for (const chip of chips(input)) chip.classList.toggle("primary", chip === marked);
  if (marked) marked.scrollIntoView({ block: "nearest" });
}

function clear(input) {
  if (!input?.value) return;
  input.value = "";
  narrow(input);
}

function steer(event, deck) {
  const input = event.target;
  const shown = chips(input).filter((chip) => !chip.hidden);
  const marked = shown.find((chip) => chip.matches(".primary"));
  if (event.isComposing) return;
  if (event.key === "Enter") {
    event.preventDefault();
    marked?.click();
  } else if (event.key in MOVES) {
    event.preventDefault();
    mark(input, shown.at((shown.indexOf(marked) + MOVES[event.key]) % shown.length));
  } else if (event.key === "Escape") {
    clear(input);
    deck.step.focus();
  }
}
