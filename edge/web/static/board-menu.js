// The menu's pages. A sold-out dish keeps its place in the layout, so that no other column moves when it goes.

import { layOut, setAs } from "./board-layout.js";
import { Section } from "./board-rows.js";
import { make, write } from "./dom.js";

/** @import { Column } from "./board-flow.js" */
/** @import { Layout } from "./board-layout.js" */
/** @import { Category, Money, Row } from "./board-types.js" */

/**
 * @param {Row[]} rows
 * @param {Set<string>} items
 */
export const without = (rows, items) =>
  rows.map((row) => ({ ...row, prices: row.prices.filter(({ id }) => !items.has(id)) })).filter(({ prices }) => prices.length);

export class MenuPages {
  area = make("div.menu");
  counter = make("p.counter");
  #page = 0;
  /** @type {Set<string>} */
  #soldOut = new Set();
  /** @type {{ key: string, sections: Section[], layout: Layout } | null} */
  #set = null;

  /**
   * One call at a time.
   * @param {Category[]} categories  Those in their hours.
   * @param {Set<string>} soldOut
   * @param {Money} money
   * @param {number} unit
   */
  async show(categories, soldOut, money, unit) {
    const left = categories.filter(({ rows }) => without(rows, soldOut).length);
    let set = await this.#laidOut(left, money, unit);
    const isHalfEmpty = (/** @type {Column} */ { pieces }) => {
      const rows = pieces.flatMap(({ category, start, end }) => left[category].rows.slice(start, end));
      return 2 * without(rows, soldOut).length < rows.length;
    };
    if (set.layout.pages.flat().some(isHalfEmpty)) {
      set = await this.#laidOut(left.map((category) => ({ ...category, rows: without(category.rows, soldOut) })), money, unit);
    }
    [this.#set, this.#soldOut] = [set, soldOut];
    this.#draw(false);
  }

  /** @param {number} step */
  turn(step) {
    const count = this.#set?.layout.pages.length ?? 0;
    if (count < 2) return;
    this.#page = (this.#page + step + count) % count;
    this.#draw(true);
  }

  /**
   * @param {Category[]} categories
   * @param {Money} money
   * @param {number} unit
   */
  async #laidOut(categories, money, unit) {
    const key = JSON.stringify([categories, money(0), unit, this.area.clientWidth, this.area.clientHeight]);
    if (key === this.#set?.key) return this.#set;
    const sections = categories.map((category) => new Section(category, money));
    return { key, sections, layout: await layOut(this.area, sections.map((section) => section.toMeasure()), unit) };
  }

  /** @param {boolean} fadesIn */
  #draw(fadesIn) {
    if (!this.#set) return;
    const { sections, layout } = this.#set;
    if (this.#page >= layout.pages.length) this.#page = 0;
    const columns = (layout.pages[this.#page] ?? []).map(({ pieces, padding }) => {
      const column = make("div.column", {}, ...pieces.map(({ category, start, end }) => {
        const section = sections[category];
        const [earlier, rows] = [[0, start], [start, end]].map((span) => without(section.rows.slice(...span), this.#soldOut));
        return rows.length ? section.element(rows, earlier.length > 0) : null;
      }));
      column.style.setProperty("--padding", String(padding));
      return column;
    });
    const page = make(fadesIn ? "div.page.turned" : "div.page", {}, ...columns);
    setAs(page, layout);
    this.area.querySelector(".page:not(.ruler)")?.remove();
    this.area.prepend(page);
    write(this.counter, layout.pages.length > 1 ? `Page ${this.#page + 1} of ${layout.pages.length}` : "");
  }
}
