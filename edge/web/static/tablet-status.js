// What the tablet says unasked: what has not reached the staff, and whose bill this is.

import { write } from "./dom.js";
import { isOverdue } from "./outbox.js";
import { element, tell } from "./tablet-parts.js";

/** @import { Guest } from "./guest.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Parting } from "./tablet-parting.js" */
/** @import { Other, Party, Ticket } from "./tablet-types.js" */
/** @typedef {{kind: string, record: Ticket, since: number}} Entry */

/**
 * A guest is never left believing that the staff have what they have not.
 * @param {Guest} guest
 * @param {Party | null} party
 * @param {Outbox} outbox
 * @param {boolean} isOffline
 */
export function showDelivery(guest, party, outbox, isOffline) {
  /** @type {[Entry[], Entry[]]} */
  const [refused, waiting] = [outbox.refused, outbox.waiting];
  const billed = party?.bill?.lines.map(({ ticket }) => ticket) ?? [];
  const unsent = waiting.filter(({ kind, record }) => kind === "tickets" && !record.earlier && !billed.includes(record.id));
  const isRefused = refused.some(({ record }) => party?.tickets.includes(record.id));
  const trouble = unsent.some(isOverdue) ? "notSent" : isRefused ? "refused" : isOffline && "offline";
  tell("offline", trouble ? guest.say(trouble) : "");
  write(element("bill-state"), party && !unsent.length ? guest.say("billComing") : "");
  const isCalled = !!party?.isCalling && !unsent.some(({ record }) => record.kind === "call");
  write(element("call-text"), guest.say(isCalled ? "waiterCalled" : "callWaiter"));
  element("call").classList.toggle("called", isCalled);
}

/**
 * Asks whether an open bill is these guests'. Past the welcome screen, they must answer to go on.
 * @param {Guest} guest
 * @param {Pick<Other, "total" | "exclude"> | null} bill
 * @param {boolean} isSeated
 */
export function showQuestion(guest, bill, isSeated) {
  for (const text of document.querySelectorAll(".open-bill")) write(text, bill ? question(guest, bill) : "");
  element("whose-here").hidden = !bill;
  const dialog = element("whose", HTMLDialogElement);
  if (!bill || !isSeated) dialog.close();
  else if (!dialog.open && !element("warning", HTMLDialogElement).open) dialog.showModal();
}

/**
 * Guests who have only told a waiter of an allergy would say that they have no bill.
 * @param {Guest} guest
 * @param {Pick<Other, "total" | "exclude">} bill
 */
const question = (guest, { total, exclude }) =>
  (!total && exclude.length ? guest.say("openAllergy", guest.allergens(exclude)) : guest.say("openBill", guest.money(total)));

/**
 * @param {Guest} guest Speaks the language of the party that has paid, whatever the next one has chosen.
 * @param {Parting | null} parting
 */
export function showParting(guest, parting) {
  tell("just-paid", parting ? guest.say("justPaid") : "");
  tell("missed-bill", parting?.hasMissedBill ? guest.say("missedBill") : "");
  element("just-paid").lang = element("missed-bill").lang = guest.party.language;
}
