// The grid: a sheet of photos at a time.

import { Deck } from "./deck.js";
import { listenForKeys } from "./keys.js";
import { tend } from "./picture.js";

const deck = new Deck(1);
const boxes = () => [...(deck.step?.querySelectorAll("[type=checkbox]") ?? [])];

function count() {
  const ticked = boxes().filter((box) => box.checked).length;
  const label = ticked ? `Confirm ${ticked} photo${ticked === 1 ? "" : "s"}` : "Leave all of these";
  deck.step.querySelector(".suggested span").textContent = label;
}

function tickAll() {
  const all = boxes().every((box) => box.checked);
  for (const box of boxes()) box.checked = !all;
  count();
}

function move(event) {
  const list = deck.step?.querySelector("ul");
  const columns = list && getComputedStyle(list).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step) return;
  event.preventDefault();
  const from = boxes().indexOf(event.target);
  const box = boxes()[from < 0 ? 0 : from + step];
  box?.focus();
  box?.closest("li").scrollIntoView({ block: "nearest" });
}

const tendAll = () => deck.element.querySelectorAll(".picture").forEach(tend);
for (const name of ["shown", "change"]) deck.element.addEventListener(name, count);
for (const name of ["shown", "htmx:afterRequest"]) deck.element.addEventListener(name, tendAll);
deck.element.addEventListener("click", ({ target }) => target.closest(".tick-all") && tickAll());
listenForKeys(deck, { otherwise: move });
deck.start();
