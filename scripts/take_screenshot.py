"""Takes the README's picture: the demo's board, tablet and console, side by side."""

import io
import re
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Browser, Page, sync_playwright

PICTURE = Path(__file__).parent.parent / "docs/owner/screens.png"
HEIGHT, GAP, FRAME = 820, 36, 12


def opened(browser: Browser, url: str, width: int, height: int) -> Page:
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto(url)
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
        board.locator("#basket li").nth(1).wait_for(timeout=120_000)
        board.wait_for_timeout(500)  # for the pictures
        return [Image.open(io.BytesIO(page.screenshot())) for page in (board, tablet, console)]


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


if __name__ == "__main__":
    command = [sys.executable, "-m", "edge", "demo", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            said = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout or ()))
            framed(screens(dict(re.findall(r"(\w+) +(http\S+)", said)))).save(
                PICTURE, optimize=True
            )
        finally:
            demo.terminate()
