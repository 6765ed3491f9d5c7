// How the tablet page draws its own words, a party's allergies and its stars.

import { byId, fill, make, write } from "./dom.js";
import { pill, tell } from "./tablet-parts.js";
import { ALLERGENS } from "./words.js";

const all = (selector) => [...document.querySelectorAll(selector)];

function languageName(tag) {
  const name = new Intl.DisplayNames([tag], { type: "language" }).of(tag);
  return name[0].toLocaleUpperCase(tag) + name.slice(1);
}

export function showWords(guest) {
  const { language, exclude, ticked } = guest.party;
  Object.assign(document.documentElement, { lang: language, dir: guest.isRightToLeft ? "rtl" : "ltr" });
  for (const element of all("[data-say]")) write(element, guest.say(element.dataset.say));
  for (const element of all("[data-label]")) element.setAttribute("aria-label", guest.say(element.dataset.label));
  for (const button of all('[data-opens="allergens"]')) {
    const avoided = exclude.length > 2 ? guest.number(exclude.length) : guest.allergens(exclude);
    write(button, exclude.length ? guest.say("avoiding", avoided) : guest.say("allergies"));
    button.classList.toggle("filtering", exclude.length > 0);
  }
  const box = ([code, name]) => pill({ type: "checkbox", value: code }, name);
  fill(byId("allergen-list"), ALLERGENS.codes.map((code) => [code, guest.allergen(code)]), box);
  for (const input of all("#allergen-list input")) input.checked = (ticked ?? exclude).includes(input.value);

  const { languages } = guest;
  fill(byId("language"), languages, (tag) => make("option", { value: tag, lang: tag }, languageName(tag)));
  fill(byId("languages"), languages, (tag) => make("button", { value: tag, lang: tag }, languageName(tag))).forEach(
    (button) => button.setAttribute("aria-pressed", button.value === language),
  );
  byId("language").value = language;
  byId("language").hidden = byId("languages").hidden = languages.length < 2;
}

/** The question and the notice stay until they are answered, and the warning while the allergy is ticked. */
export function showAllergies(guest) {
  const { exclude, isUnconfirmed, noted = [], risks = [] } = guest.party;
  write(byId("earlier-text"), guest.say("chosenEarlier", guest.allergens(exclude)));
  byId("earlier").hidden = !isUnconfirmed;
  const unread = noted.filter((code) => exclude.includes(code));
  write(byId("noted-text"), unread.length ? guest.say("staffNoted", guest.allergens(unread)) : "");
  byId("noted").hidden = !unread.length;
  const standing = risks.filter(({ allergen }) => (allergen ? exclude.includes(allergen) : exclude.length));
  tell("at-risk", standing.length ? warning(standing, guest) : "");
}

export const warning = (risks, guest) =>
  guest.say("alreadyOrdered", guest.list(risks.map(({ item, name }) => guest.nameOf(item, name))));

export function showStars(feedback) {
  for (const input of all("#stars input")) {
    input.checked = feedback[input.name] === Number(input.value);
    input.parentElement.classList.toggle("lit", feedback[input.name] >= input.value);
  }
}
