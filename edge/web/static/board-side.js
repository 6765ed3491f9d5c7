// Beside the menu: a car's order and its suggestions, or else a greeting and what the owner promotes.

import { labelledPrice, photoFrame, written } from "./board-rows.js";
import { fill, make, write } from "./dom.js";

/** @import { Lane, Line, Money, Offer, Row, View } from "./board-types.js" */

const PROMOTED_AT_ONCE = 2;
const SQUEEZES = 2; // steps of smaller type in board.css
const NO_REASON = "From our menu"; // what the API says when it knows none
const [FEWEST_LETTERS, SHORTER] = [20, 0.8];

/** @type {(element: Element) => boolean} */
const overflows = (element) => element.scrollHeight > element.clientHeight + 1;

/** An item's id may be "constructor". @type {<T>(values: Record<string, T>, id: string) => T | undefined} */
const own = (values, id) => (Object.prototype.hasOwnProperty.call(values, id) ? values[id] : undefined);

/** @type {(parent: Element) => HTMLElement[]} */
const childrenOf = (parent) => /** @type {HTMLElement[]} */ ([...parent.children]);

/** @type {(label: string, id: string) => HTMLElement} */
const sum = (label, id) => make(`p.sum.${id}-sum`, {}, make("span", {}, label), make("bdi", { id }));

