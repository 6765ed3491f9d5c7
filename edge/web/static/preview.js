// The console's preview: the real tablet page, with its storage in memory and its calls redirected.
// It asks the console for the menu at the chosen moment, and answers every other call itself.

import { host } from "./link.js";

const READ = new Map([
  ["/v1/menu", "/console/menu/preview/menu.json"],
  ["/v1/sequence", "/console/menu/preview/sequence.json"],
]);
/** @type {Record<string, object>} */
const ANSWERED = {
  "/v1/suggestions": { items: [] },
  "/v1/warnings": { lines: [] },
  "/v1/table": { state: "new", prices: {}, is_calling: false, exclude: [] },
  "/v1/tickets": { status: "stored" },
  "/v1/sessions": { results: [{ status: "stored" }] },
};
const PHOTOS = "/v1/photos/";

const form = /** @type {HTMLFormElement} */ (document.getElementById("moment"));
const weekday = /** @type {HTMLOutputElement} */ (document.getElementById("weekday"));
const stored = new Map();
let moment = new URLSearchParams(location.search); // empty for now, which then moves on

/** @type {typeof host.fetch} */
async function answer(path, request) {
  const { pathname, searchParams } = new URL(path, location.href);
  if (pathname.startsWith(PHOTOS)) return fetch(`/console/photo?id=${pathname.slice(PHOTOS.length)}`);
  const page = READ.get(pathname);
  if (!page) return new Response(JSON.stringify(ANSWERED[pathname] ?? {}));
  const query = new URLSearchParams(moment);
  query.set("exclude", searchParams.get("exclude") ?? "");
  const response = await fetch(`${page}?${query}`, request);
  if (response.redirected) location.assign(response.url); // signed out
  return response;
}

function followForm() {
  if (!form.checkValidity()) return;
  const fields = new FormData(form);
  moment = new URLSearchParams({ day: String(fields.get("day")), time: String(fields.get("time")) });
  weekday.value = new Date(`${moment.get("day")}T12:00`).toLocaleDateString("en", { weekday: "short" });
  history.replaceState(history.state, "", `?${moment}`);
}

form.addEventListener("input", followForm);
form.addEventListener("submit", (event) => event.preventDefault());

host.isPreview = true;
host.storage = { getItem: (key) => stored.get(key) ?? null, setItem: (key, value) => void stored.set(key, value) };
host.fetch = answer;
import("./tablet.js");
