// The dialog in which a guest picks a dish's parts and options, and writes a note.

import { fill, make, stepper, write } from "./dom.js";
import { groupsFor, lostPicks, offered, pickedIn, unitPrice, unmetGroups } from "./tablet-options.js";
import { calories, element, marks, more, pill, quoted, tell } from "./tablet-parts.js";
import { sum } from "./tablet-rounds.js";
import { partsOf, removals } from "./tablet-upgrades.js";

/** @import { Pictures } from "./dom.js" */
/** @import { Guest } from "./guest.js" */
/** @import { Choice, Group, Item, Line } from "./tablet-types.js" */
/** @import { Swap } from "./tablet-upgrades.js" */

export const MOST_PORTIONS = 99;

export class DishDialog {
  #dialog = element("dish", HTMLDialogElement);
  #note = element("dish-note", HTMLInputElement);
  #picks = { item: "", choices: /** @type {string[]} */ ([]), options: /** @type {string[]} */ ([]) };
  #quantity = 1;
  #replaced = /** @type {Line[]} */ ([]);
  #hasTriedToAdd = false;
  #guest;
  #pictures;

  /**
   * @param {() => Guest} guest
   * @param {Pictures} pictures
   * @param {(line: Line, replaced: Line[]) => void} add
   */
  constructor(guest, pictures, add) {
    this.#guest = guest;
    this.#pictures = pictures;
    this.#dialog.onsubmit = (event) => {
      event.preventDefault();
      if (!this.#dialog.open || !this.#isComplete()) return;
      this.#dialog.close();
      add(this.#line(), this.#replaced);
    };
  }

  /**
   * @param {string} id
   * @param {Swap} [swap] If it takes the place of lines in the basket.
   */
  open(id, swap) {
    const guest = this.#guest();
    this.#picks = { item: id, choices: swap?.choices ?? partsOf(guest, guest.menu.items.get(id)), options: swap?.options ?? [] };
    [this.#quantity, this.#hasTriedToAdd, this.#note.value, this.#replaced] = [1, false, swap?.note ?? "", swap?.lines ?? []];
    tell("dish-instead", swap ? guest.say("insteadOf", guest.list(swap.lines.map((line) => guest.nameOf(line.item)))) : "");
    this.#tellLost(guest, lostPicks(guest, this.#picks));
    this.#show();
    this.#dialog.showModal();
    element("dish-body").scrollTop = 0;
  }

  /**
   * After a change in the menu. An option that has gone is unpicked, with a word.
   * @returns {string[]} The dish or part whose going has closed the dialog.
   */
  follow() {
    if (!this.#dialog.open) return [];
    const [guest, { item, choices, options }] = [this.#guest(), this.#picks];
    const lost = lostPicks(guest, this.#picks);
    const isSameMeal = choices.length === (guest.menu.items.get(item)?.parts ?? []).length;
    const gone = guest.mayHave(item) && isSameMeal ? lost.filter((id) => !options.includes(id)) : [item];
    if (gone.length) {
      this.#dialog.close();
      return gone;
    }
    if (lost.length) this.#tellLost(guest, lost);
    this.#show();
    return [];
  }

  /**
   * @param {Guest} guest
   * @param {string[]} lost
   */
  #tellLost(guest, lost) {
    tell("dish-change", lost.length ? guest.say("noLonger", guest.list(lost.map((id) => guest.nameOf(id)))) : "");
  }

  /** @returns {Line} */
  #line() {
    const guest = this.#guest();
    const options = groupsFor(guest, this.#picks).flatMap((group) => pickedIn(group, this.#picks.options));
    const note = this.#note.value.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim();
    const { name } = guest.menu.items.get(this.#picks.item);
    return { ...this.#picks, name, options, note, price: unitPrice(guest, this.#picks), quantity: this.#quantity };
  }

  /** If not, it leads the guest to the first question that is open. */
  #isComplete() {
    this.#hasTriedToAdd = true;
    this.#show();
    const unmet = this.#dialog.querySelector(".unmet");
    unmet?.querySelector(/** @type {"input"} */ ("input:enabled"))?.focus({ preventScroll: true });
    unmet?.scrollIntoView({ block: "start" });
    return !unmet;
  }

  /** A free choice is picked for the guest only where there is nothing to decide. */
  #settle() {
    const guest = this.#guest();
    const lost = lostPicks(guest, this.#picks);
    const forced = groupsFor(guest, this.#picks).flatMap((group) => {
      const choices = offered(guest, group);
      return choices.length === group.min ? choices.filter((choice) => !guest.priceOf(choice)).map(({ id }) => id) : [];
    });
    this.#picks.options = [...new Set([...this.#picks.options.filter((id) => !lost.includes(id)), ...forced])];
  }

  #show() {
    this.#settle();
    const guest = this.#guest();
    /** @type {Item} */
    const item = guest.menu.items.get(this.#picks.item);
    // The menu may drop any of these while the guest is looking at them.
    guest.remember([item.id, ...this.#picks.choices, ...this.#picks.options]);
    this.#showAbout(guest, item);
    this.#showParts(guest, item);
    this.#showGroups(guest);
    /** @param {number} step */
    const change = (step) => {
      this.#quantity = Math.min(Math.max(this.#quantity + step, 1), MOST_PORTIONS);
      this.#show();
    };
    const [buttons] = fill(element("dish-quantity"), [guest.party.language], () => stepper(1, guest.say("less"), guest.say("more"), change));
    write(buttons.querySelector("output"), guest.number(this.#quantity));
    const amount = this.#quantity * unitPrice(guest, this.#picks) + sum(removals(this.#replaced, this.#quantity));
    const label = this.#replaced.length ? [guest.say("swap"), more(guest, amount)] : [guest.say("add"), guest.money(amount)];
    write(element("add"), guest.joined(...label));
  }

  /**
   * @param {Guest} guest
   * @param {Item} item
   */
  #showAbout(guest, item) {
    fill(element("dish-picture"), item.photo ? [item] : [], () => this.#pictures.of(item));
    write(element("dish-title"), guest.text(item));
    tell("dish-description", guest.text(item, "description"));
    tell("dish-quote", item.quote ? quoted(item.quote) : "");
    const energy = this.#energy(guest, item);
    element("dish-marks").replaceChildren(...marks(guest, item), ...(energy ? [make("span.kcal", {}, energy)] : []));
    const hasOptions = groupsFor(guest, this.#picks).length > 0;
    tell("dish-without", hasOptions && (energy || item.diets?.length) ? guest.say("withoutExtras") : "");
    /** @type {(string[] | undefined)[]} */
    const lists = [item, ...this.#picks.options.map((id) => guest.menu.choices.get(id))].map(({ allergens }) => allergens);
    const known = [...new Set(lists.flatMap((list) => list ?? []))];
    const doubt = lists.includes(undefined) ? guest.say("askStaff") : "";
    tell("dish-allergens", known.length ? guest.say("contains", guest.allergens(known)) + (doubt && `. ${doubt}`) : doubt || guest.say("noAllergens"));
  }

  /**
   * A size gives its own calories, and then those of all sizes. A meal's range narrows to its picked parts.
   * @param {Guest} guest
   * @param {Item} item
   */
  #energy(guest, item) {
    const { kcal, kcal_range: range } = item;
    if (kcal !== undefined && range) return guest.joined(calories(guest, { kcal }), guest.say("allSizes", calories(guest, { kcal_range: range })));
    const picked = this.#picks.choices.reduce((sum, id) => sum + guest.menu.items.get(id).kcal, 0);
    return calories(guest, kcal === undefined && picked ? { kcal: picked } : item);
  }

  /**
   * @param {Guest} guest
   * @param {Item} item
   */
  #showParts(guest, item) {
    const parts = (item.parts ?? []).map((ids, place) => ({
      place,
      label: guest.say("part", guest.number(place + 1)),
      dishes: ids.filter((id) => guest.mayHave(id)).map((id) => [id, guest.nameOf(id)]),
    }));
    /** @type {(place: number, id: string) => void} */
    const pick = (place, id) => {
      this.#picks.choices[place] = id;
      this.#show();
    };
    /** @param {typeof parts[0]} part */
    const build = ({ place, label, dishes }) =>
      make("div.pills", { role: "radiogroup", "aria-label": label },
        ...dishes.map(([id, name]) => pill({ type: "radio", name: `part-${place}`, value: id, onchange: () => pick(place, id) }, name)));
    fill(element("dish-parts"), parts, build);
    this.#picks.choices.forEach((id, place) => {
      for (const input of element("dish-parts").children[place].querySelectorAll("input")) input.checked = input.value === id;
    });
  }

  /** @param {Guest} guest */
  #showGroups(guest) {
    const groups = groupsFor(guest, this.#picks).filter((group) => offered(guest, group).length);
    const unmet = this.#hasTriedToAdd ? unmetGroups(guest, this.#picks) : [];
    /** @param {Group} group */
    const keyOf = (group) => JSON.stringify([guest.party.language, guest.party.exclude, group, group.choices.map((choice) => guest.priceOf(choice))]);
    /** @type {HTMLElement[]} */
    const boxes = fill(element("dish-options"), groups, (/** @type {Group} */ group) => this.#box(guest, group), keyOf);
    groups.forEach((group, place) => {
      const picked = pickedIn(group, this.#picks.options);
      const isFull = group.max > 1 && picked.length >= group.max;
      boxes[place].classList.toggle("unmet", unmet.includes(group));
      for (const input of boxes[place].querySelectorAll("input")) {
        input.checked = picked.includes(input.value);
        input.disabled = !guest.menu.choices.get(input.value).available || (isFull && !input.checked);
        input.setAttribute("aria-invalid", String(unmet.includes(group)));
      }
    });
  }

  /**
   * A sold-out choice is listed as such. One that may not be safe is left out.
   * @param {Guest} guest
   * @param {Group} group
   */
  #box(guest, group) {
    const type = group.min === 1 && group.max === 1 ? "radio" : "checkbox";
    /** @param {Choice} choice */
    const row = (choice) => {
      const price = guest.priceOf(choice);
      const aside = !choice.available ? guest.say("soldOut") : price ? more(guest, price) : "";
      return make("label.choice", {},
        make("input", { type, name: `group-${group.id}`, value: choice.id, onchange: () => this.#toggle(group, choice.id) }),
        make("span", {}, make("bdi", {}, guest.text(choice))),
        make("span.aside", {}, aside));
    };
    const legend = make("legend", {}, make("bdi", {}, guest.text(group)), " ", make("span.rule", {}, rule(guest, group)));
    return make("fieldset.group", {}, legend, ...group.choices.filter((choice) => guest.isSafe(choice)).map(row));
  }

  /**
   * @param {Group} group
   * @param {string} id
   */
  #toggle(group, id) {
    const { options } = this.#picks;
    const displaced = group.max === 1 ? pickedIn(group, options) : [id];
    this.#picks.options = [...options.filter((other) => !displaced.includes(other)), ...(options.includes(id) ? [] : [id])];
    this.#show();
  }
}

/**
 * @param {Guest} guest
 * @param {Group} group
 */
function rule(guest, { min, max, choices }) {
  const [fewest, most] = [guest.number(min), guest.number(max)];
  if (min === max) return guest.say("choose", most);
  if (max >= choices.length) return min ? guest.say("chooseAtLeast", fewest) : guest.say("optional");
  return min ? guest.say("chooseBetween", fewest, most) : guest.say("upTo", most);
}
