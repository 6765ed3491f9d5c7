// The list of dishes, and the ways to get around it: categories, search and diet filters.

import { fill, make } from "./dom.js";
import { calories, element, marks, more, pill, quoted, tell } from "./tablet-parts.js";
import { matcher } from "./tablet-search.js";

/** @import { Pictures } from "./dom.js" */
/** @import { Guest } from "./guest.js" */
/** @import { Item, Named } from "./tablet-types.js" */
/** @import { Swap } from "./tablet-upgrades.js" */
/** @typedef {{id: string, name: string, listed: Named, items: Item[]}} Category */

const DIETS = ["vegetarian", "vegan", "pescatarian", "halal", "kosher", "gluten_free", "dairy_free"];
const LONG_MENU = 300; // dishes
const HEADING_PX = 80; // a category is the current one once its heading is this near the top

/**
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {Guest} guest
 * @param {Pictures} pictures
 * @param {(id: string) => Swap | undefined} swapFor If an item is offered in place of others.
 * @returns {HTMLElement[]}
 */
export function showCards(parent, items, guest, pictures, swapFor = () => undefined) {
  const isBare = !items.some((item) => item.photo);
  /** @param {Item} item */
  const card = (item) => {
    const [labels, energy, swap] = [marks(guest, item), calories(guest, item), swapFor(item.id)];
    const price = swap ? more(guest, swap.extra) : guest.money(guest.priceOf(item));
    return make("button.dish-card", { "data-item": item.id },
      isBare ? null : pictures.of(item),
      swap ? make("span.upgrade", {}, guest.say(swap.isMeal ? "makeItAMeal" : "goLarger")) : null,
      make("span.name", { dir: "auto" }, guest.text(item)),
      item.description ? make("small", { dir: "auto" }, guest.text(item, "description")) : null,
      item.quote ? make("small.quote", { dir: "auto" }, quoted(item.quote)) : null,
      labels.length ? make("span.marks", {}, ...labels) : null,
      make("span.figures", {}, make("span.price", {}, price), energy ? make("span.kcal", {}, energy) : null));
  };
  parent.classList.toggle("bare", isBare);
  /** @param {Item} item */
  const keyOf = (item) => JSON.stringify([guest.party.language, isBare, guest.priceOf(item), swapFor(item.id)?.extra, { ...item, options: null }]);
  return fill(parent, items, card, keyOf);
}

export class DishList {
  #list = element("dishes");
  #search = element("search", HTMLInputElement);
  /** @type {{category: Category, section: HTMLElement, cards: HTMLElement[], links: HTMLElement[]}[]} */
  #drawn = [];
  /** @type {unknown[]} */
  #drawnFrom = [];
  /** @type {HTMLElement | undefined} */
  #current;
  #guest;
  #pictures;

