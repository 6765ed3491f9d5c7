// What is chosen on the welcome screen, before a visit begins. It lasts through a reload.

import { kept } from "./link.js";

const KEY = "tablet.arrival";
const LEFT_AFTER_MS = 10 * 60 * 1000;

export class Arrival {
  language = "en";
  covers = null;
  // These three are as in a visit.
  exclude = [];
  ticked = null;
  isUnconfirmed = false;
  touchedAt = null;
  earlierSession = null; // whose allergies those are, if its bill was still open

  static resumed() {
    return Object.assign(new Arrival(), kept.get(KEY));
  }

  /** A party that has gone quiet may still be there, so its allergies stay until someone answers for them. */
  static after({ language, exclude, ticked, id, hasOrdered, earlierSession = hasOrdered ? id : null }) {
    const declared = [...new Set([...exclude, ...(ticked ?? [])])];
    return Object.assign(new Arrival(), declared.length ? { language, exclude: declared, isUnconfirmed: true, earlierSession } : {});
  }

  get choices() {
    const { language, covers, exclude, ticked, isUnconfirmed } = this;
    return { language, covers, exclude, ticked, isUnconfirmed };
  }

  get hasLeft() {
    return this.touchedAt !== null && Math.abs(Date.now() - this.touchedAt) > LEFT_AFTER_MS;
  }

  touch() {
    this.touchedAt = Date.now();
    this.save();
  }

  save() {
    kept.set(KEY, this);
  }
}
