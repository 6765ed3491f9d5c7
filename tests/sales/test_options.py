"""A sold line keeps its options, its meal's parts and its price, whatever happens to it later."""

import csv
import io
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.core.errors import BadInput
from edge.db import Db
from edge.importing import export
from edge.importing.sessions import import_sessions
from edge.importing.tabular import writing
from edge.menu.model.options import Picked
from edge.sales.booking.bulk import undo_import
from edge.sales.booking.deciding import Decision, decide
from edge.sales.model.picks import variants, with_picks
from edge.sales.model.records import Line, Order, quantities
from edge.sales.model.reductions import lost_between
from edge.sales.sql import orders, sessions
from edge.sequencing.model.choice.observations import Observation
from edge.suggesting.sql import past_orders
from edge.system.backup import repair
from tests.sales.options import CHEESE, COLA, PLAIN, burger, change, meal, offer
from tests.support import MENU, BackOffice, eventually, line, session
from tests.system.boxes import box_on
from tests.system.test_restoring import back_up, restore
from tests.web.console.test_correcting import ORDER_PAGE, done, form

AT = "2026-07-13T19:00"
SENT = [burger(), burger(CHEESE, PLAIN), meal()]
SOLD = (
    Line("burger", 1, 1200),
    Line("burger", 1, 1350, (CHEESE, PLAIN)),
    Line("wrap", 1, 800, parts=(COLA,)),
)
TILL = "Order,Date,Item,Quantity,Line total,Void\n"
WRAP = "17,2026-07-13 19:00,Wrap,1,8.00,\n"
EVER = datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)


@pytest.fixture
def stocked(stocked):
    offer(stocked, CHEESE, PLAIN)
    return stocked


@pytest.fixture(params=["orders", "sessions"])
def kind(request):
    return request.param


@pytest.fixture
def send(appliance, kind):
    def send(lines, **more):
        if kind == "sessions":
            return appliance.device("tablet").upload(kind, session("17", None, lines, **more))[0]
        return appliance.device("board").upload(kind, order(lines, **more))[0]

    return send


def order(lines, **more):
    return {"id": "17", "at": AT, "lines": lines} | more


def sold(office):
    with office.db.read() as tx:
        found = [*orders.between(tx, None, None), *sessions.between(tx, *EVER)]
    return [sale.lines for sale in found if not sale.abandoned]


def burgers(*rows):
    return TILL + "".join(f"17,2026-07-13 19:00,Burger,{row}\n" for row in rows) + WRAP


def exported(office, name):
    with office.db.read() as tx:
        writing.write(text := io.StringIO(), export.Export(tx, None, None).tables()[name])
    return text.getvalue()


def test_a_line_without_a_price_is_priced_with_its_options(stocked, send):
    assert send([*SENT, burger(CHEESE, quantity=2, price=1000)]) == "stored"
    assert sold(stocked) == [(*SOLD, Line("burger", 2, 2000, (CHEESE,)))]


def test_null_and_an_empty_list_are_no_options_but_other_options_are_a_conflict(send):
    assert send([line("burger")]) == "stored"
    for none in (None, []):
        assert send([line("burger") | {"options": none, "choices": none}]) == "duplicate"
    assert send([burger(PLAIN)]) == "conflict"


def test_a_revision_keeps_each_line_as_it_was_paid(stocked, send):
    send([burger(price=1000), burger(CHEESE, price=1100)])
    offer(stocked, CHEESE._replace(name="Cheddar", price=300), PLAIN._replace(price=10))
    send([burger(CHEESE, quantity=2), burger(), burger(PLAIN)], revision=1)
    with_cheese, bare, without_onions = sold(stocked)[0]
    assert (with_cheese, bare) == (Line("burger", 2, 2200, (CHEESE,)), Line("burger", 1, 1000))
    assert without_onions.amount == 950 + without_onions.options[0].price


