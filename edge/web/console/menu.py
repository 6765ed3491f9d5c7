"""The menu: its dishes' details, photos, hours and pins."""

import io
from dataclasses import replace
from datetime import date
from pathlib import PurePath
from typing import Annotated, Any, Self, TypeVar
from urllib.parse import urlencode

from flask import Response, render_template, request, send_file
from msgspec import Meta, Struct, structs

from edge.access.model import Role
from edge.core import limits
from edge.core.decoding import convert
from edge.core.errors import BadCell, BadInput, NotFound
from edge.menu import editing, pictures
from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.hours import tidied
from edge.menu.model.menu import Item, category_called, items_called
from edge.menu.model.rules import CategoryEdit, CategoryRules, ItemEdit, ItemRules, Pin
from edge.menu.pictures import Photo
from edge.menu.service import Editor
from edge.menu.sql import menus, photos
from edge.web.console import formats, forms, menu_sizes
from edge.web.console.browser import see
from edge.web.console.formats import money, word
from edge.web.http import offload
from edge.web.http.answers import as_picture
from edge.web.http.routes import RequestContext, route

Values = TypeVar("Values", bound=Struct)

_MOST_PHOTOS = 100


class Chosen(Struct):
    id: str


class WithHours(Chosen):
    hours: Annotated[str, Meta(max_length=1000)] = ""

    def posted(self, shape: type[Values], **parsed: object) -> Values:
        """What is not `parsed` comes from the form's field of the same name, unless it is empty."""
        plain = {name: text for name in shape.__struct_fields__ if (text := request.form.get(name))}
        return convert(plain | parsed | {"hours": tidied(self.hours.splitlines())}, shape)


class DishValues(ItemRules, frozen=True, kw_only=True):
    """A dish's rules, and the fields of its item that the page shows. Selling out has its own."""

    price: int
    description: str | None
    allergens: frozenset[Allergen] | None
    photo: str | None

    @classmethod
    def of(cls, item: Item, own: ItemRules) -> Self:
        tidy = {"description": _one_line(item.description), "sold_out": None}
        return convert(vars(item) | structs.asdict(own) | tidy, cls)


class Dish(WithHours, kw_only=True):
    """The fields that need parsing."""

    price: str
    description: Annotated[str, Meta(max_length=limits.DESCRIPTION_LENGTH)] = ""
    allergens: tuple[Allergen, ...] = ()
    free_of_all: bool = False
    no_photo: bool = False
    new_photo: str | None = None  # its id, once it is stored
    position: Annotated[int, Meta(ge=1, le=limits.MENU_DISHES)] | None = None
    until: date | None = None
    suggest: bool = False

    def values(self, opened: DishValues) -> DishValues:
        return self.posted(
            DishValues,
            price=formats.price(self.price),
            description=_one_line(self.description),
            allergens=self._allergens(opened.allergens),
            photo=self.new_photo or (None if self.no_photo else opened.photo),
            pin=self._pin(),
            sold_out=None,
        )

    def _allergens(self, shown: Allergens | None) -> Allergens | None:
        """Ticking an allergen overrules a "None of these" that was ticked already."""
        if self.allergens and self.free_of_all and shown != frozenset():
            raise BadInput("allergens_and_none", "Tick either some allergens, or “None of these”.")
        ticked = frozenset(self.allergens)
        if shown and "opened" not in request.form:  # it may never have shown them
            return ticked | shown
        return ticked if ticked or self.free_of_all else None

    def _pin(self) -> Pin | None:
        if self.position is None and (self.until or self.suggest):
            raise BadInput(
                "pin_without_position", "Give the pin a position, or clear its other two fields."
            )
        return Pin(self.position, self.until, self.suggest) if self.position else None


@route("GET", "/console/menu", Role.MANAGER)
def menu(context: RequestContext) -> str:
    return render_template("console/menu.html", availability=context.config.availability())


@route("GET", "/console/menu.csv", Role.MANAGER)
def download(context: RequestContext) -> Response:
    from edge.importing import export  # here, to keep the importers out of a usual run

    with context.appliance.db.read() as tx:
        export.write(text := io.StringIO(), export.Export(tx, None, None).menu_table())
    data = io.BytesIO(text.getvalue().encode(export.ENCODING))
    return send_file(data, "text/csv", as_attachment=True, download_name="menu.csv")


@route("GET", "/console/photo", Role.STAFF)
def photo(context: RequestContext, form: Chosen) -> Response:
    return Response(*as_picture(context.appliance.read(photos.jpeg, form.id)))


@route("GET", "/console/dish", Role.MANAGER)
def dish(context: RequestContext, form: Chosen) -> str:
    config = context.config
    item = items_called(config.menu, form.id)[0]
    own = config.rules.items.get(item.id, ItemRules())
    obstacle = config.availability().obstacles.get(item.id)
    shown = {"item": item, "own": own, "opened": DishValues.of(item, own), "obstacle": obstacle}
    return render_template("console/dish.html", allergens=Allergen, **shown)


