"""What the owner answered about a file holds for the next one with the same headings."""

from collections.abc import Iterable
from dataclasses import replace

from edge.db import Tx, restaurant, values
from edge.importing.tabular.cells import cleaned
from edge.importing.tabular.sources import Source
from edge.importing.uploads.answers import Answers

KEPT = 50
_TOP_LINES = 30

Layouts = dict[str, Answers]  # by headings


def remember(tx: Tx, headings: list[str], answers: Answers) -> None:
    """Leaving rows out or dishes off is agreed to for one file only."""
    if answers.options.no_header:
        return
    lasting = Answers(answers.kind, replace(answers.options, sheet=None, skip_bad_rows=False))
    row = {"headings": _key(headings), "answers": values.json_text(lasting)}
    values.insert(tx, "layouts", row, "REPLACE")
    latest = "SELECT rowid FROM layouts ORDER BY rowid DESC LIMIT ?"
    tx.execute(f"DELETE FROM layouts WHERE rowid NOT IN ({latest})", [KEPT])
    restaurant.setup_changed(tx)


def known(tx: Tx) -> Layouts:
    rows = tx.execute("SELECT headings, answers FROM layouts")
    return {headings: values.from_json(answers, Answers) for headings, answers in rows}


def recall(layouts: Layouts, source: Source, encoding: str) -> Answers | None:
    """For a source that could be opened with this encoding."""
    tops = ((view, _key(row)) for view in source.views for _, row in source.top(view, _TOP_LINES))
    found = {view: layouts[key] for view, key in (tops if layouts else ()) if key in layouts}
    for view, earlier in found.items():
        is_one_of_many = source.has_sheets and len(found) == 1 < len(source.views)
        sheet = view if is_one_of_many else None
        return Answers(earlier.kind, replace(earlier.options, encoding=encoding, sheet=sheet))
    return None


def _key(cells: Iterable[str]) -> str:
    return "\n".join(map(cleaned, cells)).rstrip("\n")