def test_a_session_has_the_choices_that_it_was_served(stocked, appliance, tablet):
    served, _ = tablet.poll()
    offer(stocked, CHEESE._replace(name="Cheddar", price=300))
    appliance.snapshots.refresh()
    tablet.upload("sessions", session("1", served, SENT))
    assert sold(stocked) == [SOLD]


def test_a_removed_or_unknown_choice_loses_no_sale(stocked, board):
    offer(stocked, PLAIN)
    lines = [burger(CHEESE, Picked("gold-leaf", "")), meal() | {"choices": ["mead"]}]
    later = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
    assert board.upload("orders", order(lines, at=later)) == ["stored"]
    unknown = Picked("gold-leaf", "gold-leaf")
    assert sold(stocked) == [
        (
            Line("burger", 1, 1350, (CHEESE, unknown)),
            Line("wrap", 1, 800, (), (Picked("mead", "mead"),)),
        )
    ]


def test_an_option_is_not_counted_as_pure_profit(stocked, start):
    change(stocked, "burger", cost=400)
    tablet = start().device("tablet")
    tablet.upload("sessions", session("1", tablet.poll()[0], [burger(CHEESE, quantity=2)]))
    assert stocked.rows("SELECT revenue, margin FROM sessions") == [(2700, 1800)]


@pytest.mark.parametrize("export_is_first", [True, False])
@pytest.mark.parametrize(
    ("rows", "amounts"),
    [
        (["2,25.50,"], [1200, 1350]),
        (["1,13.50,", "1,12.00,"], [1200, 1350]),
        (["2,20.40,"], [960, 1080]),
    ],
    ids=["on one row", "in another order", "with a discount"],
)
def test_options_survive_a_tills_export_and_its_undoing(
    stocked, board, export_is_first, rows, amounts
):
    steps = [
        lambda: board.upload("orders", order(SENT)),
        lambda: stocked.import_orders(burgers(*rows)),
    ]
    for step in steps[:: -1 if export_is_first else 1]:
        step()
    as_charged = [n._replace(amount=a) for n, a in zip(SOLD, [*amounts, 800], strict=True)]
    assert [sorted(lines) for lines in sold(stocked)] == [as_charged]
    undo_import(stocked.db, 1, who="owner")
    assert [variants(lines) for lines in sold(stocked)] == [variants(SOLD)]


def test_an_export_voids_the_line_with_its_price(stocked, board):
    board.upload("orders", order(SENT))
    stocked.import_orders(burgers("1,13.50,", "1,12.00,yes"))
    assert sold(stocked) == [SOLD[1:]]
    undo_import(stocked.db, 1, who="owner")
    assert sold(stocked) == [SOLD]


def test_options_stay_when_a_manager_counts_the_export_instead(stocked, board):
    board.upload("orders", order([burger(CHEESE, price=1350)]))
    stocked.import_orders(burgers("1,13.50,"))
    ((held,),) = stocked.rows("SELECT serial FROM order_copies WHERE doubt NOT NULL")
    decide(stocked.db, [held], Decision.REPLACE, "owner")
    assert sold(stocked) == [(Line("burger", 1, 1350, (CHEESE,)), Line("wrap", 1, 800))]


def test_options_outlast_the_cashiers_copy_and_its_revision(stocked, appliance, board):
    keyed = order([line("burger", 1, 1200), line("cola", 1, 400)], id="mk3x9q2w7r5t1zab")
    cashier = appliance.device("board", "cashier")
    cashier.upload("orders", keyed)
    board.upload("orders", order([burger(PLAIN), line("cola")]))
    cashier.upload("orders", keyed | {"revision": 1, "lines": keyed["lines"][:1]})
    assert sold(stocked) == [(Line("burger", 1, 1200, (PLAIN,)),)]


def test_an_old_export_of_ours_brings_back_no_option_that_was_taken_off(stocked, board):
    board.upload("orders", order([burger(PLAIN)]))
    old = exported(stocked, "orders")
    board.upload("orders", order([burger()], revision=1))
    stocked.import_orders(old)
    assert sold(stocked) == [SOLD[:1]]


