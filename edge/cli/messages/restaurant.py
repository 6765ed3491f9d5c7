"""The menu, sales, devices and models."""

TEMPLATES: dict[str, str] = {
    "is_a_category": "{plain}; a command needs --category",
    "model_misfit": "{plain}; run `maitre train` on this restaurant's orders",
    "model_without_menu": "{plain}; run `maitre menu import` first",
    "model_worse": "{plain} To install it anyway, pass --even-if-worse.",
    "not_on_menu": "{plain}; see `maitre menu show`",
    "unknown_device": "{plain}; see `maitre device list`",
}
