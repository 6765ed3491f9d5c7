// The short while after a bill is closed, in which its party may still give stars.
// It holds the session's upload and a language. It has no bill or allergy that a page could show.

import { kept } from "./link.js";

/** @import { Outbox } from "./outbox.js" */

const KEY = "tablet.parting";
const OFFERED_MS = 2 * 60 * 1000;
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
