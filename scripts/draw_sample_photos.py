"""Draws the sample restaurant's pictures. They are illustrations, made of plain shapes."""

import math
import random
from collections.abc import Callable, Sequence
from functools import partial

from PIL import Image, ImageDraw

from edge import sample

WIDTH, HEIGHT, SCALE = 400, 300, 6  # drawn large and reduced, for smooth edges
SAVED = (800, 600)
BACKGROUNDS = ("#ecd2ae", "#cfdfc4", "#eec7b8", "#c9dcdc", "#eddfa8", "#dfcbd6")
BUN, BEEF, CHEESE, LEAF, TOMATO = "#e0a04f", "#5f3522", "#f7c238", "#6fae45", "#d9432f"
CREAM, CHINA, CHIP, CRUST = "#fff6e0", "#fffdf8", "#f4c64e", "#c9822f"


class Pen:
    def __init__(self, background: str) -> None:
        self.image = Image.new("RGB", (WIDTH * SCALE, HEIGHT * SCALE), background)
        self.draw, self.dice = ImageDraw.Draw(self.image, "RGBA"), random.Random(1)
        self.oval(200, 150, 128, 128, "#ffffff40")

    def _box(self, x: float, y: float, rx: float, ry: float) -> list[float]:
        return [SCALE * n for n in (x - rx, y - ry, x + rx, y + ry)]

    def oval(self, x: float, y: float, rx: float, ry: float, fill: str) -> None:
        self.draw.ellipse(self._box(x, y, rx, ry), fill)

    def ring(self, x: float, y: float, rx: float, ry: float, fill: str, width: int) -> None:
        self.draw.ellipse(self._box(x, y, rx, ry), outline=fill, width=width * SCALE)

    def half(self, x: float, y: float, rx: float, ry: float, fill: str, top: bool = True) -> None:
        self.draw.pieslice(self._box(x, y, rx, ry), 180 * top, 180 * top + 180, fill)

    def slab(self, x: float, y: float, rx: float, ry: float, fill: str, corner: int = 12) -> None:
        self.draw.rounded_rectangle(self._box(x, y, rx, ry), min(corner, ry - 1) * SCALE, fill)

    def shape(self, fill: str, *points: tuple[float, float]) -> None:
        self.draw.polygon([(x * SCALE, y * SCALE) for x, y in points], fill)

    def stick(self, x: float, y: float, length: float, turn: float, fill: str, width: int) -> None:
        dx, dy = length / 2 * math.sin(turn), length / 2 * math.cos(turn)
        self.draw.line([SCALE * n for n in (x - dx, y + dy, x + dx, y - dy)], fill, width * SCALE)

    def scatter(
        self, x: float, y: float, rx: float, ry: float, count: int
    ) -> list[tuple[float, float]]:
        spots = ((2.4 * n, math.sqrt((n + 0.5) / count)) for n in range(count))
        return [
            (x + rx * far * math.cos(turn), y + ry * far * math.sin(turn)) for turn, far in spots
        ]

    def shadow(self, rx: float, y: float = 244) -> None:
        self.oval(200, y, rx, 10, "#00000022")


def burger(pen: Pen, layers: Sequence[str], seeds: bool = True) -> None:
    heights = [{LEAF: 8, CHEESE: 5, TOMATO: 11, CHINA: 13}.get(layer, 23) for layer in layers]
    y = 168 + sum(heights) / 2
    pen.shadow(100, y + 30)
    pen.slab(200, y + 14, 84, 15, BUN)
    for layer, height in zip(layers, heights, strict=True):
        y -= height
        pen.slab(200, y + height / 2, 82 if layer == TOMATO else 90, height / 2 + 1, layer)
        for x in range(120, 290, 20) if layer == LEAF else ():
            pen.oval(x, y + 7, 12, 8, LEAF)
        if layer == CHEESE:
            pen.shape(CHEESE, (150, y), (230, y), (192, y + 24))
    pen.half(200, y - 6, 86, 64, BUN)
    pen.slab(200, y - 7, 86, 8, BUN)
    for x, top in pen.scatter(200, y - 38, 56, 20, 13 * seeds):
        pen.oval(x, top, 3.5, 2, CREAM)


def fries(pen: Pen, chip: str, carton: str) -> None:
    pen.shadow(70)
    for n in range(22):
        x = 152 + (n * 37) % 97
        pen.stick(
            x,
            128 + n * 1.2,
            pen.dice.uniform(95, 140),
            (x - 200) / 260,
            (chip, CRUST)[n % 4 == 0],
            11,
        )
    pen.shape(carton, (132, 136), (165, 158), (235, 158), (268, 136), (250, 244), (150, 244))
    pen.ring(200, 200, 20, 20, CREAM, 4)


