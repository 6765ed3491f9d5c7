// A screen's connection to the appliance, and what it keeps through a reload.

import { stayAwake } from "./awake.js";

const TIMEOUT_MS = 4000;

/** No answer, or only "try again". */
export class Offline extends Error {}
/** The appliance answers, but takes no more of this just now. */
export class HeldBack extends Offline {}
/** The same request would fail again. */
export class Refused extends Error {}

let isSuperseded = false;

/** Where a screen keeps things, and how it calls. The console's preview puts its stand-ins here. */
export const host = {
  isPreview: false,
  /** @type {Pick<Storage, "getItem" | "setItem">} */
  storage: localStorage,
  /** @type {(path: string, request: RequestInit) => Promise<Response>} */
  fetch: (path, request) => fetch(path, request),
};

export const kept = {
  get: (key) => JSON.parse(host.storage.getItem(`maitre.${key}`)),
  set: (key, value) => isSuperseded || host.storage.setItem(`maitre.${key}`, JSON.stringify(value)),
};

/** `crypto.randomUUID` is missing over plain HTTP. */
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join("");

export const now = () => new Date().toISOString();

export class Link {
  isOffline = false;
  #etags = new Map();

  /** Each screen has a token of its own, so that one browser can be several. */
  constructor(screen) {
    this.screen = screen;
    if (host.isPreview) return;
    const given = new URLSearchParams(location.hash.slice(1)).get("token");
    if (given) {
      kept.set(`${screen}.token`, given);
      history.replaceState(null, "", location.pathname + location.search);
    }
    if (!kept.get(`${screen}.token`)) location.replace("/pair");
    navigator.serviceWorker?.register("/offline.js").catch(() => {});
    navigator.storage?.persist?.().catch(() => {}); // or the browser may erase the token and the outbox
    stayAwake();
  }

  async send(method, path, body) {
    return (await this.#exchange(path, { method, body: JSON.stringify(body) })).content;
  }

  /** The answer, or null if it is as it was the last time that `subject` was asked for. */
  async changed(subject, path) {
    const headers = this.#etags.has(subject) ? { "If-None-Match": this.#etags.get(subject) } : {};
    const { response, content } = await this.#exchange(path, { headers });
    this.#etags.set(subject, response.headers.get("ETag"));
    return content;
  }

  async picture(path) {
    const response = await host.fetch(path, { headers: this.#authorization });
    if (!response.ok) throw new Offline();
    return URL.createObjectURL(await response.blob());
  }

  get #authorization() {
    return { Authorization: `Bearer ${kept.get(`${this.screen}.token`)}` };
  }

  async #exchange(path, request) {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
    const headers = { ...request.headers, ...this.#authorization, "Content-Type": "application/json" };
    let response, content;
    try {
      response = await host.fetch(path, { ...request, headers, cache: "no-store", signal: timeout.signal });
      content = response.status === 200 ? await response.json() : null;
    } catch {
      this.isOffline = true;
      throw new Offline();
    } finally {
      clearTimeout(timer);
    }
    this.isOffline = false;
    const { status } = response;
    // Revoked. What waits in the outbox stays there until the screen is paired again.
    if (status === 401 || status === 403) location.replace("/pair");
    if (status === 429) throw new HeldBack();
    if (status >= 500 || [401, 403].includes(status)) throw new Offline();
    if (status >= 400) throw new Refused(`${status} from ${path}`);
    return { response, content };
  }
}

/** Two tabs would overwrite each other's visit and outbox, so an older one gives way. */
export function beTheOnlyTab(screen) {
  if (host.isPreview) return;
  kept.set(`${screen}.tab`, newId());
  addEventListener("storage", ({ key }) => {
    if (key !== `maitre.${screen}.tab`) return;
    isSuperseded = true;
    const button = Object.assign(document.createElement("button"), { onclick: () => location.reload() });
    button.textContent = "This is open in another tab. Use it here instead";
    const cover = document.body.appendChild(document.createElement("dialog"));
    cover.append(button);
    cover.showModal();
    cover.onclose = () => location.reload();
  });
}

/** Runs `work` again and again, one run at a time, whatever goes wrong in it. */
export async function every(milliseconds, work) {
  while (!isSuperseded) {
    const pause = new Promise((resolve) => setTimeout(resolve, milliseconds));
    await work().catch(unlessOffline);
    await pause;
  }
}

export function unlessOffline(error) {
  if (!(error instanceof Offline)) console.error(error);
}
