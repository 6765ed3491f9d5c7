// The console's short message after a form, with its Undo button if it has one.

const SHOWN_MS = 5000;
const WITH_UNDO_MS = 20000;
const LETTER_MS = 40;

/** @type {number | undefined} */
let timer;

export function showNotice() {
  clearTimeout(timer);
  const place = document.getElementById("notice");
  const text = place?.textContent;
  if (!place || !text) return;
  // Put in afresh, since a screen reader announces only changes.
  place.textContent = "";
  requestAnimationFrame(() => (place.textContent = text));
  const least = document.getElementById("undo") ? WITH_UNDO_MS : SHOWN_MS;
  timer = setTimeout(clearUnlessInUse, least + LETTER_MS * text.length);
}

export function clearNotice() {
  document.getElementById("notice")?.replaceChildren();
  const undo = document.getElementById("undo")?.closest("form");
  if (!undo?.hasAttribute("aria-busy")) undo?.remove();
}

function clearUnlessInUse() {
  if (document.activeElement?.id === "undo") timer = setTimeout(clearUnlessInUse, SHOWN_MS);
  else clearNotice();
}

// The button may be hundreds of Tabs away. Typing removes it, so these keys are never wanted for text.
document.addEventListener("keydown", (event) => {
  const undo = document.getElementById("undo");
  if (!undo || event.key !== "z" || event.repeat || event.shiftKey || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  undo.click();
});

// "Saved." is untrue of what is typed after it, and of a form that the browser refuses.
document.addEventListener("input", clearNotice);
document.addEventListener("invalid", clearNotice, true);
