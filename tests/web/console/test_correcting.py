"""A manager voids, puts back and corrects a record, and everything that rests on it follows."""

import itertools

import pytest

from edge.fleet.office.collected import newest_first
from edge.sales.model.records import Session
from edge.sales.sql.outbox import Kind
from tests.fleet.conftest import chain  # noqa: F401
from tests.support import MENU, PASSWORD, Browser, eventually, line, order, session, words_in
from tests.web.console.forms import Form

AT = "2026-07-13T19:00"
LINES = [line("burger", 2), line("cola")]
TIMES = "\u00d7"
ORDER_PAGE = "/console/sales/order?number=17&day=2026-07-13"


class Record:
    """One that a device has sent: two burgers and a cola, for 28.00."""

    def __init__(self, appliance, owner, kind):
        self.kind, self.owner, self.manager = kind, owner, appliance.device("manager")
        if kind == "sessions":
            self.device = appliance.device("tablet")
            self.sent = session("17", self.device.poll("17")[0], LINES, started_at=AT)
            self.page = page_of_session(appliance, "17")
        else:
            self.device, self.page = appliance.device("board"), ORDER_PAGE
            self.sent = {"id": "17", "at": AT, "lines": LINES}
        assert self.send() == ["stored"]

    def send(self, **changed):
        return self.device.upload(self.kind, self.sent | changed)

    def form(self, action):
        return form(self.owner, self.page, action)

    @property
    def totals(self):
        return self.manager.totals(self.kind)

    @property
    def changes(self):
        logged = self.manager.get("/v1/changes")["changes"]
        return [
            [change["what"], *("{subject}: {old} > {new}".format(**d) for d in change["details"])]
            for change in logged
            if "Jul 2026" in change["what"]
        ]


def page_of_session(appliance, id):
    tablet = next(d for d in appliance.access.current.devices.values() if d.name == "tablet")
    return f"/console/sales/session?device={tablet.id}&id={id}"


def form(owner, page, action):
    assert owner.http.get(page).status_code == 200
    return Form(owner, page, f"/console/sales/{action}")


def done(response):
    assert response.status_code == 200, words_in(response)
    return words_in(response)


@pytest.fixture(params=["sessions", "orders"])
def record(request, appliance, owner):
    return Record(appliance, owner, request.param)


def test_a_void_sent_twice_is_one_change_and_can_be_put_back(record):
    void = record.form("void")
    assert void.send(reason=" ").status_code == 422
    assert "Voided by owner: A test" in done(void.send(reason="A test"))
    assert "void already" in done(void.send(reason="A test"))
    assert (record.send(), record.totals) == (["duplicate"], (0, 0))
    (logged,) = record.changes
    assert logged[0].endswith(": A test")
    assert logged[1::2] == ["Burger: 2 for GBP 24.00 > none", "All: GBP 28.00 > GBP 0.00"]

    put_back = record.form("put-back")
    for _ in range(2):
        done(put_back.send())
    assert void.send(reason="From the browser's history").status_code == 422
    assert (record.totals, len(record.changes)) == ((1, 2800), 2)
    assert (record.send(revision=1, lines=[line("cola")]), record.totals) == (["stored"], (1, 400))


def test_a_correction_sent_twice_changes_quantities_prices_and_dishes_once(record):
    correction = record.form("correct")
    typed = {"quantity-0": "1", "price-1": "3.5", "new-item": "fries", "new-quantity": "2"}
    for _ in range(2):
        page = done(correction.send(**typed))
    assert (record.send(), record.totals) == (["duplicate"], (1, 1200 + 350 + 600))
    assert f"Earlier states 2 {TIMES} Burger , Cola" in page
    (logged,) = record.changes
    assert logged[1:] == [
        "Burger: 2 for GBP 24.00 > 1 for GBP 12.00",
        "Cola: 1 for GBP 4.00 > 1 for GBP 3.50",
        "Fries: none > 2 for GBP 6.00",
        "All: GBP 28.00 > GBP 21.50",
    ]
    done(record.form("correct").send(**{"quantity-2": "0"}))
    assert record.totals == (1, 1550)


def test_a_bad_correction_changes_nothing(record):
    correction = record.form("correct")
    for typed in (
        {"quantity-0": "-1"},
        {"quantity-0": "1.5"},
        {"quantity-0": ""},
        {"quantity-0": "10001"},
        {"price-0": "1.005"},
        {"price-0": "-3"},
        {"new-item": "unicorn"},
        {"new-price": "3"},
        {"quantity-0": "10000", "price-0": "99999999"},
        {"opened": "{"},
        {"shown": '[["cola", 0, 1]]'},
    ):
        assert correction.send(**typed).status_code == 422, typed
    assert "Nothing was changed" in done(correction.send())
    assert (record.totals, record.changes) == ((1, 2800), [])


def test_a_form_opened_before_a_revision_overwrites_nothing_unasked(record):
    void, correction = record.form("void"), record.form("correct")
    record.send(revision=1, lines=[line("steak")])
    assert "changed after you opened it" in words_in(void.send(reason="A test"))
    asked = correction.send(**{"quantity-0": "1"})
    assert f"Saved since: 1 {TIMES} Steak" in done(asked)
    assert record.totals == (1, 2500)
    done(Form(record.owner, asked, "/console/sales/correct").send(**{"keep.lines": "mine"}))
    assert record.totals == (1, 1600)


def test_a_form_opened_before_a_void_does_not_revive_the_record(record):
    correction = record.form("correct")
    done(record.form("void").send(reason="A test"))
    assert "Put it back first" in words_in(correction.send(**{"quantity-0": "1"}))
    assert record.totals == (0, 0)


