// Suggestions that take the place of lines not yet sent: "make it a meal", and a larger size.

import { groupsFor, pickedIn } from "./tablet-options.js";

/** @import { Guest } from "./guest.js" */
/** @import { Item, Line } from "./tablet-types.js" */
/**
 * @typedef {{id: string, replaces?: string[] | null}} Suggested As `POST /v1/suggestions` gives it.
 * @typedef {{
 *   lines: Line[], isMeal: boolean, extra: number, choices: string[], options: string[], note: string,
 * }} Swap The lines that would go, and what their successor takes over from them.
 * @typedef {{item: Item, swap?: Swap}} Offer
 */

const LONGEST_NOTE = 200;

/**
 * The items of which the kitchen has every portion.
 * @param {Line[]} ordered
 * @param {Line[]} basket
 */
export const sentItems = (ordered, basket) =>
  [...new Set(ordered.map(({ item }) => item))].filter((id) => !basket.some(({ item }) => item === id));

/**
 * Those that the party may have, with its basket as it is now.
 * @param {Guest} guest
 * @param {Line[]} basket
 * @param {Suggested[]} suggested
 * @returns {Offer[]}
 */
export function offersOf(guest, basket, suggested) {
  return suggested.filter(({ id }) => guest.isShown(id)).flatMap(({ id, replaces }) => {
    const item = guest.menu.items.get(id);
    if (!replaces?.length) return [{ item }];
    const swap = swapFor(guest, item, replaces.map((old) => basket.filter((line) => line.item === old).pop()));
    return swap ? [{ item, swap }] : [];
  });
}

/**
 * None if a line has gone, or if a note would be cut short, since it may be about an allergy.
 * @param {Guest} guest
 * @param {Item} item
 * @param {(Line | undefined)[]} found
 * @returns {Swap | undefined}
 */
function swapFor(guest, item, found) {
  const lines = found.flatMap((line) => (line && guest.mayHave(line.item) ? [line] : []));
  const note = [...new Set(lines.flatMap((line) => line.note || []))].join("; ");
  // By the party's own prices, which may be older than the appliance's.
  const extra = lines.reduce((rest, line) => rest - guest.priceOf(guest.menu.items.get(line.item)), guest.priceOf(item));
  if (lines.length < found.length || note.length > LONGEST_NOTE || extra <= 0) return undefined;
  const isMeal = !!item.parts?.some((part) => part.includes(lines[0].item));
  const choices = partsOf(guest, item, isMeal ? lines.map((line) => line.item) : lines[0].choices);
  const picked = [...new Set(lines.flatMap((line) => line.options ?? []))];
  // Two dishes may have answered one question differently, and a meal asks it once.
  const disputed = groupsFor(guest, { item: item.id, choices }).filter((group) => pickedIn(group, picked).length > group.max);
  const options = picked.filter((id) => !disputed.some((group) => pickedIn(group, [id]).length));
  return { lines, isMeal, extra, choices, options, note };
}

/**
 * For each part of a meal, a dish that the party `has` already, or else the first that it may have.
 * @param {Guest} guest
 * @param {Item} item
 * @param {string[]} has In the order of the parts.
 */
export function partsOf(guest, item, has = []) {
  const left = [...has];
  return (item.parts ?? []).map((part) => {
    const allowed = part.filter((id) => guest.mayHave(id));
    const place = left.findIndex((id) => allowed.includes(id));
    return place < 0 ? allowed[0] : left.splice(place, 1)[0];
  });
}

/**
 * The changes to the basket that take out as many portions of each line as come in.
 * @param {Line[]} lines
 * @param {number} portions
 * @returns {Line[]}
 */
export const removals = (lines, portions) => lines.map((line) => ({ ...line, quantity: -Math.min(portions, line.quantity) }));
