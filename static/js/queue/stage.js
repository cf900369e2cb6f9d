// Zooming, moving around and rotating the photo on screen.

import { tend, turn } from "./picture.js";

const PAN_PIXELS = 120;
const DRAG_PIXELS = 5;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Stage {
  #deck;
  #dragged = 0;

  constructor(deck) {
    this.#deck = deck;
    const on = (name, listener) => deck.element.addEventListener(name, listener);
    on("shown", () => this.#show());
    on("click", (event) => this.#click(event));
    // A tap that closes a drawer does not also zoom.
    on("pointerdown", () => (this.#dragged = document.querySelector(":popover-open") ? Infinity : 0));
    on("pointermove", (event) => this.#drag(event));
    on("submit", (event) => event.target.matches(".tools") && this.#rotate(event));
    on("htmx:afterRequest", () => deck.element.querySelectorAll(".picture").forEach(tend));
  }

  /** While zoomed in, the arrows move around and Escape zooms out. Says whether it used the key. */
  takeKey(event) {
    if (!this.#zoomed || !(event.key in DIRECTIONS || event.key === "Escape")) return false;
    event.preventDefault();
    if (event.key === "Escape") this.#zoom(false);
    else this.#part(".viewport").scrollBy(...DIRECTIONS[event.key].map((sign) => sign * PAN_PIXELS));
    return true;
  }

  #part(selector) {
    return this.#deck.card?.querySelector(selector);
  }

  get #zoomed() {
    return this.#part(".zoom")?.ariaPressed === "true";
  }

  #show() {
    const { card, step } = this.#deck;
    for (const region of card.querySelectorAll(".region")) {
      region.toggleAttribute("hidden", region.dataset.question !== step.elements.question.value);
    }
    tend(this.#part(".picture"));
    // Decoded now, it can be painted in the very frame of the next key press.
    card.nextElementSibling?.querySelector("img").decode().catch(() => {});
  }

  #click({ target, clientX, clientY }) {
    if (target.closest(".zoom")) this.#zoom(!this.#zoomed);
    else if (target.closest(".original")) this.#loadOriginal(target);
    else if (target.closest(".viewport") && this.#dragged < DRAG_PIXELS) {
      const { left, top, width, height } = this.#part(".viewport").getBoundingClientRect();
      this.#zoom(!this.#zoomed, (clientX - left) / width, (clientY - top) / height);
    }
  }

  /** The point at these shares of the width and height stays where it is. */
  #zoom(zoomed, x = 0.5, y = 0.5) {
    const viewport = this.#part(".viewport");
    this.#part(".zoom").ariaPressed = zoomed;
    viewport.tabIndex = zoomed ? 0 : -1;
    viewport.scrollTo(x * (viewport.scrollWidth - viewport.clientWidth), y * (viewport.scrollHeight - viewport.clientHeight));
  }

  #drag({ target, pointerType, buttons, movementX, movementY }) {
    if (pointerType !== "mouse" || !buttons || !this.#zoomed) return;
    this.#dragged += Math.hypot(movementX, movementY);
    target.closest(".viewport")?.scrollBy(-movementX, -movementY);
  }

  #rotate(event) {
    event.preventDefault();
    const button = event.submitter;
    this.#deck.send(button);
    button.value = (Number(button.value) + 1) % 4;
    turn(this.#part(".picture"), Number(this.#part(".picture").dataset.turn) + 1);
  }

  /** On request only, as it can be many megabytes. */
  async #loadOriginal(button) {
    const picture = this.#part(".picture");
    const preview = picture.querySelector("img");
    const original = Object.assign(preview.cloneNode(), { src: button.value });
    button.disabled = true;
    try {
      await original.decode();
    } catch {
      button.disabled = false;
      return;
    }
    preview.replaceWith(original);
    // The original has none of the turns, and the rotate button's value is one more than it was given.
    turn(picture, Number(button.form.elements.turns.value) + 3);
    button.remove();
  }
}
