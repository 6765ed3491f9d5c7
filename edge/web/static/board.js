// The drive-thru board: one lane's basket, and three suggestions.

import { byId, fill, make, Pictures, write } from "./dom.js";
import { every, Link } from "./link.js";
import { Menu } from "./menu.js";

const POLL_MS = 400;
const MENU_EVERY = 10; // polls
// Past this, what is on the screen may be another car's or sold out, so it gives way to a greeting.
const STALE_MS = 5000;
const PICTURE_WAIT_MS = 300;

const link = new Link("board");
const menu = new Menu(link);
const pictures = new Pictures(link);
const path = `/v1/lanes/${encodeURIComponent(new URLSearchParams(location.search).get("lane") || "1")}`;
let lane = null;
let heardAt = -Infinity;
let polls = 0;
let fitted = null;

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
  showSuggestions(shown?.suggestions.items ?? [], state);
  showBasket(shown?.basket ?? []);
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
  const total = price(lines.reduce((sum, line) => sum + line.amount, 0));
  write(byId("total"), total);
  byId("total").parentElement.toggleAttribute("hidden", !total);
  const layout = JSON.stringify([lines, innerWidth, innerHeight, byId("offers").hidden]);
  if (layout !== fitted) fit(list, lines);
  fitted = layout;
}

/** Smaller type first. If that is not enough, the oldest lines give way to a count of them. */
function fit(list, lines) {
  const overflows = () => list.scrollHeight > list.clientHeight + 1;
  list.classList.remove("long");
  byId("earlier").textContent = "";
  for (const row of list.children) row.hidden = false;
  list.classList.toggle("long", overflows());
  for (let hidden = 0, portions = 0; overflows() && hidden < lines.length - 1; hidden++) {
    list.children[hidden].hidden = true;
    portions += lines[hidden].count;
    byId("earlier").textContent = `and ${portions} more`;
  }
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
addEventListener("resize", show);
addEventListener("click", () => document.documentElement.requestFullscreen?.().catch(() => {}));
