// The tablet page: what a party does, and what the appliance says, each lead to `show`.

import { Arrival } from "./arrival.js";
import { byId, Pictures, write } from "./dom.js";
import { Guest } from "./guest.js";
import { beTheOnlyTab, every, Link, now, unlessOffline } from "./link.js";
import { Menu } from "./menu.js";
import { Outbox } from "./outbox.js";
import { BasketList, reviewed } from "./tablet-basket.js";
import { showBill } from "./tablet-bill.js";
import { DishDialog } from "./tablet-dish.js";
import { DishList, showCards } from "./tablet-dishes.js";
import { Parting } from "./tablet-parting.js";
import { tell } from "./tablet-parts.js";
import { liveLines, roundsOf, sum, unbilledLines } from "./tablet-rounds.js";
import { showDelivery, showParting, showQuestion } from "./tablet-status.js";
import { carriedOver, hasEnded, holdPrices, TableWatch } from "./tablet-table.js";
import { offersOf, removals, sentItems } from "./tablet-upgrades.js";
import * as views from "./tablet-views.js";
import { ignoreDoubleTaps } from "./taps.js";
import { Visit } from "./visit.js";

const POLL_MS = 750;
const MENU_EVERY = 8; // polls. A change in the sequence fetches it at once.
const TABLE_EVERY = 2;
const TOAST_MS = 6000;
const MOST_IN_A_BASKET = 200;

const link = new Link("tablet");
const menu = new Menu(link);
const outbox = new Outbox(link);
const pictures = new Pictures(link);
const tableWatch = new TableWatch(link);

let visit = Visit.resumed();
let arriving = Arrival.resumed();
let parting = Parting.resumed();
let heardAt = -Infinity;
let isBeginning = false;
let suggested = [];
let polls = 0;
let toastTimer;

const guest = () => new Guest(menu, visit ?? arriving);
const rounds = () => roundsOf(visit, outbox);
const orderedLines = () => liveLines(rounds());
const offers = () => offersOf(guest(), visit.basket, suggested);
const swapFor = (id) => offers().find(({ item }) => item.id === id)?.swap;
const otherBill = () => (visit?.hasOrdered || tableWatch.other?.session === visit?.id ? null : tableWatch.other);
const dishList = new DishList(guest, pictures, filterBy);
const dish = new DishDialog(guest, pictures, addToBasket);
const basketList = new BasketList(changeBasket);

// What the appliance says

async function pollSequence(party) {
  const query = new URLSearchParams({ session: party.id, follow: "true", exclude: party.exclude, sent_at: now() });
  const fresh = await link.changed(`sequence ${party.id} ${party.revision}`, `/v1/sequence?${query}`);
  // If the menu was replaced whole, the answer has no id, but the visit keeps its own.
  if (fresh) party.sequence = { ...fresh, sequence_id: fresh.sequence_id ?? party.sequence?.sequence_id };
  return !!fresh;
}

/** The menu's allergens can be corrected after a dish is ordered. */
async function pollWarnings(party) {
  const sent = party.tickets.length;
  if (!party.hasOrdered || !(party.exclude.length || party.hasOrderedWithAllergy) || party.tickets.some((id) => outbox.has(id))) return;
  const { lines } = await link.send("GET", `/v1/warnings?session=${party.id}`);
  if (party !== visit || party.tickets.length !== sent) return;
  const risks = lines.flatMap(({ item, name, risks }) => risks.map(({ allergen }) => ({ item, name, allergen })));
  const isKnown = (risk) => party.risks.some(({ item, allergen }) => item === risk.item && allergen === risk.allergen);
  if (!risks.every(isKnown)) warn(risks);
  party.risks = risks;
  show();
}

async function pollMenu() {
  const { items, choices } = menu;
  if (!(await menu.refresh())) return false;
  if (visit) holdPrices(visit, new Map([...items, ...choices]), new Map([...menu.items, ...menu.choices]));
  followMenu(); // before any other wait, so that nothing unsafe can be sent meanwhile
  return true;
}

