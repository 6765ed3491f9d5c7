// Choosing how the menu is set: on the fewest pages, then with the most detail, then in the largest type.
// Sizes are in hundredths of the screen's shorter side, so 1080p and 4K look the same.

import { balanced, filled } from "./board-flow.js";
import { make } from "./dom.js";

/** @import { Column, Flow } from "./board-flow.js" */

const SIZES = [5, 4.5, 4, 3.6, 3.3, 3, 2.8, 2.6, 2.4]; // of names. board.css has the least for small text.
const SMALLEST = SIZES.length - 1;
const STEPS_TO_KEEP_WHOLE = 1; // how much smaller the type may be, so that no category is split
const MOST_PAGES_TO_REFINE = 3; // measuring a longer menu again and again would be slow
const LEAST_FILLED = 0.55; // of the fullest column
const GUTTER = 3.4;
// In ems:
const BETWEEN_CATEGORIES = 0.8;
const MOST_PADDING = 0.5;
const MOST_UNEVEN_PADDING = 0.22;

/** @typedef {{ name: string, narrowest: number }} Look  board.css says what each shows. Its columns are in ems. */
const LARGE = { name: "large", narrowest: 18 };
const DESCRIBED = { name: "described", narrowest: 16 };
const PICTURED = { name: "pictured", narrowest: 14.5 };
const BARE = { name: "bare", narrowest: 13.5 };

/**
 * @typedef {{ look: Look, size: number, across: number, flow: Flow }} Setting
 * @typedef {{ look: string, size: number, across: number, pages: (Column & { padding: number })[][] }} Layout
 */

/**
 * @param {HTMLElement} element
 * @param {Omit<Layout, "pages">} layout
 */
export function setAs(element, { look, size, across }) {
  element.dataset.look = look;
  const values = { size, across, gutter: GUTTER, between: BETWEEN_CATEGORIES };
  for (const [name, value] of Object.entries(values)) element.style.setProperty(`--${name}`, String(value));
}

/**
 * @param {HTMLElement} area  The room for the menu.
 * @param {HTMLElement[]} sections  Each category, whole, and then its heading for a later column.
 * @param {number} unit  In pixels.
 * @returns {Promise<Layout>}
 */
export async function layOut(area, sections, unit) {
  const ruler = new Ruler(area, sections, unit);
  try {
    const { look, size, across, flow } = await choose(ruler);
    const columns = padded(balanced(flow, ruler.height, ruler.pagesOf({ across, flow }) * across), ruler.height, size * unit);
    const pages = Array.from({ length: Math.ceil(columns.length / across) }, (_, page) =>
      columns.slice(page * across, (page + 1) * across));
    return { look: look.name, size, across, pages };
  } finally {
    ruler.remove();
  }
}

/**
 * The rows share the room that their column has to spare, but no column gets much looser than the tightest.
 * @param {Column[]} columns
 * @param {number} height
 * @param {number} em
 */
function padded(columns, height, em) {
  const rowsIn = (/** @type {Column} */ { pieces }) => pieces.reduce((sum, { start, end }) => sum + end - start, 0);
  const spare = columns.map((column) => Math.max((height - column.height) / rowsIn(column) / em / 2, 0));
  const most = Math.min(MOST_PADDING, Math.min(...spare) + MOST_UNEVEN_PADDING);
  return columns.map((column, place) => ({ ...column, padding: Math.min(spare[place], most) }));
}

/** @param {Ruler} ruler */
async function choose(ruler) {
  const [hasPhotos, hasDescriptions] = [".photo", ".description"].map((part) => ruler.has(part));
  const pictured = hasPhotos && (await ruler.tightest(PICTURED));
  const bare = await ruler.tightest(BARE);
  // Photos are worth more pages, but not the step from one page to two.
  const plainest = pictured && (ruler.pagesOf(pictured) === 1 || ruler.pagesOf(bare) > 1) ? pictured : bare;
  const pages = ruler.pagesOf(plainest);
  if (pages > MOST_PAGES_TO_REFINE) return ruler.keptWhole(plainest, pages) ?? plainest;
  const richer = [...(hasPhotos ? [LARGE] : []), ...(hasDescriptions ? [DESCRIBED] : [])];
  for (const look of [...richer, plainest.look]) {
    const found = await largest(ruler, look, pages);
    if (found) return found;
  }
  return plainest;
}

/**
 * @param {Ruler} ruler
 * @param {Look} look
 * @param {number} pages
 */
