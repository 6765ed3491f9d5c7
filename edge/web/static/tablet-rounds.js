// A party's rounds: those on the appliance's bill, and beside them those that are not on it yet.

/** @import { Outbox } from "./outbox.js" */
/** @import { Line, Party, Round, Ticket } from "./tablet-types.js" */

/** @type {(lines: Line[]) => number} */
export const sum = (lines) => lines.reduce((total, line) => total + line.quantity * line.price, 0);

/**
 * Each round comes once. The bill's word counts even while the outbox has had no answer.
 * @param {Party} party
 * @param {Outbox} outbox
 * @returns {Round[]}
 */
export function roundsOf(party, outbox) {
  /** @type {Map<string | undefined, Round>} */
  const rounds = new Map();
  /** @type {(id: string | undefined, lines: Round["lines"], isBilled?: boolean) => unknown} */
  const note = (id, lines, isBilled = false) => rounds.has(id) || !lines.length || rounds.set(id, { id, lines, isBilled });
  /** @type {(lines: Line[], state: string) => Round["lines"]} */
  const inState = (lines, state) => lines.map((line) => ({ ...line, state }));

  const billed = party.bill?.lines ?? [];
  for (const { ticket } of billed) note(ticket, billed.filter((line) => line.ticket === ticket), true);
  /** @type {[string, {record: Ticket}[]][]} */
  const unsent = [["refused", outbox.refused], ["waiting", outbox.waiting]];
  for (const id of party.tickets) {
    for (const [state, entries] of unsent) {
      const ticket = entries.find(({ record }) => record.id === id)?.record;
      if (ticket?.kind === "order") note(id, inState(ticket.lines, state));
    }
    note(id, inState(party.ordered.filter((line) => line.ticket === id), "sent"));
  }
  const earlier = inState(beforeBills(party, [...rounds.values()]), "sent");
  return [...(earlier.length ? [{ id: undefined, lines: earlier, isBilled: false }] : []), ...rounds.values()];
}

/**
 * A visit saved by version 0.1.0 does not say which round each line went in. Its last lines are
 * those on the bill or in the outbox, and the rest reached the appliance before it kept bills.
 * @param {Party} party
 * @param {Round[]} rounds
 */
function beforeBills({ ordered, tickets }, rounds) {
  const lines = ordered.filter((line) => !line.ticket);
  const found = rounds.filter(({ id = "" }) => tickets.includes(id) && !ordered.some((line) => line.ticket === id));
  return lines.slice(0, Math.max(lines.length - found.flatMap((round) => round.lines).length, 0));
}

/**
 * What the party has had, or is to have.
 * @param {Round[]} rounds
 */
export const liveLines = (rounds) => rounds.flatMap(({ lines }) => lines).filter(({ state }) => state !== "void" && state !== "refused");

/**
 * What is not on the bill, although the party has sent it.
 * @param {Round[]} rounds
 */
export const unbilledLines = (rounds) => liveLines(rounds.filter(({ isBilled }) => !isBilled));
