// How the tablet draws a party's rounds and its bill.

import { fill, make } from "./dom.js";
import { described, element } from "./tablet-parts.js";
import { sum, unbilledLines } from "./tablet-rounds.js";

/** @import { Guest } from "./guest.js" */
/** @import { Bill, Round } from "./tablet-types.js" */

/**
 * The phrase for each state. A round is in the first of these that any of its lines is in.
 * @type {Record<string, string>}
 */
const STATES = {
  refused: "isRefused",
  waiting: "isWaiting",
  sent: "isSent",
  seen: "isSeen",
  served: "isServed",
  comp: "isComp",
  void: "isVoid",
};

/**
 * @param {Guest} guest
 * @param {Round[]} rounds
 * @param {Bill | null} bill
 */
export function showBill(guest, rounds, bill) {
  const numbered = rounds.map((round, place) => ({ ...round, number: place + 1 }));
  /** @param {typeof numbered[0]} round */
  const keyOf = (round) => guest.party.language + JSON.stringify(round);
  for (const id of ["ordered", "bill-lines"]) {
    fill(element(id), numbered, (/** @type {typeof numbered[0]} */ round) => roundSection(guest, round, round.number), keyOf);
  }
  const unbilled = unbilledLines(rounds);
  /** @type {[string, number | undefined][]} */
  const sums = [
    ["subtotal", bill?.service_charge ? bill.subtotal : undefined],
    ["serviceCharge", bill?.service_charge || undefined],
    ["total", bill?.total],
    ["notOnBill", unbilled.length ? sum(unbilled) : undefined],
  ];
  const rows = sums.flatMap(([phrase, amount]) => (amount === undefined ? [] : [[phrase, guest.say(phrase), guest.money(amount)]]));
  /** @param {string[]} row */
  const row = ([phrase, label, amount]) =>
    make(phrase === "total" ? "p.total" : "p.sum", {}, make("span", {}, label), " ", make("b", { id: phrase === "total" && "bill-total" }, amount));
  fill(element("bill-sums"), rows, row);
}

/**
 * @param {Guest} guest
 * @param {Round} round
 * @param {number} number
 */
function roundSection(guest, { lines }, number) {
  const state = Object.keys(STATES).find((state) => lines.some((line) => line.state === state)) ?? "sent";
  /** @param {string} state */
  const badge = (state) => make("span.state", { "data-state": state }, guest.say(STATES[state]));
  /** @param {Round["lines"][0]} line */
  const row = (line) =>
    make(["void", "refused"].includes(line.state) ? "li.struck" : "li", {},
      make("span.count", {}, `${guest.number(line.quantity)} ×`),
      make("span.about", {}, described(guest, line), line.state === state ? null : badge(line.state)),
      make("span", {}, guest.money(line.state === "comp" ? 0 : line.quantity * line.price)));
  const heading = make("p.heading", {}, make("span", {}, guest.say("round", guest.number(number))), " ", badge(state));
  return make("div.round", {}, heading, make("ul.lines", {}, ...lines.map(row)));
}
