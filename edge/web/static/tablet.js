// The tablet page: what a party does, and what the appliance says, each lead to `show`.

import { Arrival } from "./arrival.js";
import { byId, Pictures, write } from "./dom.js";
import { Guest } from "./guest.js";
import { beTheOnlyTab, every, Link, now, unlessOffline } from "./link.js";
import { Menu } from "./menu.js";
import { Outbox } from "./outbox.js";
import { BasketList, reviewed } from "./tablet-basket.js";
import { DishDialog } from "./tablet-dish.js";
import { DishList, showCards } from "./tablet-dishes.js";
import { tell } from "./tablet-parts.js";
import * as views from "./tablet-views.js";
import { ignoreDoubleTaps } from "./taps.js";
import { Visit } from "./visit.js";

const POLL_MS = 750;
const MENU_EVERY = 8; // polls. A change in the sequence fetches it at once.
const TOAST_MS = 6000;
const MOST_IN_A_BASKET = 200;

const link = new Link("tablet");
const menu = new Menu(link);
const outbox = new Outbox(link);
const pictures = new Pictures(link);

let visit = Visit.resumed();
let arriving = Arrival.resumed();
let isBeginning = false;
let suggested = [];
let polls = 0;
let toastTimer;

const guest = () => new Guest(menu, visit ?? arriving);
const dishList = new DishList(guest, pictures, filterBy);
const dish = new DishDialog(guest, pictures, addToBasket);
const basketList = new BasketList(changeBasket);

// What the appliance says

async function pollSequence(party) {
  const query = new URLSearchParams({ session: party.id, exclude: party.exclude, sent_at: now() });
  const fresh = await link.changed(`sequence ${party.id}`, `/v1/sequence?${query}`);
  // If the menu was replaced whole, the answer has no id, but the visit keeps its own.
  if (fresh) party.sequence = { ...fresh, sequence_id: fresh.sequence_id ?? party.sequence?.sequence_id };
  return !!fresh;
}

/** The menu's allergens can be corrected after a dish is ordered. */
async function pollWarnings(party) {
  const sent = party.tickets.length;
  if (!sent || !(party.exclude.length || party.hasOrderedWithAllergy) || party.tickets.some((id) => outbox.has(id))) return;
  const { lines } = await link.send("GET", `/v1/warnings?session=${party.id}`);
  if (party !== visit || party.tickets.length !== sent) return;
  const risks = lines.flatMap(({ item, name, risks }) => risks.map(({ allergen }) => ({ item, name, allergen })));
  const isKnown = (risk) => party.risks.some(({ item, allergen }) => item === risk.item && allergen === risk.allergen);
  if (!risks.every(isKnown)) warn(risks);
  party.risks = risks;
  show();
}

async function poll() {
  let hasChanged = false;
  try {
    hasChanged = visit?.sequence && (await pollSequence(visit));
    const isDue = polls++ % MENU_EVERY === 0;
    if (hasChanged || !visit?.sequence || isDue) hasChanged = (await menu.refresh()) || hasChanged;
    if (visit && (hasChanged || isDue)) await pollWarnings(visit);
    pictures.retry();
  } catch (error) {
    polls = 0;
    throw error;
  } finally {
    if (hasChanged) followMenu();
    else showConnection();
  }
}

/** What can no longer be ordered leaves the basket, and the party is told. */
function followMenu() {
  if (!visit) return show();
  const sees = guest();
  const { lines, notices } = reviewed(sees, visit.basket);
  const lostInDish = dish.follow().map((id) => sees.nameOf(id));
  [visit.basket, visit.notices] = [lines, [...new Set([...visit.notices, ...notices])]];
  if (lostInDish.length) notices.push(sees.say("noLonger", sees.list(lostInDish)));
  if (notices.length) toast([...new Set(notices)].join("\n"), 3 * TOAST_MS);
  if (visit.diets.length) noteHidden();
  show();
  suggest();
}

async function suggest() {
  if (!visit || !byId("order").open) return;
  const items = () => [...new Set([...visit.ordered, ...visit.basket].map((line) => line.item))].slice(-MOST_IN_A_BASKET);
  const asked = { order: visit.id, basket: items(), exclude: visit.exclude };
  const answer = await link.send("POST", "/v1/suggestions", asked).catch(unlessOffline);
  if (visit?.id !== asked.order || String(items()) !== String(asked.basket)) return;
  suggested = answer?.items.map((item) => item.id) ?? [];
  show();
}

