"""Taking an order, or an allergy, that a guest tells a waiter."""

from typing import Annotated

from flask import Response, make_response, render_template, request
from markupsafe import Markup
from msgspec import Meta, Struct, structs

from edge.access.model import Role
from edge.bills.model.tickets import AskedLine
from edge.bills.sql import bills, tickets
from edge.core import limits
from edge.core.decoding import Id, convert
from edge.core.errors import BadInput
from edge.impressions.sql import sequences
from edge.menu.model.allergens import Allergen
from edge.menu.model.menu import Item, Menu, OptionGroup
from edge.menu.model.options import groups_for
from edge.menu.sql import menus
from edge.web.console import fragments
from edge.web.console.browser import see
from edge.web.console.draft import Draft, Offer
from edge.web.console.floor_plan import TABLES, FloorPlan, address, bill_address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

_ORDER = f"{TABLES}/order"

Place = Annotated[int, Meta(ge=0, le=limits.RECORD_LINES)]


class Where(Struct):
    """For a bill, by its number, or for whoever sits at a table."""

    number: Serial | None = None
    table: str = ""
    draft: str = ""


class OfDish(Where):
    item: Id | None = None
    line: Place | None = None  # of the draft, if it is being changed


class Pressed(OfDish):
    avoided: tuple[Allergen, ...] = ()
    add: Id | None = None
    send: bool = False


class Filled(OfDish):
    """The fields `part.NUMBER` and `group.ID` say what was picked."""

    quantity: Annotated[int, Meta(ge=1, le=limits.QUANTITY)] = 1
    note: Annotated[str, Meta(max_length=limits.NOTE_LENGTH)] = ""
    remove: bool = False


class Order:
    """A draft, and the party that it is for."""

    def __init__(self, context: RequestContext, form: Where) -> None:
        self._context, self.number, self.draft = context, form.number, Draft.read(form.draft)
        table = None if form.number else FloorPlan(context.appliance).table_called(form.table)
        with context.appliance.db.read() as tx:
            self.bill = table.bill if table else bills.by_id(tx, form.number or 0)
            while self.bill and self.bill.merged_into:
                self.number = self.bill.merged_into
                self.bill = bills.by_id(tx, self.number)
            self.was_sent = tickets.spoken(tx, f"spoken {self.draft.id}")
            self._served = context.config.menu
            if self.bill:
                self._served = menus.by_digest(tx, self.bill.parties[0].menu)
            elif table and table.device and table.looking:
                sequence = sequences.find(tx, table.device, table.looking)
                self._served = sequence.menu if sequence else self._served
        self.table = table.name if table else self.bill.table if self.bill else ""

    @property
    def offer(self) -> Offer:
        avoided = frozenset(self.draft.avoided).union(self.bill.avoided if self.bill else ())
        return Offer(self._served, self._context.config.availability(), avoided)

    @property
    def fields(self) -> dict[str, object]:
        where = {"number": self.number} if self.number else {"table": self.table}
        return {**where, "draft": self.draft.text}

    def address(self, **more: object) -> str:
        return address("order", **self.fields, **more)

    def send(self) -> Response:
        draft, where = self.draft, self.number or self.table
        for asked, line in zip(draft.lines, self.offer.priced(draft), strict=True):
            if line is None:
                raise _off_sale(self._context.config.menu.name_of(asked.item))
        avoided = frozenset(draft.avoided)
        bill = self._context.act(lambda s: s.add_spoken(draft.id, where, draft.lines, avoided))
        return see(bill_address(bill.id), "Sent." if draft.lines else "The allergy is noted.")

    def after_sending(self) -> Response:
        said = "That round was sent already, as it stands on this bill. Add anything more afresh."
        id = self.was_sent and self.was_sent.bill
        return see(bill_address(id) if id else TABLES, said)


@route("GET", _ORDER, Role.STAFF)
def order_page(context: RequestContext, form: OfDish) -> Response:
    if not (form.number or form.table.strip()):
        return make_response(render_template("console/which_table.html"))
    if (order := Order(context, form)).was_sent:
        return order.after_sending()
    if order.bill and not order.bill.is_open:
        return see(bill_address(order.bill.id), "This bill takes no more orders.")
    if not form.draft:  # so that the address has the draft's id
        return see(order.address())
    asked = _line_meant(order.draft, form)
    return make_response(_dish_page(order, asked, form.line) if asked else _list_page(order))


