// Sends files a few at a time, and tries again by itself when the connection fails.

import { requestHeaders } from "./site.js";

const AT_ONCE = 3;
const RETRY_SECONDS = [1, 3, 10];
const REFUSALS = {
  401: "You have been logged out. Reload the page, log in and add the file again.",
  403: "This page has expired. Reload it and add the file again.",
  404: "This upload has been imported or discarded. Reload the page.",
  413: "The server in front of Certo does not accept a file this large.",
};

class Refused extends Error {}

/** Resolves with the server's JSON. XMLHttpRequest, because `fetch` cannot report an upload's progress. */
export function post(url, body, onProgress = () => {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    for (const [name, value] of Object.entries(requestHeaders())) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("No connection."));
    request.onload = () => {
      if (request.status in REFUSALS) reject(new Refused(REFUSALS[request.status]));
      else if (request.status < 500 && request.response) resolve(request.response);
      else reject(new Error("The server could not take it just now."));
    };
    request.send(body);
  });
}

export class Queue {
  waiting = [];
  active = new Set();
  failed = new Set();
  total = 0;
  done = 0;

  /** `send(job)` returns a promise, and `changed()` is called whenever there is something new to show. */
  constructor(send, changed) {
    Object.assign(this, { send, changed });
  }

  get busy() {
    return this.waiting.length + this.active.size > 0;
  }

  add(jobs) {
    this.total += jobs.length;
    this.#enqueue(jobs);
  }

  retry(jobs = [...this.failed]) {
    this.#enqueue(jobs.filter((job) => this.failed.delete(job)));
  }

  #enqueue(jobs) {
    this.waiting = this.waiting.concat(jobs);
    this.#fill();
  }

  #fill() {
    while (this.waiting.length && this.active.size < AT_ONCE) this.#run(this.waiting.shift());
    this.changed();
  }

  async #run(job) {
    this.active.add(job);
    try {
      await this.#persist(job);
      this.done += 1;
    } catch (error) {
      job.note = error.message;
      this.failed.add(job);
    }
    this.active.delete(job);
    this.#fill();
  }

  async #persist(job) {
    for (let attempt = 0; ; attempt += 1) {
      Object.assign(job, { note: "", share: 0 });
      try {
        return await this.send(job);
      } catch (error) {
        if (error instanceof Refused || (navigator.onLine && attempt >= RETRY_SECONDS.length)) throw error;
        job.note = navigator.onLine ? `${error.message} Trying again…` : "Waiting for a connection…";
        this.changed();
        await pause(RETRY_SECONDS[attempt]);
      }
    }
  }
}

function pause(seconds) {
  return new Promise((resolve) => {
    if (navigator.onLine) setTimeout(resolve, seconds * 1000);
    else addEventListener("online", resolve, { once: true });
  });
}
