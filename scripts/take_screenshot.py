"""Takes the README's picture: the demo's screens for guests, and below them the staff's."""

import io
import re
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from urllib.parse import urljoin

from PIL import Image, ImageDraw
from playwright.sync_api import Browser, Page, sync_playwright

PICTURE = Path(__file__).parent.parent / "docs/owner/screens.png"
HEIGHT, GAP, FRAME = 820, 36, 12


def opened(browser: Browser, url: str, width: int, height: int) -> Page:
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto(url)
    return page


def signed_in(browser: Browser, link: str, path: str, width: int) -> Page:
    (page := opened(browser, link, width, HEIGHT)).goto(urljoin(link, path))
    return page


def screens(links: dict[str, str]) -> list[Image.Image]:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        console = opened(browser, links["Console"], 390, HEIGHT)
        tablet = opened(browser, links["Tablet"], 1180, HEIGHT)
        tablet.get_by_role("button", name="See the menu").click()
        tablet.get_by_role("navigation").get_by_role("button", name="Burgers").click()
        board = opened(browser, links["Board"], 1080, 1920)
        board.locator(".page:not(.ruler)").wait_for()
        board.get_by_text("Add to your order?").wait_for(timeout=120_000)
        board.locator("#basket li").first.wait_for()
        board.wait_for_timeout(500)  # for the pictures
        guests = [page.screenshot() for page in (board, tablet, console)]
        staff = (
            signed_in(browser, links["Console"], f"/console/{page}", width).screenshot()
            for page, width in (("tables", 461), ("kitchen", 1180), ("earnings", 390))
        )
        return [Image.open(io.BytesIO(shot)) for shot in (*guests, *staff)]


def framed(shots: list[Image.Image]) -> Image.Image:
    widths = [round(shot.width * HEIGHT / shot.height) for shot in shots]
    sheet = Image.new(
        "RGBA",
        (sum(widths) + (GAP + FRAME) * (len(shots) - 1) + 2 * FRAME + 1, HEIGHT + 2 * FRAME + 1),
    )
    left = FRAME
    for shot, width in zip(shots, widths, strict=True):
        box = left - FRAME, 0, left + width + FRAME, HEIGHT + 2 * FRAME
        ImageDraw.Draw(sheet).rounded_rectangle(box, 2 * FRAME, "#2b2925")
        sheet.paste(shot.resize((width, HEIGHT), Image.Resampling.LANCZOS), (left, FRAME))
        left += width + GAP + FRAME
    return sheet


def in_two_rows(shots: list[Image.Image]) -> Image.Image:
    upper, lower = framed(shots[:3]), framed(shots[3:])
    sheet = Image.new("RGBA", (max(upper.width, lower.width), 2 * upper.height + GAP))
    sheet.paste(upper)
    sheet.paste(lower, (0, upper.height + GAP))
    return sheet


if __name__ == "__main__":
    command = [sys.executable, "-m", "edge", "demo", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            said = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout or ()))
            in_two_rows(screens(dict(re.findall(r"(\w+) +(http\S+)", said)))).save(
                PICTURE, optimize=True
            )
        finally:
            demo.terminate()
