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

/**
 * The leading mark gives the whole list its direction, which its isolated names cannot.
 * @param {string[]} names
 * @param {string} language
 */
export function listed(names, language) {
  if (!isRightToLeft(language)) return names.join(", ");
  const comma = new Intl.Locale(language).maximize().script === "Arab" ? "، " : ", ";
  return `\u200f${names.map((name) => isolated(name, language)).join(comma)}`;
}

/**
 * A symbol such as R$ would come out as $R. Arabic's UK£ and US$ need no country at the table.
 * @param {string} price
 */
export const withWholeSymbol = (price) => price.replace(/U[KS](?=\p{Sc})/u, "").replace(/[A-Z]+\p{Sc}/u, "\u2066$&\u2069");
