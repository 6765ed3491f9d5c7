"""What staff use during service: sold-out marks, and the tables' requests."""

from flask import Response, render_template
from msgspec import Struct

from edge.appliance.editing import Until
from edge.restaurant.devices import Role
from edge.restaurant.lookup import items_called
from edge.web.floor import Serial
from edge.web.pages.routes import Pages, Visit, see

pages = Pages()


class Mark(Struct):
    """Without `until`, the item goes back on sale."""

    id: str
    until: Until | None = None


class Done(Struct):
    serial: Serial
    done: bool = False


@pages.add("GET", "/console/sold-out", Role.STAFF)
def sold_out(visit: Visit) -> str:
    setup = visit.setup
    return render_template("console/sold_out.html", rules=setup.rules(), house=setup.house)


@pages.add("POST", "/console/sold-out", Role.STAFF)
def mark(visit: Visit, form: Mark) -> Response:
    name = items_called(visit.setup.menu, form.id)[0].name
    if until := form.until:
        visit.edit(lambda editor: editor.sell_out(form.id, until))
        said = "sold out for today" if until is Until.NEXT_DAY else "off until you put it back"
    else:
        visit.edit(lambda editor: editor.put_on_sale(form.id))
        said = "back on sale"
    return see("/console/sold-out", f"{name} is {said}.")


@pages.add("GET", "/console/tables", Role.STAFF)
def tables(visit: Visit) -> str:
    tickets, rules = visit.appliance.floor.tickets(), visit.setup.rules()
    return render_template("console/tables.html", tickets=tickets, rules=rules)


@pages.add("POST", "/console/tables", Role.STAFF)
def set_done(visit: Visit, form: Done) -> Response:
    visit.appliance.floor.set_done(form.serial, form.done)
    return see("/console/tables", "Done. It is under \u201cDone lately\u201d." if form.done else "")
