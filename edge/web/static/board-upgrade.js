// A board hangs for months and nobody touches it, so it takes up an upgraded appliance's scripts by itself.

const CHECK_MS = 60_000;

/** Its address changes with any of the appliance's scripts and styles. @param {Document} page */
const scriptOf = (page) => page.getElementById("board") && page.querySelector("script[src]")?.getAttribute("src");

/** @param {() => boolean} isIdle  No car is ordering. */
export function reloadAfterUpgrade(isIdle) {
  setInterval(async () => {
    const text = await fetch(location.pathname, { cache: "no-store" }).then((answer) => answer.text()).catch(() => "");
    const served = scriptOf(new DOMParser().parseFromString(text, "text/html"));
    if (served && served !== scriptOf(document) && isIdle()) location.reload();
  }, CHECK_MS);
}
