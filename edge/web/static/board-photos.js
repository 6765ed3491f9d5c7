// Photos need the token, so they are fetched here, once each. No element is held, so none can pile up.

import { make } from "./dom.js";

const RETRY_MS = 10_000;

export class Photos {
  /** @type {Map<string, string | null>} The address of each, or null while it is on its way. */
  #addresses = new Map();
  #root;
  #load;

  /**
   * @param {HTMLElement} root
   * @param {(path: string) => Promise<string>} load
   */
  constructor(root, load) {
    this.#root = root;
    this.#load = load;
  }

  /** Puts a picture into each frame that is on show. */
  fill() {
    for (const frame of this.#root.querySelectorAll(".photo[data-path]:empty")) {
      if (frame.closest('.ruler, [data-look="bare"] .row')) continue;
      const path = frame.getAttribute("data-path") ?? "";
      const address = this.#addresses.get(path);
      if (address) frame.append(make("img", { src: address, alt: "" }));
      else if (address === undefined) this.#fetch(path);
    }
  }

  /** @param {string[]} paths */
  keepOnly(paths) {
    const wanted = new Set(paths);
    for (const [path, address] of this.#addresses) {
      if (wanted.has(path) || !address) continue;
      URL.revokeObjectURL(address);
      this.#addresses.delete(path);
    }
  }

  /** @param {string} path */
  async #fetch(path) {
    this.#addresses.set(path, null);
    try {
      this.#addresses.set(path, await this.#load(path));
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      this.#addresses.delete(path);
    }
    this.fill();
  }
}
