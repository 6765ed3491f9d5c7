"""How the console words errors and notices: with the page or the field that helps.

It never names a flag or a command.
"""

from pathlib import PurePath

from edge.core.errors import MaitreError
from edge.core.wording import Notice, Phrasebook
from edge.web.console.formats import with_symbol

_HOW = "under “How to read the file”"
_PROPOSED = (
    "Its headings are not all known. By their values, the columns may be as marked on its first "
    "rows, below."
)
_MONEY = "price", "revenue", "refunds"  # parameters that hold an amount with its currency's code

_TEMPLATES = {
    # Verdicts. U+2060 keeps a sign on the same line as its amount.
    "arm": "“{title}”",
    "money": "{symbol}{figure}",
    "money_gained": "+\u2060{money}",
    "money_lost": "\u2212\u2060{money}",
    "finding_and_money": "{finding}",  # the page draws the money
    "no_control": "Not judged: give the owner arm a share to compare it with.",
    "served_sequence_id": "a sequence id that was served",
    "cars_without_model": (
        "No model answered {share:.0%} of the model arm's cars. "
        "They got suggestions from past orders."
    ),
    "bad_first_day": "Fetch orders from {first} or later, up to today.",
    # Health and backups.
    "download_ready": "The backup was made ({mb:,.2f} MB).",
    "take_a_backup": "Plug in the backup disk, or download one below and keep it somewhere else.",
    "confirm_review": "Then confirm that on the review page.",
}
# Most questions about a file need no words here, since buttons answer them: import_questions.py.
_FOR_THE_UPLOAD_FORM = {
    "not_a_table": (
        "This file cannot be read. Save it as xlsx or “CSV UTF-8”; a PDF will not do. "
        "If it is a CSV from Windows, you can choose its text encoding below instead."
    ),
    "unknown_sheet": "{path} has no such sheet",
    "no_locations": "{plain}. Leave the location empty, " + _HOW,
    "missing_column": "{plain}. Choose it " + _HOW,
    "missing_header": "{plain}, or say there that the first row is data",
    "no_known_column": "{plain}. Choose the columns " + _HOW,
    "no_date_column": "{plain}. Choose it " + _HOW,
    "unknown_heading": "{plain}. Choose the column again " + _HOW,
    "order_columns_in_doubt": _PROPOSED + "{marks}",
    "may_be_marks": "{plain} If so, choose it as the void mark or the status, " + _HOW + ".",
    "menu_columns_in_doubt": _PROPOSED,
    "no_revenue": "{plain}. Choose another price column " + _HOW,
    "rounded_order_id": "{plain}, or choose two other columns that tell orders apart, " + _HOW,
    "several_orders": "{plain}. Choose the column that tells them apart, " + _HOW,
    "unknown_zone_cell": "{plain}. Choose the time zone " + _HOW,
    "foreign_zone": "{plain}. Choose the time zone " + _HOW,
}


class ConsolePhrasebook(Phrasebook):
    def parameter(self, name: str, value: object) -> object:
        if name == "path":  # where an upload is kept on the box means nothing to its sender
            return PurePath(str(value)).name
        return with_symbol(str(value)) if name in _MONEY else super().parameter(name, value)


PHRASEBOOK = ConsolePhrasebook(_TEMPLATES, _FOR_THE_UPLOAD_FORM)
_FOR_JOBS = ConsolePhrasebook(_TEMPLATES)  # their files come from a command, and not from the form
worded = PHRASEBOOK.word


def sentence(error: MaitreError) -> str:
    """An error names its field for a program. A person needs that only if nothing else does."""
    text = str(error) if error.notice.code == "invalid_value" else worded(error.notice)
    return _as_sentence(text, error.notice)


def file_problem(notice: Notice) -> str:
    return _as_sentence(worded(notice), notice)


def job_line(notice: Notice, is_error: bool = False) -> str:
    text = _FOR_JOBS.word(notice)
    return _as_sentence(text, notice) if is_error else text


def _as_sentence(text: str, notice: Notice) -> str:
    if "path" not in notice.params:  # such a sentence may start with the file's own name
        text = text[:1].upper() + text[1:]
    return text + "." * (not text.endswith((".", "?")))
