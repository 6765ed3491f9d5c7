// The last menu that a board was sent. It follows the hours by itself while the appliance is away, also after a reload.

import { kept } from "./link.js";

/** @import { View } from "./board-types.js" */

const DRIFT_MS = 30_000;

export class Memory {
  #key;
  /** @type {{ view: View, clockError: number } | null} */
  #last;
  /** @type {number | null} The appliance's time when this page's own timer stood at 0. */
  #origin = null;

  /** @param {string} screen */
  constructor(screen) {
    this.#key = `board.screen-${screen}`;
    this.#last = kept.get(this.#key);
  }

  get view() {
    return this.#last?.view ?? null;
  }

  /**
   * Call it with each answer: null if the menu is unchanged.
   * @param {View | null} fresh
   */
  note(fresh) {
    if (fresh) this.#origin = Date.parse(fresh.spells[0].since) - performance.now();
    const view = fresh ?? this.view;
    if (!view || this.#origin === null) return;
    const clockError = this.#origin + performance.now() - Date.now();
    if (!fresh && Math.abs(clockError - (this.#last?.clockError ?? 0)) < DRIFT_MS) return;
    this.#last = { view, clockError };
    try {
      kept.set(this.#key, this.#last);
    } catch {
      kept.set(this.#key, null); // too large to keep, and an older one would have wrong prices
    }
  }

  /**
   * By the appliance's time, as near as it is known. A clock that has lost its time gives the first, as last seen.
   * @param {View} view
   */
  spellNow({ spells }) {
    const now = this.#origin === null ? Date.now() + (this.#last?.clockError ?? 0) : this.#origin + performance.now();
    return spells.filter(({ since }) => Date.parse(since) <= now).at(-1) ?? spells[0];
  }
}
