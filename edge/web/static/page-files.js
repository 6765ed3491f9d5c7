// A form's answer is shown in place, and may be a page with a style sheet or a script of its own.

const SHEETS = 'link[rel="stylesheet"]';

/** @param {Document} page @param {string} selector @param {string} attribute */
const addresses = (page, selector, attribute) =>
  [...page.head.querySelectorAll(selector)].map((element) => element.getAttribute(attribute) ?? "");

/** @param {string} href */
function addSheet(href) {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  document.head.append(link);
  return new Promise((resolve) => (link.onload = link.onerror = resolve));
}

/** Loads what `page` needs, and drops the style sheets that it does not. @param {Document} page */
export async function adoptFiles(page) {
  const [loaded, sheets] = [document, page].map((each) => addresses(each, SHEETS, "href"));
  const running = addresses(document, "script[src]", "src");
  // After an upgrade the page's first script has a new address, and a second one would send each form twice.
  const [first, ...others] = addresses(page, "script[src]", "src");
  const scripts = running.includes(first) ? others : [];
  await Promise.allSettled([
    ...sheets.filter((href) => !loaded.includes(href)).map(addSheet),
    ...scripts.map((src) => import(src)),
  ]);
  for (const link of document.head.querySelectorAll(SHEETS)) {
    if (!sheets.includes(link.getAttribute("href") ?? "")) link.remove();
  }
}
