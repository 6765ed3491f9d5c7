// Finding a dish by a few letters of its name, its description or its category, in any language.

import { plain } from "./dom.js";

/** @import { Named } from "./tablet-types.js" */

// Letters that lose no mark in `plain`, but that people type as others.
/** @type {Record<string, string>} */
const TYPED_AS = {
  ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ",
  ة: "ه", ى: "ي", ی: "ي", ک: "ك", ـ: "",
  ך: "כ", ם: "מ", ן: "נ", ף: "פ", ץ: "צ",
  "'": "", "’": "", "׳": "",
};

/** @type {WeakMap<Named, string>} */
const texts = new WeakMap();

/** @type {(text: string) => string} */
const folded = (text) => [...plain(text.normalize("NFKC"))].map((letter) => TYPED_AS[letter] ?? letter).join("");

/** @param {Named & {description?: string}} thing */
function textOf(thing) {
  if (!texts.has(thing)) {
    const wordings = [thing, ...Object.values(thing.translations ?? {})];
    texts.set(thing, folded(wordings.flatMap(({ name, description }) => [name, description]).join(" ")));
  }
  return texts.get(thing);
}

/**
 * @param {string} query
 * @returns {(item: Named, category: Named) => boolean} Whether each word is in one of the two.
 */
export function matcher(query) {
  const words = folded(query).match(/[\p{L}\p{N}]+/gu) ?? [];
  return (item, category) => words.every((word) => textOf(item)?.includes(word) || textOf(category)?.includes(word));
}