@pytest.mark.parametrize(
    ("action", "typed", "totals"),
    [("void", {"reason": "A test"}, (0, 0)), ("correct", {"quantity-0": "1"}, (1, 1600))],
)
def test_a_devices_later_revision_waits_for_the_manager(record, action, typed, totals):
    done(record.form(action).send(**typed))
    assert (record.send(revision=1, lines=[line("soup")]), record.totals) == (["conflict"], totals)
    assert "Choose which version counts" in record.owner.text("/console/sales")
    done(record.form("settle").send())
    assert "Choose which version counts" not in record.owner.text("/console/sales")
    assert record.totals == totals

    assert record.send(revision=2, lines=[line("steak")]) == ["conflict"]
    seen = record.form("settle")
    assert record.send(revision=3, lines=[line("wrap")]) == ["conflict"]
    assert seen.send(takes_it="true").status_code == 422
    choice = record.form("settle")
    for _ in range(2):
        done(choice.send(takes_it="true"))
    assert (record.send(revision=3, lines=[line("wrap")]), record.totals) == (
        ["duplicate"],
        (1, 800),
    )


def test_a_devices_revision_that_agrees_with_the_manager_ends_the_dispute(record):
    done(record.form("correct").send(**{"quantity-0": "1"}))
    assert record.send(revision=1, lines=[line("cola")]) == ["conflict"]
    assert record.send(revision=2, lines=[line("cola"), line("burger")]) == ["stored"]
    assert record.totals == (1, 1600)
    assert "another version" not in record.owner.text(record.page)


def test_putting_back_a_walk_out_does_not_make_it_a_sale(record):
    record.send(revision=1, abandoned=True)
    done(record.form("void").send(reason="A test"))
    assert "Count it after all" in done(record.form("put-back").send())
    assert record.totals == (0, 0)
    done(record.form("put-back").send())
    assert record.totals == (1, 2800)


def test_a_session_moves_to_the_day_that_the_manager_gives_it(appliance, owner):
    record = Record(appliance, owner, "sessions")
    correction = record.form("correct")
    assert correction.send(time="2199-01-01T12:00").status_code == 422
    record.send(revision=1, lines=[line("steak")])
    done(correction.send(time="2026-07-10T20:30"))
    assert "tablet Corrected 20:30 · Steak £25.00" in owner.text("/console/sales?day=2026-07-10")
    assert record.changes[0][1:] == ["Visit: 13 Jul 2026, 19:00 > 10 Jul 2026, 20:30"]


def test_a_sessions_margin_verdict_and_learning_follow(office, start):
    office.import_menu("Category,Name,Price,Cost\nMains,Burger,12.00,5.00\nMains,Cola,4.00,1.00\n")
    appliance = start()
    manager = appliance.device("manager")
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    record = Record(appliance, appliance.person("manager"), "sessions")

    def counted():
        paths = ("/v1/experiments/menu/verdict", "/v1/correlations")
        verdict, learned = map(manager.get, paths)
        return verdict["count"], learned["sessions"]

    done(record.form("correct").send(**{"quantity-0": "1", "price-1": "2.00"}))
    assert (office.rows("SELECT margin FROM sessions"), counted()) == ([(700 + 100,)], (1, 1))
    done(record.form("void").send(reason="A test"))
    assert counted() == (0, 0)
    done(record.form("put-back").send())
    assert counted() == (1, 1)


@pytest.mark.slow
def test_the_boards_verdict_and_suggestions_forget_a_void_order(board, manager, owner, stocked):
    cars = itertools.count(100)

    def best_seller():
        return board.suggest(order=str(next(cars)))[1][0]

    manager.put("/v1/experiments/board", arms={"popular": 1})
    board.suggest(order="17")
    board.upload("orders", order("16", ["soup"]), order("17", ["shake"]), order("18", ["shake"]))
    eventually(lambda: best_seller() == "shake")
    assert manager.get("/v1/experiments/board/verdict")["count"] == 1
    ((day,),) = stocked.rows("SELECT DISTINCT business_day FROM orders")
    for number in ("17", "18"):
        page = f"/console/sales/order?number={number}&day={day}"
        done(form(owner, page, "void").send(reason="A test"))
    assert manager.get("/v1/experiments/board/verdict")["count"] == 0
    eventually(lambda: best_seller() == "soup")


def test_an_untouched_line_keeps_a_total_that_does_not_divide(owner, manager, stocked):
    stocked.import_orders("Order,Item,Quantity,Line total\n5,Cola,3,10.00\n5,Soup,1,5.00\n")
    page = "/console/sales/order?number=5&day="
    done(form(owner, page, "correct").send(**{"quantity-1": "0"}))
    assert manager.totals("orders") == (1, 1000)
    assert "Void the record instead" in words_in(
        form(owner, page, "correct").send(**{"quantity-0": "0"})
    )


def test_head_office_follows_a_corrected_and_a_void_session(chain):  # noqa: F811
    shop = chain.shop("a", "--share", menu=MENU)
    shop.add_login("owner", "manager")
    (owner := Browser(shop.start().app)).submit("/sign-in", name="owner", password=PASSWORD)
    shop.client.upload("sessions", session(lines=LINES))

    def collected():
        with chain.office.read() as tx:
            return [one.counted_revenue for one in newest_first(tx, "a", Kind.SESSION, Session)]

    page = "/console/sales/session?device=1&id=1"
    with chain.collecting():
        done(form(owner, page, "correct").send(**{"quantity-0": "1"}))
        eventually(lambda: collected() == [1600])
        done(form(owner, page, "void").send(reason="A test"))
        eventually(lambda: collected() == [0])
