// A car's order at the cashier's page: its lines, its sums, and what the appliance is told of it.

/** @import { Guest } from "./guest.js" */
/** @import { Line } from "./tablet-types.js" */
/**
 * A portion keeps the price and the names that it was rung up with, whatever the menu says later.
 * `details` names a meal's parts and the options.
 * @typedef {{id: string, name: string, price: number, choices?: string[], options?: string[], details?: string[]}} Portion
 * @typedef {{id: string, at: string, items: Portion[]}} Car `items` are in the order of adding.
 * @typedef {Line & {key: string, portion: Portion}} Row
 * @typedef {{rate: number, is_included: boolean}} Tax As `GET /v1/tax` gives it.
 */

const HUNDRED_PERCENT = 100_000;

/** @param {Portion} portion */
export const keyOf = ({ id, price, choices = [], options = [] }) => JSON.stringify([id, price, choices, [...options].sort()]);

/**
 * @param {Guest} guest
 * @param {Omit<Line, "quantity">} line
 * @returns {Portion}
 */
export function portionOf(guest, { item, price, choices, options = [] }) {
  const details = [...choices, ...options].map((id) => guest.nameOf(id));
  return { id: item, name: guest.nameOf(item), price, choices, options, details };
}

/** @param {Car | null} car */
export function rowsOf(car) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const portion of car?.items ?? []) {
    const [key, { id, name, price, choices = [], options = [] }] = [keyOf(portion), portion];
    rows.set(key, { key, portion, item: id, name, price, choices, options, quantity: (rows.get(key)?.quantity ?? 0) + 1 });
  }
  return [...rows.values()];
}

/**
 * The latest portion of each row in `out` goes. What comes in takes the place of the first of them.
 * @param {Portion[]} portions
 * @param {Portion[]} out
 * @param {Portion[]} coming
 */
export function exchanged(portions, out, coming) {
  const left = [...portions];
  let place = left.length;
  for (const going of out) {
    const found = left.map(keyOf).lastIndexOf(keyOf(going));
    if (found < 0) continue;
    left.splice(found, 1);
    place = Math.min(place, found);
  }
  left.splice(place, 0, ...coming);
  return left;
}

/**
 * The tax is rounded once, on the whole order, with halves going up.
 * @param {Car | null} car
 * @param {Tax} tax
 * @param {number} coin The smallest amount that people pay, in minor units.
 */
export function sumsOf(car, { rate, is_included: isIncluded }, coin) {
  const listed = (car?.items ?? []).reduce((sum, { price }) => sum + price, 0);
  const tax = coin * Math.round((listed * rate) / ((HUNDRED_PERCENT + (isIncluded ? rate : 0)) * coin));
  return { tax, isAdded: rate > 0 && !isIncluded, total: listed + (isIncluded ? 0 : tax) };
}

/**
 * For `PUT /v1/lanes/{lane}`. The board shows these very sums.
 * @param {Car} car
 * @param {ReturnType<typeof sumsOf>} sums
 */
export function forTheLane(car, { tax, isAdded, total }) {
  const lines = rowsOf(car).map(({ item, name, quantity, price, portion }) => ({ item, name, quantity, price, options: portion.details }));
  return { order: car.id, lines, tax: isAdded ? tax : null, total };
}

/**
 * For `POST /v1/orders`. Added tax is no part of a sale.
 * @param {Car} car
 * @param {string} lane
 * @param {boolean} abandoned
 */
export function forTheBooks(car, lane, abandoned) {
  const lines = rowsOf(car).map(({ item, quantity, price, choices, options }) => ({ item, quantity, price, choices, options }));
  return { id: car.id, at: car.at, lane, lines, abandoned };
}
