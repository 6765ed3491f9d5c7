// Following a lane. An order is never stored on the screen, so none can outlive its car.

import { every } from "./link.js";

/** @import { Lane } from "./board-types.js" */
/** @import { Link } from "./link.js" */

const POLL_MS = 150; // an unchanged lane costs the appliance only a 304 from memory
const STALE_MS = 5000; // past this, what is on the screen may be another car's

/**
 * @param {Link} link
 * @param {string} id
 * @param {(lane: Lane | null) => void} show  Called only when there is something else to show.
 */
export function followLane(link, id, show) {
  /** @type {Lane | null} */
  let lane = null;
  let [heardAt, isShown] = [0, false];
  every(POLL_MS, async () => {
    const fresh = await link.changed("lane", `/v1/lanes/${encodeURIComponent(id)}?upgrades=true`);
    if (fresh || !isShown) show((lane = fresh ?? lane));
    [heardAt, isShown] = [performance.now(), true];
  });
  setInterval(() => {
    if (!isShown || performance.now() - heardAt < STALE_MS) return;
    isShown = false;
    show(null);
  }, 500);
}
