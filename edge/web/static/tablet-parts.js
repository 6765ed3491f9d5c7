// Small pieces that several of the tablet's views use.

import { make, write } from "./dom.js";

/** @import { Guest } from "./guest.js" */
/** @import { Item, Line } from "./tablet-types.js" */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new TypeError(`the page has no fitting #${id}`);
  return /** @type {T} */ (found);
}

/**
 * With no text, the element is hidden.
 * @param {string} id
 * @param {string} text
 */
export function tell(id, text) {
  write(element(id), text);
  element(id).hidden = !text;
}

/** @type {(input: object, text: string) => HTMLElement} */
export const pill = (input, text) => make("label", {}, make("input", input), make("span", { dir: "auto" }, text));

/** @type {(text: string) => string} */
export const quoted = (text) => `“${text}”`;

/**
 * What something adds to a price.
 * @param {Guest} guest
 * @param {number} amount
 */
export const more = (guest, amount) => `${amount < 0 ? "" : "+"}${guest.isolated(guest.money(amount))}`;

/**
 * @param {Guest} guest
 * @param {Pick<Item, "kcal" | "kcal_range">} item
 */
export function calories(guest, { kcal, kcal_range: range }) {
  const figures = kcal === undefined ? (range ?? []) : [kcal];
  // A number keeps its own direction, so a range starts on the side where reading starts.
  const dash = guest.isRightToLeft ? "\u200f–\u200f" : "–";
  return figures.length ? guest.say("kcal", figures.map((figure) => guest.number(figure)).join(dash)) : "";
}

/**
 * Vegan says vegetarian too, so only one of the two is written.
 * @param {Guest} guest
 * @param {Item} item
 */
export function marks(guest, { diets = [], last_day: lastDay }) {
  const shown = diets.filter((diet) => diet !== "vegetarian" || !diets.includes("vegan"));
  return [
    ...(lastDay ? [make("span.mark.special", {}, guest.say("special"))] : []),
    ...shown.map((diet) => make("span.mark", {}, guest.say(diet))),
  ];
}

/**
 * A line's name, with its parts, options and note below.
 * @param {Guest} guest
 * @param {Line} line
 */
export function described(guest, { item, name, choices, options = [], note, names }) {
  const picked = [...choices, ...options].map((id) => guest.nameOf(id, names?.[id]));
  return make("span.what", {},
    make("bdi", {}, guest.nameOf(item, name)),
    picked.length ? make("small", {}, guest.list(picked)) : null,
    note ? make("small.note", {}, make("bdi", {}, quoted(note))) : null);
}
