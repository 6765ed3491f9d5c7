// The cashier's page: it fills the lanes, and uploads each finished order.

import { byId, fill, make, write } from "./dom.js";
import { Guest } from "./guest.js";
import { beTheOnlyTab, every, kept, Link, unlessOffline } from "./link.js";
import { Menu } from "./menu.js";
import { Outbox } from "./outbox.js";
import { tell } from "./tablet-parts.js";
import { offersOf } from "./tablet-upgrades.js";
import { ignoreDoubleTaps } from "./taps.js";
import { MenuKeys, OfferKeys } from "./till-keys.js";
import { Lane, MOST_PORTIONS } from "./till-lane.js";
import { rowsOf, sumsOf } from "./till-order.js";
import { Ringing } from "./till-ringing.js";
import { showLoose, showRows } from "./till-tab.js";

const STUCK_MS = 3000;

const link = new Link("till");
const menu = new Menu(link);
const outbox = new Outbox(link);
const guest = new Guest(menu, { language: "en", exclude: [], diets: [], names: [] });
let tax = kept.get("till.tax") ?? { rate: 0, is_included: false };
const sums = (car) => sumsOf(car, tax, 10 ** (menu.decimals - (menu.usual_decimals ?? menu.decimals)));

const own = new URLSearchParams(location.search).get("lane") || "1";
const lanes = [...new Set(["1", "2", own])].map((name) => new Lane(name, { link, outbox, sums, show }));
const named = (name) => lanes.find((one) => one.name === name);
let lane = named(kept.get(`till.lane.${own}`)) ?? named(own);

const ringing = new Ringing(guest, () => lane);
const offerKeys = new OfferKeys(guest, ringing);
const menuKeys = new MenuKeys(guest, ringFromTheMenu, (id) => ringing.asks(id));

function ringFromTheMenu(id) {
  offerKeys.release();
  ringing.ring({ item: menu.items.get(id) });
}

function nextCar(at = lane) {
  lane = at;
  kept.set(`till.lane.${own}`, lane.name);
  offerKeys.release();
  menuKeys.reset();
  show();
}

function end(abandoned) {
  if (!lane.setAsideIfLeft()) lane.end(lane.car, abandoned);
  nextCar();
}

function show() {
  const rows = rowsOf(lane.car);
  showLanes();
  showRows(guest, rows, ringing);
  if (!rows.length) offerKeys.release();
  offerKeys.show(link.isOffline ? [] : offersOf(guest, rows, lane.suggested));
  const due = sums(lane.car);
  tell("tax", due.tax ? `${due.isAdded ? "with" : "includes"} ${menu.money(due.tax)} tax` : "");
  write(byId("total"), menu.money(due.total));
  byId("finish").disabled = !rows.length;
  byId("cancel").disabled = !lane.car;
  tell("offline", trouble());
  showLoose(guest, lanes, outbox);
}

function showLanes() {
  const button = (one) => make("button.quiet", { "data-repeats": true, onclick: () => nextCar(one) }, `Lane ${one.name}`, make("small"));
  fill(byId("lanes"), lanes, button, (one) => one.name).forEach((element, place) => {
    const count = lanes[place].car?.items.length;
    element.setAttribute("aria-pressed", lanes[place] === lane);
    write(element.lastChild, count ? `${count} ${count > 1 ? "items" : "item"}` : "");
  });
}

function trouble() {
  const { waiting } = outbox;
  if (link.isOffline) return `No connection, so the board is not following. Orders kept for later: ${waiting.length}.`;
  if (waiting.some(({ since }) => Date.now() - since > STUCK_MS)) return `The appliance cannot save. Orders kept for later: ${waiting.length}.`;
  if (lane.car?.items.length >= MOST_PORTIONS) return `An order holds at most ${MOST_PORTIONS} items. Finish it, and start another.`;
  return lane.isTaken ? "The board shows another till's car. Change this order to take the lane over." : "";
}

async function followTheMenu() {
  const fresh = await link.changed("tax", "/v1/tax");
  if (fresh) kept.set("till.tax", (tax = fresh));
  if (!(await menu.refresh())) return;
  menuKeys.show();
  ringing.dialog.follow();
}

byId("finish").onclick = () => end(false);
byId("cancel").onclick = () => confirm("End this order with no sale?") && end(true);
byId("dish").querySelector(".close").onclick = () => byId("dish").close();
beTheOnlyTab("till");
ignoreDoubleTaps("[data-repeats], dialog label, dialog .stepper");
menuKeys.show();
show();
every(1000, async () => {
  for (const one of lanes) one.setAsideIfLeft();
  // Again and again, since a board drops an order that it has not heard of, and a restart empties the lanes.
  await Promise.all(lanes.map((one) => one.tell().catch(unlessOffline)));
  await followTheMenu().catch(unlessOffline);
  show();
});