LINES = st.lists(
    st.builds(
        Line,
        st.sampled_from("ab"),
        st.integers(1, 3),
        st.integers(0, 999),
        st.sampled_from([(), (CHEESE,), (PLAIN,)]),
    ),
    max_size=4,
)


@pytest.mark.slow
@settings(max_examples=60)
@given(LINES, LINES, st.sampled_from([1, -1]))
def test_lending_options_changes_no_portion_and_no_cent(lines, lender, sign):
    bare = [Line(n.item, sign * n.quantity, sign * n.amount) for n in lines]
    lent = with_picks(bare, lender)
    assert quantities(lent) == quantities(bare)
    for item in "ab":
        assert len({sum(n.amount for n in one if n.item == item) for one in (lent, bare)}) == 1
    assert all(abs(n) <= variants(lender)[v] for v, n in variants(lent).items() if v[1])


@pytest.mark.parametrize(
    ("left", "lost"),
    [
        (SOLD[:1], [Line("burger", 1, 0)]),
        (SOLD[1:2], [Line("burger", 1, 0)]),
        (SOLD[:1] * 2, [Line("burger", 0, 150)]),
    ],
)
def test_taking_off_one_of_two_unlike_portions_is_no_discount(left, lost):
    before = Order(id="1", lines=SOLD[:2], at=None, business_day=None)
    assert list(lost_between(before, after := replace(before, lines=left))) == lost
    assert list(lost_between(after, before)) == []


def test_a_refund_by_two_roads_is_taken_off_once(stocked, board, manager):
    board.upload("orders", order(SENT))
    board.upload("orders", order(SENT[1:], revision=1))
    stocked.import_orders(burgers("2,25.50,") + "17,2026-07-13 19:30,Burger,-1,-12.00,\n")
    assert sold(stocked) == [SOLD[1:]]
    assert manager.totals("orders")[1] == 2150


def test_a_correction_keeps_options_and_says_which_line_it_changed(stocked, board, owner, manager):
    board.upload("orders", order(SENT))
    assert "1 \u00d7 Burger Cheese +£1.50, No onions" in (owner.text(ORDER_PAGE).replace(" ,", ","))
    page = done(form(owner, ORDER_PAGE, "correct").send(**{"quantity-1": "2", "price-2": "7.00"}))
    corrected = SOLD[0], SOLD[1]._replace(quantity=2, amount=2700), SOLD[2]._replace(amount=700)
    assert sold(stocked) == [corrected]
    assert "No onions" in page.partition("Earlier states")[2]
    assert "Wrap ( Cola )" in owner.text("/console/sales?day=2026-07-13")
    details = manager.get("/v1/changes")["changes"][0]["details"]
    assert [d["subject"] for d in details] == ["Burger [Cheese, No onions]", "Wrap [Cola]", "All"]
    swapped = [burger(PLAIN), burger(CHEESE, quantity=2, price=1350), meal()]
    assert board.upload("orders", order(swapped, revision=1)) == ["conflict"]


@pytest.mark.slow
def test_an_export_has_them_and_imports_again(stocked, send, kind, new_folder, tmp_path):
    odd = Picked("extras.odd", '=1+1;=2, "é"', 5)
    offer(stocked, CHEESE, PLAIN, odd)
    send([*SENT, burger(odd)])
    text = exported(stocked, kind)
    plain, extras, with_parts, _ = csv.DictReader(io.StringIO(text))
    assert (plain["Options"], plain["Parts"]) == ("", "")
    assert extras["Options"].startswith('[{"id":"extras.cheese","name":"Cheese","price":"1.50"},')
    assert with_parts["Parts"] == '[{"id":"cola","name":"Cola","price":"0.00"}]'
    assert ";=" not in text
    with Db(new_folder(tmp_path / "new")) as db:
        for office in (new := BackOffice(db, tmp_path), stocked):
            if kind == "orders":
                office.import_orders(text)
            else:
                import_sessions(office.db, office.file(text))
        assert sold(new) == sold(stocked) == [(*SOLD, Line("burger", 1, 1205, (odd,)))]


