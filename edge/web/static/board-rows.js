// A category's heading and its dishes, as elements.

import { make } from "./dom.js";

/** @import { Category, Money, Price, Row } from "./board-types.js" */

const WIDEST_TABLE = 22; // in digits
const [HEADING_LETTERS, LETTERS_A_PHOTO, MOST_SAMPLES] = [18, 3, 3];
/** @type {Record<string, [mark: string, meaning: string]>} */
const DIETS = {
  vegetarian: ["V", "Vegetarian"],
  vegan: ["VG", "Vegan"],
  pescatarian: ["P", "Pescatarian"],
  halal: ["H", "Halal"],
  kosher: ["K", "Kosher"],
  gluten_free: ["GF", "Gluten-free"],
  dairy_free: ["DF", "Dairy-free"],
};

/** Vegan says vegetarian too. @param {Row} row */
const dietsOf = ({ diets = [] }) => diets.filter((diet) => diet in DIETS && (diet !== "vegetarian" || !diets.includes("vegan")));

/** @type {(diet: string) => HTMLElement} */
const mark = (diet) => make("abbr.mark", { title: DIETS[diet][1] }, DIETS[diet][0]);

/** @type {(price: Pick<Price, "price" | "is_lowest">, money: Money) => string} */
export const written = ({ price, is_lowest: isLowest }, money) => (isLowest ? "from " : "") + money(price);

/**
 * Until its picture is there, it shows the dish's initial.
 * @param {string} name
 * @param {string | undefined} path
 */
export const photoFrame = (name, path) =>
  make("span.photo", { "aria-hidden": true, "data-initial": [...name][0].toUpperCase(), "data-path": path ?? false });

/**
 * @param {Price} price
 * @param {Money} money
 */
export const labelledPrice = (price, money) =>
  make("span.cell", { "data-item": price.id }, make("bdi.price", {}, written(price, money)), price.size && make("bdi.size", {}, price.size));

/** What the marks and calories of these rows need said. @param {Row[]} rows */
export function legend(rows) {
  const used = new Set(rows.flatMap(dietsOf));
  const hasCalories = rows.some(({ prices }) => prices.some(({ kcal }) => kcal));
  return [
    ...Object.keys(DIETS).filter((diet) => used.has(diet)).map((diet) => make("span", {}, mark(diet), " ", DIETS[diet][1])),
    ...(hasCalories ? [make("span", { dir: "ltr" }, "Adults need around 2000 kcal a day")] : []),
  ];
}

/** How one category is drawn. That stays the same whichever of its rows are on sale. */
export class Section {
  #money;
  #sizes;
  #cellWidth;
  #framesAll;

  /**
   * @param {Category} category
   * @param {Money} money
   */
  constructor({ name, rows }, money) {
    this.name = name;
    this.rows = rows;
    this.#money = money;
    const sized = rows.flatMap(({ prices }) => prices).filter(({ size }) => size);
    this.#cellWidth = Math.max(0, ...sized.map((price) => Math.max(written(price, money).length, 0.8 * (price.size?.length ?? 0))));
    const sizes = sharedSizes(rows);
    this.#sizes = sizes.length * (this.#cellWidth + 1) <= WIDEST_TABLE ? sizes : [];
    this.#framesAll = 2 * rows.filter(({ photo }) => photo).length > rows.length;
  }

  /**
   * @param {Row[]} rows
   * @param {boolean} isContinued  From an earlier column.
   */
  element(rows, isContinued) {
    const section = make("section.category", {}, this.#heading(rows, isContinued), make("ul", {}, ...rows.map((row) => this.#row(row))));
    section.style.setProperty("--cell", `${this.#cellWidth}ch`);
    return section;
  }

  /** With every row, and both kinds of heading. */
  toMeasure() {
    const section = this.element(this.rows, false);
    section.append(this.#heading(this.rows, true));
    return section;
  }

  /**
   * @param {Row[]} rows
   * @param {boolean} isContinued
   */
  #heading(rows, isContinued) {
    const labels = this.#sizes.map((size) => make("span.cell", {}, make("bdi.size", {}, size)));
    return make(isContinued ? "header.continued" : "header", {},
      make("h2", {}, make("bdi", {}, this.name)),
      isContinued ? make("small", {}, "continued") : null,
      labels.length ? make("span.prices.sized", {}, ...labels) : isContinued ? null : this.#samples(rows));
  }

  /** A few photos for the heading, for when the rows have no room for theirs. @param {Row[]} rows */
  #samples(rows) {
    const room = Math.min(Math.floor((HEADING_LETTERS - this.name.length) / LETTERS_A_PHOTO), MOST_SAMPLES);
    const frames = rows.filter(({ photo }) => photo).slice(0, Math.max(room, 0)).map(({ name, photo }) => photoFrame(name, photo));
    return frames.length ? make("span.samples", {}, ...frames) : null;
  }

  /** @param {Row} row */
  #row(row) {
    const details = [...(row.is_special ? [make("span.mark.special", {}, "Special")] : []), ...dietsOf(row).map(mark), ...calories(row.prices)];
    const about = make("div.about", {},
      make("bdi.name", {}, row.name),
      details.length ? make("span.details", {}, ...details.flatMap((detail) => [detail, " "])) : null);
    const prices = make(row.prices[0].size ? "span.prices.sized" : "span.prices", {}, ...this.#cells(row.prices));
    const words = row.includes ?? row.description;
    return make(row.is_promoted ? "li.row.promoted" : "li.row", {},
      row.photo || this.#framesAll ? photoFrame(row.name, row.photo) : null,
      make("div.body", {}, about, prices, words && make(row.includes ? "p.includes" : "p.description", {}, make("bdi", {}, words))));
  }

  /** @param {Price[]} prices */
  #cells(prices) {
    if (!this.#sizes.length) return prices.map((price) => labelledPrice(price, this.#money));
    const inColumns = this.#sizes.map((size) => prices.find((price) => price.size === size));
    return inColumns.map((price) => (price ? labelledPrice({ ...price, size: undefined }, this.#money) : make("span.cell")));
  }
}

/**
 * The sizes to write once, in the heading. None if a dish has a single price, which would seem to be a size's.
 * @param {Row[]} rows
 */
function sharedSizes(rows) {
  const lists = rows.map(({ prices }) => prices.flatMap(({ size }) => size ?? []));
  const longest = lists.reduce((best, list) => (list.length > best.length ? list : best), []);
  const follows = (/** @type {string[]} */ list) => list.length && `${list}` === `${longest.filter((size) => list.includes(size))}`;
  return rows.length > 1 && lists.every(follows) ? longest : [];
}

/**
 * One figure for each size, in their order. With one missing, nobody could tell which is which.
 * @param {Price[]} prices
 */
function calories(prices) {
  const figures = prices.flatMap(({ kcal }) => (kcal ? [...new Set(kcal)].join("–") : []));
  return figures.length === prices.length ? [make("span.kcal", {}, `${figures.join(" / ")}\u00a0kcal`)] : [];
}
