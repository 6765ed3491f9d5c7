// One screen of the menu board. It draws what it is given, on the board's own page or in the console's preview.

import { MenuPages, without } from "./board-menu.js";
import { Photos } from "./board-photos.js";
import { legend } from "./board-rows.js";
import { Side } from "./board-side.js";
import { make, write } from "./dom.js";
import { money } from "./menu.js";

/** @import { Lane, Row, Spell, View } from "./board-types.js" */

export const TURN_MS = 12_000;
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Thaana}\p{sc=Syriac}]/u;

export class Board {
  #root;
  #hasLane;
  #side;
  #photos;
  #pages = new MenuPages();
  #logo = make("img.logo", { alt: "", hidden: true });
  #name = make("h1", { dir: "auto" });
  #legend = make("p.legend");
  #turn = 0;
  #drawing = Promise.resolve();
  /** @type {{ view: View, spell: Spell } | null} */
  #wanted = null;
  /** @type {View | null} */
  #view = null;
  /** @type {Lane | null} */
  #lane = null;
  /** @type {Row[]} */
  #promoted = [];

  /**
   * @param {HTMLElement} root
   * @param {boolean} hasLane  Then the order's place is always kept free, so that the menu stays still when a car comes.
   * @param {(path: string) => Promise<string>} loadPhoto
   */
  constructor(root, hasLane, loadPhoto) {
    this.#root = root;
    this.#hasLane = hasLane;
    this.#side = new Side(hasLane);
    this.#photos = new Photos(root, loadPhoto);
    const footer = make("footer", {}, this.#legend, this.#pages.counter);
    root.replaceChildren(make("header.brand", {}, this.#logo, this.#name), this.#pages.area, footer, this.#side.element);
    this.#side.element.hidden = !hasLane;
  }

  /**
   * @param {View} view
   * @param {Spell} spell
   */
  showMenu(view, spell) {
    this.#wanted = { view, spell };
    return this.redraw();
  }

  /** @param {Lane | null} lane */
  showLane(lane) {
    this.#lane = lane;
    this.#drawSide();
  }

  /** To the next page, and the next promoted items. */
  turn(step = 1) {
    this.#turn++;
    this.#pages.turn(step);
    if (!this.#lane?.lines.length) this.#drawSide();
    this.#photos.fill();
  }

  redraw() {
    this.#root.setAttribute("aria-busy", "true");
    const mine = (this.#drawing = this.#drawing.then(async () => {
      if (this.#drawing !== mine) return; // a later call will draw
      if (this.#wanted) await this.#draw(this.#wanted).catch(console.error);
      if (this.#drawing === mine) this.#root.removeAttribute("aria-busy");
    }));
    return this.#drawing;
  }

  /** @param {{ view: View, spell: Spell }} wanted */
  async #draw({ view, spell }) {
    const closed = new Map(Object.entries(spell.closed));
    const categories = view.categories.map((category) => ({ ...category, rows: without(category.rows, new Set(closed.get(category.id))) }));
    const [rows, soldOut] = [categories.flatMap((category) => category.rows), new Set(spell.sold_out)];
    const promoted = [...new Map(rows.filter((row) => row.is_promoted).map((row) => [row.prices[0].id, row])).values()];
    this.#drawBrand(view);
    [this.#view, this.#promoted] = [view, without(promoted, soldOut)];
    this.#legend.replaceChildren(...legend(rows));
    const { clientWidth: width, clientHeight: height } = this.#root;
    this.#side.element.hidden = !this.#hasLane && !this.#promoted.length;
    this.#root.classList.toggle("with-side", !this.#side.element.hidden);
    this.#root.classList.toggle("portrait", height > width);
    this.#root.classList.toggle("no-menu", !without(rows, soldOut).length);
    this.#root.dir = 2 * rows.filter(({ name }) => RIGHT_TO_LEFT.test(name)).length > rows.length ? "rtl" : "ltr";
    this.#drawSide();
    const unit = parseFloat(getComputedStyle(this.#root).fontSize) / 2; // as board.css sets it
    await this.#pages.show(categories, soldOut, (amount) => money(view, amount), unit);
    this.#photos.keepOnly(Object.values(view.photos));
    this.#photos.fill();
  }

  /** @param {View} view */
  #drawBrand({ name, logo, colours }) {
    for (const [key, colour] of Object.entries(colours)) this.#root.style.setProperty(`--${key.replace("_", "-")}`, colour);
    write(this.#name, name ?? "Menu");
    this.#name.hidden = !name && !!logo;
    this.#logo.hidden = !logo;
    this.#logo.classList.toggle("on-plate", colours.behind_logo !== colours.background);
    if (!logo || logo === this.#view?.logo) return;
    URL.revokeObjectURL(this.#logo.src);
    this.#logo.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(logo), (byte) => byte.charCodeAt(0))], { type: "image/webp" }));
  }

  #drawSide() {
    const view = this.#view;
    if (!view) return;
    this.#side.show({ lane: this.#lane, promoted: this.#promoted, turn: this.#turn, view, money: (amount) => money(view, amount) });
    this.#photos.fill();
  }
}
