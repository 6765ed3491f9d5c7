// What makes the menu's forms quicker. They work without it.

import { make } from "./dom.js";
import { renumber } from "./reorder.js";
import "./unsaved.js";

/** @param {Element | null} root @param {string} selector @returns {HTMLInputElement[]} */
const inputs = (root, selector) => [.../** @type {NodeListOf<HTMLInputElement>} */ (root?.querySelectorAll(selector) ?? [])];

/** An allergen and "None of these" untick each other. @param {HTMLInputElement} box */
function keepAllergensConsistent(box) {
  const set = box.closest("[data-allergens]");
  if (!set) return;
  const [[none], allergens] = [inputs(set, "[data-none]"), inputs(set, ".ticks input")];
  if (box.checked) for (const other of box === none ? allergens : [none]) other.checked = false;
  const ticked = allergens.filter((each) => each.checked).map((each) => each.closest("label")?.textContent?.trim());
  const summary = set.querySelector("[data-summary]");
  if (summary) summary.textContent = ticked.join(", ") || (none.checked ? "None" : "Unknown");
}

/** A field that belongs to one answer picks that answer. @param {HTMLInputElement} field */
function pickItsAnswer(field) {
  if (field.type === "radio") return;
  for (const radio of inputs(field.closest("[data-answer]"), "[type=radio]")) radio.checked = true;
}

/** A category's tick and its dishes' follow each other. A dish may be in two. @param {HTMLInputElement} box */
function tickDishes(box) {
  const picking = box.closest(".picking");
  if (!picking) return;
  const changed = box.matches("[data-whole]") ? inputs(picking, "[name=items]") : [box];
  const ids = new Set(changed.map((each) => each.value));
  for (const each of inputs(box.form, "[name=items]")) if (ids.has(each.value)) each.checked = box.checked;
  for (const category of document.querySelectorAll(".picking")) {
    const count = inputs(category, "[name=items]:checked").length;
    inputs(category, "[data-whole]")[0].checked = count === inputs(category, "[name=items]").length;
    category.querySelector("[data-count]")?.replaceChildren(String(count));
  }
}

/** A dish that is chosen for a meal's part becomes a tick, so that the list is free for the next. @param {HTMLSelectElement} list */
function addToPart(list) {
  const { name, value, selectedOptions } = list;
  if (!value) return;
  list.before(make("label.tick", {}, make("input", { type: "checkbox", name, value, checked: "" }), selectedOptions[0].text));
  list.value = "";
  list.options[0].text = "Or another dish…";
}

let added = 0;

/** @param {HTMLElement} button */
function addRow(button) {
  const [list, template] = [document.querySelector("[data-reorder]"), button.parentElement?.querySelector("template")];
  if (!list || !template) return;
  list.insertAdjacentHTML("beforeend", template.innerHTML.replaceAll("+KEY", `+added${++added}`));
  renumber([...list.children]);
  inputs(list.lastElementChild, "[type=text]")[0].focus();
}

/** @param {HTMLInputElement} search */
function unfoldMatches(search) {
  for (const fold of document.querySelectorAll(".picking details")) fold.toggleAttribute("open", !!search.value);
}

function showScriptedParts() {
  for (const part of document.querySelectorAll("[data-scripted]")) part.removeAttribute("hidden");
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.matches("[data-filter]")) return unfoldMatches(target);
  keepAllergensConsistent(target);
  pickItsAnswer(target);
  tickDishes(target);
});

// The arrow keys change a closed list's value at each step, so a keyboard's choice counts when it leaves the list.
let isByKeyboard = false;
for (const type of ["keydown", "pointerdown"]) document.addEventListener(type, () => (isByKeyboard = type === "keydown"));
for (const type of ["change", "focusout"]) {
  document.addEventListener(type, ({ target }) => {
    const isChosen = type === "focusout" || !isByKeyboard;
    if (isChosen && target instanceof HTMLSelectElement && target.closest("[data-part]")) addToPart(target);
  });
}

// Enter in the search box means "find", and must not save the form around it.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target instanceof Element && event.target.matches("[data-filter]")) event.preventDefault();
});

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const adder = event.target.closest("[data-add-row]");
  if (adder instanceof HTMLElement) addRow(adder);
});

// A refused field cannot be pointed out while it is folded away.
document.addEventListener("invalid", ({ target }) => {
  if (target instanceof Element) target.closest("details")?.setAttribute("open", "");
}, true);

document.addEventListener("page-shown", showScriptedParts);
showScriptedParts();
