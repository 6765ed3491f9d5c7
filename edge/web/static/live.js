// A page that staff watch during service. It follows the appliance, chimes, and stays awake.
//
// `[data-version]` wraps its lists (see steady.js), and edge/web/console/live.py answers its polls.
// A new value of `data-chime` rings. Forms inside the wrapper are sent without redrawing the page.

import { stayAwake } from "./awake.js";
import { chime, showSound } from "./chime.js";
import { follow, watchFingers } from "./steady.js";

const POLL_MS = 500;
const ANSWER_MS = 5000;
const LOST_AFTER_MS = 3000;
const NOTICE_MS = 6000;
const UNCHANGED = 204;

/** @type {Document | null} the latest answer, until the lists match it */
let pending = null;
let heardAt = performance.now();
let turn = 0; // rises with each form sent, so that a slower poll cannot undo its result
let noticeTimer = 0;
let rung = chimesIn(document);

const wrapperIn = (/** @type {Document} */ page) => page.querySelector("[data-version]");
const parsed = (/** @type {string} */ html) => new DOMParser().parseFromString(html, "text/html");

function chimesIn(/** @type {Document} */ page) {
  return new Set([...page.querySelectorAll("[data-chime]")].map((card) => card.getAttribute("data-chime")));
}

function say(/** @type {string | null | undefined} */ text) {
  const place = document.getElementById("notice");
  if (!place || !text) return;
  place.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (place.textContent = ""), NOTICE_MS);
}

function take(/** @type {Document} */ page) {
  const [before, version] = [rung, wrapperIn(page)?.getAttribute("data-version")];
  wrapperIn(document)?.setAttribute("data-version", version ?? "");
  [pending, rung, document.title] = [page, chimesIn(page), page.title];
  if ([...rung].some((value) => !before.has(value))) chime();
  draw();
}

function draw() {
  if (pending && follow(pending)) pending = null;
}

/**
 * @param {string} address
 * @param {RequestInit} request
 */
async function ask(address, request) {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), ANSWER_MS);
  const response = await fetch(address, { ...request, signal: timeout.signal });
  return { response, page: response.status === UNCHANGED ? null : parsed(await response.text()) };
}

async function poll(/** @type {Element} */ wrapper) {
  const headers = { "X-Refresh": "1", "X-Version": wrapper.getAttribute("data-version") ?? "" };
  const mine = turn;
  const { response, page } = await ask(location.href, { headers });
  if (response.redirected) return location.assign(response.url);
  if (!response.ok) return;
  heardAt = performance.now();
  if (page && mine === turn && wrapper.isConnected) take(page);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form)) body.append(name, String(value));
  if (button instanceof HTMLButtonElement && button.name) body.set(button.name, button.value);
  const mine = ++turn;
  const { response, page } = await ask(form.getAttribute("action") ?? "", { method: "POST", body });
  if (!response.ok || !page) return say(page?.getElementById("failure")?.textContent ?? "That did not work.");
  if (new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
  form.closest("details")?.removeAttribute("open");
  say(page.getElementById("notice")?.textContent);
  if (mine === turn++) take(page);
}

addEventListener("submit", (event) => {
  const [form, button] = [event.target, event.submitter];
  if (!(form instanceof HTMLFormElement) || !form.matches("[data-version] [method=post]")) return;
  event.preventDefault();
  event.stopPropagation(); // console.js would draw the whole page again
  if (button?.hasAttribute("aria-busy") || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  button?.setAttribute("aria-busy", "true");
  send(form, button)
    .catch(() => say("The appliance did not answer. Check the Wi-Fi, and try again."))
    .finally(() => button?.removeAttribute("aria-busy"));
}, true);

async function keepPolling() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const wrapper = wrapperIn(document);
    if (!wrapper) continue;
    const asked = performance.now();
    const timer = setTimeout(showWhetherLost, LOST_AFTER_MS);
    await poll(wrapper).catch(() => {});
    clearTimeout(timer);
    if (heardAt >= asked || asked - heardAt > LOST_AFTER_MS) showWhetherLost();
  }
}

function showWhetherLost() {
  const [isLost, banner] = [performance.now() - heardAt >= LOST_AFTER_MS, document.getElementById("stale")];
  if (!banner || banner.hidden !== isLost) return;
  banner.hidden = !isLost;
  if (isLost) chime();
}

function begin() {
  [pending, rung] = [null, chimesIn(document)];
  if (!wrapperIn(document)) return;
  stayAwake();
  showSound();
}

document.addEventListener("page-shown", begin);
watchFingers(() => say("The list has just moved. Look, and tap again."));
setInterval(draw, POLL_MS / 2);
begin();
keepPolling();
