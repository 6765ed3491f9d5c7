// One party's visit to a table, from its first look at the menu to its upload.

import { kept, newId } from "./link.js";
import { lineKey } from "./tablet-basket.js";
import { MOST_PORTIONS } from "./tablet-dish.js";
import { sum } from "./tablet-rounds.js";

const KEY = "tablet.visit";
const MINUTE = 60;
// How long a table may lie untouched before it is taken to be empty.
const LEFT_AFTER_S = { ordered: 180 * MINUTE, looking: 30 * MINUTE };
const IN_DOUBT_AFTER_S = 15 * MINUTE;
const LONGEST_SLEEP_S = 7 * 24 * 60 * MINUTE;
const MOST_LINES = 400;

export class Visit {
  id = newId();
  sequence = null; // as last polled. It stays null if the first poll failed.
  covers = null;
  language = "en";
  exclude = [];
  ticked = null; // in the list of allergens, while it is open
  isUnconfirmed = false; // `exclude` was chosen so long ago that it may be another party's
  told = []; // to a waiter. Each joins `exclude` once, so a guest can lift it to order for a friend.
  noted = []; // of those, until the party has read that they are in its filter
  risks = []; // in what it has ordered: {item, name, allergen}, with null for unknown allergens
  diets = [];
  hidden = [];
  names = []; // of what it has picked, in case the menu drops it
  notices = []; // of changes to its basket, until it has looked at them
  basket = []; // lines not yet sent: {item, name, price, quantity, choices, options, note}
  ordered = []; // from this tablet, each with its `ticket`
  tickets = [];
  earlier = []; // of those, the ones that version 0.1.0 sent, until they are asked onto the bill
  // These three are the appliance's word.
  bill = null;
  prices = {};
  isCalling = false;
  revision = 0; // 1 if it carries on a session that this tablet may have uploaded before
  isInDoubt = false; // the table lay untouched so long that the next touch may be another party's
  hasOrderedWithAllergy = false;
  feedback = {};
  isRating = false;
  // In seconds by the tablet's own timer: since the start, and at the last touch and the bill.
  elapsed = 0;
  touchedAt = 0;
  billedAt = null;
  savedAt = Date.now();
  #ticks = performance.now();

  static resumed() {
    const saved = kept.get(KEY);
    return saved && Object.assign(new Visit(), { earlier: saved.tickets }, saved);
  }

  get basketTotal() {
    return sum(this.basket);
  }

  get hasOrdered() {
    return this.ordered.length > 0 || this.bill !== null;
  }

  get idleFor() {
    return this.elapsed - this.touchedAt;
  }

  get hasLeft() {
    return this.idleFor > LEFT_AFTER_S[this.hasOrdered ? "ordered" : "looking"];
  }

  /** The timer stops in sleep and starts anew with a reload. Only then does the clock fill in. */
  save() {
    const timed = (performance.now() - this.#ticks) / 1000;
    const clocked = (Date.now() - this.savedAt) / 1000;
    this.elapsed += clocked > timed + 1 ? Math.min(clocked, LONGEST_SLEEP_S) : timed;
    [this.#ticks, this.savedAt] = [performance.now(), Date.now()];
    this.isInDoubt ||= this.hasOrdered && this.idleFor > IN_DOUBT_AFTER_S;
    kept.set(KEY, this);
  }

  /** A touch that wakes the tablet long after is the next party's. */
  touch() {
    this.save();
    if (!this.hasLeft) this.touchedAt = this.elapsed;
  }

  /** A spoken order shows that the party is still there, as a touch does. */
  follow({ bill = null, prices, is_calling }) {
    if ((bill?.lines.length ?? 0) > (this.bill?.lines.length ?? 0)) this.touchedAt = this.elapsed;
    Object.assign(this, { bill: bill ?? this.bill, prices, isCalling: is_calling });
  }

  /** Whether the filter has changed. */
  takeUp(told) {
    const fresh = told.filter((code) => !this.told.includes(code));
    const added = fresh.filter((code) => !this.exclude.includes(code));
    this.told.push(...fresh);
    this.noted.push(...added);
    this.exclude = [...this.exclude, ...added];
    this.ticked &&= [...new Set([...this.ticked, ...fresh])];
    return added.length > 0;
  }

  /** `line.quantity` may be negative. */
  add(line) {
    let same = this.basket.find((other) => lineKey(other) === lineKey(line));
    if (!same && this.basket.length + this.ordered.length < MOST_LINES) this.basket.push((same = { ...line, quantity: 0 }));
    if (same) same.quantity = Math.min(same.quantity + line.quantity, MOST_PORTIONS);
    this.basket = this.basket.filter(({ quantity }) => quantity > 0);
    this.save();
  }

  /** Closing a bill counts only what is on it. */
  joinBill(outbox) {
    if (!this.earlier.length) return;
    outbox.add("tickets", { id: newId(), kind: "order", earlier: this.earlier, session: this.id });
    this.earlier = [];
    this.save();
  }

  sendOrder(outbox) {
    this.joinBill(outbox);
    this.#ticket(outbox, "order", this.basket);
    const sent = this.basket.map((line) => ({ ...line, ticket: this.tickets.at(-1) }));
    [this.ordered, this.basket, this.billedAt] = [[...this.ordered, ...sent], [], null];
    this.save();
  }

  askForBill(outbox) {
    if (this.billedAt === null || !outbox.has(this.tickets.at(-1))) this.#ticket(outbox, "bill", this.ordered);
    this.billedAt ??= this.elapsed;
    this.isRating = true;
    this.save();
  }

  callWaiter(outbox) {
    this.#ticket(outbox, "call", []);
    this.isCalling = true;
    this.save();
  }

  warnOfAllergy(outbox, lines) {
    this.#ticket(outbox, "allergy", lines);
    this.save();
  }

  /** A party that never asked for the bill stayed until its last touch. */
  upload(outbox) {
    const refused = outbox.refused.map(({ record }) => record.id);
    return {
      id: this.id,
      revision: this.revision,
      sequence_id: this.sequence?.sequence_id ?? null,
      started_at: new Date(Date.now() - 1000 * this.elapsed).toISOString(),
      duration_s: Math.min(Math.round(this.billedAt ?? this.touchedAt), LONGEST_SLEEP_S),
      lines: this.ordered.filter(({ ticket }) => !refused.includes(ticket)).map(({ item, quantity, price }) => ({ item, quantity, price })),
      covers: this.covers,
      hidden: this.hidden,
      feedback: this.feedback,
    };
  }

  forget() {
    kept.set(KEY, null);
  }

  #ticket(outbox, kind, lines) {
    const id = newId();
    const asked = lines.map(({ item, quantity, price, choices, options, note }) => (
      { item, quantity, price, choices, ...(options?.length && { options }), ...(note && { note }) }
    ));
    outbox.add("tickets", { id, kind, lines: asked, exclude: this.exclude, session: this.id });
    this.tickets.push(id);
    this.hasOrderedWithAllergy ||= this.exclude.length > 0;
  }
}
