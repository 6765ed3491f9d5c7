// The shapes that the tablet's modules share. Only the type checker reads this file.

/**
 * As `GET /v1/menu` lists them.
 * @typedef {{name: string, translations?: Record<string, {name?: string, description?: string}>}} Named
 * @typedef {Named & {id: string, price: number, available: boolean, allergens?: string[]}} Choice
 * @typedef {Named & {id: string, min: number, max: number, choices: Choice[]}} Group
 * @typedef {Choice & {
 *   description?: string, quote?: string, photo?: string, parts?: string[][], options?: Group[],
 *   kcal?: number, kcal_range?: [number, number], diets?: string[], last_day?: string,
 * }} Item
 */

/**
 * A dish as it was picked. `choices` are a meal's parts, and `price` is for one, with its options.
 * @typedef {{
 *   item: string, name?: string, price: number, quantity: number,
 *   choices: string[], options?: string[], note?: string | null,
 *   ticket?: string, names?: Record<string, string>,
 * }} Line
 */

/**
 * As `GET /v1/table` gives them.
 * @typedef {{session: string, exclude: string[], total: number}} Other
 * @typedef {{lines: Round["lines"], subtotal: number, service_charge: number, total: number}} Bill
 * @typedef {{
 *   state: "new" | "open" | "closed" | "moved", bill: Bill | null, prices: Record<string, number>,
 *   is_calling: boolean, other: Other | null, exclude: string[],
 * }} Table
 */

/**
 * @typedef {{id: string, kind: string, lines: Line[], earlier?: string[]}} Ticket
 * @typedef {{id: string | undefined, lines: (Line & {state: string})[], isBilled: boolean}} Round
 * @typedef {{
 *   language: string, ordered: Line[], tickets: string[], bill: Bill | null, prices: Record<string, number>,
 *   isCalling: boolean, isRating: boolean, idleFor: number,
 * }} Party
 */

export {};
