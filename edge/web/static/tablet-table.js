// What the appliance says of this table: the party's bill and prices, and any other open bill.

import { kept } from "./link.js";

/** @import { Link } from "./link.js" */
/** @import { Choice, Other, Party, Table } from "./tablet-types.js" */

const DECLINED = "tablet.declined";
const MOST_DECLINED = 20;

/** @type {(table: Table | null) => boolean} */
export const hasEnded = (table) => table?.state === "closed" || table?.state === "moved";

export class TableWatch {
  #link;
  /** @type {Table | null} */
  #table = null;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  /** An open bill that the guests may carry on with, unless someone has said that it is not theirs. */
  get other() {
    const other = this.#table?.other;
    return other && !kept.get(DECLINED)?.includes(other.session) ? other : null;
  }

  /** @param {string} session */
  decline(session) {
    kept.set(DECLINED, [...(kept.get(DECLINED) ?? []), session].slice(-MOST_DECLINED));
  }

  /**
   * @param {string | undefined} session None while nobody sits here.
   * @returns {Promise<{table: Table | null, isNews: boolean}>}
   */
  async poll(session) {
    const fresh = await this.#link.changed("table", pathFor(session));
    this.#table = fresh ?? this.#table;
    return { table: this.#table, isNews: !!fresh };
  }

  /**
   * Of a party that this tablet has stopped showing.
   * @param {string} session
   */
  async hasJustEnded(session) {
    return hasEnded(await this.#link.changed(`table ${session}`, pathFor(session)));
  }
}

/** @type {(session: string | undefined) => string} */
const pathFor = (session) => (session ? `/v1/table?${new URLSearchParams({ session })}` : "/v1/table");

const CHOSEN = ["language", "covers", "ticked", "isUnconfirmed", "diets", "basket", "names"];

/**
 * What the guests have chosen on this tablet stays, and the bill's allergies join theirs.
 * @param {{exclude: string[]}} guests A visit that has not ordered, or an arrival.
 * @param {Other} other
 */
export function carriedOver(guests, other) {
  const chosen = Object.entries(guests).filter(([key]) => CHOSEN.includes(key));
  return { ...Object.fromEntries(chosen), exclude: [...new Set([...other.exclude, ...guests.exclude])] };
}

/**
 * A new menu arrives before the appliance has said which of its prices are this party's.
 * Until it has, the party keeps those that it saw.
 * @param {Party} party
 * @param {Map<string, Choice>} before Items and choices, by id.
 * @param {Map<string, Choice>} after
 */
export function holdPrices(party, before, after) {
  const changed = [...before.values()].filter(({ id, price }) => after.has(id) && after.get(id)?.price !== price);
  party.prices = { ...Object.fromEntries(changed.map(({ id, price }) => [id, price])), ...party.prices };
}
