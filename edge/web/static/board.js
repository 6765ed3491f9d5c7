// The menu board's page: /board?lane=1&screen=2. With a screen but no lane, it hangs above a counter.

import { followLane } from "./board-lane.js";
import { Memory } from "./board-memory.js";
import { Board, TURN_MS } from "./board-screen.js";
import { reloadAfterUpgrade } from "./board-upgrade.js";
import { every, Link, now } from "./link.js";

/** @import { Lane, Spell } from "./board-types.js" */

const MENU_POLL_MS = 1000;
const STEPS = new Map([["ArrowRight", 1], ["ArrowLeft", -1]]);

const query = new URLSearchParams(location.search);
const screen = /^[1-4]$/.exec(query.get("screen") ?? "")?.[0] ?? "1";
const lane = query.get("lane") || (query.has("screen") ? null : "1");
const root = /** @type {HTMLElement} */ (document.getElementById("board"));
const link = new Link("board");
const memory = new Memory(screen);
const board = new Board(root, lane !== null, (path) => link.picture(path));
/** @type {Spell | null} */
let shown = null;
let [turning, ordered] = [0, ""];

/** @param {boolean} isCurrent  The appliance has just confirmed the menu. */
function showMenu(isCurrent) {
  const { view } = memory;
  const spell = view && (isCurrent ? view.spells[0] : memory.spellNow(view));
  if (view && spell && spell !== shown) board.showMenu(view, (shown = spell));
}

async function pollMenu() {
  try {
    memory.note(await link.changed("board", `/v1/board?screen=${screen}&sent_at=${now()}`));
  } catch (error) {
    showMenu(false);
    throw error;
  }
  showMenu(true);
}

function keepTurning() {
  clearInterval(turning);
  turning = setInterval(() => board.turn(), TURN_MS);
}

/** A driver is choosing from this page, so each change to the order gives it its whole time again. @param {Lane | null} car */
function showLane(car) {
  board.showLane(car);
  if (!car) return;
  const lines = car.lines.length ? JSON.stringify(car.lines) : "";
  if (lines && lines !== ordered) keepTurning();
  ordered = lines;
}

showMenu(false);
every(MENU_POLL_MS, pollMenu);
if (lane !== null) followLane(link, lane, showLane);
reloadAfterUpgrade(() => !ordered);
keepTurning();
addEventListener("resize", () => board.redraw());
addEventListener("click", () => document.documentElement.requestFullscreen?.().catch(() => {}));
addEventListener("keydown", ({ key }) => {
  if (!STEPS.has(key)) return;
  board.turn(STEPS.get(key));
  keepTurning();
});
