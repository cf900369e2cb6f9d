// Keeps cards waiting behind the one on screen, with their photos loaded and their claims renewed.

const IDLE_MS = 5000;
const RENEW_MS = 60000;

export class Supply {
  #deck;
  #ahead;
  #asking = false;
  #askAgain = false;
  #timer;
  #unsent = [];

  constructor(deck, ahead) {
    this.#deck = deck;
    this.#ahead = ahead;
    const on = (name, listener) => deck.element.addEventListener(name, listener);
    on("htmx:configRequest", ({ detail }) => this.#describe(detail.formData));
    on("htmx:afterSwap", (event) => event.target === deck.element && this.#receive());
    on("htmx:afterRequest", () => this.#finish());
    on("lost", ({ detail }) => this.#drop(detail.photos.map(String)));
    // Being offline is expected here, and the outbox already says so.
    on("htmx:sendError", (event) => event.stopPropagation());
    addEventListener("online", () => this.refill());
    document.addEventListener("visibilitychange", () => this.refill());
  }

  refill() {
    if (document.hidden) return;
    this.#askAgain = this.#asking;
    if (this.#asking) return;
    this.#asking = true;
    clearTimeout(this.#timer);
    htmx.trigger(this.#deck.element, "refill");
  }

  #wanted() {
    return Math.max(0, this.#ahead + 1 - this.#deck.element.children.length);
  }

  #describe(fields) {
    this.#unsent = this.#deck.outbox.photos();
    for (const photo of new Set([...photosOf(this.#deck.element), ...this.#unsent])) fields.append("held", photo);
    fields.set("count", this.#wanted());
    fields.set("turn", this.#deck.element.dataset.turn);
    for (const card of this.#deck.element.children) card.dataset.seen = "";
  }

  #receive() {
    const { element } = this.#deck;
    for (const card of element.querySelectorAll(":scope > :not([data-seen])")) {
      card.dataset.seen = "";
      element.dataset.turn++;
      // An undo may have brought the same photo back while this card was on its way.
      const held = photosOf(element);
      if (photosOf(card).some((photo) => held.indexOf(photo) !== held.lastIndexOf(photo))) card.remove();
    }
    this.#deck.show();
  }

  /** Never from the card on screen, where a tap meant for one photo would land on another. */
  #drop(photos) {
    const [, ...behind] = this.#deck.element.children;
    const lost = photos.filter((photo) => !this.#unsent.includes(photo));
    for (const card of behind) this.#askAgain = removePhotos(card, lost) || this.#askAgain;
  }

  #finish() {
    this.#asking = false;
    this.#timer = setTimeout(() => this.refill(), this.#askAgain ? 0 : this.#wanted() ? IDLE_MS : RENEW_MS);
  }
}

function photoElements(element) {
  return element.matches("[data-photo]") ? [element] : [...element.querySelectorAll("[data-photo]")];
}

export function photosOf(element) {
  return photoElements(element).map(({ dataset }) => dataset.photo);
}

/** Take these photos off a card, and remove the card if that empties it. Says whether it did. */
export function removePhotos(card, photos) {
  const emptied = photosOf(card).every((photo) => photos.includes(photo));
  for (const element of photoElements(card)) if (photos.includes(element.dataset.photo)) element.remove();
  if (emptied) card.remove();
  return emptied;
}
