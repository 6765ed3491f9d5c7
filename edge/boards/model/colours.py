"""A board's colours. The owner picks two, and the rest follow so that all text can be read."""

from typing import Annotated

from msgspec import Meta, Struct

from edge.core.decoding import doc

Colour = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}$", max_length=7, examples=["#10261f"])]

WHITE, BLACK = "#ffffff", "#000000"
READABLE = 4.5  # WCAG AA. Either white or black reaches it on every colour.
_FOR_SMALL_TEXT = 7.0
_FOR_A_LOGO = 2.0
_STEPS = 50


class Palette(Struct, frozen=True):
    """Colours as #rrggbb. Each text colour has a contrast of 4.5 or more with what it is on."""

    background: Annotated[str, doc("Behind the menu.")]
    text: Annotated[str, doc("Names and prices.")]
    muted: Annotated[str, doc("Descriptions and calories.")]
    accent: Annotated[str, doc("Headings.")]
    on_accent: Annotated[str, doc("Text on `accent`.")]
    line: Annotated[str, doc("Rules between things. Not for text.")]
    behind_logo: Annotated[str, doc("The background, unless the logo would be lost on it.")]


def palette(background: str, accent: str, logo: str | None = None) -> Palette:
    """`logo` is its average colour."""
    text = _text_on(background)
    accent = _stood_out(accent, background, READABLE)
    is_logo_lost = logo is not None and contrast(logo, background) < _FOR_A_LOGO
    return Palette(
        background=background,
        text=text,
        muted=_stood_out(_mixed(text, background, 0.25), background, _FOR_SMALL_TEXT),
        accent=accent,
        on_accent=_text_on(accent),
        line=_mixed(background, text, 0.18),
        behind_logo=_text_on(logo) if logo and is_logo_lost else background,
    )


def contrast(one: str, other: str) -> float:
    """WCAG's ratio, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _text_on(colour: str) -> str:
    return max(WHITE, BLACK, key=lambda text: contrast(text, colour))


def _stood_out(colour: str, background: str, ratio: float) -> str:
    """The colour, made no lighter or darker than it must be."""
    text = _text_on(background)
    shades = (_mixed(colour, text, step / _STEPS) for step in range(_STEPS))
    return next((shade for shade in shades if contrast(shade, background) >= ratio), text)


def _mixed(colour: str, other: str, share: float) -> str:
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + bytes(round(own + (theirs - own) * share) for own, theirs in pairs).hex()


def _luminance(colour: str) -> float:
    shares = (channel / 255 for channel in _channels(colour))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])