def test_a_menu_made_from_our_export_has_prices_without_options(
    stocked, board, new_folder, tmp_path
):
    board.upload("orders", order([burger(CHEESE)]))
    with Db(new_folder(tmp_path / "new")) as db:
        (new := BackOffice(db, tmp_path)).import_orders(exported(stocked, "orders"))
        assert new.rows("SELECT id, price FROM items") == [("burger", 1200)]


@pytest.mark.parametrize("price", ["-1", "NaN", "1e99", "much"])
def test_a_spoilt_cell_is_refused_by_its_row_and_column(stocked, board, price):
    board.upload("orders", order(SENT))
    with pytest.raises(BadInput, match=r"row 3.*Options"):
        stocked.import_orders(exported(stocked, "orders").replace('""1.50""', f'""{price}""'))


@pytest.mark.slow
def test_parts_follow_a_dish_to_its_new_id_and_back_through_a_restore(stocked):
    stocked.db.close()
    backup = back_up(folder := stocked.folder)
    with box_on(folder) as box:
        box.new_device("Till", "board").upload("orders", order([meal()]))
        box.new_device("T", "tablet").upload("sessions", session("1", None, [meal()]))
        box.import_orders(TILL + WRAP.replace("8.00", "7.00"))
        header, *rows = MENU.splitlines()
        box.import_menu("\n".join([f"SKU,{header}", *(f"S{n},{r}" for n, r in enumerate(rows))]))
        undo_import(box.db, 1, who="owner")
        assert sold(box) == [(Line("S1", 1, 800, (), (Picked("S6", "Cola"),)),)] * 2
    restore(backup, folder)
    with box_on(folder) as box:
        assert sold(box) == [SOLD[2:]] * 2


@pytest.mark.slow
def test_a_repair_reads_options_from_the_pages(stocked):
    stocked.db.close()
    with box_on(folder := stocked.folder) as box:
        box.new_device("Till", "board").upload("orders", order(SENT))
        box.new_device("T", "tablet").upload("sessions", session("1", None, SENT))
    with (folder / "maitre.db").open("r+b") as file:
        file.write(bytes(16))
    repair.repair_database(folder)
    with box_on(folder) as box:
        assert sold(box) == [SOLD] * 2


@pytest.mark.parametrize("arm", ["choice", "correlation"])
def test_learners_count_the_dish_and_never_a_choice(stocked, start, arm, monkeypatch):
    portions, observe = [], Observation.of
    monkeypatch.setattr(Observation, "of", lambda *a: portions.append(list(a[2])) or observe(*a))
    appliance = start()
    tablet, board, manager = map(appliance.device, ("tablet", "board", "manager"))
    manager.put("/v1/experiments/menu", arms={arm: 1})
    for id in "123":
        tablet.upload("sessions", session(id, tablet.poll(id)[0], SENT))
        board.upload("orders", order(SENT, id=id))
    dishes = stocked.menu().item_ids
    if arm == "choice":
        appliance.choice_learner.plan()
        assert portions == [[2, 1, 0, 0, 0, 0, 0, 0]] * 3
    else:
        answer = manager.get("/v1/correlations")
        assert (answer["sessions"], *(dish["item"] for dish in answer["dishes"])) == (3, *dishes)
    for learner in (appliance._orders, appliance._tables):
        eventually(lambda: learner.learned.counts.baskets == 3)  # noqa: B023
        counts = learner.learned.counts
        assert (counts.items, counts.most_popular) == (dishes, ["burger", "wrap"])
    assert {basket.items for basket in past_orders(stocked.db).baskets} == {("burger", "wrap")}
    assert {id for (id,) in stocked.rows("SELECT id FROM items")} == set(dishes)
