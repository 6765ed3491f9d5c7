// Records wait here, through reloads, until the appliance has answered for each.

import { HeldBack, kept, now, Offline, Refused } from "./link.js";

const LONGEST_WAIT_S = 30 * 24 * 3600;
/** Longer than the appliance allows before it marks a ticket late, so that no dish is made twice. */
const TELL_STAFF_AFTER_MS = 2000;

export class Outbox {
  #link;
  #key;
  #flushing = {};

  constructor(link) {
    this.#link = link;
    this.#key = `${link.screen}.outbox`;
  }

  get waiting() {
    return kept.get(this.#key) ?? [];
  }

  has(id) {
    return this.waiting.some((entry) => entry.record.id === id);
  }

  /** `kind` is tickets, sessions or orders. */
  add(kind, record) {
    kept.set(this.#key, [...this.waiting, { kind, record, since: Date.now() }]);
  }

  /** In order. Only a session waits behind another kind: its own tickets. It never fails: whatever is left is still `waiting`. */
  flush(kind) {
    this.#flushing[kind] ??= this.#sendAll(kind).finally(() => delete this.#flushing[kind]);
    return this.#flushing[kind];
  }

  async #sendAll(kind) {
    let isHeldBack = false; // then only allergies go on, as they have an allowance of their own
    const isDue = (one) => one.kind === kind && (!isHeldBack || one.record.kind === "allergy") && !this.#isBehindTickets(one);
    for (let entry; (entry = this.waiting.find(isDue)); ) {
      try {
        const wasOverdue = isOverdue(entry);
        requireTaken(kind, await this.#link.send("POST", `/v1/${kind}`, bodyOf(entry)));
        // The guest was sent to the staff while this was on its way. A resend marks it late.
        if (entry.record.kind === "order" && !wasOverdue && isOverdue(entry)) continue;
      } catch (error) {
        if (error instanceof HeldBack && !isHeldBack) {
          isHeldBack = true;
          continue;
        }
        if (error instanceof Offline) return;
        if (!(error instanceof Refused)) throw error;
        // Set aside, so that it neither holds up the rest nor passes for sent.
        kept.set(`${this.#key}.refused`, [...this.refused, { ...entry, reason: error.message }].slice(-50));
      }
      kept.set(this.#key, this.waiting.filter(({ record }) => record.id !== entry.record.id));
    }
  }

  #isBehindTickets({ kind, record: { id } }) {
    return kind === "sessions" && this.waiting.some(({ record }) => record.session === id);
  }

  get refused() {
    return kept.get(`${this.#key}.refused`) ?? [];
  }

  forgetRefused(id) {
    kept.set(`${this.#key}.refused`, this.refused.filter(({ record }) => record.id !== id));
  }
}

export const isOverdue = ({ since }) => Date.now() - since >= TELL_STAFF_AFTER_MS;

/** A 200 can hold a refusal. A ticket in conflict is none, since the staff get it all the same. */
function requireTaken(kind, answer) {
  const { status, reason } = kind === "tickets" ? answer : answer.results[0];
  if (status === "rejected" || (status === "conflict" && kind !== "tickets")) throw new Refused(reason);
}

function bodyOf({ kind, record, since }) {
  if (kind !== "tickets") return { sent_at: now(), [kind]: [record] };
  return { ...record, waited_s: Math.min(Math.max(Date.now() - since, 0) / 1000, LONGEST_WAIT_S) };
}
