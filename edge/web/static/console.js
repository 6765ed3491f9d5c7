// The console works without this. With it, forms keep their place and live lists refresh.

import { clearNotice, showNotice } from "./notice.js";
import { adoptFiles } from "./page-files.js";
import { filter, restoreSearch } from "./search.js";
import { ignoreDoubleTaps } from "./taps.js";

let turn = 0; // rises with each form sent, so that a slower refresh cannot undo its result
let address = location.href.split("#")[0]; // of the page that is shown

const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

document.addEventListener("submit", async (event) => {
  const form = event.target;
  // Attributes, since a field named "id" or "action" hides the form's own property.
  if (form.getAttribute("method") !== "post" || form.hasAttribute("data-download")) return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy") || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const fields = new FormData(form);
  if (event.submitter?.name) fields.set(event.submitter.name, event.submitter.value);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  form.setAttribute("aria-busy", "true");
  const mine = ++turn;
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    const page = parsed(await response.text());
    if (!response.ok) complain(form, page.getElementById("failure")?.textContent);
    else if (mine === turn) {
      await adoptFiles(page);
      show(page, response);
    }
  } catch {
    complain(form, "The appliance did not answer. Check the Wi-Fi, and try again.");
  }
  form.removeAttribute("aria-busy");
});

function complain(form, message) {
  clearNotice();
  document.querySelector("[data-complaint]")?.remove();
  const note = document.createElement("p");
  note.className = "problem";
  note.toggleAttribute("data-complaint");
  note.setAttribute("role", "alert");
  note.textContent = message ?? "That did not work.";
  form.append(note);
  note.scrollIntoView({ block: "nearest" });
}

function show(page, response) {
  const isSamePage = response.redirected && response.url === location.href.split("#")[0];
  const [focused, search] = [document.activeElement?.id, document.getElementById("search")?.value];
  const unfolded = isSamePage ? [...document.querySelectorAll("details[id][open]")] : [];
  for (const { id } of unfolded) page.getElementById(id)?.setAttribute("open", "");
  if (response.redirected && !isSamePage) history.pushState(null, "", (address = response.url));
  document.title = page.title;
  document.body.className = page.body.className;
  document.body.replaceChildren(...page.body.childNodes);
  turn++;
  if (!isSamePage) scrollTo(0, 0);
  else if (search) document.getElementById("search").value = search;
  const target = (isSamePage && focused && document.getElementById(focused)) || document.querySelector("main");
  target.focus({ preventScroll: true });
  document.querySelector("main [autofocus]")?.focus();
  begin();
  document.dispatchEvent(new Event("page-shown")); // for a page's own script, which is loaded only once
}

function begin() {
  restoreSearch();
  filter();
  const back = document.getElementById("own-screen");
  const page = back && localStorage.getItem("maitre.page");
  if (page) Object.assign(back, { href: JSON.parse(page), hidden: false });
  const zones = document.querySelector("[data-own-zone]");
  if (zones) zones.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  showNotice();
}

async function refresh(region) {
  const [mine, timeout] = [turn, new AbortController()];
  setTimeout(() => timeout.abort(), 8000);
  const request = { headers: { "X-Refresh": "1", "X-Version": region.dataset.version ?? "" }, signal: timeout.signal };
  const response = await fetch(location.href, request).catch(() => null);
  const html = response?.ok && (await response.text().catch(() => null));
  if (mine !== turn || document.querySelector("form[aria-busy]")) return;
  if (response?.redirected) return location.assign(response.url);
  document.getElementById("stale").hidden = !!html || response?.status === 204;
  const fresh = html && parsed(html).querySelector("[data-live]");
  if (fresh) region.dataset.version = fresh.dataset.version ?? "";
  if (!fresh || fresh.innerHTML === (region.lastSeen ?? region.innerHTML)) return;
  const focused = document.activeElement?.id;
  region.lastSeen = fresh.innerHTML;
  region.replaceChildren(...fresh.childNodes);
  filter();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function keepFresh() {
  for (let second = 1; ; second++) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const region = document.querySelector("[data-live]");
    if (region && !document.hidden && second % region.dataset.live === 0) await refresh(region);
  }
}

addEventListener("popstate", () => location.href.split("#")[0] === address || location.reload());
begin();
keepFresh();
ignoreDoubleTaps("input, textarea, select, label, summary, [data-repeatable]");
