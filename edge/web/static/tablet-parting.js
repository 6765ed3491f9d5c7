// The short while after a bill is closed, in which its party may still give stars.
// It holds the session's upload and a language. It has no bill or allergy that a page could show.

import { kept } from "./link.js";
import { unbilledLines } from "./tablet-rounds.js";

/** @import { Outbox } from "./outbox.js" */
/** @import { Party, Round } from "./tablet-types.js" */

const KEY = "tablet.parting";
const OFFERED_MS = 2 * 60 * 1000;
const STILL_THERE_S = 60;
const RATING_MS = 45 * 1000; // without a touch, since the stars cover the welcome screen

export class Parting {
  /** @type {{id: string, feedback: Record<string, number>}} */
  upload = { id: "", feedback: {} };
  language = "en";
  isRating = false;
  hasMissedBill = false; // a round came after the bill was closed
  touchedAt = Date.now();

  static resumed() {
    const saved = kept.get(KEY);
    return saved && Object.assign(new Parting(), saved);
  }

  /**
   * Null if the party has surely gone, or if there is nothing more to ask or tell it.
   * @param {Party} party
   * @param {Parting["upload"]} upload
   * @param {Round[]} rounds
   * @param {number} unheardFor In seconds. The bill may have been closed that long ago.
   */
  static after(party, upload, rounds, unheardFor) {
    const isTouching = party.idleFor < STILL_THERE_S;
    const hasMissedBill = unbilledLines(rounds.filter(({ id }) => id)).length > 0;
    const mayRate = isTouching || !Object.keys(upload.feedback).length;
    if (!(isTouching || unheardFor < STILL_THERE_S) || !(mayRate || hasMissedBill)) return null;
    return Object.assign(new Parting(), { upload, language: party.language, isRating: party.isRating && isTouching, hasMissedBill });
  }

  get feedback() {
    return this.upload.feedback;
  }

  get isOver() {
    return Math.abs(Date.now() - this.touchedAt) > (this.isRating ? RATING_MS : OFFERED_MS);
  }

  /** A touch on the welcome screen may be the next party's. */
  touch() {
    if (this.isRating && !this.isOver) this.touchedAt = Date.now();
  }

  rate() {
    [this.isRating, this.touchedAt] = [true, Date.now()];
  }

  save() {
    kept.set(KEY, this);
  }

  /** @param {Outbox} outbox */
  finish(outbox) {
    outbox.add("sessions", this.upload);
    this.forget();
  }

  forget() {
    kept.set(KEY, null);
  }
}
