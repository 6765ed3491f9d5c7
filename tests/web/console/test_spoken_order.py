"""An order that a waiter takes."""

from secrets import token_hex

from tests.web.console.waiters import TABLES


def begin(waiter, table="Table 4"):
    return waiter.open(f"{TABLES}/order?table={table}")


def ordered(floor):
    keys = "item", "quantity", "price", "options", "choices", "note"
    return [tuple(one[key] for key in keys) for one in floor.bill()["lines"]]


def test_several_dishes_make_one_round_for_a_table_with_no_tablet(floor, choices, waiter):
    begin(waiter, "Terrace")
    for _ in "12":
        waiter.send("/order", add="cola")
    waiter.send("/order", item="burger-meal")
    assert "Pick each part" in waiter.refusal("/order/dish")
    picks = {"part.1": "slaw", f"group.{choices['Bacon'].split('.')[0]}": choices["Bacon"]}
    waiter.send("/order/dish", quantity="2", note=" No salt ", **picks)
    assert "Send 4 dishes · £37.80" in waiter.open(waiter.page.request.url)
    assert "Taken by staff" in waiter.send("/order", send="true")
    assert ordered(floor) == [
        ("cola", 2, 240, [], [], None),
        ("burger-meal", 2, 1650, [choices["Bacon"]], ["burger", "slaw", "cola"], "No salt"),
    ]
    assert [(one["table"], one["origin"]) for one in floor.waiting()] == [("Terrace", "staff")]


def test_a_line_is_changed_or_taken_off_before_it_is_sent(floor, choices, waiter):
    begin(waiter)
    waiter.send("/order", add="cola")
    waiter.send("/order", item="steak")
    assert "Under “Cooked”, pick 1" in waiter.refusal("/order/dish")
    waiter.send("/order/dish", **{f"group.{choices['Rare'].split('.')[0]}": choices["Rare"]})
    waiter.send("/order", line="1")
    waiter.send("/order/dish", quantity="2")
    waiter.send("/order", line="0")
    waiter.send("/order/dish", remove="true")
    waiter.send("/order", send="true")
    assert ordered(floor) == [("steak", 2, 2500, [choices["Rare"]], [], None)]


def test_a_resend_adds_nothing_and_a_dish_added_after_a_lost_answer_is_not_lost_silently(
    floor, waiter
):
    begin(waiter)
    waiter.send("/order", add="cola")
    form = waiter.form("/order")
    waiter.send(form, send="true")
    assert "sent already" in waiter.send(form, send="true")
    assert "sent already" in waiter.send(form, add="beer")
    assert floor.bill()["total"] == 240


def test_the_party_that_is_looking_pays_the_prices_that_it_was_shown(floor, waiter):
    (guests := floor.seat()).sees()
    floor.edit("steak", price=3000)
    assert "Steak £25.00" in begin(waiter, "4")
    assert "Send 1 dish · £25.00" in waiter.send("/order", add="steak")
    waiter.send("/order", send="true")
    assert guests.sees()["bill"]["total"] == 2500
    assert "Steak £25.00" in waiter.open(f"{TABLES}/order?number={floor.bill()['id']}")


def test_what_sells_out_is_not_offered_and_is_not_sent(floor, waiter):
    begin(waiter)
    waiter.send("/order", add="fries")
    floor.staff.set_available("fries", False)
    assert "Fries is not on sale" in waiter.refusal("/order", send="true")
    assert "Fries Sold out" in begin(waiter)
    assert 'value="fries"' not in waiter.page.text
    assert "Fries" not in waiter.send("/order", item="burger-meal")
    assert floor.bills() == []


def test_an_allergy_that_is_ticked_last_holds_the_round_back_for_a_look(floor, waiter):
    floor.seat().send("cola", exclude=["egg"])
    assert "Slaw Has egg" in begin(waiter)
    waiter.send("/order", add="satay")
    said = waiter.send("/order", avoided="peanut", send="true")
    assert "Not sent yet. Check" in said
    assert "Satay Has peanut" in said
    assert floor.bill()["total"] == 240
    waiter.send("/order", send="true")
    assert (floor.bill()["total"], floor.bill()["excluded"]) == (1140, ["egg", "peanut"])


def test_an_allergy_alone_warns_of_what_was_ordered_and_nothing_at_all_is_refused(floor, waiter):
    floor.seat().send("satay")
    begin(waiter)
    assert "a dish, or an allergy" in waiter.refusal("/order", send="true")
    assert "Avoids peanut" in waiter.send("/order", avoided="peanut", send="true")
    assert "Satay Has peanut" in waiter.open()


def test_a_draft_that_is_spoiled_or_too_long_for_an_address_is_refused(floor, waiter):
    begin(waiter)
    assert "out of date" in waiter.refusal("/order", draft="spoiled", add="cola")
    for _ in range(30):
        waiter.send("/order", item="cola")
        if (answer := waiter.form("/order/dish").send(note=token_hex(100))).status_code == 422:
            break
        waiter.page = answer
        assert len(answer.request.url) < 4_000
    assert "This round is full" in answer.text


def test_a_draft_follows_its_bill_into_a_merge(floor, waiter):
    for table in ("Table 4", "Table 7"):
        floor.seat(table).send("cola")
    first, second = floor.bills()
    waiter.open(f"{TABLES}/order?number={first['id']}")
    waiter.send("/order", add="steak")
    floor.do(first, "merge", into=second["id"])
    assert "Close at £29.80" in waiter.send("/order", send="true")
