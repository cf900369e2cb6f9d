// Printing the report. Paper has nothing to unfold, so the table behind the charts is opened for it.

document.getElementById("print")?.addEventListener("click", () => print());

addEventListener("beforeprint", () => {
  const periods = document.querySelector(".periods:not([open])");
  if (!periods) return;
  periods.open = true;
  addEventListener("afterprint", () => (periods.open = false), { once: true });
});
