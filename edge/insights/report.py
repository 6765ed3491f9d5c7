"""A report as one HTML file that needs no script and no network. All text is escaped."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import RcKeyType

from edge.core.wording import Notice, printable

Wording = Callable[[Notice], str]  # the front end's

FILE = "report.html"
GREEN, GOLD, RED, GREY = "#1f4d3f", "#c98a2b", "#a12a1d", "#a39b8c"

_LABEL_LENGTH = 40
_STYLE: dict[RcKeyType, object] = {
    "axes.edgecolor": GREY,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser draws the text, and has fonts for every script
    "svg.hashsalt": "maitre",  # the same plot gives the same bytes
    "text.parse_math": False,  # "$5 to $9" is not a formula
}


@dataclass(frozen=True)
class Facts:
    """Headline figures, each under its label."""

    values: dict[str, str]


@dataclass(frozen=True)
class ReportTable:
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""


@dataclass(frozen=True)
class Blockquote:
    text: str
    source: str = ""
    is_complaint: bool = False


@dataclass(frozen=True)
class Plot:
    svg_base64: str  # shown as an image, where a browser runs and fetches nothing
    caption: str


@dataclass(frozen=True)
class Section:
    """One within another gets a smaller heading. A folded one opens at a click."""

    title: str
    blocks: Sequence["Block"]
    folded: bool = False


Block = str | Notice | Facts | ReportTable | Blockquote | Plot | Section  # text is a paragraph


def plot(caption: str, draw: Callable[[Axes], object], height: float = 3.2) -> Plot:
    """`height` is in inches, beside a width of 8."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(8, height), layout="constrained")
        axes = figure.subplots()
        axes.set_prop_cycle(color=[GREEN, GOLD, RED, GREY])
        draw(axes)
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return Plot(base64.b64encode(svg.getvalue()).decode(), caption)


def bars(caption: str, labels: Sequence[str], values: Sequence[float], unit: str) -> Plot:
    """Horizontal bars, the first on top. Negative ones are red."""

    def draw(axes: Axes) -> None:
        colours = [RED if value < 0 else GREEN for value in values]
        axes.barh(range(len(values)), values, color=colours)
        label_bars(axes, labels, unit)

    return plot(caption, draw, height=0.9 + 0.26 * len(values))


def label_bars(axes: Axes, labels: Sequence[str], unit: str) -> None:
    axes.set_yticks(range(len(labels)), list(map(_label, labels)))
    axes.set(xlabel=unit, ylim=(max(len(labels), 1) - 0.4, -0.6))


def _label(text: str) -> str:
    """Short enough for an axis, and without the control characters that SVG forbids."""
    text = printable(text)
    return text if len(text) <= _LABEL_LENGTH else f"{text[: _LABEL_LENGTH - 1]}…"


def render(title: str, summary: str, sections: Sequence[Section], word: Wording = str) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("edge.insights"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.filters["worded"] = lambda text: word(text) if isinstance(text, Notice) else text
    page = templates.get_template(FILE).render(title=title, summary=summary, sections=sections)
    return page.encode(errors="replace")
