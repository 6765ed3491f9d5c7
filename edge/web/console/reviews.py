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
from edge.reviews import sql as reviews_sql
from edge.reviews.service import recommend
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.console.messages import worded
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Upload(Struct):
    restaurant: Annotated[str, Meta(max_length=limits.NAME_LENGTH)] = ""


class Approval(Struct):
    item: str
    quote: str = ""  # its id; none takes the dish's quote away


class Shown(Struct):
    quote: str | None


@route("GET", "/console/reviews", Role.MANAGER)
def reviews(context: RequestContext) -> str:
    db, quotes = context.appliance.db, context.appliance.quotes.current.by_item
    with db.read() as tx:
        loaded, found = reviews_sql.reviews(tx), reviews_service.opinions(tx)
    return render_template(
        "console/reviews.html",
        loaded=loaded,
        opinions=found,
        shown={item: text for item, text in quotes.items() if item in context.config.menu.items},
        neighbours=recommend(db, [], None, reviews_model.NEIGHBOURS_SHOWN),
    )


@route("POST", "/console/reviews", Role.MANAGER, takes_files=True, pool=offload.management)
def load(context: RequestContext, form: Upload) -> Response:
    if not (file := request.files.get("file")):
        raise BadInput("no_insights_file", "Choose an {name}.", name=reviews_model.FILE_NAME)
    found, called = _insights(file.read()), form.restaurant.strip() or None
    notes = context.edit(lambda editor: insights.load(editor, found, called))
    return see("/console/reviews", " ".join(notes))


@route("POST", "/console/reviews/quote", Role.MANAGER)
def choose_quote(context: RequestContext, form: Approval) -> Response:
    def choose(editor: Editor) -> str:
        text = reviews_service.praise(editor.tx, form.item, form.quote)[1] if form.quote else None
        merge = forms.merge(Shown(text), Shown(reviews_sql.quotes(editor.tx).get(form.item)))
        if merge.settled().quote != text:
            return "The quote stays as it is."
        if form.quote:
            return worded(reviews_service.approve(editor, form.item, form.quote))
        return reviews_service.withdraw(editor, form.item)

    return see("/console/reviews", context.edit(choose))


def _insights(data: bytes) -> reviews_model.Insights:
    try:
        return reviews_model.decode(data)
    except BadInput as error:
        if error.notice.code in ("not_json", "invalid_value"):  # in words for a programmer
            raise BadInput("not_insights", "That is not a whole insights.json file.") from None
        raise
