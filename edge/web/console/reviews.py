"""What reviews say of each dish, and the quotes that tablets show."""

from typing import Annotated

from flask import Response, render_template, request
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.errors import BadInput
from edge.importing import insights
from edge.menu.service import Editor
from edge.reviews import model as reviews_model
from edge.reviews import service as reviews_service
from edge.reviews import sql as stored
from edge.reviews.service import recommend
from edge.web.console import forms
from edge.web.console.messages import worded
from edge.web.console.routes import Pages, RequestContext, see
from edge.web.http import offload

pages = Pages()


class Upload(Struct):
    restaurant: Annotated[str, Meta(max_length=limits.NAME_LENGTH)] = ""


class Approval(Struct):
    item: str
    quote: str = ""  # its id; none takes the dish's quote away


class Shown(Struct):
    quote: str | None


@pages.add("GET", "/console/reviews", Role.MANAGER)
def reviews(context: RequestContext) -> str:
    db, config = context.appliance.db, context.config
    with db.read() as tx:
        loaded, found = stored.reviews(tx), reviews_service.opinions(tx)
    return render_template(
        "console/reviews.html",
        loaded=loaded,
        opinions=found,
        shown={
            item: text
            for item, text in context.appliance.quotes.current.by_item.items()
            if item in config.menu.items
        },
        neighbours=recommend(db, [], None, reviews_model.NEIGHBOURS_SHOWN),
    )


@pages.add("POST", "/console/reviews", Role.MANAGER, takes_files=True, pool=offload.management)
def load(context: RequestContext, form: Upload) -> Response:
    if not (file := request.files.get("file")):
        raise BadInput("no_insights_file", "Choose an {name}.", name=reviews_model.FILE_NAME)
    found, called = reviews_model.decode(file.read()), form.restaurant.strip() or None
    said = context.edit(lambda editor: insights.load(editor, found, called))
    return see("/console/reviews", " ".join(said))


@pages.add("POST", "/console/reviews/quote", Role.MANAGER)
def choose_quote(context: RequestContext, form: Approval) -> Response:
    def choose(editor: Editor) -> str:
        text = reviews_service.praise(editor.tx, form.item, form.quote)[1] if form.quote else None
        merge = forms.merge(Shown(text), Shown(stored.quotes(editor.tx).get(form.item)))
        if merge.settled().quote != text:
            return "The quote stays as it is."
        if form.quote:
            return worded(reviews_service.approve(editor, form.item, form.quote))
        return reviews_service.withdraw(editor, form.item)

    return see("/console/reviews", context.edit(choose))