export class Side {
  #basket = make("ul", { id: "basket" });
  #earlier = make("p", { id: "earlier" });
  #tax = sum("Tax", "tax");
  #total = sum("Total", "total");
  #order = make("section.order", {}, make("h2", {}, "Your order"), this.#earlier, this.#basket, this.#tax, this.#total);
  #greeting = make("div.greeting", {}, make("h2", {}, "Welcome"), make("p", {}, "Please order when you are ready."));
  #promoted = make("ul.promotions");
  #welcome = make("section.welcome", {}, this.#greeting, this.#promoted);
  #invitation = make("h2");
  #suggestions = make("ol", { id: "suggestions" });
  #offers = make("section", { id: "offers" }, this.#invitation, this.#suggestions);
  element = make("div.side", {}, this.#order, this.#welcome, this.#offers);

  /** @param {boolean} hasLane */
  constructor(hasLane) {
    this.#greeting.hidden = !hasLane;
    this.#order.hidden = this.#offers.hidden = true;
  }

  /**
   * @param {object} what
   * @param {Lane | null} what.lane
   * @param {Row[]} what.promoted
   * @param {number} what.turn  Rises as time goes by.
   * @param {View} what.view
   * @param {Money} what.money
   */
  show({ lane, promoted, turn, view, money }) {
    const [lines, offers] = [lane?.lines ?? [], lane?.suggestions.items ?? []];
    [this.#order.hidden, this.#welcome.hidden, this.#offers.hidden] = [!lines.length, !!lines.length, !offers.length];
    write(this.#invitation, lines.length ? "Add to your order?" : "Something to start with?");
    const cards = offers.map((offer) => ({ ...offer, photo: own(view.photos, offer.id), lowest: own(view.lowest_prices, offer.id) }));
    fill(this.#suggestions, cards, (/** @type {Offer} */ offer) => offerCard(offer, money));
    this.#basket.replaceChildren(...lines.map((line) => orderLine(line, money)));
    showSum(this.#tax, lane?.tax || null, money);
    showSum(this.#total, lane?.total ?? null, money);
    const count = Math.min(offers.length ? 1 : PROMOTED_AT_ONCE, promoted.length);
    const first = promoted.length > count ? turn * count : 0;
    const shown = Array.from({ length: count }, (_, place) => promoted[(first + place) % promoted.length]);
    fill(this.#promoted, shown, (/** @type {Row} */ row) => promotion(row, money));
    this.#fit(lines, offers);
  }

  /**
   * Smaller type first. Only then does anything give way.
   * @param {Line[]} lines
   * @param {Offer[]} offers
   */
  #fit(lines, offers) {
    const names = [...this.#suggestions.querySelectorAll(".name")];
    names.forEach((name, place) => write(name, offers[place].name));
    for (const card of childrenOf(this.#promoted)) card.hidden = false;
    write(this.#earlier, "");
    for (let squeeze = 0; squeeze <= SQUEEZES; squeeze++) {
      this.element.dataset.squeeze = String(squeeze);
      if (![this.#suggestions, this.#promoted, this.#basket].some(overflows)) return;
    }
    this.#shorten(names, offers);
    for (const card of childrenOf(this.#promoted).reverse()) card.hidden = overflows(this.#promoted);
    this.#foldOrder(lines);
  }

  /**
   * Each suggestion is logged as shown, so none may be left out for another's long name.
   * @param {Element[]} names
   * @param {Offer[]} offers
   */
  #shorten(names, offers) {
    const spelt = offers.map(({ name }) => [...name]);
    let most = Math.max(0, ...spelt.map(({ length }) => length));
    while (most > FEWEST_LETTERS && overflows(this.#suggestions)) {
      most = Math.floor(most * SHORTER);
      spelt.forEach((letters, place) => letters.length > most && write(names[place], `${letters.slice(0, most).join("")}…`));
    }
  }

  /**
   * The oldest lines become a count of them, and so do the newest line's options if they must.
   * @param {Line[]} lines
   */
  #foldOrder(lines) {
    const rows = childrenOf(this.#basket);
    // Each look makes the browser lay the list out, so what cannot possibly fit goes at once.
    const most = Math.ceil(this.#basket.clientHeight / Math.min(...rows.map((row) => row.offsetHeight)));
    let portions = 0;
    for (let place = 0; place < rows.length - 1 && (place < rows.length - most || overflows(this.#basket)); place++) {
      rows[place].hidden = true;
      write(this.#earlier, `and ${(portions += Math.abs(lines[place].quantity))} more`);
    }
    const options = [...(rows.at(-1)?.querySelectorAll(".option") ?? [])];
    for (let folded = 1; folded <= options.length && overflows(this.#basket); folded++) {
      options[options.length - folded + 1]?.remove();
      write(options[options.length - folded], `and ${folded} more`);
    }
  }
}

/**
 * @param {HTMLElement} row
 * @param {number | null} amount
 * @param {Money} money
 */
function showSum(row, amount, money) {
  row.hidden = amount === null;
  write(row.lastElementChild, amount === null ? "" : money(amount));
}

/**
 * Every amount is the till's own.
 * @param {Line} line
 * @param {Money} money
 */
function orderLine({ name, quantity, price, amount, options }, money) {
  const cost = amount ?? (price === null ? null : price * quantity);
  return make("li", {},
    make("span.count", {}, String(quantity)),
    make("div.what", {}, make("bdi.name", {}, name), ...options.map((option) => make("p.option", {}, make("bdi", {}, option)))),
    cost === null ? null : make("bdi.price", {}, money(cost)));
}

/**
 * An upgrade shows what it adds to the order.
 * @param {Offer} offer
 * @param {Money} money
 */
function offerCard({ name, price, reason, extra, photo, lowest }, money) {
  const whole = written({ price: lowest ?? price, is_lowest: lowest !== undefined }, money);
  const cost = typeof extra === "number" ? `${extra < 0 ? "" : "+"}${money(extra)}` : whole;
  const why = reason === NO_REASON ? null : make("p.reason", {}, make("bdi", {}, reason));
  return make("li", {},
    photo ? photoFrame(name, photo) : null,
    make("div.body", {}, make("div.about", {}, make("bdi.name", {}, name), why), make("bdi.price", {}, cost)));
}

/**
 * @param {Row} row
 * @param {Money} money
 */
function promotion({ name, photo, prices, description, includes }, money) {
  const about = includes ?? description;
  return make(photo ? "li" : "li.worded", {},
    photo ? photoFrame(name, photo) : null,
    make("div.body", {},
      make("div.about", {}, make("bdi.name", {}, name)),
      make("span.prices", {}, ...prices.map((price) => labelledPrice(price, money))),
      about && make("p.reason", {}, make("bdi", {}, about))));
}
