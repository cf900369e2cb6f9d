// What every page shares: saying so when a request fails, and asking before a form does something drastic.

const TOAST_MS = 5000;
let toastTimer;

export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), TOAST_MS);
}

/** Headers for a `fetch`: the CSRF token, and the mark that gets a 401 instead of the login page. */
export function requestHeaders() {
  return { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" };
}

document.addEventListener("htmx:sendError", () => toast("No connection. Try again when you are back online."));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) =>
  toast([401, 503].includes(xhr.status) ? xhr.responseText : "That did not work. Reload the page and try again."),
);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
