// What the reviewer did, kept on this device until the server has acknowledged it, and sent in order.

import { requestHeaders, toast } from "../site.js";

const DONE = 204;
const REFUSED = [409, 422];
const NEEDS_LOGIN = [401, 403, 404];
const TIMEOUT_MS = 15000;
const RETRY_MS = 3000;

export class Outbox {
  #prefix;
  #notice;
  #onSent;
  #sending = false;
  #retry;

  /** `owner` names the user and the project, so that nobody sends what another left on a shared phone. */
  constructor(owner, notice, onSent) {
    this.#prefix = `certo:outbox:${owner}:`;
    this.#notice = notice;
    this.#onSent = onSent;
    addEventListener("online", () => this.send());
  }

  add(url, fields, photos) {
    // The page that sends it adds its own token, since logging in again changes it.
    fields.delete("csrfmiddlewaretoken");
    // Each has a key of its own, so two tabs never overwrite each other. A clock may be set back.
    const last = Number(this.#keys().at(-1)?.slice(this.#prefix.length) ?? 0);
    const place = Math.max(Date.now() * 1000 + Math.floor(Math.random() * 1000), last + 1);
    localStorage.setItem(this.#prefix + place, JSON.stringify({ url, body: `${fields}`, photos }));
    if (this.#notice.textContent) this.#sayWaiting();
    this.send();
  }

  /** The photos about which the server does not know everything yet. */
  photos() {
    return this.#keys().flatMap((key) => JSON.parse(localStorage.getItem(key))?.photos ?? []);
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#retry);
    const refusals = [];
    for (let key; (key = this.#keys()[0]); ) {
      const { status, text } = await post(localStorage.getItem(key));
      if (status !== DONE && !REFUSED.includes(status)) {
        this.#sayWaiting(status);
        this.#retry = setTimeout(() => this.send(), RETRY_MS);
        break;
      }
      localStorage.removeItem(key);
      if (text) refusals.push(text);
      this.#onSent();
    }
    this.#sending = false;
    if (refusals.length) toast(refusals.join(" "));
    if (!this.#keys().length) this.#notice.replaceChildren();
  }

  #keys() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .sort();
  }

  #sayWaiting(status) {
    const count = this.#keys().length;
    const kept = `${count} ${count === 1 ? "answer is" : "answers are"} kept on this device`;
    const text = NEEDS_LOGIN.includes(status)
      ? `${kept}. Reload the page and log in to send them.`
      : `${kept} until Certo can be reached.`;
    if (this.#notice.textContent !== text) this.#notice.textContent = text;
  }
}

async function post(entry) {
  try {
    const { url, body } = JSON.parse(entry);
    const response = await fetch(url, {
      method: "POST",
      body: new URLSearchParams(body),
      headers: requestHeaders(),
      keepalive: true,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { status: response.status, text: await response.text() };
  } catch {
    return { status: 0 };
  }
}
