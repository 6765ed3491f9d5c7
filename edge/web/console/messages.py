"""How the console words errors and notices: with the page or the field that helps.

It never names a flag or a command.
"""

from pathlib import PurePath

from edge.core.errors import MaitreError
from edge.core.wording import Notice, Phrasebook
from edge.web.console.formats import with_symbol

_HOW = "under “How to read the file”"
_IGNORE_MARKS = "tick “Ignore what the file marks as not for sale”, " + _HOW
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
    # Health and backups.
    "download_ready": "The backup was made ({mb:,.2f} MB).",
    "take_a_backup": "Plug in the backup disk, or download one below and keep it somewhere else.",
    "confirm_review": "Then confirm that on the review page.",
}
_FOR_THE_UPLOAD_FORM = {
    "not_a_table": (
        "This file cannot be read. Save it as xlsx or “CSV UTF-8”; a PDF will not do. "
        "If it is a CSV from Windows, you can choose its text encoding below instead."
    ),
    "few_bad_rows": "{plain}. Correct the file, or tick “Leave out bad rows” " + _HOW,
    "ambiguous_date_words": "{plain}. Write the dates with numbers, such as 2030-12-31",
    "menu_columns_in_doubt": "{plain}. Give the headings of the name and the price " + _HOW,
    "unread_sale_mark": (
        "{plain}. If so, give it as the for-sale column, or as the hidden column "
        "if yes means not for sale. Otherwise " + _IGNORE_MARKS
    ),
    "second_sale_mark": (
        "{plain}. If so, rename it in the file to Available, or to Hidden if yes means not for "
        "sale. Otherwise give {known!r} as the for-sale column " + _HOW
    ),
    "unclear_archive_mark": "{plain}, or " + _IGNORE_MARKS,
    "ambiguous_sheet": "{plain}. Name one as the sheet, " + _HOW,
    "unknown_sheet": "{path} has no such sheet. Name one of {listed}, " + _HOW,
    "choose_location": "name one of {listed} as the location, " + _HOW,
    "no_locations": "{plain}. Leave the location empty",
    "missing_column": "{plain}. Give its heading " + _HOW,
    "missing_header": "{plain}, or say there that the file has no headings",
    "unknown_heading": "{plain}. Correct the heading " + _HOW,
    "ambiguous_column": "{plain}. Rename one of the two in the file",
    "ambiguous_decimal_mark": "{plain}. Choose the decimal mark " + _HOW,
    "bad_allergens_cell": "{plain}, or leave the allergens column out " + _HOW,
    "sales_as_menu": "{plain}, not a menu",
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


def job_line(notice: Notice, is_error: bool = False) -> str:
    text = _FOR_JOBS.word(notice)
    return _as_sentence(text, notice) if is_error else text


def _as_sentence(text: str, notice: Notice) -> str:
    if "path" not in notice.params:  # such a sentence may start with the file's own name
        text = text[:1].upper() + text[1:]
    return text + "." * (not text.endswith((".", "?")))
