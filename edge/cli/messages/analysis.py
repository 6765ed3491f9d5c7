"""Training, reviews, diners and clusters."""

_FIT_WITH_CITY = "{plain}; fit again with --column city=HEADING"

TEMPLATES = {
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
