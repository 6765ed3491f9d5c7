// The drive-thru board: one lane's basket, and three suggestions.

import { byId, fill, make, Pictures, write } from "./dom.js";
import { every, Link } from "./link.js";
import { Menu } from "./menu.js";

const POLL_MS = 400;
const MENU_EVERY = 10; // polls
// Past this, what is on the screen may be another car's or sold out, so it gives way to a greeting.
const STALE_MS = 5000;
const PICTURE_WAIT_MS = 300;
const LONG_BASKET = 10;

const link = new Link("board");
const menu = new Menu(link);
const pictures = new Pictures(link);
const path = `/v1/lanes/${encodeURIComponent(new URLSearchParams(location.search).get("lane") || "1")}`;
let lane = null;
let heardAt = -Infinity;
let polls = 0;

async function poll() {
  const fresh = await link.changed("lane", path);
  lane = fresh ?? lane;
  heardAt = performance.now();
  if (fresh || polls++ % MENU_EVERY === 0) await menu.refresh();
  const wait = new Promise((resolve) => setTimeout(resolve, PICTURE_WAIT_MS));
  await Promise.race([pictures.prepare(lane.suggestions.items.map(({ id }) => menu.items.get(id))), wait]);
  pictures.retry();
  show();
}

function show() {
  const shown = performance.now() - heardAt < STALE_MS ? lane : null;
  const state = !shown ? "away" : shown.basket.length ? "car" : "empty";
  if (byId("board").dataset.state !== state) byId("board").dataset.state = state;
  showBasket(shown?.basket ?? []);
  showSuggestions(shown?.suggestions.items ?? [], state);
}

function showBasket(basket) {
  const counts = new Map();
  for (const id of basket) counts.set(id, (counts.get(id) ?? 0) + 1);
  // A till may also send what is not on the menu. Then the total is not known.
  const lines = [...counts].map(([id, count]) => {
    const item = menu.items.get(id);
    return { count, name: item?.name ?? id, amount: item ? count * item.price : NaN };
  });
  const price = (amount) => (Number.isNaN(amount) ? "" : menu.money(amount));
  const list = byId("basket");
  fill(list, lines, ({ count, name, amount }) =>
    make("li", {}, make("span.count", {}, String(count)), make("bdi.name", {}, name), make("span.price", {}, price(amount))),
  );
  list.classList.toggle("long", lines.length > LONG_BASKET);
  list.scrollTop = list.scrollHeight;
  const total = price(lines.reduce((sum, line) => sum + line.amount, 0));
  write(byId("total"), total);
  byId("total").parentElement.toggleAttribute("hidden", !total);
}

function showSuggestions(items, state) {
  byId("offers").toggleAttribute("hidden", !items.length);
  write(byId("invitation"), state === "car" ? "Add to your order?" : "Something to start with?");
  const offers = items.map((item) => ({ ...item, photo: menu.items.get(item.id)?.photo }));
  const card = (item) =>
    make("li", {}, pictures.of(item),
      make("div.about", {}, make("bdi.name", {}, item.name), make("span.price", {}, menu.money(item.price)), make("small")));
  const cards = fill(byId("suggestions"), offers, card, (item) => JSON.stringify({ ...item, reason: null }));
  cards.forEach((element, place) => write(element.querySelector("small"), offers[place].reason));
}

every(POLL_MS, poll);
setInterval(() => performance.now() - heardAt >= STALE_MS && show(), 500);
addEventListener("click", () => document.documentElement.requestFullscreen?.().catch(() => {}));