// What is shown

function show() {
  const sees = guest();
  const stage = !visit ? "welcome" : visit.isRating ? "rating" : "browsing";
  const isNewStage = byId(stage).hidden;
  for (const name of ["welcome", "browsing", "rating"]) byId(name).hidden = name !== stage;
  views.showWords(sees);
  views.showAllergies(sees);
  byId("begin").disabled = !(byId("no-menu").hidden = menu.items.size > 0) || isBeginning;
  for (const input of byId("covers").elements) input.checked = Number(input.value) === arriving.covers;
  if (visit) {
    dishList.show();
    views.showStars(visit.feedback);
    showOrder(sees);
  }
  (visit ?? arriving).save();
  showConnection();
  if (isNewStage) byId(stage).querySelector("h1").focus();
}

function showOrder(sees) {
  const { basket, ordered } = visit;
  const portions = basket.reduce((count, line) => count + line.quantity, 0);
  const summary = portions ? [sees.number(portions), sees.money(visit.basketTotal)] : [];
  write(document.querySelector('[data-opens="order"]'), sees.joined(sees.say("yourOrder"), ...summary));
  document.querySelector('[data-opens="bill"]').hidden = byId("so-far").hidden = !ordered.length;
  tell("order-note", visit.notices.join("\n"));
  basketList.show(sees, basket);
  for (const list of ["ordered", "bill-lines"]) views.showLines(byId(list), ordered, sees);
  write(byId("send"), sees.joined(sees.say("send"), sees.money(visit.basketTotal)));
  write(byId("bill-total"), sees.money(visit.billTotal));
  byId("send").disabled = byId("bill-unsent").hidden = !portions;
  byId("sending").hidden = basketList.isEmpty;
  byId("nothing-yet").hidden = !basketList.isEmpty || ordered.length > 0;
  const offers = suggested.filter((id) => sees.isShown(id)).map((id) => menu.items.get(id));
  showCards(byId("suggestions"), offers, sees, pictures);
  byId("next-course").hidden = !offers.length;
}

/** A guest is never left believing that the staff have what they have not. */
function showConnection() {
  const sees = guest();
  const refused = outbox.refused.filter(({ record }) => visit?.tickets.includes(record.id));
  const unsent = [...outbox.waiting.filter(({ kind }) => kind === "tickets"), ...refused];
  const isLate = unsent.some(({ since }) => link.isOffline || Date.now() - since > 2 * POLL_MS);
  write(byId("offline"), isLate ? sees.say("notSent") : link.isOffline ? sees.say("offline") : "");
  byId("offline").hidden = !isLate && !link.isOffline;
  write(byId("bill-state"), unsent.length ? "" : sees.say("billComing"));
}

