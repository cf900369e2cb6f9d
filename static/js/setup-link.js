// Copies a link that has just been issued.
import { toast } from "./site.js";

const link = document.getElementById("link");

document.getElementById("copy")?.addEventListener("click", async () => {
  link.select();
  try {
    await navigator.clipboard.writeText(link.value);
    toast("Copied.");
  } catch {
    // Browsers keep the clipboard from pages that are not on HTTPS.
    toast("The link is selected. Copy it as you would any text.");
  }
});