/** Whether the party's prices or allergies have changed. */
async function pollTable() {
  const [party, earlier] = [visit, !visit && arriving.isUnconfirmed && arriving.earlierSession];
  if (earlier && (await tableWatch.hasJustEnded(earlier)) && arriving.isUnconfirmed && !arriving.ticked) {
    arriving = Object.assign(new Arrival(), { covers: arriving.covers });
    show();
  }
  const { table, isNews } = await tableWatch.poll(party?.id);
  if (party !== visit) return false;
  const before = JSON.stringify(party?.prices);
  party?.follow(table);
  const hasNewAllergy = !hasEnded(table) && !!party?.takeUp(table.exclude);
  if (party && hasEnded(table)) leave(table.state === "closed");
  else if (hasNewAllergy) {
    noteHidden();
    followMenu();
  } else if (isNews) show();
  heardAt = Date.now();
  return hasNewAllergy || JSON.stringify(party?.prices) !== before;
}

async function poll() {
  let hasChanged = false;
  try {
    hasChanged = visit?.sequence && (await pollSequence(visit));
    const isDue = polls++ % MENU_EVERY === 0;
    if (hasChanged || !visit?.sequence || isDue) hasChanged = (await pollMenu()) || hasChanged;
    if (hasChanged || polls % TABLE_EVERY === 1) hasChanged = (await pollTable()) || hasChanged;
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
  const closed = lostInDish.length ? [sees.say("noLonger", sees.list(lostInDish))] : [];
  visit.basket = lines;
  visit.notices = [...new Set([...visit.notices, ...notices, ...(byId("order").open ? closed : [])])];
  notices.push(...closed);
  if (notices.length) toast([...new Set(notices)].join("\n"), 3 * TOAST_MS);
  if (visit.diets.length) noteHidden();
  show();
  suggest();
}

async function suggest() {
  if (!visit || !byId("order").open) return;
  const items = () => [...new Set([...orderedLines(), ...visit.basket].map((line) => line.item))].slice(-MOST_IN_A_BASKET);
  const sent = () => sentItems(orderedLines(), visit.basket).slice(-MOST_IN_A_BASKET);
  const asked = { order: visit.id, basket: items(), exclude: visit.exclude, upgrades: true, sent: sent() };
  const answer = await link.send("POST", "/v1/suggestions", asked).catch(unlessOffline);
  if (visit?.id !== asked.order || String([items(), sent()]) !== String([asked.basket, asked.sent])) return;
  suggested = answer?.items ?? [];
  show();
}

// What is shown

function show() {
  const rater = visit ?? parting;
  const stage = rater?.isRating ? "rating" : visit ? "browsing" : "welcome";
  const parted = new Guest(menu, { ...new Arrival(), language: parting?.language ?? "en" });
  const sees = !visit && stage === "rating" ? parted : guest();
  const isNewStage = byId(stage).hidden;
  for (const name of ["welcome", "browsing", "rating"]) byId(name).hidden = name !== stage;
  views.showWords(sees);
  views.showAllergies(sees);
  byId("begin").disabled = !(byId("no-menu").hidden = menu.items.size > 0) || isBeginning;
  for (const input of byId("covers").elements) input.checked = Number(input.value) === arriving.covers;
  if (visit) {
    dishList.show();
    showOrder(sees);
  }
  views.showStars(rater?.feedback ?? {});
  showParting(parted, parting);
  byId("order-more").hidden = !visit;
  (visit ?? arriving).save();
  parting?.save();
  showConnection();
  if (isNewStage) byId(stage).querySelector("h1").focus();
}

function showOrder(sees) {
  const [{ basket }, hasOrdered] = [visit, rounds().length > 0];
  const portions = basket.reduce((count, line) => count + line.quantity, 0);
  const summary = portions ? [sees.number(portions), sees.money(visit.basketTotal)] : [];
  write(document.querySelector('[data-opens="order"]'), sees.joined(sees.say("yourOrder"), ...summary));
  document.querySelector('[data-opens="bill"]').hidden = byId("so-far").hidden = !hasOrdered;
  tell("order-note", visit.notices.join("\n"));
  basketList.show(sees, basket);
  write(byId("send"), sees.joined(sees.say("send"), sees.money(visit.basketTotal)));
  byId("send").disabled = byId("bill-unsent").hidden = !portions;
  byId("sending").hidden = basketList.isEmpty;
  byId("nothing-yet").hidden = !basketList.isEmpty || hasOrdered;
  const offered = offers().map(({ item }) => item);
  showCards(byId("suggestions"), offered, sees, pictures, swapFor);
  byId("next-course").hidden = !offered.length;
}

function showConnection() {
  const sees = guest();
  showDelivery(sees, visit, outbox, link.isOffline);
  const doubted = visit?.isInDoubt ? (visit.bill?.total ?? 0) + sum(unbilledLines(rounds())) : undefined;
  showQuestion(sees, doubted === undefined ? otherBill() : { total: doubted, exclude: visit.told }, !!visit);
  if (visit) showBill(sees, rounds(), visit.bill);
}

function toast(text, milliseconds = TOAST_MS) {
  write(byId("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => write(byId("toast"), ""), milliseconds);
}

// What the party does

async function begin() {
  endParting();
  await seat(new Visit(), () => arriving.choices);
}

/** `chosen` is asked again after the wait, for what was chosen during it. */
async function seat(party, chosen) {
  Object.assign(party, chosen());
  isBeginning = true;
  show();
  if (!link.isOffline) await pollSequence(party).catch(unlessOffline);
  const polledWith = String(party.exclude);
  visit = Object.assign(party, chosen());
  if (String(visit.exclude) !== polledWith) noteHidden();
  [arriving, suggested, isBeginning, polls] = [new Arrival(), [], false, 0];
  followMenu();
  arriving.save();
  dishList.reset();
}

async function carryOn() {
  if (visit?.isInDoubt) {
    visit.isInDoubt = false;
    return show();
  }
  const other = otherBill();
  if (!other || isBeginning) return;
  if (parting?.upload.id === other.session) parting.forget(); // the staff have opened its bill again
  else parting?.finish(outbox);
  parting = null;
  await seat(Object.assign(new Visit(), { id: other.session, revision: 1 }), () => carriedOver(visit ?? arriving, other));
  noteHidden();
  if (visit.isUnconfirmed || visit.exclude.length === other.exclude.length) return;
  visit.warnOfAllergy(outbox, []);
  outbox.flush("tickets");
}

function beNew() {
  if (visit?.isInDoubt) return startAgain();
  if (otherBill()) tableWatch.decline(otherBill().session);
  const party = visit ?? arriving;
  if (party.isUnconfirmed) party.ticked = [];
  avoid();
  show();
}

function startAgain() {
  if (visit?.hasOrdered && visit.billedAt === null) visit.askForBill(outbox); // so that no tab goes unseen
  finish();
}

function finish(next = new Arrival()) {
  if (visit) outbox.add("sessions", visit.upload(outbox));
  if (visit?.hasOrdered) tableWatch.decline(visit.id); // the appliance offers its bill until it has the upload
  endParting();
  reset(next);
}

/** The staff have closed the bill, or moved it. */
function leave(isClosed) {
  const upload = visit.upload(outbox);
  parting = isClosed ? Parting.after(visit, upload, rounds(), (Date.now() - heardAt) / 1000) : null;
  if (parting) parting.save();
  else outbox.add("sessions", upload);
  reset(new Arrival());
}

function endParting() {
  parting?.finish(outbox);
  parting = null;
}

function reset(next) {
  (arriving = next).save();
  visit?.forget();
  visit = null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const list of ["basket", "ordered", "bill-lines", "bill-sums"]) byId(list).replaceChildren();
  basketList.tidy();
  toast("");
  show();
  outbox.flush("tickets").then(() => outbox.flush("sessions"));
}

function filterBy(diets) {
  visit.diets = diets;
  noteHidden();
  show();
}

/** A full basket takes fewer portions than were asked, and only as many go. */
function addToBasket(line, replaced) {
  const portions = () => visit.basket.reduce((count, { quantity }) => count + quantity, 0);
  const before = portions();
  visit.add(line);
  changeBasket(...removals(replaced, portions() - before));
  toast(guest().say("added", guest().nameOf(line.item)));
}

function changeBasket(...lines) {
  for (const line of lines) visit.add(line);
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
  if (!visit.hasOrdered) return;
  const risky = orderedLines().filter((line) => sees.risksIn(line, added).length);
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
  parting?.touch();
  arriving.touch();
}

function forgetWelcomeIfLeft() {
  if (parting?.isOver) {
    endParting();
    show();
  }
  if (visit || !arriving.hasLeft) return;
  arriving = Arrival.after(arriving);
  byId("allergens").close();
  show();
}

function send() {
  if (!visit?.basket.length) return;
  visit.sendOrder(outbox);
  byId("order").close();
  toast("");
  confirmWith("sent");
}

/** The toast comes only once the appliance has the party's last ticket. */
async function confirmWith(phrase) {
  const [party, ticket] = [visit, visit.tickets.at(-1)];
  show();
  await outbox.flush("tickets");
  const isSent = !outbox.has(ticket) && !outbox.refused.some(({ record }) => record.id === ticket);
  if (visit === party && isSent) toast(guest().say(phrase));
  showConnection();
}

document.addEventListener("click", ({ target }) => {
  const card = target.closest("[data-item]");
  const opens = target.closest("[data-opens]")?.dataset.opens;
  if (card) dish.open(card.dataset.item, card.closest("#suggestions") ? swapFor(card.dataset.item) : undefined);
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
byId("noted-done").onclick = () => {
  visit.noted = [];
  show();
};
byId("order").onclose = () => visit && (visit.notices = []);
byId("whose").onclose = showConnection; // which opens it again, unless it was answered
byId("send").onclick = send;
byId("call").onclick = () => {
  if (!outbox.waiting.some(({ record }) => record.kind === "call" && record.session === visit.id)) visit.callWaiter(outbox);
  confirmWith("waiterCalled");
};
for (const button of document.querySelectorAll('[data-say="carryOn"]')) button.onclick = carryOn;
for (const button of document.querySelectorAll('[data-say="weAreNew"]')) button.onclick = beNew;
byId("just-paid").onclick = () => {
  parting?.rate();
  show();
};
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
  (visit ?? parting).feedback[target.name] = Number(target.value);
  show();
};
byId("stars").onsubmit = (event) => {
  event.preventDefault();
  finish();
};
byId("start-again").onclick = startAgain;

// Back closes what is open, and never leaves the page.
addEventListener("click", () => history.state || history.pushState("kept", ""), true);
addEventListener("popstate", () => {
  history.pushState("kept", "");
  [...document.querySelectorAll("dialog[open]")].forEach((dialog) => dialog.close());
});
ignoreDoubleTaps(".stepper, .pills, .choice, .stars, select, input");
beTheOnlyTab("tablet");

visit?.save();
// A party that has gone, or has asked for its bill, may have paid already.
if (visit?.billedAt === null && !visit.hasLeft) visit.joinBill(outbox);
avoid(); // what was ticked when the page was last closed
show();
every(POLL_MS, poll);
every(POLL_MS, () => outbox.flush("sessions"));
every(POLL_MS, () => outbox.flush("tickets"));
every(POLL_MS, async () => {
  visit?.save();
  if (visit?.hasLeft) finish(Arrival.after(visit));
  forgetWelcomeIfLeft();
  showConnection();
});
