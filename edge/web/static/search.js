// The console's search box. It hides each `data-name` that does not match, and each `data-group` left empty.

import { plain } from "./dom.js";

const KEY = "maitre.search";

/** @returns {HTMLInputElement | null} */
const searchBox = () => document.querySelector("[data-filter]");
/** @param {string} selector @returns {NodeListOf<HTMLElement>} */
const all = (selector) => document.querySelectorAll(selector);
/** @param {Element | null} group */
const headingOf = (group) => group?.querySelector("h2")?.textContent ?? "";
/** A page with this mark has its search again when its user comes back to it. */
const isKept = () => !!document.querySelector("[data-keeps-search]");

/** @param {string} text @param {string[]} words */
function hasAll(text, words) {
  const searched = plain(text);
  return words.every((word) => searched.includes(word));
}

/** Each word must be in the row's name, or in its group's heading. */
export function filter() {
  const box = searchBox();
  if (!box) return;
  box.hidden = false;
  const words = plain(box.value).split(/\s+/);
  for (const row of all("[data-name]")) {
    row.hidden = !hasAll(`${headingOf(row.closest("[data-group]"))} ${row.dataset.name}`, words);
  }
  for (const group of all("[data-group]")) {
    group.hidden = !group.querySelector("[data-name]:not([hidden])") && !hasAll(headingOf(group), words);
  }
  for (const note of all("[data-no-match]")) note.hidden = !!document.querySelector("[data-group]:not([hidden])");
}

export function restoreSearch() {
  const box = searchBox();
  if (box && isKept()) box.value = sessionStorage.getItem(KEY) ?? "";
}

document.addEventListener("input", ({ target }) => {
  const box = searchBox();
  if (!box || target !== box) return;
  if (isKept()) sessionStorage.setItem(KEY, box.value);
  filter();
});

// The navigation bar opens a page afresh.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest(".side a")) sessionStorage.removeItem(KEY);
});
