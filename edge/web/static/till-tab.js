// The cashier's view of a lane's order, and of the orders that are in no total.

import { fill, make, stepper, write } from "./dom.js";
import { fits } from "./tablet-options.js";
import { element } from "./tablet-parts.js";
import { rowsOf } from "./till-order.js";

/** @import { Guest } from "./guest.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Lane } from "./till-lane.js" */
/** @import { Car, Row } from "./till-order.js" */
/** @import { Ringing } from "./till-ringing.js" */
/** @typedef {{quantity: number, item: string, name?: string}[]} Sold */

/**
 * @param {Guest} guest
 * @param {Row[]} rows
 * @param {Ringing} ringing
 */
export function showRows(guest, rows, ringing) {
  const list = element("basket");
  /** @param {Row} row */
  const build = (row) => {
    const { name, portion } = row;
    const about = [make("bdi", {}, name), make("small", { dir: "auto" }, portion.details?.join(", ")), make("small.danger")];
    const change = () => ringing.change({ ...row, quantity: Number(buttons.querySelector("output").textContent) });
    /** @param {number} step */
    const step = (step) => (step > 0 ? ringing.exchange([], [portion]) : ringing.exchange([portion], []));
    const buttons = stepper(0, `One less ${name}`, `One more ${name}`, step);
    buttons.lastChild.toggleAttribute("data-repeats", true);
    const what = ringing.canChange(row) ? make("button.what", { onclick: change }, ...about) : make("span.what", {}, ...about);
    return make("li", {}, what, buttons, make("span.amount"));
  };
  const before = new Set(list.children);
  /** @type {HTMLElement[]} */
  const shown = fill(list, rows, build, (/** @type {Row} */ row) => row.key + ringing.canChange(row));
  rows.forEach((row, place) => {
    const [less, more] = shown[place].querySelectorAll(".stepper button");
    const isOff = !fits(guest, row);
    less.toggleAttribute("data-repeats", row.quantity > 1); // after the last one, another row is under the finger
    more.toggleAttribute("disabled", isOff);
    write(shown[place].querySelector("output"), String(row.quantity));
    write(shown[place].querySelector(".danger"), isOff ? "Not on sale now" : "");
    write(shown[place].lastChild, guest.money(row.quantity * row.price));
  });
  shown.filter((row) => !before.has(row)).pop()?.scrollIntoView({ block: "nearest" });
}

/** @type {(at: string) => string} */
const when = (at) => new Date(at).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });
/** @type {(text: string, onclick: () => void) => HTMLElement} */
const answer = (text, onclick) => make("button.quiet", { onclick }, text);
/** @type {(text: string, ...answers: HTMLElement[]) => HTMLElement} */
const note = (text, ...answers) => make("div.problem", {}, make("p", {}, text), make("div.actions", {}, ...answers));

/**
 * They stay in view until the cashier has answered for each.
 * @param {Guest} guest
 * @param {Lane[]} lanes
 * @param {Outbox} outbox
 */
export function showLoose(guest, lanes, outbox) {
  /** @param {Sold} sold */
  const listed = (sold) => sold.map(({ quantity, name, item }) => `${quantity} × ${name ?? guest.nameOf(item)}`).join(", ");
  /** @param {{lane: Lane, car: Car}} left */
  const unfinished = ({ lane, car }) =>
    note(`Never finished, lane ${lane.name}, ${when(car.at)}: ${listed(rowsOf(car))}.`,
      answer("It was sold", () => lane.end(car, false)), answer("No sale", () => lane.end(car, true)));
  /** @param {{record: {id: string, at: string, lines: Sold}, reason: string}} entry */
  const refused = ({ record, reason }) =>
    note(`The appliance refused the order of ${when(record.at)}, so it is in no total: ${listed(record.lines)}. Tell the manager${reason ? ` (${reason})` : ""}.`,
      answer("I have told them", () => {
        outbox.forgetRefused(record.id);
        showLoose(guest, lanes, outbox);
      }));
  const left = lanes.flatMap((lane) => lane.left.map((car) => ({ lane, car })));
  fill(element("left"), left, unfinished, (/** @type {{car: Car}} */ { car }) => car.id);
  fill(element("refused"), outbox.refused, refused);
}