def glass(pen: Pen, drink: str, fruit: str = "", straw: str = TOMATO, cream: bool = False) -> None:
    pen.shadow(62, 250)
    pen.stick(222, 92, 120, 0.25, straw, 7)
    for x, y, size in ((178, 84, 24), (222, 84, 24), (200, 66, 24)) if cream else ():
        pen.oval(x, y, size, size * 0.8, CHINA)
    if fruit:
        pen.oval(148, 88, 27, 27, fruit)
        pen.ring(148, 88, 22, 22, CREAM, 2)
    pen.shape("#ffffffb0", (146, 84), (254, 84), (240, 250), (160, 250))
    pen.shape(drink, (153, 102), (247, 102), (235, 241), (165, 241))
    for x, y in () if cream else ((184, 126), (216, 142), (192, 166)):
        pen.slab(x, y, 13, 13, "#ffffff55", 4)
    pen.stick(168, 170, 110, -0.08, "#ffffff50", 6)


def cup(pen: Pen, drink: str, china: str, heart: bool = False) -> None:
    pen.shadow(105, 236)
    pen.oval(200, 224, 102, 16, CHINA)
    pen.ring(276, 160, 28, 28, china, 10)
    pen.half(200, 122, 76, 104, china, top=False)
    pen.oval(200, 122, 76, 22, CHINA)
    pen.oval(200, 123, 68, 17, drink)
    if heart:
        pen.oval(190, 120, 13, 6, CREAM)
        pen.oval(210, 120, 13, 6, CREAM)
        pen.shape(CREAM, (179, 123), (221, 123), (200, 134))


def bowl(pen: Pen, base: str, bits: Sequence[str], count: int, size: float, china: str) -> None:
    pen.shadow(70, 236)
    pen.slab(200, 228, 42, 8, china, 4)
    pen.half(200, 136, 108, 92, china, top=False)
    pen.oval(200, 136, 108, 42, CHINA)
    pen.oval(200, 137, 98, 35, base)
    for n, (x, y) in enumerate(sorted(pen.scatter(200, 132, 78, 25, count), key=lambda p: p[1])):
        pen.oval(x, y, size, size * 0.7, bits[n % len(bits)])


def plate(pen: Pen, *foods: Callable[[Pen], None]) -> None:
    pen.oval(204, 157, 122, 122, "#00000018")
    pen.oval(200, 150, 122, 122, CHINA)
    pen.ring(200, 150, 98, 98, "#ece4d4", 2)
    for food in foods:
        food(pen)


def chips(pen: Pen) -> None:
    for n, (x, y) in enumerate(pen.scatter(205, 195, 52, 20, 18)):
        pen.stick(x, y, 54, pen.dice.uniform(0.7, 2.2), (CHIP, "#e5ae38")[n % 2], 11)


def fillet(pen: Pen, fill: str, marks: str, garnish: str) -> None:
    pen.slab(198, 120, 76, 34, fill, 32)
    for x in range(152, 250, 23):
        pen.stick(x, 120, 46, 0.4, marks, 4)
    pen.oval(262, 158, 16, 13, garnish)


def pieces(
    pen: Pen, fill: str, inside: str, count: int, size: tuple[int, int], corner: int
) -> None:
    for n in range(count):
        x, y = 200 + (n - (count - 1) / 2) * 2.1 * size[0], 150 + (n % 2 - 0.4) * 18
        pen.slab(x, y, *size, fill, corner)
        pen.slab(x, y, size[0] - 6, size[1] - 6, inside, max(corner - 6, 2))
        for spot in pen.scatter(x, y, size[0] - 14, size[1] - 16, 8):
            pen.oval(*spot, 3, 4, fill)


def rings(pen: Pen) -> None:
    for x, y in pen.scatter(200, 150, 56, 56, 7):
        pen.ring(x, y, 37, 37, CRUST, 15)
        pen.ring(x, y, 34, 34, "#eab455", 8)


def spiral(pen: Pen) -> None:
    pen.oval(200, 150, 80, 80, BUN)
    for step in range(600):
        turn = step / 30
        pen.oval(
            200 + 3.6 * turn * math.cos(turn), 150 + 3.6 * turn * math.sin(turn), 4, 4, "#8a4a22"
        )
    for x in range(160, 250, 26):
        pen.stick(x, 150, 120, 0.3, "#fff6e0d0", 4)


def wraps(pen: Pen) -> None:
    for x, y in ((164, 142), (236, 160)):
        pen.slab(x, y + 8, 31, 58, "#edcf9a", 26)
        pen.oval(x, y - 42, 31, 22, "#dcb777")
        for n, spot in enumerate(pen.scatter(x, y - 43, 20, 12, 11)):
            pen.oval(*spot, 8, 6, (LEAF, CRUST, TOMATO)[n % 3])
        for offset in (4, 22, 40):
            pen.stick(x, y + offset, 36, 1.2, CRUST, 3)


