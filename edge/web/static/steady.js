// Brings lists of cards up to date without moving anything that someone is about to tap.
//
// A list is `[data-list][id]`, and each of its children has a `data-key`. In a list with
// `data-hold`, a card that has left keeps its place for a while, as `.gone`.

const HOLD_MS = 4000; // a second person reaches for a card that the first has just ticked
const QUIET_MS = 1200; // after the last touch or scroll
const LONGEST_PRESS_MS = 10_000; // a wet screen may never report the release
const SETTLE_MS = 800; // a finger on its way cannot turn any faster
const SLACK_PX = 4;
const CONTROLS = "[data-list] :is(button, a, summary)";

/** @type {WeakMap<Element, string>} each card as the server sent it */
const sources = new WeakMap();
/** @type {WeakMap<Element, number>} */
const goneAt = new WeakMap();
/** @type {WeakMap<Element, number>} */
const movedAt = new WeakMap();
let busyUntil = 0;
/** @type {Node | null} replacing it would lose the tap */
let pressed = null;

const keyOf = (/** @type {Element} */ card) => card.getAttribute("data-key");
const sourceOf = (/** @type {Element} */ card) => sources.get(card) ?? card.outerHTML;
const isInUse = (/** @type {Element} */ card) =>
  (card.contains(pressed) && performance.now() < busyUntil)
  || card.querySelector("details[open], :is(input, textarea, select):focus") !== null;

/**
 * Call it once. A tap on a control that has only just come to its place is dropped.
 * @param {() => void} onDropped
 */
export function watchFingers(onDropped) {
  const busyFor = (/** @type {number} */ ms) => () => (busyUntil = performance.now() + ms);
  addEventListener("pointerdown", busyFor(LONGEST_PRESS_MS), true);
  addEventListener("pointerdown", ({ target }) => (pressed = target instanceof Node ? target : null), true);
  for (const kind of ["pointerup", "pointercancel", "touchmove", "wheel"]) {
    addEventListener(kind, busyFor(QUIET_MS), { capture: true, passive: true });
  }
  addEventListener("click", (event) => {
    pressed = null;
    const control = event.target instanceof Element && event.target.closest(CONTROLS);
    const since = performance.now() - ((control && movedAt.get(control)) || -Infinity);
    if (!event.detail || since > SETTLE_MS) return; // the keyboard's focus moves with its card
    event.preventDefault();
    event.stopPropagation();
    onDropped();
  }, true);
}

/**
 * Gives true once the lists match `page`. Until then, call it again.
 * @param {Document} page
 */
export function follow(page) {
  const [before, focused] = [places(), document.activeElement?.id];
  const scrollBack = keepScroll();
  const lists = [...document.querySelectorAll("[data-list]")];
  const results = lists.map((list) => update(list, [...(page.getElementById(list.id)?.children ?? [])]));
  scrollBack();
  for (const [control, { name, x, y }] of places()) {
    const old = [...before.values()].find((place) => place.name === name);
    const hasMoved = !old || Math.hypot(old.x - x, old.y - y) > SLACK_PX;
    movedAt.set(control, hasMoved ? performance.now() : old.movedAt);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  return results.every(Boolean);
}

/** Call its result after a change, so that cards which came or went above the view move nothing in it. */
function keepScroll() {
  const cards = [...document.querySelectorAll("[data-hold] > :not(.gone)")];
  const last = cards.filter((card) => card.getBoundingClientRect().y < 0).pop();
  const [list, before] = [last?.parentElement, last?.getBoundingClientRect()];
  return () => {
    const card = last && [...(list?.children ?? [])].find((other) => keyOf(other) === keyOf(last));
    const after = card?.getBoundingClientRect();
    if (after && after.x === before?.x && after.y !== before.y) scrollBy(0, after.y - before.y);
  };
}

/** Of the controls that are in view. Two with the same name do the same thing. */
function places() {
  /** @type {Map<Element, {name: string, x: number, y: number, movedAt: number}>} */
  const found = new Map();
  for (const control of document.querySelectorAll(CONTROLS)) {
    const { x, y, bottom } = control.getBoundingClientRect();
    if (bottom < 0 || y > innerHeight) continue;
    const card = control.closest("[data-key]")?.getAttribute("data-key");
    const name = [card, control.id, control.getAttribute("value") ?? control.textContent].join(" ");
    found.set(control, { name, x, y, movedAt: movedAt.get(control) ?? 0 });
  }
  return found;
}

/**
 * @param {Element} list
 * @param {Element[]} wanted
 */
function update(list, wanted) {
  const isBusy = performance.now() < busyUntil;
  const shown = new Map([...list.children].map((card) => [keyOf(card), card]));
  const cards = wanted.map((fresh) => {
    const card = shown.get(keyOf(fresh));
    shown.delete(keyOf(fresh));
    return card ? refreshed(card, fresh, isBusy) : added(list, fresh, isBusy);
  });
  const gone = [...shown.values()];
  gone.forEach(markGone);
  if (isBusy) return false;
  const due = performance.now() - (list.hasAttribute("data-hold") ? HOLD_MS : 0);
  const held = gone.filter((card) => (goneAt.get(card) ?? 0) > due);
  for (const card of gone) if (!held.includes(card)) card.remove();
  arrange(list, cards.filter((card) => card !== null));
  return !held.length && cards.every((card, n) => card && sourceOf(card) === wanted[n]?.outerHTML);
}

/**
 * @param {Element} card
 * @param {Element} fresh
 * @param {boolean} isBusy
 */
function refreshed(card, fresh, isBusy) {
  if (sourceOf(card) === fresh.outerHTML || isInUse(card)) return card;
  const [copy, height] = [copyOf(fresh), card.clientHeight];
  card.replaceWith(copy);
  if (!isBusy || copy.clientHeight === height) return copy;
  copy.replaceWith(card);
  return card;
}

/**
 * At the end of a held list it need not wait, unless it would push down a control that is in view.
 * @param {Element} list
 * @param {Element} fresh
 * @param {boolean} isBusy
 */
function added(list, fresh, isBusy) {
  const isBelow = (/** @type {Element} */ control) =>
    list.compareDocumentPosition(control) === Node.DOCUMENT_POSITION_FOLLOWING;
  if (isBusy && (!list.hasAttribute("data-hold") || [...places().keys()].some(isBelow))) return null;
  return list.appendChild(copyOf(fresh));
}

function copyOf(/** @type {Element} */ fresh) {
  const copy = document.importNode(fresh, true);
  sources.set(copy, fresh.outerHTML);
  return copy;
}

function markGone(/** @type {Element} */ card) {
  if (goneAt.has(card)) return;
  goneAt.set(card, performance.now());
  sources.set(card, "");
  card.classList.add("gone");
  card.setAttribute("inert", "");
}

/**
 * Puts `cards` in their order, around those that are held.
 * @param {Element} list
 * @param {Element[]} cards
 */
function arrange(list, cards) {
  let next = list.firstElementChild;
  for (const card of cards) {
    while (next && next !== card && goneAt.has(next)) next = next.nextElementSibling;
    if (next === card) next = card.nextElementSibling;
    else list.insertBefore(card, next);
  }
}
