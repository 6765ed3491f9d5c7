// Sharing categories out into columns, by their measured heights. Nothing here touches the page.

const FEWEST_ROWS = 2; // of a category, on either side of a break

/**
 * @typedef {{ heading: number, continued: number, rows: number[] }} Heights  `continued` is its heading in a later column.
 * @typedef {{ category: number, start: number, end: number }} Piece  Rows of one category, under its heading.
 * @typedef {{ pieces: Piece[], height: number }} Column
 * @typedef {{ categories: Heights[], gap: number, keepsWhole: boolean }} Flow
 */

/** @type {(category: Heights, start?: number, end?: number) => number} */
const heightOf = ({ heading, continued, rows }, start = 0, end = rows.length) =>
  rows.slice(start, end).reduce((sum, row) => sum + row, start ? continued : heading);

/**
 * Fills each column before it starts the next.
 * @param {Flow} flow
 * @param {number} height
 */
export function filled({ categories, gap, keepsWhole }, height) {
  /** @type {Column[]} */
  const columns = [];
  categories.forEach((own, category) => {
    const isWhole = keepsWhole && heightOf(own) <= height;
    for (let start = 0; start < own.rows.length; ) {
      const fewest = isWhole ? own.rows.length : Math.min(FEWEST_ROWS, own.rows.length - start);
      let column = columns.at(-1);
      let count = column && !start ? rowsThatFit(own, start, height - column.height - gap) : 0;
      if (!column || count < fewest) {
        columns.push((column = { pieces: [], height: -gap }));
        count = Math.max(rowsThatFit(own, start, height), 1);
      }
      column.pieces.push({ category, start, end: start + count });
      column.height += gap + heightOf(own, start, start + count);
      start += count;
    }
  });
  return columns;
}

/**
 * In no more than `count` columns, as even as they can be.
 * @param {Flow} flow
 * @param {number} height
 * @param {number} count
 */
export function balanced(flow, height, count) {
  const wholes = flow.keepsWhole ? flow.categories.map((own) => heightOf(own)).filter((own) => own <= height) : [];
  let [low, high] = [Math.max(0, ...wholes), height];
  while (high - low > 1) {
    const middle = (low + high) / 2;
    if (filled(flow, middle).length <= count) high = middle;
    else low = middle;
  }
  return filled(flow, high);
}

/**
 * @param {Heights} category
 * @param {number} start
 * @param {number} room
 */
function rowsThatFit(category, start, room) {
  const { rows } = category;
  let [end, used] = [start, heightOf(category, start, start)];
  while (end < rows.length && (used += rows[end]) <= room) end++;
  const leavesTooFew = end < rows.length && rows.length - end < FEWEST_ROWS;
  return Math.max(end - start - Number(leavesTooFew), 0);
}
