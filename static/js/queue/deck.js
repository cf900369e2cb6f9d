// The cards that a reviewer holds. A card is a photo or a sheet of them, with one step (a form) a question.
// An answer goes to the outbox and the next step shows at once, without waiting for the server.

import { Outbox } from "./outbox.js";
import { Supply, photosOf, removePhotos } from "./supply.js";

const UNDO_DEPTH = 30;

export class Deck {
  element = document.getElementById("deck");
  #supply;
  #answered = [];
  #shown;
  #shownAt;

  /** `ahead` is how many cards to keep behind the one on screen. The element hears "shown" for each step. */
  constructor(ahead) {
    this.#supply = new Supply(this, ahead);
    this.outbox = new Outbox(this.element.dataset.owner, document.getElementById("outbox"), () => this.#supply.refill());
    this.element.addEventListener("submit", (event) => event.target === this.step && this.#answer(event));
    document.addEventListener("click", ({ target }) => target.closest(".undo") && this.#undo());
    // Time in another tab or app is not time spent on the photo.
    document.addEventListener("visibilitychange", () => (this.#shownAt = performance.now()));
  }

  start() {
    // After a reload, the server may offer again what an unsent answer has dealt with.
    if (this.card) removePhotos(this.card, this.outbox.photos());
    this.show();
    this.outbox.send();
    // On a slow connection, the photos to come must not hold up the first.
    addEventListener("load", () => this.#supply.refill());
  }

  get card() {
    return this.element.firstElementChild;
  }

  get step() {
    return this.card?.querySelector(".step:not([hidden])");
  }

  /** Queue a form's request, as pressing this button of it would have sent it. */
  send(button) {
    const fields = new URLSearchParams(new FormData(button.form, button));
    const key = requestKey();
    fields.set("request_key", key);
    fields.set("seconds", ((performance.now() - this.#shownAt) / 1000).toFixed(2));
    this.#post(button.getAttribute("formaction") ?? button.form.action, fields, photosOf(this.card));
    return key;
  }

  show() {
    for (const button of document.querySelectorAll(".undo")) button.disabled = !this.#answered.length;
    if (this.step === this.#shown) return;
    this.#shown = this.step;
    this.#shownAt = performance.now();
    if (!this.step) return;
    if (!document.querySelector(".dialog:popover-open")) this.step.focus({ preventScroll: true });
    this.element.dispatchEvent(new Event("shown"));
  }

  #post(url, fields, photos) {
    this.outbox.add(url, fields, photos);
    this.#supply.unsettle(photos);
  }

  #answer(event) {
    event.preventDefault();
    const { card, step } = this;
    this.#answered.push({ card, step, key: this.send(event.submitter) });
    this.#answered = this.#answered.slice(-UNDO_DEPTH);
    say(event.submitter.querySelector("span").textContent);
    for (const drawer of step.querySelectorAll(":popover-open")) drawer.hidePopover();
    step.hidden = true;
    if (!this.step || event.submitter.matches(".skip")) card.remove();
    this.show();
  }

  #undo() {
    const { card, step, key } = this.#answered.at(-1);
    const photos = photosOf(card);
    const fields = new URLSearchParams([["request_key", key], ...photos.map((photo) => ["photo", photo])]);
    this.#post(this.element.dataset.undo, fields, photos);
    this.#answered.pop();
    say("Undone");
    for (const other of [...this.element.children]) if (other !== card) removePhotos(other, photos);
    step.hidden = false;
    this.element.prepend(card);
    this.show();
  }
}

function say(text) {
  document.getElementById("said").textContent = text;
}

// crypto.randomUUID is missing over plain HTTP, which is how a phone reaches Certo on a local network.
function requestKey() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
