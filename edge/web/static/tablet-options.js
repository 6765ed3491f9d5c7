// Which choices a party is offered, whether a line fits the menu, and what it costs.
// The appliance checks the same. This holds while it cannot be reached.

/** @import { Guest } from "./guest.js" */
/** @import { Choice, Group, Item, Line } from "./tablet-types.js" */
/** @typedef {Pick<Line, "item" | "choices" | "options">} Picks */

/**
 * A meal also asks the groups of its picked parts, and a shared one once.
 * @param {Guest} guest
 * @param {Picks} picks
 * @returns {Group[]}
 */
export function groupsFor(guest, { item, choices }) {
  const groups = [item, ...choices].flatMap((id) => guest.menu.items.get(id)?.options ?? []);
  return [...new Map(groups.map((group) => [group.id, group])).values()];
}

/** @type {(guest: Guest, group: Group) => Choice[]} */
export const offered = (guest, group) => group.choices.filter((choice) => choice.available && guest.isSafe(choice));

/** @type {(group: Group, options: string[]) => string[]} */
export const pickedIn = (group, options) => group.choices.map(({ id }) => id).filter((id) => options.includes(id));

/**
 * Whether the dish can be put together from what is on sale and safe.
 * @param {Guest} guest
 * @param {string} id
 */
export function canBeOrdered(guest, id) {
  /** @param {string} id */
  const isOnOffer = (id) => {
    /** @type {Item | undefined} */
    const item = guest.menu.items.get(id);
    return !!item?.available && guest.isSafe(item) && (item.options ?? []).every((group) => offered(guest, group).length >= group.min);
  };
  /** @type {string[][]} */
  const parts = guest.menu.items.get(id)?.parts ?? [];
  return isOnOffer(id) && parts.every((part) => part.some(isOnOffer));
}

/**
 * The parts and options that are not on offer for this dish.
 * @param {Guest} guest
 * @param {Picks} picks
 */
export function lostPicks(guest, picks) {
  /** @type {string[][]} */
  const parts = guest.menu.items.get(picks.item)?.parts ?? [];
  const open = groupsFor(guest, picks).flatMap((group) => offered(guest, group).map(({ id }) => id));
  return [
    ...picks.choices.filter((id, place) => !parts[place]?.includes(id) || !canBeOrdered(guest, id)),
    ...(picks.options ?? []).filter((id) => !open.includes(id)),
  ];
}

/**
 * The groups with too few or too many choices picked.
 * @param {Guest} guest
 * @param {Picks} picks
 */
export function unmetGroups(guest, picks) {
  return groupsFor(guest, picks).filter((group) => {
    const count = pickedIn(group, picks.options ?? []).length;
    return count < group.min || count > group.max;
  });
}

/** @type {(guest: Guest, picks: Picks) => boolean} */
export const fits = (guest, picks) =>
  canBeOrdered(guest, picks.item)
  && picks.choices.length === (guest.menu.items.get(picks.item).parts ?? []).length
  && !lostPicks(guest, picks).length
  && !unmetGroups(guest, picks).length;

/**
 * For one, with its options. They must all be on the menu.
 * @param {Guest} guest
 * @param {Picks} picks
 * @returns {number}
 */
export function unitPrice(guest, { item, options = [] }) {
  const things = [guest.menu.items.get(item), ...options.map((id) => guest.menu.choices.get(id))];
  return things.reduce((sum, thing) => sum + guest.priceOf(thing), 0);
}

/**
 * Each avoided allergen in the dish or its options, and null for any whose allergens are unknown.
 * Only the appliance can tell which of a meal's parts has one.
 * @param {Guest} guest
 * @param {Picks} picks
 * @param {string[]} avoided
 */
export function allergensIn(guest, { item, options = [] }, avoided) {
  /** @type {(Choice | undefined)[]} */
  const things = [guest.menu.items.get(item), ...options.map((id) => guest.menu.choices.get(id))];
  return [...new Set(things.flatMap((thing) => thing?.allergens?.filter((code) => avoided.includes(code)) ?? [null]))];
}
