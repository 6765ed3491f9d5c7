// The lines that a party has not sent yet: keeping them true to the menu, and listing them.

import { fill, make, stepper, write } from "./dom.js";
import { Guest } from "./guest.js";
import { fits, lostPicks, unitPrice } from "./tablet-options.js";
import { described, element } from "./tablet-parts.js";

/** @import { Line } from "./tablet-types.js" */

/**
 * Lines with the same key are one line.
 * @param {Line} line
 */
export const lineKey = ({ item, choices, options = [], note = "" }) => JSON.stringify([item, choices, [...options].sort(), note]);

/**
 * What cannot be ordered as it stands is taken out. Nothing changes without a notice.
 * @param {Guest} guest
 * @param {Line[]} basket
 * @returns {{lines: Line[], notices: string[]}}
 */
export function reviewed(guest, basket) {
  const withoutAllergies = new Guest(guest.menu, { ...guest.party, exclude: [] });
  const kept = basket.filter((line) => fits(guest, line));
  const gone = basket.filter((line) => !kept.includes(line));
  const concerned = {
    notForYou: gone.filter((line) => fits(withoutAllergies, line)),
    noLonger: gone.filter((line) => !fits(withoutAllergies, line)),
    newPrice: kept.filter((line) => line.price !== unitPrice(guest, line)),
  };
  const notices = Object.entries(concerned)
    .filter(([, lines]) => lines.length)
    .map(([phrase, lines]) => guest.say(phrase, guest.list(lines.map((line) => withCause(guest, line)))));
  return { lines: kept.map((line) => ({ ...line, price: unitPrice(guest, line) })), notices };
}

/**
 * Where only a choice has gone, the dish can be ordered again without it.
 * @param {Guest} guest
 * @param {Line} line
 */
function withCause(guest, line) {
  const name = guest.nameOf(line.item, line.name);
  const lost = guest.mayHave(line.item) ? lostPicks(guest, line).map((id) => guest.nameOf(id)) : [];
  return lost.length ? `${name} (${guest.list(lost)})` : name;
}

/** A line taken down to nothing keeps its row, so that no other dish moves under the finger. */
export class BasketList {
  /** @type {Map<string, Line>} */
  #rows = new Map();
  #change;

  /** @param {(line: Line) => void} change Gets a line whose quantity is 1 or -1. */
  constructor(change) {
    this.#change = change;
  }

  get isEmpty() {
    return !this.#rows.size;
  }

  tidy() {
    this.#rows.clear();
  }

  /**
   * @param {Guest} guest
   * @param {Line[]} basket
   */
  show(guest, basket) {
    for (const [key, line] of this.#rows) {
      if (fits(guest, line)) this.#rows.set(key, { ...line, quantity: 0, price: unitPrice(guest, line) });
      else this.#rows.delete(key);
    }
    for (const line of basket) this.#rows.set(lineKey(line), { ...line });
    const lines = [...this.#rows.values()];
    /** @param {Line} line */
    const keyOf = (line) => guest.party.language + line.price + lineKey(line);
    /** @type {HTMLElement[]} */
    const rows = fill(element("basket"), lines, (/** @type {Line} */ line) => this.#row(guest, line), keyOf);
    lines.forEach(({ quantity, price }, place) => {
      rows[place].classList.toggle("struck", !quantity);
      write(rows[place].querySelector("output"), guest.number(quantity));
      write(rows[place].lastChild, guest.money(quantity * price));
    });
  }

  /**
   * @param {Guest} guest
   * @param {Line} line
   */
  #row(guest, line) {
    const [less, more] = ["less", "more"].map((phrase) => `${guest.say(phrase)}: ${guest.nameOf(line.item, line.name)}`);
    const buttons = stepper(0, less, more, (/** @type {number} */ quantity) => this.#change({ ...line, quantity }));
    return make("li", {}, described(guest, line), buttons, make("span"));
  }
}
