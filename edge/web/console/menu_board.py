"""The menu board's settings, with a preview that follows the form. The preview saves nothing."""

from itertools import combinations
from typing import Self

from flask import Response, render_template, request
from msgspec import UNSET, Struct, UnsetType

from edge.access.model import Role
from edge.boards import editing, logos, sql
from edge.boards.editing import BoardEdit, screens_in_words
from edge.boards.model import screens
from edge.boards.model.colours import Colour
from edge.boards.model.setup import MOST_SCREENS, BoardSetup, DishOrder, Logo, Screen
from edge.core.decoding import Id
from edge.core.wording import short_list
from edge.menu.model.menu import Menu
from edge.menu.service import Editor, told_apart
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.answers import as_json
from edge.web.http.routes import RequestContext, route

_FIELD = "category."
_SCREENS = range(1, MOST_SCREENS + 1)
_EVERY_SCREEN = "every screen"
_SUBSETS = [own for count in (0, *_SCREENS) for own in combinations(_SCREENS, count)]
_PLACES = {screens_in_words(own): own for own in _SUBSETS}  # any other words mean automatic


class BoardForm(Struct):
    screens: Screen
    order: DishOrder
    background: Colour
    accent: Colour
    promoted: tuple[Id, ...] = ()
    hidden: tuple[Id, ...] = ()
    no_logo: bool = False
    screen: Screen = 1  # to preview

    @property
    def logo(self) -> Logo | UnsetType | None:
        file = request.files.get("logo")
        return logos.prepared(file.read()) if file else None if self.no_logo else UNSET


class BoardValues(Struct):
    screens: int
    order: DishOrder
    background: str
    accent: str
    promoted: frozenset[str]
    hidden: frozenset[str]
    categories: dict[str, str]  # by id, its place in words

    @classmethod
    def of(cls, setup: BoardSetup, menu: Menu) -> Self:
        chosen = screens.chosen(setup, menu)
        places = {c.id: screens_in_words(chosen.get(c.id)) for c in menu.categories}
        promoted, hidden = map(frozenset(menu.items).intersection, (setup.promoted, setup.hidden))
        return cls(
            setup.screens, setup.order, setup.background, setup.accent, promoted, hidden, places
        )

    @classmethod
    def typed(cls, form: BoardForm) -> Self:
        fields = request.form.items()
        places = {k.removeprefix(_FIELD): v for k, v in fields if k.startswith(_FIELD)}
        promoted, hidden = frozenset(form.promoted), frozenset(form.hidden)
        return cls(form.screens, form.order, form.background, form.accent, promoted, hidden, places)

    def as_edit(self, menu: Menu) -> BoardEdit:
        """Without what has left the menu since the form was opened."""
        listed = (c.id for c in menu.categories if c.id in self.categories)
        return BoardEdit(
            screens=self.screens,
            categories={id: self._screens_of(id) for id in listed},
            promoted=tuple(id for id in menu.items if id in self.promoted),
            hidden=tuple(id for id in menu.items if id in self.hidden),
            order=self.order,
            background=self.background,
            accent=self.accent,
        )

    def _screens_of(self, category: str) -> tuple[int, ...] | None:
        """A category whose screen is taken away is placed automatically."""
        place = self.categories[category]
        own = tuple(_SCREENS) if place == _EVERY_SCREEN else _PLACES.get(place)
        return own and (tuple(screen for screen in own if screen <= self.screens) or None)


@route("GET", "/console/board", Role.MANAGER)
def board_settings(context: RequestContext) -> str:
    setup, menu = context.appliance.boards.setup, context.config.menu
    places = [None, *((n,) for n in _SCREENS), ()]
    unpriced = [i.name for i in menu.items.values() if not (setup.lists(i) or i.id in setup.hidden)]
    return render_template(
        "console/board.html",
        opened=(opened := BoardValues.of(setup, menu)),
        has_logo=setup.logo is not None,
        screens=_SCREENS,
        places=[*map(screens_in_words, places), _EVERY_SCREEN],
        names={id: told_apart(menu, menu.items[id]) for id in opened.promoted | opened.hidden},
        unpriced=short_list(unpriced) if unpriced else None,
    )


@route("POST", "/console/board", Role.MANAGER, takes_files=True, pool=offload.management)
def save_board(context: RequestContext, form: BoardForm) -> Response:
    logo = form.logo

    def save(editor: Editor) -> forms.Merge[BoardValues]:
        current = BoardValues.of(sql.setup(editor.tx), editor.menu)
        merge = forms.merge(BoardValues.typed(form), current)
        editing.save(editor, merge.values.as_edit(editor.menu), logo)
        return merge

    # The rest is saved first, since a question cannot send the logo's file again.
    if (merge := context.edit(save)).clashes:
        raise forms.Unsettled(merge, {}, is_rest_saved=True)
    return see("/console/board", "Saved. The board shows it in a moment.")


@route(
    "POST", "/console/board/preview.json", Role.MANAGER, takes_files=True, pool=offload.management
)
def preview_board(context: RequestContext, form: BoardForm) -> Response:
    boards, config = context.appliance.boards, context.config
    edit = BoardValues.typed(form).as_edit(config.menu)
    setup = editing.edited(boards.setup, config.menu, edit, form.logo)
    return Response(*as_json(boards.showing(form.screen, config.clock.now(), setup).view()))
