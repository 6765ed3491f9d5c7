"""The menu board: what a screen shows, and the owner's settings."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from edge.access.model import Role
from edge.boards import editing, logos
from edge.boards.editing import BoardEdit
from edge.boards.model import screens
from edge.boards.model.setup import DishOrder, Screen
from edge.boards.model.view import BoardView
from edge.core.decoding import StatedTime, Strict, doc
from edge.web.http import offload
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route


class BoardQuery(Strict, frozen=True):
    screen: Annotated[Screen, doc("Which of the board's screens, from 1.")] = 1
    sent_at: Annotated[StatedTime | None, doc("The device's clock. Write + as %2B.")] = None


class BoardPatch(BoardEdit, frozen=True):
    """What is left out stays as it is."""

    logo: Annotated[
        bytes | UnsetType | None, doc("A JPEG, PNG, WebP or GIF file in base64. Null removes it.")
    ] = UNSET


class BoardSettings(Struct):
    """The owner's settings for the menu board."""

    screens: Annotated[int, doc("How many screens share the menu.")]
    categories: Annotated[
        dict[str, tuple[int, ...]], doc("The screens of each category that the owner has placed.")
    ]
    shown: Annotated[dict[str, tuple[int, ...]], doc("The screens of every category.")]
    promoted: Annotated[list[str], doc("The ids of the promoted items.")]
    hidden: Annotated[list[str], doc("The ids of the items that the owner leaves off.")]
    order: Annotated[DishOrder, doc("Of the dishes in each category.")]
    background: Annotated[str, doc("The colour behind the menu.")]
    accent: Annotated[str, doc("The colour that was chosen for headings.")]
    has_logo: Annotated[bool, doc("There is a logo.")]


@route("GET", "/v1/board", Role.BOARD)
def get_board(context: RequestContext, query: BoardQuery) -> Tagged[BoardView]:
    """One screen of the menu board."""
    boards, now = (
        context.appliance.boards,
        context.appliance.clocks(context.device, query.sent_at).now,
    )
    showing = boards.showing(query.screen, now)
    return Tagged(boards.tag(showing), lambda: offload.pages.run(showing.view))


@route("GET", "/v1/board/settings", Role.MANAGER, pool=offload.pages)
def get_board_settings(context: RequestContext) -> BoardSettings:
    """The menu board's settings."""
    setup, menu = context.appliance.boards.setup, context.config.menu
    return BoardSettings(
        screens=setup.screens,
        categories=screens.chosen(setup, menu),
        shown=screens.placed(setup, menu),
        promoted=[id for id in setup.promoted if id in menu.items],
        hidden=[id for id in setup.hidden if id in menu.items],
        order=setup.order,
        background=setup.background,
        accent=setup.accent,
        has_logo=setup.logo is not None,
    )


@route("PATCH", "/v1/board/settings", Role.MANAGER, pool=offload.management)
def patch_board_settings(context: RequestContext, body: BoardPatch) -> BoardSettings:
    """Change some of the menu board's settings."""
    logo = logos.prepared(body.logo) if isinstance(body.logo, bytes) else body.logo
    context.edit(lambda editor: editing.save(editor, body, logo))
    return get_board_settings(context)