  /**
   * @param {() => Guest} guest
   * @param {Pictures} pictures
   * @param {(diets: string[]) => void} filter
   */
  constructor(guest, pictures, filter) {
    this.#guest = guest;
    this.#pictures = pictures;
    this.#search.oninput = () => {
      this.#narrow();
      this.#list.scrollTop = 0;
    };
    // So that the keyboard on the screen stops covering what was found.
    this.#search.onkeydown = ({ key }) => key !== "Enter" || this.#list.querySelector(/** @type {"h2"} */ ("section:not([hidden]) h2"))?.focus();
    element("diets").onchange = () => filter([...element("diets").querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value));
    this.#list.onscroll = window.onresize = () => this.#markCurrent();
  }

  /** For the next party. */
  reset() {
    this.#search.value = "";
    this.#list.scrollTop = 0;
    this.#narrow();
  }

  /** With 2,000 dishes a redraw is slow enough to feel, so it waits until it would differ. */
  show() {
    const guest = this.#guest();
    const { sequence, language, exclude, diets, prices } = guest.party;
    const from = [guest.menu.items, sequence, JSON.stringify([language, exclude, diets, prices])];
    if (from.every((part, place) => part === this.#drawnFrom[place])) return;
    this.#drawnFrom = from;
    this.#search.placeholder = guest.say("search");
    this.#showDiets(guest);
    this.#draw(guest);
    this.#narrow();
  }

  /** @param {Guest} guest */
  #showDiets(guest) {
    /** @type {string[]} */
    const chosen = guest.party.diets;
    const used = new Set([...guest.menu.items.values()].flatMap((item) => (item.available && item.diets) || []));
    const named = DIETS.filter((diet) => used.has(diet) || chosen.includes(diet)).map((diet) => [diet, guest.say(diet)]);
    fill(element("diets"), named, (/** @type {string[]} */ [value, name]) => pill({ type: "checkbox", value }, name));
    for (const box of element("diets").querySelectorAll("input")) box.checked = chosen.includes(box.value);
    element("diets").hidden = !named.length;
    element("diet-note").hidden = !chosen.length;
  }

  /** @param {Guest} guest */
  #draw(guest) {
    /** @type {Category[]} */
    const categories = guest.categories;
    /** @type {(id: string, build: (category: Category) => HTMLElement) => HTMLElement[]} */
    const oneEach = (id, build) => fill(element(id), categories, build, ({ id, name }) => id + name);
    const sections = oneEach("categories", ({ name }) => make("section", {}, make("h2", { tabindex: -1 }, make("bdi", {}, name)), make("div.cards")));
    const bars = ["rail", "contents-list"].map((id) => oneEach(id, ({ name }) => make("button", {}, make("bdi", {}, name), make("small", { "aria-hidden": true }))));
    this.#drawn = categories.map((category, place) => {
      const [section, links] = [sections[place], bars.map((bar) => bar[place])];
      for (const link of links) link.onclick = () => this.#goTo(section);
      const cards = showCards(/** @type {HTMLElement} */ (section.lastChild), category.items, guest, this.#pictures);
      return { category, section, cards, links };
    });
    this.#list.classList.toggle("long", guest.menu.items.size > LONG_MENU);
    element("daily-need").hidden = !categories.some(({ items }) => items.some((item) => item.kcal ?? item.kcal_range));
  }

  #narrow() {
    const [guest, matches] = [this.#guest(), matcher(this.#search.value)];
    for (const { category, section, cards, links } of this.#drawn) {
      cards.forEach((card, place) => card.toggleAttribute("hidden", !matches(category.items[place], category.listed)));
      const count = cards.filter((card) => !card.hidden).length;
      for (const part of [section, ...links]) part.toggleAttribute("hidden", !count);
      for (const link of links) link.children[1].textContent = guest.number(count);
    }
    const isNarrowed = this.#drawn.length || guest.party.diets.length;
    const why = isNarrowed ? "nothingFound" : guest.party.exclude.length ? "nothingSafe" : "noMenu";
    tell("no-dishes", this.#drawn.some(({ section }) => !section.hidden) ? "" : guest.say(why));
    this.#current = undefined; // so that the bar scrolls to it again
    this.#markCurrent();
  }

  /** @param {HTMLElement} section */
  #goTo(section) {
    element("contents", HTMLDialogElement).close();
    // On a long menu, what stands just above would be laid out after the jump, and push the section away.
    for (let /** @type {Element | null} */ above = section; above instanceof HTMLElement; above = above.previousElementSibling) {
      above.classList.add("laid-out");
      if (!above.hidden && section.offsetTop - above.offsetTop > 2 * innerHeight) break;
    }
    this.#list.scrollTop = section.offsetTop;
    section.querySelector("h2")?.focus({ preventScroll: true });
  }

  #markCurrent() {
    const shown = this.#drawn.filter(({ section }) => !section.hidden);
    const passed = shown.filter(({ section }) => section.offsetTop <= this.#list.scrollTop + HEADING_PX);
    const current = (passed.at(-1) ?? shown[0])?.links[0];
    if (current === this.#current) return;
    for (const { links: [link] } of this.#drawn) link.setAttribute("aria-current", String(link === current));
    (this.#current = current)?.scrollIntoView({ block: "nearest", inline: "center" });
  }
}