def cone(pen: Pen) -> None:
    pen.shadow(36, 262)
    pen.shape(BUN, (162, 156), (238, 156), (200, 262))
    for y, reach in ((176, 56), (198, 42), (220, 26)):
        pen.stick(200, y, reach, 1.3, CRUST, 3)
    for y, rx in ((146, 52), (118, 43), (92, 31), (70, 16)):
        pen.slab(200, y + 3, rx, 17, "#ecdcb8", 17)
        pen.slab(200, y, rx, 16, CREAM, 16)


def on_plate(*foods: Callable[[Pen], None]) -> Callable[[Pen], None]:
    return lambda pen: plate(pen, *foods)


DRAWINGS: dict[str, Callable[[Pen], None]] = {
    "bacon-roll": partial(burger, layers=["#b5503c", "#d9806a"], seeds=False),
    "egg-muffin": partial(burger, layers=[CHINA, CHINA, CHEESE], seeds=False),
    "hash-browns": on_plate(lambda pen: pieces(pen, CRUST, "#eab455", 3, (27, 50), 22)),
    "porridge": lambda pen: bowl(pen, "#efe0bd", ["#44508f"], 11, 8, "#5b86a6"),
    "classic-burger": partial(burger, layers=[BEEF, TOMATO, LEAF]),
    "cheeseburger": partial(burger, layers=[BEEF, CHEESE, TOMATO, LEAF]),
    "bean-burger": partial(burger, layers=[LEAF, "#4a3340", "#b5c95a"]),
    "crispy-chicken-burger": partial(burger, layers=[LEAF, CRUST, CHINA]),
    "double-smash": partial(burger, layers=[BEEF, CHEESE, BEEF, CHEESE, LEAF]),
    "smoked-brisket-burger": partial(burger, layers=["#47251a", "#8a3f2a", "#d777a0"]),
    "fish-and-chips": on_plate(chips, lambda pen: fillet(pen, "#dd9a3c", "#efbb62", "#f6e04a")),
    "chicken-wrap": on_plate(wraps),
    "halloumi-salad": lambda pen: bowl(
        pen, "#3f7d32", [LEAF, CREAM, "#8cc653", TOMATO], 30, 16, CRUST
    ),
    "tomato-soup": lambda pen: bowl(pen, TOMATO, ["#3f7d32", CREAM], 6, 7, "#2f6654"),
    "steak-frites": on_plate(chips, lambda pen: fillet(pen, "#7a4028", "#47251a", LEAF)),
    "fries": partial(fries, chip=CHIP, carton="#c23b2b"),
    "sweet-potato-fries": partial(fries, chip="#ec8431", carton="#2f6654"),
    "onion-rings": on_plate(rings),
    "slaw": lambda pen: bowl(pen, CREAM, ["#9a4b8f", "#ec8431", "#ead9ea"], 60, 9, "#5b86a6"),
    "mushy-peas": lambda pen: bowl(pen, "#8cc653", [LEAF, "#a6d66c"], 60, 7, "#c23b2b"),
    "sourdough": on_plate(lambda pen: pieces(pen, "#b9772f", "#f3e0b4", 2, (38, 62), 34)),
    "cola": partial(glass, drink="#4a2418"),
    "lemonade": partial(glass, drink="#f7ea8f", fruit="#f2d22e", straw="#2f6654"),
    "sparkling-water": partial(glass, drink="#c4e4ee", fruit=LEAF, straw="#5b86a6"),
    "orange-juice": partial(glass, drink="#f7a531", fruit="#ec8431", straw="#2f6654"),
    "flat-white": partial(cup, drink="#b4763f", china="#2f6654", heart=True),
    "breakfast-tea": partial(cup, drink="#a85f2b", china="#5b86a6"),
    "vanilla-shake": partial(glass, drink="#f6e5bb", cream=True),
    "brownie": on_plate(lambda pen: pieces(pen, "#3a1f16", "#5f3522", 2, (38, 42), 7)),
    "apple-crumble": lambda pen: bowl(pen, "#f6dc7c", [CRUST, BUN, "#eab455"], 46, 11, "#9a4b5f"),
    "soft-serve": cone,
    "cinnamon-bun": on_plate(spiral),
}

if __name__ == "__main__":
    (folder := sample.MENU.with_name("photos")).mkdir(exist_ok=True)
    for number, (name, drawing) in enumerate(DRAWINGS.items()):
        drawing(pen := Pen(BACKGROUNDS[number % len(BACKGROUNDS)]))
        pen.image.resize(SAVED, Image.Resampling.LANCZOS).save(
            folder / f"{name}.jpg", quality=78, optimize=True
        )
