"""A reader's question about a file, as buttons that answer it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edge.core.wording import Notice, within
from edge.importing.tabular.contents import proposed_in
from edge.web.console.import_answers import COLUMN, NO_COLUMN

_MOST_NAMES = 20


class Reply(NamedTuple):
    """`fields` are those of the form “How to read the file”. All the texts are templates."""

    label: str
    fields: tuple[tuple[str, str], ...]


def _reply(label: str, **fields: str) -> Reply:
    return Reply(label, tuple(fields.items()))


def _column(label: str, field: str, *headings: str) -> Reply:
    return Reply(label, tuple((COLUMN + field, heading) for heading in headings or [NO_COLUMN]))


_DATES = (
    _reply("The day is first: 31/12/2030", dates="day-first"),
    _reply("The month is first: 12/31/2030", dates="month-first"),
)
_PRICES = (
    _reply("It is the price of one", prices="unit"),
    _reply("It is the whole line's", prices="total"),
)
_MENU_PRICES = _column("Use the menu's prices", "price")
_BY_NAMES = (_column("Go by the items' names", "item-id"),)
_HIDDEN = _column("Yes there means not for sale", "archived", "{heading}")
_REPLIES = {
    "few_bad_rows": (_reply("Leave those rows out", skip_bad_rows="true"),),
    "ambiguous_dates": _DATES,
    "dates_swapped": _DATES,
    "year_may_be_first": _DATES,
    "ambiguous_decimal_mark": (
        _reply("Decimals follow a point: 12.50", decimal_mark="point"),
        _reply("Decimals follow a comma: 12,50", decimal_mark="comma"),
    ),
    "ambiguous_column": (
        _column("Column {choices[0]}", "{name}", "{choices[0]}"),
        _column("Column {choices[1]}", "{name}", "{choices[1]}"),
    ),
    "unrecognised_column": (
        _column("Yes, it is the {name}", "{name}", "{heading}"),
        _column("No, the file has no {name}", "{name}"),
    ),
    "unread_status": (
        _column("Yes, it marks such rows", "{name}", "{heading}"),
        _column("No, ignore it", "{name}"),
    ),
    "unread_discount": (
        _column("Yes, it holds discounts", "discount", "{heading}"),
        _column("No, ignore it", "discount"),
    ),
    "no_revenue": (_MENU_PRICES,),
    "unit_or_total": _PRICES,
    "price_of_order": (_MENU_PRICES, *_PRICES),
    "minor_units": (
        _reply("1250 means 12.50", minor_units="true"),
        _reply("1250 means 1,250.00", minor_units="false"),
    ),
    "unclear_discount": (
        _reply("The discount is off the price already", discounts="included"),
        _reply("Take it off each line", discounts="per-line"),
        _reply("Take it off each order once", discounts="per-order"),
    ),
    "odd_total": (
        Reply(
            "“{total}” is what each line cost", ((COLUMN + "price", "{total}"), ("prices", "total"))
        ),
        _column("Ignore “{total}”", "total"),
    ),
    "not_a_percentage": (_column("Ignore the discounts", "discount"),),
    "vague_refund": (_column("Count such orders in full, less any negative rows", "{name}"),),
    "unclear_void": (_column("Ignore that column", "void"),),
    "order_numbers_restart": (_reply("Each number is one order", row_order="sorted"),),
    "too_many_items": _BY_NAMES,
    "id_of_another_item": _BY_NAMES,
    "id_of_two_dishes": _BY_NAMES,
    "unread_sale_mark": (
        _column("Yes there means for sale", "sellable", "{heading}"),
        _HIDDEN,
        _column("Ignore it", "sellable"),
    ),
    "second_sale_mark": (
        _column("Yes there means for sale", "sellable", "{heading}", "{known}"),
        _HIDDEN,
        _column("Ignore it", "sellable", "{known}"),
    ),
    "unclear_archive_mark": (_column("Ignore such marks", "archived"),),
    "bad_allergens_cell": (_column("Leave the allergens out", "allergens"),),
    "may_be_fahrenheit": (_reply("It is in Fahrenheit and inches", fahrenheit="true"),),
    "sales_as_menu": (_reply("Read it as sales", kind="orders"),),
    "sessions_as_orders": (_reply("Read it as sessions", kind="sessions"),),
}
_ONE_OF_ITS_NAMES = {
    "ambiguous_sheet": "sheet",
    "unknown_sheet": "sheet",
    "choose_location": "location",
}


def replies_to(notices: Iterable[Notice]) -> list[Reply]:
    return list(dict.fromkeys(reply for found in within(notices) for reply in _replies(found)))


def _replies(question: Notice) -> Iterator[Reply]:
    code, params = question.code, question.params
    for label, fields in _REPLIES.get(code, ()):
        filled = tuple((name.format_map(params), text.format_map(params)) for name, text in fields)
        yield Reply(label.format_map(params), filled)
    if field := _ONE_OF_ITS_NAMES.get(code):
        for name in params["listed"].params["names"][:_MOST_NAMES]:
            yield Reply(name, ((field, name),))
    elif code == "ambiguous_date_words":
        for language, name in list(params["languages"].items())[:_MOST_NAMES]:
            yield _reply(name, language=language)
    elif code in ("order_columns_in_doubt", "menu_columns_in_doubt"):
        columns = proposed_in(question).items()
        yield Reply("Use these columns", tuple((COLUMN + name, at) for name, at in columns))
