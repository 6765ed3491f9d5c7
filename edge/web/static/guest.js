// The menu as one party sees it: in its language, without its allergens, in its served order.

import { isolated, isRightToLeft, listed, withWholeSymbol } from "./tablet-direction.js";
import { allergensIn, canBeOrdered } from "./tablet-options.js";
import { ALLERGENS, WORDS } from "./words.js";

export class Guest {
  /** `party` has a `language`, an `exclude` list and perhaps a `sequence`. */
  constructor(menu, party) {
    this.menu = menu;
    this.party = party;
  }

  get #spoken() {
    const base = this.party.language.split("-")[0];
    return base in WORDS ? base : "en";
  }

  get isRightToLeft() {
    return isRightToLeft(this.party.language);
  }

  say(phrase, ...fillings) {
    return WORDS[this.#spoken][phrase].replace(/\{\}/g, () => this.isolated(fillings.shift()));
  }

  isolated(text) {
    return isolated(text, this.party.language);
  }

  list(names) {
    return listed([...new Set(names)], this.party.language);
  }

  joined(...parts) {
    return parts.map((part) => this.isolated(part)).join(" · ");
  }

  number(count) {
    return count.toLocaleString(this.party.language);
  }

  allergen(code) {
    return ALLERGENS[this.#spoken].split(", ")[ALLERGENS.codes.indexOf(code)];
  }

  allergens(codes) {
    return this.list(codes.map((code) => this.allergen(code)));
  }

  money(minorUnits) {
    const written = this.menu.money(minorUnits, this.party.language);
    return this.isRightToLeft ? withWholeSymbol(written) : written;
  }

  /** Of an item or a category. */
  text(thing, field = "name") {
    return thing.translations?.[this.party.language]?.[field] ?? thing[field] ?? "";
  }

  /** Of an item or a choice, as this party was served it. */
  priceOf({ id, price }) {
    return Object.hasOwn(this.party.prices ?? {}, id) ? this.party.prices[id] : price;
  }

  #onMenu(id) {
    return this.menu.items.get(id) ?? this.menu.choices.get(id);
  }

  /** Of an item or a choice, even if the menu has dropped it since `remember`. */
  nameOf(id, otherwise = id) {
    const thing = this.#onMenu(id) ?? this.party.names?.find((named) => named.id === id);
    return thing ? this.text(thing) : otherwise;
  }

  remember(ids) {
    const named = ids.flatMap((id) => this.#onMenu(id) ?? []).map(({ id, name, translations }) => ({ id, name, translations }));
    this.party.names = [...new Map([...this.party.names, ...named].map((thing) => [thing.id, thing])).values()];
  }

  /** The appliance filters too. This holds while it cannot be reached. */
  isSafe(item) {
    const { exclude } = this.party;
    return !exclude.length || (!!item.allergens && !item.allergens.some((code) => exclude.includes(code)));
  }

  /** Of an ordered line. */
  risksIn(line, codes) {
    return allergensIn(this, line, codes).map((allergen) => ({ item: line.item, name: line.name, allergen }));
  }

  mayHave(id) {
    return canBeOrdered(this, id);
  }

  isShown(id) {
    return this.mayHave(id) && this.party.diets.every((diet) => this.menu.items.get(id).diets?.includes(diet));
  }

  /** The ids of the items that this party's allergies and diets take off the menu. */
  get filteredOut() {
    const isHidden = (item) => !this.isSafe(item) || (item.available && !this.isShown(item.id));
    return [...this.menu.items.values()].filter(isHidden).map((item) => item.id);
  }

  get languages() {
    const things = [...this.menu.categories, ...this.menu.items.values()];
    return [...new Set(["en", ...things.flatMap((thing) => Object.keys(thing.translations ?? {}))])];
  }

  /** Each with something to show. Without a sequence, in the owner's order. */
  get categories() {
    const listed = new Map(this.menu.categories.map((category) => [category.id, category]));
    const onSale = ({ id, items }) => ({ id, items: items.filter((item) => item.available).map((item) => item.id) });
    return (this.party.sequence?.categories ?? this.menu.categories.map(onSale))
      .map(({ id, items }) => ({
        id,
        name: listed.has(id) ? this.text(listed.get(id)) : this.say("menu"),
        listed: listed.get(id) ?? { name: "" },
        items: items.filter((item) => this.isShown(item)).map((item) => this.menu.items.get(item)),
      }))
      .filter((category) => category.items.length);
  }
}
