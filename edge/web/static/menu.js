// The last menu that a screen saw.

import { kept, now } from "./link.js";

export function money({ currency, decimals, usual_decimals: usualDecimals }, minorUnits, language = "en") {
  const usual = usualDecimals ?? decimals;
  const shown = minorUnits % 10 ** (decimals - usual) ? decimals : usual;
  const digits = { minimumFractionDigits: shown, maximumFractionDigits: shown };
  const style = { style: "currency", currency, currencyDisplay: "narrowSymbol" };
  return (minorUnits / 10 ** decimals).toLocaleString(language, { ...style, ...digits });
}

export class Menu {
  #link;

  constructor(link) {
    this.#link = link;
    this.#use(kept.get(`${link.screen}.menu`) ?? { currency: "USD", decimals: 2, categories: [] });
  }

  /** Whether it has changed. */
  async refresh() {
    const fresh = await this.#link.changed("menu", `/v1/menu?sent_at=${now()}`);
    if (!fresh) return false;
    this.#use(fresh);
    try {
      kept.set(`${this.#link.screen}.menu`, fresh);
    } catch {
      kept.set(`${this.#link.screen}.menu`, null); // too large to keep, and the outbox comes first
    }
    return true;
  }

  money(minorUnits, language = "en") {
    return money(this, minorUnits, language);
  }

  #use(listed) {
    Object.assign(this, listed);
    // An item in two categories is on sale if it is in either.
    const all = listed.categories.flatMap((category) => category.items);
    this.items = new Map([...all, ...all.filter((item) => item.available)].map((item) => [item.id, item]));
    const choices = all.flatMap((item) => item.options ?? []).flatMap((group) => group.choices);
    this.choices = new Map(choices.map((choice) => [choice.id, choice]));
  }
}