@route("POST", "/console/dish", Role.MANAGER, takes_files=True, pool=offload.management)
def save_dish(context: RequestContext, form: Dish) -> Response:
    """A clash over one field holds up no other, since that may be an allergen."""
    file = request.files.get("photo")
    photo = _prepared(file.filename or "", file.read()) if file else None
    form.new_photo = photo.id if photo else form.new_photo

    def save(editor: Editor) -> forms.Merge[DishValues]:
        item = items_called(editor.menu, form.id)[0]
        current = DishValues.of(item, editor.rules_of(item.id))
        merge = forms.merge(form.values(forms.opened(current)), current)
        if photo:
            photos.put(editor.tx, *photo)
        _save_dish(editor, item, merge.changed)
        return merge

    if (merge := context.edit(save)).clashes:
        wording: forms.Wording = {"price": money, "photo": lambda _: "a photo"}
        raise forms.Unsettled(merge, wording, True, {"new_photo": form.new_photo or ""})
    return _after_saving(context, form, merge)


def _after_saving(context: RequestContext, form: Dish, merge: forms.Merge[DishValues]) -> Response:
    shown, saved = (dish.allergens or frozenset() for dish in (merge.opened, merge.values))
    text = "Saved."
    if others := saved - set(form.allergens):
        text += f" It also has {', '.join(map(word, sorted(others))).lower()}, added meanwhile."
    corrected = (shown ^ saved) & (shown ^ set(form.allergens))
    if corrected and menu_sizes.to_ask(context.config.menu, form.id):
        query = urlencode({"id": form.id, "allergens": sorted(corrected)}, doseq=True)
        return see(f"/console/dish/sizes?{query}", text)
    return _back_to("dish", form, text)


def _save_dish(editor: Editor, item: Item, changed: dict[str, Any]) -> None:
    rules = {name: changed.pop(name) for name in ItemEdit.__struct_fields__ if name in changed}
    editor.edit_item(item.id, ItemEdit(**rules))
    if changed.get("allergens") is not None:
        changed["allergens"] = tuple(sorted(changed["allergens"]))
    if changed.get("photo"):
        photos.jpeg(editor.tx, changed["photo"])  # which must exist
    editing.correct_dish(editor, replace(item, **changed))


@route("POST", "/console/menu/photos", Role.MANAGER, takes_files=True, pool=offload.management)
def save_photos(context: RequestContext) -> Response:
    """Each file is named after its dish."""
    files = list(filter(None, request.files.getlist("photos")))
    if not 0 < len(files) <= _MOST_PHOTOS:
        raise BadInput("photo_count", "Choose 1 to {n} pictures.", n=_MOST_PHOTOS)
    found: dict[str, Photo] = {}
    unmatched = []
    for name, file in ((file.filename or "", file) for file in files):
        try:
            items = items_called(context.config.menu, PurePath(name).stem, hint=False)
            found |= dict.fromkeys((item.id for item in items), _prepared(name, file.read()))
        except NotFound:
            unmatched.append(name)
    context.edit(lambda editor: editing.set_photos(editor, found))
    added = f"Added {len(files) - len(unmatched)} of {len(files)} photos."
    missed = f" No dish is named like {', '.join(unmatched[:5])}." if unmatched else ""
    return see("/console/menu", added + missed)


@route("GET", "/console/category", Role.MANAGER)
def category(context: RequestContext, form: Chosen) -> str:
    found = category_called(context.config.menu, form.id)
    own = context.config.rules.categories.get(found.id, CategoryRules())
    return render_template("console/category.html", category=found, own=own)


@route("POST", "/console/category", Role.MANAGER)
def save_category(context: RequestContext, form: WithHours) -> Response:
    typed = form.posted(CategoryRules)

    def save(editor: Editor) -> None:
        id = category_called(editor.menu, form.id).id
        current = menus.current_rules(editor.tx).categories.get(id, CategoryRules())
        values = forms.merge(typed, current).settled()
        shown = "hours", "fixed", "never_suggest"
        editor.edit_category(id, CategoryEdit(**{name: getattr(values, name) for name in shown}))

    context.edit(save)
    return _back_to("category", form, "Saved.")


def _back_to(page: str, form: Chosen, message: str) -> Response:
    return see(f"/console/{page}?{urlencode({'id': form.id})}", message)


def _one_line(text: str | None) -> str | None:
    return " ".join((text or "").split()) or None


def _prepared(name: str, data: bytes) -> Photo:
    try:
        return pictures.prepared(data)
    except BadCell as error:
        raise BadInput("bad_photo", "“{name}” {why}.", name=name, why=error.notice) from None