function toast(text, milliseconds = TOAST_MS) {
  write(byId("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => write(byId("toast"), ""), milliseconds);
}

// What the party does

async function begin() {
  const party = Object.assign(new Visit(), arriving.choices);
  isBeginning = true;
  show();
  if (!link.isOffline) await pollSequence(party).catch(unlessOffline);
  const polledWith = party.exclude;
  visit = Object.assign(party, arriving.choices); // again, for what was chosen during the wait
  if (visit.exclude !== polledWith) noteHidden();
  [arriving, suggested, isBeginning] = [new Arrival(), [], false];
  show();
  arriving.save();
  dishList.reset();
}

function finish(next = new Arrival()) {
  (arriving = next).save();
  visit.finish(outbox);
  visit = null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  toast("");
  show();
  outbox.flush("sessions");
}

function filterBy(diets) {
  visit.diets = diets;
  noteHidden();
  show();
}

function addToBasket(line) {
  changeBasket(line);
  toast(guest().say("added", guest().nameOf(line.item)));
}

function changeBasket(line) {
  visit.add(line);
  show();
  suggest();
}

function speak(language) {
  (visit ?? arriving).language = language;
  show();
}

/** Only once the list is closed, so that a slip of the finger empties no basket. */
function avoid() {
  const party = visit ?? arriving;
  if (!party.ticked) return;
  const added = party.ticked.filter((code) => !party.exclude.includes(code));
  Object.assign(party, { exclude: party.ticked, ticked: null, isUnconfirmed: false });
  if (visit && added.length) declare(added);
  followMenu();
}

/** The staff hear of it even if no dish has it, since the menu may yet be corrected. */
function declare(added) {
  const sees = guest();
  noteHidden();
  if (!visit.ordered.length) return;
  const risky = visit.ordered.filter((line) => sees.risksIn(line, added).length);
  const risks = risky.flatMap((line) => sees.risksIn(line, added));
  visit.risks.push(...risks);
  visit.warnOfAllergy(outbox, risky);
  outbox.flush("tickets");
  warn(risks);
}

function noteHidden() {
  visit.hidden = [...new Set([...visit.hidden, ...guest().filteredOut])];
}

function warn(risks) {
  if (!risks.length) return;
  write(byId("warning-text"), views.warning(risks, guest()));
  if (!byId("warning").open) byId("warning").showModal();
}

function touched() {
  if (visit) return visit.touch();
  forgetWelcomeIfLeft();
  arriving.touch();
}

function forgetWelcomeIfLeft() {
  if (visit || !arriving.hasLeft) return;
  arriving = Arrival.after(arriving);
  byId("allergens").close();
  show();
}

async function send() {
  visit.sendOrder(outbox);
  const ticket = visit.tickets.at(-1);
  byId("order").close();
  show();
  await outbox.flush("tickets");
  const isSent = !outbox.has(ticket) && !outbox.refused.some(({ record }) => record.id === ticket);
  if (visit && isSent) toast(guest().say("sent"));
  showConnection();
}

document.addEventListener("click", ({ target }) => {
  const card = target.closest("[data-item]");
  const opens = target.closest("[data-opens]")?.dataset.opens;
  if (card) dish.open(card.dataset.item);
  if (opens) {
    if (opens === "order") basketList.tidy();
    show();
    byId(opens).showModal();
    suggest();
  }
  if (target.closest("[data-closes]") || target.matches("dialog")) target.closest("dialog").close();
});
for (const kind of ["pointerdown", "keydown"]) document.addEventListener(kind, touched, true);

byId("begin").onclick = begin;
byId("languages").onclick = ({ target }) => target.value && speak(target.value);
byId("language").onchange = ({ target }) => speak(target.value);
byId("covers").onchange = ({ target }) => {
  arriving.covers = Number(target.value);
  show();
};
byId("allergen-list").onchange = () => {
  (visit ?? arriving).ticked = [...byId("allergen-list").querySelectorAll(":checked")].map((input) => input.value);
  show();
};
byId("allergens").onclose = avoid;
byId("keep-allergies").onclick = byId("clear-allergies").onclick = ({ target }) => {
  const party = visit ?? arriving;
  party.ticked = target.id === "keep-allergies" ? party.exclude : [];
  avoid();
};
byId("order").onclose = () => visit && (visit.notices = []);
byId("send").onclick = send;
byId("ask-for-bill").onclick = () => {
  byId("bill").close();
  visit.askForBill(outbox);
  show();
  outbox.flush("tickets").then(showConnection);
};
byId("order-more").onclick = () => {
  visit.isRating = false;
  show();
};
byId("stars").onchange = ({ target }) => {
  visit.feedback[target.name] = Number(target.value);
  show();
};
byId("stars").onsubmit = (event) => {
  event.preventDefault();
  finish();
};
byId("start-again").onclick = () => {
  if (visit.ordered.length && visit.billedAt === null) visit.askForBill(outbox); // so that no tab goes unseen
  finish();
};

// Back closes what is open, and never leaves the page.
addEventListener("click", () => history.state || history.pushState("kept", ""), true);
addEventListener("popstate", () => {
  history.pushState("kept", "");
  [...document.querySelectorAll("dialog[open]")].forEach((dialog) => dialog.close());
});
ignoreDoubleTaps(".stepper, .pills, .choice, .stars, select, input");
beTheOnlyTab("tablet");

avoid(); // what was ticked when the page was last closed
show();
every(POLL_MS, poll);
every(POLL_MS, () => outbox.flush("sessions"));
every(POLL_MS, async () => {
  visit?.save();
  if (visit?.hasLeft) finish(Arrival.after(visit));
  forgetWelcomeIfLeft();
  await outbox.flush("tickets");
  showConnection();
});
