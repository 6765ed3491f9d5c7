"""How the command line words errors and notices: with the flag or the command that helps."""

from edge.core.wording import Phrasebook

_DATES = "--dates day-first or --dates month-first"
_RESTORE = "run `maitre restore` with the latest backup"
_JOIN_HERE = "{plain}; run `maitre fleet join` here if this box should have that id"
_TAKE_OVER = "{plain}; nothing was changed. Check --store, or pass --take-over if you mean it"
_NOR_A_SHARE = ", nor a share such as 10%"
_FIT_WITH_CITY = "{plain}; fit again with --column city=HEADING"
_OR_ARCHIVED = ', or --column archived="{heading}" if yes means not for sale, and otherwise '

TEMPLATES = {
    # Any table.
    "not_a_table": "{plain}, or name its encoding with --encoding (Windows often uses cp1252)",
    "few_bad_rows": "{plain}. Correct the file, or pass --skip-bad-rows to import the rest",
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
    "proposed_column": '--column {name}="{heading}"{more}',
    "and_proposed": " {next}",
    "choose_location": "pass --location with one of {listed}",
    "all_locations_menu": "It lists what any location sells; to choose one, {ask}.",
    "all_locations_sales": "It has the sales of several locations; to choose one, {ask}.",
    "ambiguous_decimal_mark": "{plain}; pass --decimal-mark point or --decimal-mark comma",
    "ambiguous_dates": "{plain}; pass " + _DATES,
    "ambiguous_date_words": "{plain}; pass --language CODE",
    "dates_swapped": "{plain}, or pass " + _DATES,
    "year_may_be_first": "{plain}, and otherwise pass " + _DATES,
    "unknown_zone_cell": "{plain}; pass one such as --timezone America/New_York",
    "foreign_zone": "{plain}; say which with --timezone",
    # Menus.
    "sales_as_menu": "{plain}; use `maitre orders import`",
    "id_of_another_item": "{plain}, or pass --column item-id= to go by names",
    "id_of_two_dishes": "{plain}, or pass --column item-id= to go by names",
    "menu_columns_in_doubt": (
        "{path}: its headings are not known. Say which columns to read, of {seen}. "
        "Their values suggest {proposed}"
    ),
    "unread_sale_mark": (
        '{plain}. If so, pass --column sellable="{heading}"' + _OR_ARCHIVED + "--column sellable="
    ),
    "second_sale_mark": (
        '{plain}. If so, pass --column sellable="{heading}" --column sellable="{known}"'
        + _OR_ARCHIVED
        + '--column sellable="{known}"'
    ),
    "unclear_archive_mark": "{plain}, or pass --column archived= to ignore such marks",
    "bad_allergens_cell": "{plain}, or pass --column allergens=",
    "values_kept": "Kept, since the file has not changed them (--overwrite takes the file's):",
    "dishes_spared": "{plain} To take them off, pass --missing take-off.",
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
    "order_columns_in_doubt": (
        "{path}: not all its headings are known. Say which columns to read, of {seen}.{marks} "
        "Their values suggest {proposed}"
    ),
    "may_be_marks": "{plain} If so, add --column status=HEADING or --column void=HEADING.",
    "unread_status": (
        '{plain}; if so, pass --column {name}="{heading}", and otherwise --column {name}='
    ),
    "unread_discount": (
        '{plain}; if so, pass --column discount="{heading}", and otherwise --column discount='
    ),
    "no_revenue": (
        "{plain}; pass --column price=HEADING, or --column price= to go by the menu's prices"
    ),
    "only_item_ids": "{plain}, with `maitre menu import`",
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
    # A link to a till.
    "which_till_location": "--location: {plain}",
    "bad_till_url": "--url: {plain}",
    "bad_first_day": "--from: {plain}",
    "till_link_damaged": "{plain}; run `maitre till connect` again",
    # The menu, sales, devices and models.
    "is_a_category": "{plain}; `sold-out`, `hours` and `never-suggest` take --category",
    "model_misfit": "{plain}; run `maitre train` on this restaurant's orders",
    "model_without_menu": "{plain}; run `maitre menu import` first",
    "model_worse": "{plain} To install it anyway, pass --even-if-worse.",
    "not_on_menu": "{plain}; see `maitre menu show`",
    "unknown_device": "{plain}; see `maitre device list`",
    # The database, backups and health.
    "folder_without_restaurant": "{plain}; run `maitre init` or pass --data",
    "no_room_for_copy": "{plain}; set TMPDIR to a folder that has",
    "damaged_read_only": "{plain}; on a new card, " + _RESTORE,
    "damaged_without_spare": "{damage}, and there is no spare copy; " + _RESTORE,
    "damaged_with_spare": "{damage}, and so is the spare copy ({why}); " + _RESTORE,
    "authority_damaged": "{plain}; take it from a backup with `maitre restore --secrets-only`, "
    "or delete it and have every screen trust a new one",
    "backup_over_data": "--out: {plain}",
    "key_not_shown": "Its secrets are sealed. Save the key that `maitre recovery-key` shows.",
    "secrets_sealed": "--recovery-key-file: {plain}",
    "restore_while_collecting": "`maitre fleet collect` is using {folder}; stop it first",
    "backup_of_other_kind": "{plain}; check --data",
    "office_as_new_store": "{path} is head office's, so it can only --replace it",
    "no_numbered_backup": "{folder} holds no backup from `maitre backup --to`; name the file",
    # The remedies of `maitre doctor`.
    "restore_latest": "Run `maitre restore` with the latest backup, and think of a new SD card.",
    "replace_the_card": "A failing card does that. Download a backup from the console's Health, "
    "or run `maitre backup --out FILE` with a file on another disk. Then replace the card.",
    "chown": "Run: sudo chown -R {owner} {folder}",
    "start_serving": "Run `sudo systemctl start maitre`, or `maitre serve`.",
    "train_first": "`maitre train --install` makes one.",
    "reinstall_model": "Install it again, or run `maitre model rollback`.",
    "train_again": "To mend that, run `maitre train` on this restaurant's orders.",
    "add_a_menu": "To mend that, run `maitre menu import` first.",
    "join_again": "Ask head office for this store's details, and run `maitre fleet join` again.",
    "restore_authority": "Run `maitre restore --secrets-only` with an older backup.",
    "renew_certificate": "Run `maitre certificate`.",
    # The fleet.
    "authority_without_tls": "--ca: {plain}",
    "bad_broker_authority": "--ca: {plain}",
    "bad_broker_url": "--broker: {plain}",
    "box_copied": _JOIN_HERE,
    "box_replaced": _JOIN_HERE,
    "broker_misnamed": "give --broker a name that the certificate lists",
    "broker_password": "--password-file",
    "first_left_out": "--first: {id} is not among --stores" + _NOR_A_SHARE,
    "first_offline": "--first: {plain}",
    "first_unknown": "--first: {id} is not a store that head office has heard from" + _NOR_A_SHARE,
    "new_key_retired": "--to: {plain}; run `maitre fleet keygen`",
    "no_broker_authority": "pass its authority's certificate with --ca",
    "no_good_release": "{plain}; choose one with --to",
    "no_records": "{plain}; run `maitre fleet collect` here, and `maitre fleet share on` at stores",
    "not_a_private_key": "{plain}, as `maitre fleet keygen` writes it",
    "not_a_public_key": "{plain}, as `maitre fleet keygen` writes it",
    "not_in_a_fleet": "{plain}; run `maitre fleet join` first",
    "other_store_id": _TAKE_OVER,
    "plain_broker": "--broker: {plain}; use mqtts://, "
    "or pass --allow-plain on a network that is encrypted already",
    "rotation_strands": "{plain}. With --force, those must join again with the new key.",
    "store_id_in_use": _TAKE_OVER,
    "runs_halted": "{plain}; see `maitre fleet rollback`",
    "records_to_send": "{plain}; is `maitre fleet collect` running?",
    "unknown_release": "--to: {plain}",
    "unnamed_store": "{plain}; run `maitre settings --store NAME` there",
    "wrong_broker_authority": "the file given with --ca must hold the root authority for it",
    # Spark and Ray.
    "engine_unreachable": "--{engine}: {plain}",
    "start_ray": "start Ray yourself, and pass --ray HOST:PORT",
    "unsealed_spark": "to go without, pass --spark 'local[*]'",
    "ray_refused": "--ray: {plain}",
    "too_many_workers": "--workers: {plain}",
    "too_many_bad_rows": "{bad:,} of {rows} are bad, over --max-bad {percent:g}%:{kinds}",
    # Training.
    "too_few_orders_to_train": "{plain}; run `maitre orders import` first",
    "no_store_reported": "{plain}; run `maitre fleet collect` here",
    "bad_baskets": "{plain}; run `maitre baskets` again",
    "order_in_two_files": (
        "{plain}; if those are another store's or till's, pass --store-from or --column, "
        "else keep orders whole"
    ),
    "store_too_big": (
        "{plain}; if they are several stores', pass --column location=HEADING or --store-from, "
        "else use fewer days"
    ),
    "too_many_chain_items": (
        "{plain}; if each has ids of its own, pass --column item-id= to go by names"
    ),
    "item_ids_clash": (
        "{plain}; pass --column item-id= to go by names, or import a menu that settles each id"
    ),
    "stores_without_zone": "{plain} --stores gives zones.",
    # Model folders, and ratings.
    "model_folder_unwritable": "--out: {plain}",
    "no_model_in_folder": "{plain}; make one with `maitre {kind} fit`",
    "model_folder_damaged": "{plain}; run `maitre {kind} fit` again, into a new folder",
    "not_a_rating": "{plain}; --column rating= reads none",
    # Reviews.
    "rating_scale": "{plain} --out-of changes that.",
    "stray_rating": "{plain}, or pass --out-of {top}",
    "one_restaurant": "{plain} --column restaurant=HEADING tells several apart.",
    "guests_address": "{plain} If it is the restaurant's, pass --column {name}={heading!r}.",
    "too_few_terms": "{plain}; if this is the wrong column, pass --column review=HEADING",
    "too_few_ratings": "{plain} --sentiment-from borrows it from another model.",
    "no_sentiment": "{plain} Fit again with more ratings, or with --sentiment-from.",
    "left_out_of_report": "{plain} See: maitre reviews {part}",
    "no_cities": _FIT_WITH_CITY,
    "no_city": _FIT_WITH_CITY,
    # Diners.
    "not_a_count": "{plain}; --column count= reads none",
    "unknown_event": (
        "{plain}; say what it is worth with --event NAME=WEIGHT (a visit is {visit:g}, "
        "a search {search:g}, and 0 skips it), or pass --column event="
    ),
    "events_in_some_files": (
        "{plain}; say what the others are worth with --event NAME=WEIGHT, or pass --column event="
    ),
    "liked_from": "{plain} --liked-from changes that.",
    "stray_top_rating": "{plain}, or pass --liked-from RATING",
    "only_dislikes": "{plain}; lower --liked-from",
    "group_context": "{plain}, or choose others with --context",
    "no_restaurant_matches": "{plain}; pass --column key=HEADING",
    "validation_flatters": (
        "{plain} “maitre diners evaluate” tests on restaurants that tuning never saw."
    ),
    "log_has_no_ratings": "--method: {plain}; pass --column rating=HEADING",
    "method_not_fitted": "--method: {plain}",
    "method_without_context": "--method: {plain}",
    "unknown_hyperparameter": "--set: {plain}",
    "unknown_context": "--context: {plain}",
    "unknown_context_value": "--context: {plain}",
}

PHRASEBOOK = Phrasebook(TEMPLATES)
worded = PHRASEBOOK.word
