"""The console's pages, and what is asked of every page."""

from axe_playwright_python.sync_playwright import Axe

from edge.web.http.routes import ROUTES

CONSOLE = [
    page.rule
    for page in ROUTES
    if page.method == "GET"
    and page.rule.startswith("/console")
    and not page.rule.startswith("/console/chain")  # head office's: see test_head_office.py
    and not page.rule.endswith(("photo", ".csv", ".json"))
]
_OF_THE_MENU = "/console/menu", "/console/dish", "/console/category", "/console/options"
MENU_PAGES = [path for path in CONSOLE if path.startswith(_OF_THE_MENU)]
OTHER_PAGES = [path for path in CONSOLE if path not in MENU_PAGES]

WCAG_AA = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"],
    "preload": False,  # it would copy a shadow root's style sheet inline, against the CSP
    "resultTypes": ["violations"],  # a rule that passes lists one element, not all of them
}
# Only the verdict leaves the browser, since Playwright is slow to copy axe's whole report.
_CHECK = """async ([within, options]) => {
    const { violations, passes } = await axe.run(within ?? document, options);
    return {
        faults: violations.map(({ id, nodes }) => [id, nodes[0].html]),
        saw_text: passes.some(({ id }) => id === "color-contrast"),
        fits: document.documentElement.scrollWidth <= innerWidth,
    };
}"""
_AXE = Axe().axe_script


def meets_aa(page, within=None):
    """And it needs no scrolling sideways."""
    if not page.evaluate("'axe' in window"):
        page.context.new_cdp_session(page).send("Runtime.evaluate", {"expression": _AXE})
    found = page.evaluate(_CHECK, [within, WCAG_AA])
    assert found == {"faults": [], "saw_text": True, "fits": True}, (page.url, found)


def visit(owner, url, paths, dish, category):
    """The grids show only the category, since checking more rows of one kind is slow."""
    assert paths
    for path in paths:
        id = category if "category" in path else dish
        assert owner.goto(f"{url}{path}?id={id}&category={category}").status == 200
        yield path
