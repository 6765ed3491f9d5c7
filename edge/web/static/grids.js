// The pages that change the whole menu at once work without this. With it, they mark the rows that
// have changed, keep "None" apart from the allergens, and follow the arrow keys.

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @param {Element} row @returns {(HTMLInputElement | HTMLSelectElement)[]} */
const fieldsOf = (row) => [...row.querySelectorAll("select"), ...row.querySelectorAll("input")].filter((f) => f.type !== "hidden");
const changedRows = () => document.querySelectorAll("[data-row].changed").length;

/** @param {HTMLInputElement | HTMLSelectElement} field */
function isChanged(field) {
  if (field instanceof HTMLSelectElement) return !field.selectedOptions[0].defaultSelected;
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

/** @param {HTMLInputElement} ticked @param {Element} row */
function keepNoneApart(ticked, row) {
  for (const box of row.querySelectorAll("input")) {
    if ((box.value === "none") !== (ticked.value === "none")) box.checked = false;
  }
}

document.addEventListener("input", ({ target }) => {
  const row = target instanceof Element && target.closest("[data-row]");
  if (!row) return;
  if (target instanceof HTMLInputElement && target.checked) keepNoneApart(target, row);
  row.classList.toggle("changed", fieldsOf(row).some(isChanged));
  const count = document.querySelector("[data-count]");
  if (count) count.textContent = String(changedRows() || "");
});

// In a number, left and right are the cursor's. Up and down would change it unnoticed.
document.addEventListener("keydown", (event) => {
  const { target, key, altKey, ctrlKey, metaKey } = event;
  if (!(target instanceof HTMLInputElement) || !(key in ARROWS) || altKey || ctrlKey || metaKey) return;
  const [row, [down, across]] = [target.closest("[data-row]"), ARROWS[key]];
  if (!row || (across && target.type !== "checkbox")) return;
  event.preventDefault();
  const rows = [...document.querySelectorAll("[data-row]:not([hidden])")];
  const next = rows[rows.indexOf(row) + down];
  if (next) fieldsOf(next)[fieldsOf(row).indexOf(target) + across]?.focus();
});
