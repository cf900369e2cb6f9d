// Keeps cards waiting behind the one on screen, with their photos loaded and their claims renewed.

const POLL_MS = 5000;
const RENEW_MS = 60000;
// A page that is left open must not keep its photos from everyone else.
const AWAY_MS = 120000;

export class Supply {
  #deck;
  #ahead;
  #asking = false;
  #askAgain = false;
  #timer;
  #unsettled = [];
  #activeAt = Date.now();

  constructor(deck, ahead) {
    this.#deck = deck;
    this.#ahead = ahead;
    if (deck.card) deck.card.dataset.seen = "";
    const on = (name, listener) => deck.element.addEventListener(name, listener);
    on("htmx:configRequest", ({ detail }) => this.#describe(detail.formData));
    on("htmx:afterSwap", (event) => event.target === deck.element && this.#receive());
    on("htmx:afterRequest", () => this.#finish());
    on("lost", ({ detail }) => this.#drop(detail.photos.map(String)));
    // Being offline is expected here, and the outbox already says so.
    on("htmx:sendError", (event) => event.stopPropagation());
    addEventListener("online", () => this.refill());
    for (const name of ["keydown", "pointerdown", "pointermove", "click"]) {
      document.addEventListener(name, () => this.#noteActivity());
    }
    document.addEventListener("visibilitychange", () => {
      this.#activeAt = Date.now();
      this.refill();
    });
  }

  get #away() {
    return Date.now() - this.#activeAt > AWAY_MS;
  }

  #noteActivity() {
    const wasAway = this.#away;
    this.#activeAt = Date.now();
    if (wasAway) this.refill();
  }

  refill() {
    if (document.hidden || (this.#away && this.#deck.card)) return;
    this.#askAgain = this.#asking;
    if (this.#asking) return;
    this.#asking = true;
    clearTimeout(this.#timer);
    htmx.trigger(this.#deck.element, "refill");
  }

  /** The reply that is on its way may be older than what was just done to these, so it has no say in them. */
  unsettle(photos) {
    this.#unsettled.push(...photos);
  }

  #wanted() {
    return Math.max(0, this.#ahead + 1 - this.#deck.element.children.length);
  }

  #describe(fields) {
    this.#unsettled = this.#deck.outbox.photos();
    for (const photo of new Set([...photosOf(this.#deck.element), ...this.#unsettled])) fields.append("held", photo);
    fields.set("count", this.#wanted());
    fields.set("turn", this.#deck.element.dataset.turn);
  }

  #receive() {
    for (const card of this.#deck.element.querySelectorAll(":scope > :not([data-seen])")) {
      card.dataset.seen = "";
      this.#deck.element.dataset.turn++;
      this.#takeOff(card, this.#unsettled);
    }
    this.#deck.show();
  }

  /** Never from the card on screen, where a tap meant for one photo would land on another. */
  #drop(photos) {
    const [, ...behind] = this.#deck.element.children;
    const lost = photos.filter((photo) => !this.#unsettled.includes(photo));
    for (const card of behind) this.#takeOff(card, lost);
  }

  #takeOff(card, photos) {
    removePhotos(card, photos);
    this.#askAgain ||= !card.isConnected;
  }

  #finish() {
    this.#asking = false;
    this.#timer = setTimeout(() => this.refill(), this.#askAgain ? 0 : this.#wanted() ? POLL_MS : RENEW_MS);
  }
}

function photoElements(element) {
  return element.matches("[data-photo]") ? [element] : [...element.querySelectorAll("[data-photo]")];
}

export function photosOf(element) {
  return photoElements(element).map(({ dataset }) => dataset.photo);
}

/** Take these photos off a card, and remove the card if that empties it. */
export function removePhotos(card, photos) {
  const emptied = photosOf(card).every((photo) => photos.includes(photo));
  for (const element of photoElements(card)) if (photos.includes(element.dataset.photo)) element.remove();
  if (emptied) card.remove();
}
