// One lane at the cashier's page. Its order is kept through reloads, and its board is told of it.

import { kept, newId, now, unlessOffline } from "./link.js";
import { forTheBooks, forTheLane } from "./till-order.js";

/** @import { Link } from "./link.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Suggested } from "./tablet-upgrades.js" */
/** @import { Car, Portion, sumsOf } from "./till-order.js" */
/** @typedef {{link: Link, outbox: Outbox, sums: (car: Car) => ReturnType<typeof sumsOf>, show: () => void}} Till */

export const MOST_PORTIONS = 200;
/** The board drops the order this long after the page was last heard from. */
const VALID_FOR_S = 10;
/** How long an order may lie unchanged before the next tap is taken for another car's. */
const LEFT_AFTER_MS = { empty: 2 * 60 * 1000, filled: 15 * 60 * 1000 };

export class Lane {
  /** @type {Suggested[]} */
  suggested = [];
  /** The board shows another till's car. */
  isTaken = false;
  #telling = Promise.resolve();
  #till;
  #key;
  #path;

  /**
   * @param {string} name
   * @param {Till} till
   */
  constructor(name, till) {
    this.name = name;
    this.#till = till;
    this.#key = `till.car.${name}`;
    this.#path = `/v1/lanes/${encodeURIComponent(name)}`;
    /** @type {Car | null} */
    this.car = kept.get(this.#key);
    /** @type {Car[]} Those that nobody finished. */
    this.left = kept.get(`${this.#key}.left`) ?? [];
  }

  /**
   * An order's time is that of its last change, so a Finish that comes late does not move it.
   * @param {Portion[] | null} items
   */
  change(items) {
    this.car = items && { id: this.car?.id ?? newId(), at: now(), items };
    if (!items) this.suggested = [];
    kept.set(this.#key, this.car);
    this.#till.show();
    this.tell(true).catch(unlessOffline);
  }

  /** Whether there was such a car. The cashier is asked about one that had ordered something. */
  setAsideIfLeft() {
    const { car } = this;
    if (!car || Math.abs(Date.now() - Date.parse(car.at)) < LEFT_AFTER_MS[car.items.length ? "filled" : "empty"]) return false;
    if (car.items.length) this.#keepLeft([...this.left, car]);
    this.#inTurn(() => this.#till.link.send("DELETE", `${this.#path}?order=${car.id}`)).catch(unlessOffline);
    this.change(null);
    return true;
  }

  /**
   * @param {Car} car The one at the lane, or one that was left.
   * @param {boolean} abandoned
   */
  end(car, abandoned) {
    this.#till.outbox.add("orders", forTheBooks(car, this.name, abandoned));
    this.#keepLeft(this.left.filter(({ id }) => id !== car.id));
    if (car.id === this.car?.id) this.change(null);
    else this.#till.show();
  }

  /** Only a tap `insists`, and so takes the lane from another till. */
  tell(insists = false) {
    return this.#inTurn(async () => {
      const { link, outbox, sums } = this.#till;
      const path = `${this.#path}?upgrades=true`;
      await outbox.flush("orders"); // the last car's order clears the lane
      let view = this.car && !insists ? await link.send("GET", path) : null;
      const { car } = this;
      if (car && (view?.order ?? car.id) === car.id) {
        view = await link.send("PUT", path, { ...forTheLane(car, sums(car)), valid_for_s: VALID_FOR_S });
      }
      if (this.car !== car) return; // the next telling is on its way
      this.isTaken = !!car && view.order !== car.id;
      this.suggested = car && !this.isTaken ? view.suggestions.items : [];
    });
  }

  /**
   * One at a time, so that an older order never overtakes a newer one.
   * @param {() => Promise<void>} work
   */
  #inTurn(work) {
    this.#telling = this.#telling.catch(() => {}).then(work).finally(this.#till.show);
    return this.#telling;
  }

  /** @param {Car[]} cars */
  #keepLeft(cars) {
    this.left = cars;
    kept.set(`${this.#key}.left`, cars);
  }
}
