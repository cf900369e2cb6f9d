// The upload page. Only files in flight and files that failed have a row, so thousands cost nothing to show.

import { chosenFiles, droppedFiles } from "./upload-files.js";
import { post, Queue } from "./upload-queue.js";

const FAILURES_SHOWN = 50;

const drop = document.getElementById("drop");
const sending = document.getElementById("sending");
const result = document.getElementById("result");
const queue = new Queue(send, show);
const rows = new Map();
let started = drop?.dataset.url ? Promise.resolve(drop.dataset.url) : null;
let known = 0;

/** The upload's own address. It is made when the first file is sent, and a reload comes back to it. */
function uploadUrl() {
  started ??= post(location.pathname).then(
    ({ url }) => {
      history.replaceState(null, "", url);
      return url;
    },
    (error) => {
      started = null;
      throw error;
    },
  );
  return started;
}

async function send(job) {
  const { name, file, reference } = job;
  const limit = /\.zip$/i.test(name) ? drop.dataset.maxArchiveBytes : drop.dataset.maxBytes;
  const body = new FormData();
  for (const [key, value] of Object.entries({ name, reference, size: file?.size ?? 0 })) body.set(key, value);
  if (file && file.size <= Number(limit)) body.set("file", file, "file");
  const receipt = await post(`${await uploadUrl()}file/`, body, (share) => {
    Object.assign(job, { share, note: share < 1 ? "" : "Checking…" });
    showRow(job);
  });
  known += receipt.known;
}

function add(found) {
  const reference = document.getElementById("reference")?.value ?? "";
  if (!found.length) return;
  result.replaceChildren();
  queue.add(found.map((item) => ({ ...item, reference })));
}

function show() {
  const { busy, done, total, failed } = queue;
  const [sent, all] = [done, total].map((count) => count.toLocaleString("en"));
  const summary = busy ? `Sending… ${sent} of ${all}` : `${sent} of ${all} sent`;
  const already = known ? `, ${known.toLocaleString("en")} already in the project` : "";
  sending.hidden = !busy && !failed.size && !known;
  sending.querySelector("[data-summary]").textContent = summary + already;
  sending.querySelector("[data-retry-all]").hidden = !failed.size;
  Object.assign(sending.querySelector("[data-total]"), { max: total, value: done });

  const shown = new Set([...queue.active, ...[...failed].slice(0, FAILURES_SHOWN)]);
  for (const [job, row] of rows) {
    if (!shown.has(job) && rows.delete(job)) row.remove();
  }
  shown.forEach(showRow);
  if (!busy && done) showResult();
}

function showRow(job) {
  const row = rows.get(job) ?? newRow(job);
  const failed = queue.failed.has(job);
  row.querySelector(".hint").textContent = job.note;
  Object.assign(row.querySelector("progress"), { value: job.share, hidden: failed });
  row.querySelector("button").hidden = !failed;
}

function newRow(job) {
  const row = document.getElementById("file-row").content.firstElementChild.cloneNode(true);
  row.querySelector(".name").textContent = job.name;
  row.querySelector("button").addEventListener("click", () => queue.retry([job]));
  sending.querySelector("[data-files]").append(row);
  rows.set(job, row);
  return row;
}

async function showResult() {
  const loading = Object.assign(document.createElement("p"), { className: "card hint" });
  loading.textContent = "Looking at what has arrived…";
  result.replaceChildren(loading);
  htmx.ajax("GET", `${await started}${drop.dataset.result}`, { source: loading, target: result });
}

function listen() {
  drop.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    add(chosenFiles(target));
    target.value = "";
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.classList.add("over");
  });
  document.addEventListener("dragleave", () => drop.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    drop.classList.remove("over");
    add(await droppedFiles(event.dataTransfer));
  });
  sending.querySelector("[data-retry-all]").addEventListener("click", () => queue.retry());
  addEventListener("online", () => queue.failed.size && queue.retry());
  addEventListener("beforeunload", (event) => (queue.busy || queue.failed.size) && event.preventDefault());
  // A preview that was asked for before more files were added is out of date.
  result.addEventListener("htmx:beforeSwap", ({ detail }) => (detail.shouldSwap &&= !queue.busy));
  result.addEventListener("submit", ({ submitter }) => {
    if (submitter.dataset.busy) Object.assign(submitter, { textContent: submitter.dataset.busy, disabled: true });
  });
}

if (drop) listen();
