// Languages that are written from right to left.

const SCRIPTS = ["Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"];

/** @type {Map<string, boolean>} */
const known = new Map();

/**
 * By its likeliest script, since `Intl.Locale`'s own `textInfo` is missing from some browsers.
 * @param {string} language
 */
export function isRightToLeft(language) {
  if (!known.has(language)) known.set(language, SCRIPTS.includes(new Intl.Locale(language).maximize().script ?? ""));
  return !!known.get(language);
}

/**
 * So that a Latin name or a price inside a sentence cannot reorder what stands around it.
 * @param {string} text
 * @param {string} language
 */
export const isolated = (text, language) => (isRightToLeft(language) ? `\u2068${text}\u2069` : text);
