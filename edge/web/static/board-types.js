// What the API gives a board.

/**
 * @typedef {object} Price
 * @property {string} id
 * @property {number} price
 * @property {string} [size]
 * @property {boolean} [is_lowest]
 * @property {[number, number]} [kcal]
 *
 * @typedef {object} Row
 * @property {string} name
 * @property {Price[]} prices
 * @property {string} [description]
 * @property {string} [includes]
 * @property {string} [photo]
 * @property {string[]} [diets]
 * @property {boolean} [is_special]
 * @property {boolean} [is_promoted]
 *
 * @typedef {{ id: string, name: string, rows: Row[] }} Category
 * @typedef {{ since: string, closed: Record<string, string[]>, sold_out: string[] }} Spell
 *
 * @typedef {object} View
 * @property {string | null} name
 * @property {string | null} logo
 * @property {Record<string, string>} colours
 * @property {string} currency
 * @property {number} decimals
 * @property {number} usual_decimals
 * @property {Category[]} categories
 * @property {Spell[]} spells
 * @property {Record<string, string>} photos
 * @property {Record<string, number>} lowest_prices
 *
 * @typedef {{ name: string, quantity: number, price: number | null, amount: number | null, options: string[] }} Line
 * @typedef {{ id: string, name: string, price: number, reason: string, extra?: number | null, photo?: string, lowest?: number }} Offer
 * @typedef {{ lines: Line[], tax: number | null, total: number | null, suggestions: { items: Offer[] } }} Lane
 *
 * @typedef {(minorUnits: number) => string} Money
 */

export {};
