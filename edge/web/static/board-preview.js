// The console's preview: the real board, scaled down, with the settings that the form has just now.

import { Board, TURN_MS } from "./board-screen.js";
import { make } from "./dom.js";
import { element, tell } from "./tablet-parts.js";

/** @import { Lane, View } from "./board-types.js" */

const [LONG, SHORT] = [1920, 1080];
const SETTLE_MS = 150; // a colour picker reports each step of a drag

/** @type {Board | null} */
let board = null;
let [asked, waiting] = [0, 0];

/** @type {(path: string) => Promise<string>} */
const photoAddress = async (path) => `/console/photo?id=${path.split("/").at(-1)}`;

/** A made-up order, from the first dishes on the screen. @param {View} view @returns {Lane} */
function madeUpCar({ categories }) {
  const dishes = categories.flatMap(({ rows }) => rows.slice(0, 2)).map(({ name, prices: [{ id, price }] }) => ({ id, name, price }));
  const lines = dishes.slice(0, 2).map((dish) => ({ ...dish, quantity: 1, amount: null, options: [] }));
  const items = dishes.slice(2, 5).map((dish) => ({ ...dish, reason: "An example" }));
  return { lines, tax: null, total: lines.reduce((sum, { price }) => sum + price, 0), suggestions: { items } };
}

/** The board has a style sheet of its own, which must not meet the console's. @param {HTMLElement} frame */
async function shadowOf(frame) {
  if (frame.shadowRoot) return frame.shadowRoot;
  const sheet = make("link", { rel: "stylesheet", href: frame.dataset.sheet });
  const shadow = frame.attachShadow({ mode: "open" });
  await new Promise((resolve) => shadow.append(Object.assign(sheet, { onload: resolve, onerror: resolve })));
  return shadow;
}

function scaleToFit() {
  const frame = document.getElementById("preview");
  const root = frame?.shadowRoot?.querySelector(".menu-board");
  if (!frame || !(root instanceof HTMLElement)) return;
  const scale = Math.min(frame.clientWidth / root.offsetWidth, frame.clientHeight / root.offsetHeight);
  root.style.transform = `translate(-50%, -50%) scale(${scale})`;
}

/** The last one stays up until this one is ready. @param {View} view @param {number} mine */
async function draw(view, mine) {
  const [place, wayUp] = ["place", "way-up"].map((id) => element(id, HTMLSelectElement).value);
  const shadow = await shadowOf(element("preview"));
  const [width, height] = wayUp === "portrait" ? [SHORT, LONG] : [LONG, SHORT];
  const root = shadow.appendChild(make("div.menu-board", { inert: true }));
  root.style.cssText = `--u: ${SHORT / 100}px; position: absolute; top: 50%; left: 50%; width: ${width}px; height: ${height}px; opacity: 0`;
  const drawn = new Board(root, place !== "counter", photoAddress);
  drawn.showLane(place === "car" ? madeUpCar(view) : null);
  await drawn.showMenu(view, view.spells[0]);
  if (mine !== asked || !root.isConnected) return root.remove();
  for (const old of shadow.querySelectorAll(".menu-board")) if (old !== root) old.remove();
  element("preview").dataset.wayUp = wayUp;
  [board, root.style.opacity] = [drawn, ""];
  scaleToFit();
}

async function refresh() {
  const form = document.querySelector("form.board-settings");
  if (!(form instanceof HTMLFormElement)) return;
  element("previewing").hidden = false;
  const mine = ++asked;
  const response = await fetch("/console/board/preview.json", { method: "POST", body: new FormData(form) }).catch(() => null);
  const text = await response?.text().catch(() => null);
  if (mine !== asked || !form.isConnected) return;
  if (response?.redirected) return location.assign(response.url); // signed out
  const failure = response?.ok ? null : new DOMParser().parseFromString(text ?? "", "text/html").getElementById("failure");
  tell("preview-problem", response?.ok && text ? "" : (failure?.textContent ?? "The appliance did not answer, so the preview is out of date."));
  if (response?.ok && text) await draw(JSON.parse(text), mine);
}

document.addEventListener("input", () => {
  clearTimeout(waiting);
  waiting = setTimeout(refresh, SETTLE_MS);
});
document.addEventListener("page-shown", refresh);
addEventListener("resize", scaleToFit);
setInterval(() => board?.turn(), TURN_MS);
refresh();
