"""Importing and exporting."""

_DATES = "--dates day-first or --dates month-first"

TEMPLATES = {
    # Any table.
    "not_a_table": (
        "{plain}, or name its encoding with --encoding (Windows often uses cp1252 or utf-16)"
    ),
    "unknown_sheet": "{path}: pass --sheet with one of {listed}",
    "ambiguous_sheet": "{plain}; pass --sheet NAME",
    "unknown_column_field": "--column: {plain}",
    "unknown_heading": "--column names {heading!r}, but the headings are {seen}",
    "missing_column": "{plain}; pass --column {missing[0]}=HEADING",
    "missing_header": (
        "{plain}; pass --column {missing[0]}=HEADING, or --no-header and the columns' numbers"
    ),
    "no_known_column": "{plain}; pass --column FIELD=HEADING",
    "ambiguous_column": (
        "{plain}; pass --column {name}={choices[0]} or --column {name}={choices[1]}"
    ),
    "choose_location": "pass --location with one of {listed}",
    "all_locations_menu": "It lists what any location sells; to choose one, {which}.",
    "all_locations_sales": "It has the sales of several locations; to choose one, {which}.",
    "ambiguous_decimal_mark": "{plain}; pass --decimal-mark point or --decimal-mark comma",
    "ambiguous_dates": "{plain}; pass " + _DATES,
    "dates_swapped": "{plain}, or pass " + _DATES,
    "year_may_be_first": "{plain}, and otherwise pass " + _DATES,
    "unknown_zone_cell": "{plain}; pass one such as --timezone America/New_York",
    "foreign_zone": "{plain}; say which with --timezone",
}