async function largest(ruler, look, pages) {
  if (!(await ruler.fitting(look, SIZES[SMALLEST], pages)).length) return null;
  let [low, high] = [0, SMALLEST];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if ((await ruler.fitting(look, SIZES[middle], pages)).length) high = middle;
    else low = middle + 1;
  }
  const near = [];
  for (const size of SIZES.slice(high, high + STEPS_TO_KEEP_WHOLE + 1)) near.push(...(await ruler.fitting(look, size, pages)));
  return near.map((setting) => ruler.keptWhole(setting, pages)).find(Boolean) ?? near[0];
}

/** Measures the real rows, out of sight, since only the browser knows its fonts. */
class Ruler {
  /** @type {Map<string, Setting>} */
  #measured = new Map();
  #sections;
  #unit;
  #width;
  #element;

  /**
   * @param {HTMLElement} area
   * @param {HTMLElement[]} sections
   * @param {number} unit
   */
  constructor(area, sections, unit) {
    this.#sections = sections;
    this.#unit = unit;
    this.#width = area.clientWidth / unit;
    this.height = area.clientHeight - unit / 2; // less a little, for rounding
    this.#element = area.appendChild(make("div.page.ruler", { "aria-hidden": true }, make("div.column", {}, ...sections)));
  }

  remove() {
    this.#element.remove();
  }

  /** @param {string} selector */
  has(selector) {
    return !!this.#element.querySelector(selector);
  }

  /** @param {Pick<Setting, "across" | "flow">} setting */
  pagesOf({ across, flow }) {
    return Math.ceil(filled(flow, this.height).length / across);
  }

  /**
   * The one that takes the fewest pages.
   * @param {Look} look
   */
  async tightest(look) {
    const settings = await this.#settings(look, SIZES[SMALLEST]);
    return settings.sort((a, b) => Number(this.#overflows(a)) - Number(this.#overflows(b)) || this.pagesOf(a) - this.pagesOf(b))[0];
  }

  /**
   * @param {Look} look
   * @param {number} size
   * @param {number} pages
   */
  async fitting(look, size, pages) {
    if (look.narrowest * size > this.#width) return [];
    return (await this.#settings(look, size)).filter((one) => this.pagesOf(one) <= pages && !this.#overflows(one));
  }

  /**
   * The same with no needless break in a category, if that takes no more pages and leaves no column nearly empty.
   * @param {Setting} setting
   * @param {number} pages
   */
  keptWhole(setting, pages) {
    const whole = { ...setting, flow: { ...setting.flow, keepsWhole: true } };
    if (this.pagesOf(whole) > pages) return null;
    const heights = balanced(whole.flow, this.height, pages * whole.across).map(({ height }) => height);
    const isEven = heights.length === pages * whole.across && Math.min(...heights) >= LEAST_FILLED * Math.max(...heights);
    return isEven ? whole : null;
  }

  /** @param {Setting} setting */
  #overflows({ flow }) {
    return flow.categories.some(({ continued, rows }) => continued + Math.max(...rows) > this.height);
  }

  /**
   * With one column fewer than there is room for, and then with as many.
   * @param {Look} look
   * @param {number} size
   */
  async #settings(look, size) {
    const most = Math.max(Math.floor((this.#width + GUTTER) / (look.narrowest * size + GUTTER)), 1);
    const settings = [];
    for (const across of most > 1 ? [most - 1, most] : [most]) {
      const key = `${look.name} ${size} ${across}`;
      const setting = this.#measured.get(key) ?? (await this.#measure(look, size, across));
      this.#measured.set(key, setting);
      settings.push(setting);
    }
    return settings;
  }

  /**
   * @param {Look} look
   * @param {number} size
   * @param {number} across
   */
  async #measure(look, size, across) {
    await new Promise((resolve) => setTimeout(resolve)); // so that a car's order never waits for all of this
    setAs(this.#element, { look: look.name, size, across });
    const scale = this.#element.getBoundingClientRect().width / this.#element.offsetWidth; // of a preview
    const heightOf = (/** @type {Element} */ element) => element.getBoundingClientRect().height / scale;
    const categories = this.#sections.map(({ children: [heading, list, continued] }) => ({
      heading: heightOf(heading),
      continued: Math.max(heightOf(heading), heightOf(continued)), // it gets the first if all before it is sold out
      rows: [...list.children].map(heightOf),
    }));
    return { look, size, across, flow: { categories, gap: BETWEEN_CATEGORIES * size * this.#unit, keepsWhole: false } };
  }
}
