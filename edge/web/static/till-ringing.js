// Putting dishes into a lane's order. The tablet's dialog asks for options and a meal's parts.

import { make } from "./dom.js";
import { DishDialog } from "./tablet-dish.js";
import { fits, groupsFor, unitPrice } from "./tablet-options.js";
import { partsOf } from "./tablet-upgrades.js";
import { MOST_PORTIONS } from "./till-lane.js";
import { exchanged, portionOf } from "./till-order.js";

/** @import { Pictures } from "./dom.js" */
/** @import { Guest } from "./guest.js" */
/** @import { Line } from "./tablet-types.js" */
/** @import { Offer } from "./tablet-upgrades.js" */
/** @import { Lane } from "./till-lane.js" */
/** @import { Portion, Row } from "./till-order.js" */

const NO_PICTURES = /** @type {Pictures} */ (/** @type {unknown} */ ({ of: () => make("span") }));

export class Ringing {
  #guest;
  #lane;

  /**
   * @param {Guest} guest
   * @param {() => Lane} lane
   */
  constructor(guest, lane) {
    this.#guest = guest;
    this.#lane = lane;
    this.dialog = new DishDialog(() => guest, NO_PICTURES, (line, replaced) => this.#add(line, replaced));
  }

  /**
   * Whether a meal has parts to choose, or a group needs an answer. Optional extras do not hold up a tap.
   * @param {string} id
   * @param {string[]} [settled] Parts that the guest has chosen already.
   */
  asks(id, settled = []) {
    const item = this.#guest.menu.items.get(id);
    /** @param {string[]} part */
    const isOpen = (part) => !part.some((id) => settled.includes(id)) && part.filter((id) => this.#guest.mayHave(id)).length > 1;
    const groups = groupsFor(this.#guest, { item: id, choices: partsOf(this.#guest, item, settled) });
    return (item.parts ?? []).some(isOpen) || (!settled.length && groups.some(({ min }) => min > 0));
  }

  /** @param {Offer} offer */
  ring({ item, swap }) {
    const picks = { item: item.id, choices: swap?.choices ?? partsOf(this.#guest, item), options: swap?.options ?? [] };
    const settled = swap?.lines.flatMap((line) => [line.item, ...line.choices]);
    if (this.asks(item.id, settled) || !fits(this.#guest, picks)) this.dialog.open(item.id, swap);
    else this.#add({ ...picks, price: unitPrice(this.#guest, picks), quantity: 1 }, swap?.lines ?? []);
  }

  /** @param {Row} row */
  canChange(row) {
    /** @type {string[][]} */
    const parts = this.#guest.menu.items.get(row.item)?.parts ?? [];
    const hasChoices = parts.some((part) => part.length > 1) || groupsFor(this.#guest, row).length > 0;
    return hasChoices && this.#guest.mayHave(row.item);
  }

  /** @param {Row} row */
  change(row) {
    const choices = partsOf(this.#guest, this.#guest.menu.items.get(row.item), row.choices);
    this.dialog.open(row.item, { lines: [row], isMeal: false, extra: 0, choices, options: row.options ?? [], note: "" });
  }

  /**
   * @param {Portion[]} out
   * @param {Portion[]} coming
   */
  exchange(out, coming) {
    const lane = this.#lane();
    if (lane.setAsideIfLeft() && !coming.length) return;
    const items = exchanged(lane.car?.items ?? [], out, coming);
    if (items.length <= MOST_PORTIONS) lane.change(items);
  }

  /**
   * @param {Line} line
   * @param {Line[]} replaced Rows of the order.
   */
  #add(line, replaced) {
    /** @type {(portion: Portion, times: number) => Portion[]} */
    const repeated = (portion, times) => Array(times).fill(portion);
    const out = replaced.flatMap((row) => repeated(/** @type {Row} */ (row).portion, line.quantity));
    this.exchange(out, repeated(portionOf(this.#guest, line), line.quantity));
  }
}
