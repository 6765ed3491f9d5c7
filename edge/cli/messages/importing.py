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
    "unknown_heading": "--column names {name!r}, but the headings are {seen}",
    "missing_column": "{plain}; pass --column {name}=HEADING{others}",
    "missing_too": " --column {name}=HEADING",
    "missing_header": "{plain}, or --no-header and the columns' numbers",
    "no_known_column": "{plain}; pass --column FIELD=HEADING",
    "ambiguous_column": (
        "{plain}; pass --column {name}={choices[0]} or --column {name}={choices[1]}"
    ),
    "choose_location": "pass --location with one of {listed}",
    "all_locations_menu": "It lists what any location sells; to choose one, {ask}.",
    "all_locations_sales": "It has the sales of several locations; to choose one, {ask}.",
    "ambiguous_decimal_mark": "{plain}; pass --decimal-mark point or --decimal-mark comma",
    "ambiguous_dates": "{plain}; pass " + _DATES,
    "dates_swapped": "{plain}, or pass " + _DATES,
    "year_may_be_first": "{plain}, and otherwise pass " + _DATES,
    "unknown_zone_cell": "{plain}; pass one such as --timezone America/New_York",
    "foreign_zone": "{plain}; say which with --timezone",
    # Menus.
    "sales_as_menu": "{plain}; use `maitre orders import`",
    "id_of_another_item": "{plain}, or pass --column item-id= to go by names",
    "bad_allergens_cell": "{plain}, or pass --column allergens=",
    "values_kept": "Kept, since the file has not changed them (--overwrite takes the file's):",
    "clashes_open": (
        "Clashes, in which the menu keeps its own until you pass --clashes keep or file:"
    ),
    "new_item_ids": "{plain} Run `maitre train`.",
    # Orders.
    "sessions_as_orders": "{plain}; use `maitre sessions import`",
    "unrecognised_column": (
        "{path}: no {name} column was recognised; if {heading!r} is it, pass "
        '--column {name}="{heading}", and otherwise --column {name}='
    ),
    "rounded_order_id": (
        "{plain}, or name what tells orders apart, as in --column order=Date --column order=Time"
    ),
    "order_numbers_restart": "{plain}, or pass --row-order sorted if each number is one order",
    "several_orders": (
        "{plain}; name what tells them apart with --column order=HEADING, which can be repeated, "
        "or choose a --location"
    ),
    "too_many_items": "{plain}; if the ids are the lines', pass --column item-id=",
    "vague_refund": (
        "{plain}; to count such orders in full, less any negative rows, pass --column {name}="
    ),
    "unclear_void": "{plain}; to ignore it, pass --column void=",
    "unit_or_total": "{plain}; pass --prices unit or --prices total",
    "minor_units": "{plain}; pass --minor-units or --no-minor-units",
    "price_of_order": (
        "{plain}; pass --column price= to go by the menu's prices, or --prices if it is the line's"
    ),
    "unclear_discount": (
        "{plain}; pass --discounts included, or per-line or per-order if it is yet to come off"
    ),
    "odd_total": (
        '{plain}; if it is what each line cost, pass --column price="{total}" --prices total, '
        "and otherwise --column total="
    ),
    "not_a_percentage": "{plain}; to go by the prices, pass --column discount=",
    "price_kind": "{plain} Override with --prices.",
    "row_order": "{plain} Override with --row-order.",
    "tax_added": "{plain} Override with --no-add-tax.",
    "import_held_back": "{plain} Decide under Sales in the console, or with `maitre imports held`.",
    # Sessions, weather and insights.
    "not_sessions": "{path}: not the sessions.csv of `maitre export`, with all its columns",
    "no_date_column": "{plain}; pass --column date=HEADING",
    "may_be_fahrenheit": "may be Fahrenheit; pass --fahrenheit, or put (C) in the heading",
    "which_restaurant": "--restaurant: {plain}",
}
