// Records wait here, through reloads, until the appliance has answered for each.

import { kept, now, Offline, Refused } from "./link.js";

const LONGEST_WAIT_S = 30 * 24 * 3600;

export class Outbox {
  #link;
  #key;
  #flushing = null;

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

  /** In order. It never fails: whatever is left is still `waiting`. */
  flush() {
    this.#flushing ??= this.#sendAll().finally(() => (this.#flushing = null));
    return this.#flushing;
  }

  async #sendAll() {
    for (let entry; (entry = this.waiting[0]); ) {
      try {
        await this.#link.send("POST", `/v1/${entry.kind}`, bodyOf(entry));
      } catch (error) {
        if (error instanceof Offline) return;
        if (!(error instanceof Refused)) throw error;
        // Set aside, so that it neither holds up the rest nor passes for sent.
        kept.set(`${this.#key}.refused`, [...this.refused, entry].slice(-50));
      }
      kept.set(this.#key, this.waiting.filter(({ record }) => record.id !== entry.record.id));
    }
  }

  get refused() {
    return kept.get(`${this.#key}.refused`) ?? [];
  }
}

function bodyOf({ kind, record, since }) {
  if (kind !== "tickets") return { sent_at: now(), [kind]: [record] };
  return { ...record, waited_s: Math.min(Math.max(Date.now() - since, 0) / 1000, LONGEST_WAIT_S) };
}
