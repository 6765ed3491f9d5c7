// The cashier's keys: the menu's, with their search, and those of the board's suggestions.

import { fill, make, plain } from "./dom.js";
import { element, tell } from "./tablet-parts.js";

/** @import { Guest } from "./guest.js" */
/** @import { Item } from "./tablet-types.js" */
/** @import { Offer } from "./tablet-upgrades.js" */
/** @import { Ringing } from "./till-ringing.js" */
/** @typedef {{id: string, name: string, items: Item[]}} Category */

/** @type {(name: string, price: string, attributes: object) => HTMLButtonElement} */
const key = (name, price, attributes) => make("button.quiet", attributes, make("bdi", {}, name), make("small", {}, price));

export class MenuKeys {
  #search = element("search", HTMLInputElement);
  /** @type {string | undefined} Of the dishes that were found, the one that Enter rings up. */
  #closest;
  #guest;
  #ring;
  #asks;

  /**
   * @param {Guest} guest
   * @param {(id: string) => void} ring
   * @param {(id: string) => boolean} asks Whether the dish needs an answer before it is rung up.
   */
  constructor(guest, ring, asks) {
    this.#guest = guest;
    this.#ring = ring;
    this.#asks = asks;
    this.#search.oninput = () => this.#showFromTheTop();
    this.#search.onfocus = () => this.#search.select();
    this.#search.onkeydown = ({ key }) => {
      if (key !== "Enter" || !this.#closest) return;
      this.#search.select();
      ring(this.#closest);
    };
  }

  /** For the next car. */
  reset() {
    this.#search.value = "";
    this.#showFromTheTop();
  }

  show() {
    const words = plain(this.#search.value).split(/\s+/);
    /** @param {Item} item */
    const isSought = (item) => words.every((/** @type {string} */ word) => plain(item.name).includes(word));
    /** @type {Category[]} */
    const onSale = this.#guest.categories;
    const found = onSale.map((one) => ({ ...one, items: one.items.filter(isSought) })).filter(({ items }) => items.length);
    const candidates = words[0] ? found.flatMap(({ items }) => items) : [];
    this.#closest = candidates.sort((one, other) => one.name.length - other.name.length)[0]?.id;
    /** @type {(category: Category) => string} */
    const nameOf = ({ id, name }) => id + name;
    /** @param {Category} category */
    const section = ({ id, name }) => make("div", { id: `category-${id}` }, make("h2", { dir: "auto" }, name), make("div.buttons"));
    /** @type {HTMLElement[]} */
    const sections = fill(element("categories"), found, section, nameOf);
    sections.forEach(({ lastChild }, place) => {
      const keys = found[place].items.map(({ id, name, price }) => ({ id, name, price, asks: this.#asks(id), isClosest: id === this.#closest }));
      fill(lastChild, keys, (/** @type {typeof keys[0]} */ dish) => this.#key(dish));
    });
    fill(element("jumps"), onSale.length > 1 ? onSale : [], (/** @type {Category} */ category) => this.#jump(category), nameOf);
    const why = onSale.length ? "No dish on sale has that name." : "Nothing is on sale. A manager can add dishes, and set their hours, in the console.";
    tell("no-menu", found.length ? "" : why);
  }

  #showFromTheTop() {
    this.show();
    element("categories").scrollTop = 0;
  }

  /** @param {{id: string, name: string, price: number, asks: boolean, isClosest: boolean}} dish */
  #key({ id, name, price, asks, isClosest }) {
    const attributes = { "data-repeats": !asks, "data-marked": isClosest, onclick: () => this.#ring(id) };
    return key(name, this.#guest.money(price) + (asks ? " …" : ""), attributes);
  }

  /** @param {Category} category */
  #jump({ id, name }) {
    const onclick = () => {
      this.reset();
      element(`category-${id}`).scrollIntoView({ block: "start" });
    };
    return make("button.quiet", { dir: "auto", onclick }, name);
  }
}

/** A key that was tapped keeps its place while the others change, so a second tap rings up no other dish. */
export class OfferKeys {
  /** @type {{offer: Offer, place: number} | null} */
  #tapped = null;
  /** @type {(Offer | null)[]} */
  #shown = [];
  #guest;
  #ringing;

  /**
   * @param {Guest} guest
   * @param {Ringing} ringing
   */
  constructor(guest, ringing) {
    this.#guest = guest;
    this.#ringing = ringing;
  }

  /** Once the cashier's finger has been elsewhere. */
  release() {
    this.#tapped = null;
  }

  /** @param {Offer[]} offers */
  show(offers) {
    const tapped = this.#tapped;
    this.#shown = offers.filter(({ item }) => item.id !== tapped?.offer.item.id);
    if (tapped) {
      while (this.#shown.length < tapped.place) this.#shown.push(null);
      const isOpen = !tapped.offer.swap && this.#guest.mayHave(tapped.offer.item.id);
      // An upgrade can be taken again only while it is still on offer.
      const again = offers.find(({ item }) => item.id === tapped.offer.item.id) ?? (isOpen ? tapped.offer : null);
      this.#shown.splice(tapped.place, 0, again);
    }
    const faces = this.#shown.map((offer, place) => ({ place, isTapped: place === tapped?.place, ...(offer && this.#face(offer)) }));
    fill(element("suggestions"), faces, (/** @type {typeof faces[0]} */ { place, isTapped, name, price, repeats }) =>
      name ? key(name, price ?? "", { "data-repeats": repeats, "data-marked": isTapped, onclick: () => this.#tap(place) }) : make("span"));
    element("offers").classList.toggle("idle", !this.#shown.some(Boolean));
  }

  /** @param {Offer} offer */
  #face({ item, swap }) {
    const price = swap ? `${swap.isMeal ? "Make it a meal" : "Larger"}, +${this.#guest.money(swap.extra)}` : this.#guest.money(item.price);
    return { name: item.name, price, repeats: !swap && !this.#ringing.asks(item.id) };
  }

  /** @param {number} place */
  #tap(place) {
    const offer = this.#shown[place];
    if (!offer) return;
    this.#tapped = { offer, place };
    this.#ringing.ring(offer);
  }
}