@route("POST", _ORDER, Role.STAFF, pool=offload.service)
def press(context: RequestContext, form: Pressed) -> Response:
    """The page is one form, so the allergies that are ticked come with every button."""
    if (order := Order(context, form)).was_sent:
        return order.after_sending()
    risks = _risks(order)
    order.draft = structs.replace(order.draft, avoided=form.avoided)
    if form.send and _risks(order) > risks:
        return see(order.address(), "Not sent yet. Check the marked dishes, and send it again.")
    if form.send:
        return order.send()
    if form.add:
        order.draft = order.draft.with_line(AskedLine(form.add, 1))
        return see(order.address(), f"Added {context.config.menu.name_of(form.add)}.")
    return see(order.address(item=form.item, line=form.line))


@route("POST", f"{_ORDER}/dish", Role.STAFF, pool=offload.service)
def save_dish(context: RequestContext, form: Filled) -> Response:
    order = Order(context, form)
    line = None if form.remove else _filled_in(context.config.menu, form)
    order.draft = order.draft.with_line(line, form.line)
    return see(order.address())


def _list_page(order: Order) -> str:
    return render_template(
        "console/spoken.html", order=order, allergens=Allergen, categories=_listed(order.offer)
    )


def _dish_page(order: Order, asked: AskedLine, place: int | None) -> str:
    menu = order.offer.availability.menu
    groups = _groups(menu, item) if (item := menu.items.get(asked.item)) else []
    return render_template(
        "console/spoken_dish.html", order=order, place=place, item=item, asked=asked, groups=groups
    )


def _filled_in(menu: Menu, form: Filled) -> AskedLine:
    if (item := menu.items.get(form.item or "")) is None:
        raise _off_sale(form.item or "That")
    parts = []
    for number, part in enumerate(item.parts):
        if (picked := request.form.get(f"part.{number}")) not in part:
            raise BadInput("part_not_picked", "Pick each part of {dish}.", dish=item.name)
        parts.append(picked)
    options = [id for group in groups_for(menu, item.id, parts) for id in _picked_in(group)]
    line = {"item": item.id, "quantity": form.quantity, "note": form.note.strip() or None}
    return convert(line | {"options": options, "choices": parts}, AskedLine)


def _picked_in(group: OptionGroup) -> list[str]:
    sent = request.form.getlist(f"group.{group.id}")
    picked = [choice.id for choice in group.choices if choice.id in sent]
    if not group.min <= len(picked) <= group.max:
        how_many = group.min if group.min == group.max else f"{group.min} to {group.max}"
        raise BadInput("pick_count", "Under “{name}”, pick {n}.", name=group.name, n=how_many)
    return picked


def _line_meant(draft: Draft, form: OfDish) -> AskedLine | None:
    if form.line is not None:
        return draft.lines[form.line] if form.line < len(draft.lines) else None
    return AskedLine(form.item, 1) if form.item else None


def _groups(menu: Menu, item: Item) -> list[tuple[OptionGroup, list[str]]]:
    """Each with the parts that bring it along. None do if it is always asked."""
    always = groups_for(menu, item.id, (part[0] for part in item.parts if len(part) == 1))
    parts = [id for part in item.parts for id in part if id in menu.items]
    return [
        (group, [] if group in always else [id for id in parts if group in menu.items[id].options])
        for group in groups_for(menu, item.id, parts)
    ]


def _listed(offer: Offer) -> list[tuple[str, list[Markup]]]:
    """Each category's name and rows, with a dish's sizes side by side."""
    menu = offer.availability.menu
    rows = [_row(offer, menu.items[menu.listings[dish].item]) for dish in menu.owners_ranking]
    return [(c.name, rows[span]) for c, span in zip(menu.categories, menu.spans, strict=True)]


def _row(offer: Offer, item: Item) -> Markup:
    menu, obstacle = offer.availability.menu, offer.availability.obstacles.get(item.id)
    dish = item.id, item.name, offer.price(item.id), obstacle
    kind = not (item.options or item.parts), bool(item.parts)
    allergens = menu.allergens[item.id] if offer.avoided else None, offer.avoided
    return fragments.rendered("console/spoken_parts.html", "row", *dish, *kind, *allergens)


def _risks(order: Order) -> int:
    return sum(len(line.risks) for line in order.offer.priced(order.draft) if line)


def _off_sale(dish: str) -> BadInput:
    return BadInput(
        "off_sale", "{dish} is not on sale like this. Change it, or take it off.", dish=dish
    )
