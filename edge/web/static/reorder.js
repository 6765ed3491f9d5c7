// Putting the rows of a `data-reorder` list in order: drag a row's grip, press the arrow keys on it, or type its place.

const EDGE = 110; // pixels from the window's top or bottom, in which dragging scrolls
const SCROLL_STEP = 14;

/** @param {EventTarget | null} target @param {string} selector @returns {HTMLElement | null} */
const within = (target, selector) => (target instanceof Element ? target.closest(selector) : null);
/** @param {EventTarget | null} target */
const rowOf = (target) => within(target, "[data-reorder] > *");
/** @param {Element} row */
const rowsAround = (row) => [...(row.parentElement?.children ?? [])];

/** @param {Element[]} rows */
export function renumber(rows) {
  rows.forEach((row, index) => {
    const place = row.querySelector("input[data-place]");
    if (place instanceof HTMLInputElement) place.value = String(index + 1);
  });
}

/** The other rows move round it, so it keeps the focus and the pointer. @param {Element} row @param {number} wanted */
function moveTo(row, wanted) {
  const rows = rowsAround(row);
  const [from, to] = [rows.indexOf(row), Math.max(0, Math.min(wanted, rows.length - 1))];
  if (to < from) row.after(...rows.slice(to, from));
  else row.before(...rows.slice(from + 1, to + 1));
  renumber(rowsAround(row));
  if (to !== from) row.dispatchEvent(new Event("input", { bubbles: true })); // as for any field that changes
  const said = document.getElementById("moved");
  if (said) said.textContent = `Place ${to + 1} of ${rows.length}`;
}

/** @param {HTMLElement} row @param {PointerEvent} start */
function drag(row, start) {
  let y = start.clientY;
  const ending = new AbortController();
  const { signal } = ending;
  const follow = () => {
    if (signal.aborted) return row.classList.remove("dragged");
    if (Math.abs(y - start.clientY) > SCROLL_STEP) {
      scrollBy(0, y < EDGE ? -SCROLL_STEP : y > innerHeight - EDGE ? SCROLL_STEP : 0);
    }
    const boxes = rowsAround(row).filter((other) => other !== row).map((other) => other.getBoundingClientRect());
    const place = boxes.filter(({ top, height }) => top + height / 2 < y).length;
    if (place !== rowsAround(row).indexOf(row)) moveTo(row, place);
    requestAnimationFrame(follow);
  };
  addEventListener("pointermove", (event) => (y = event.clientY), { signal });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => ending.abort(), { signal });
  row.classList.add("dragged");
  follow();
}

document.addEventListener("pointerdown", (event) => {
  const row = rowOf(within(event.target, "[data-grip]"));
  if (row && event.button === 0) drag(row, event);
});

document.addEventListener("keydown", (event) => {
  const row = rowOf(within(event.target, "[data-grip]"));
  if (!row) return;
  const now = rowsAround(row).indexOf(row);
  const place = { ArrowUp: now - 1, ArrowDown: now + 1, Home: 0, End: Infinity }[event.key];
  if (place === undefined) return;
  event.preventDefault();
  moveTo(row, place);
  row.scrollIntoView({ block: "nearest" });
});

document.addEventListener("change", ({ target }) => {
  const row = rowOf(within(target, "[data-place]"));
  if (!row || !(target instanceof HTMLInputElement)) return;
  moveTo(row, target.valueAsNumber > 0 ? Math.round(target.valueAsNumber) - 1 : rowsAround(row).indexOf(row));
});
