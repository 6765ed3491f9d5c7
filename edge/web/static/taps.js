// A second tap in the same spot lands on whatever has moved there since the first.

const DOUBLE_TAP_MS = 500;
const NEAR = { touch: 30, other: 2 }; // in pixels

/** Ignores it, except on what `repeatable` selects. */
export function ignoreDoubleTaps(repeatable) {
  let last = null;
  let near = NEAR.other;
  addEventListener("pointerdown", ({ pointerType }) => (near = NEAR[pointerType] ?? NEAR.other), true);
  addEventListener("click", (event) => {
    if (!event.detail) return; // from the keyboard
    const isRepeat = last && event.timeStamp - last.timeStamp < DOUBLE_TAP_MS
      && Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) <= near;
    if (isRepeat) {
      event.preventDefault();
      event.stopPropagation();
    } else last = event.target.closest(repeatable) ? null : event;
  }, true);
}
