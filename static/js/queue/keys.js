// A key presses the button on screen whose <kbd data-key> names it.

const SAME_AS = { "=": "+", "-": "+", A: "a" };

/** `otherwise` gets the keys that no button has, and `first` may keep any key for itself by returning true. */
export function listenForKeys(deck, { first = () => false, otherwise = () => {} }) {
  document.addEventListener("keydown", (event) => {
    const shortcutOfBrowser = event.ctrlKey !== event.altKey || event.metaKey;
    if (shortcutOfBrowser || event.target.matches("select, [type=search]") || first(event)) return;
    const button = buttonFor(event, deck);
    if (document.querySelector(".dialog:popover-open") && !button?.popoverTargetElement) return;
    if (!button) return otherwise(event);
    event.preventDefault();
    // A key that is held down would tag photos that nobody has seen.
    if (!event.repeat) button.click();
  });
}

function buttonFor({ key, target }, deck) {
  if (key === "Enter") return target.matches("a, button, summary") ? null : deck.step?.querySelector(".suggested");
  const places = deck.step ? [deck.step, deck.card.querySelector(".tools")] : [document.querySelector(".queue-end")];
  return [...places, document.querySelector(".queue-bar")]
    .map((place) => place?.querySelector(`[data-key="${CSS.escape(SAME_AS[key] ?? key)}"]`)?.closest("button"))
    .find(Boolean);
}
