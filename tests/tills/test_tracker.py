"""What a run of messages comes to, with no socket and no disk."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.core.clock import Clocks
from edge.lanes.model.lines import sold_lines
from edge.tills.model.events import OrderEvent
from edge.tills.model.orders import Clear, Sale, Show
from edge.tills.model.recognising import KnownOrders
from edge.tills.model.tracker import LEFT_AFTER, Tracker
from firmware_sim.till import TillOrder
from tests.tills.steps import BURGER, COLA, FRIES, read, whole

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)


def order(number, *lines, minute=0, terminal="0"):
    return TillOrder(number, NOON.timestamp() + 60 * minute, lines, terminal)


class Shop:
    def __init__(self):
        self.tracker, self.sales, self.board = Tracker(KnownOrders(datetime.date)), {}, None

    def hear(self, *messages, minute=0):
        now = Clocks(NOON + timedelta(minutes=minute), None, True, timedelta())
        for heard in read(*messages):
            if isinstance(heard, OrderEvent):
                self.apply(self.tracker.hear(heard, "till", "1", now))
            else:
                self.tracker.note_gap("till")
        return self

    def wait(self):
        self.apply(self.tracker.expire(2 * LEFT_AFTER))
        return self

    def apply(self, changes):
        for change in changes:
            match change:
                case Show():
                    self.board = change.car.order
                case Clear() if change.order == self.board:
                    self.board = None
                case Sale():
                    self.sales[change.id, change.at] = change

    @property
    def revenue(self):
        return {
            sale.id: sum(line.price * line.quantity for line in sold_lines(sale.lines))
            for sale in self.sales.values()
            if not sale.abandoned
        }

    @property
    def times(self):
        return [sale.clocks.true_time(sale.at) for sale in self.sales.values()]


ONE, TWO = order(1, BURGER, FRIES), order(2, COLA, minute=1)


def test_a_cancelled_order_is_kept_but_is_no_revenue():
    shop = Shop().hear(*whole(ONE, "Cancelled"), ONE.message("Finished"), *whole(TWO))
    assert (shop.revenue, len(shop.sales)) == ({"2": 400}, 2)
    assert shop.hear(TWO._replace(lines=()).message("Void")).revenue == {}


@pytest.mark.parametrize("state", ["CancelOrder", "ORDER_VOIDED", "Drive-off", "Refund"])
def test_no_way_of_saying_that_nothing_was_sold_becomes_revenue(state):
    shop = Shop().hear(*whole(ONE, state))
    assert (shop.board, shop.wait().revenue) == (None, {})


def test_a_voided_item_does_not_cancel_its_order():
    less = ONE._replace(lines=(BURGER,))
    shop = Shop().hear(*ONE.ringing_up(), less.message("ItemVoided"))
    assert (shop.board, shop.hear(less.message("OrderPaid")).revenue) == ("1", {"1": 1250})


def test_waste_is_neither_shown_nor_revenue():
    waste = [each.replace(b"<Order ", b'<Order waste="yes" ') for each in whole(ONE)]
    assert Shop().hear(*waste[:-1]).board is None
    assert Shop().hear(*waste).revenue == {}


@pytest.mark.parametrize("terminal", ["0", "1"])
@pytest.mark.parametrize(("lines", "revenue"), [((BURGER,), 1250), ((BURGER, FRIES, COLA), 2250)])
def test_an_order_recalled_and_changed_at_any_terminal_is_revised(terminal, lines, revenue):
    changed = ONE._replace(lines=lines, terminal=terminal)
    shop = Shop().hear(*whole(ONE, "Stored"), *whole(TWO))
    shop.hear(changed.message("InProgress"), changed.message("Paid"), *whole(ONE, "Stored"))
    assert (shop.wait().revenue, shop.board) == ({"1": revenue, "2": 400}, None)


def test_a_late_message_neither_takes_the_board_nor_shrinks_its_order():
    first, *rest = whole(ONE)
    shop = Shop().hear(rest[-1], *TWO.ringing_up(), first, *rest)
    assert (shop.board, shop.revenue) == ("2", {"1": 1850})


def test_an_unknown_state_stores_the_order_and_leaves_it_on_the_board():
    shop = Shop().hear(*whole(ONE, "AtTheWindow"))
    assert (shop.board, shop.revenue) == ("1", {"1": 1850})
    shop.hear(ONE._replace(lines=(BURGER,)).message("AtTheWindow"))
    shop.hear(ONE._replace(lines=()).message("Idle"), ONE._replace(lines=()).message("Blank"))
    assert (shop.board, shop.revenue) == (None, {"1": 1250})


def test_a_till_that_ends_only_its_cancelled_orders_loses_no_other():
    shop = Shop().hear(*whole(order(9, COLA), "Cancelled"), *ONE.ringing_up(), *TWO.ringing_up())
    assert shop.wait().revenue == {"1": 1850, "2": 400}


def test_a_terminal_that_sends_no_endings_loses_no_order_beside_one_that_does():
    shop = Shop().hear(*whole(TWO._replace(terminal="1")), *ONE.ringing_up())
    assert shop.wait().revenue == {"1": 1850, "2": 400}


def test_an_order_left_by_a_till_that_ends_the_others_counts_only_if_a_message_was_lost():
    start, ending = [*whole(TWO), *ONE.ringing_up()], ONE.message("Finished")
    assert Shop().hear(*start, ending[:-30]).wait().revenue == {"2": 400, "1": 1850}
    left = Shop().hear(*start).wait()
    assert (left.revenue, len(left.sales)) == ({"2": 400}, 2)
    assert left.hear(ending).revenue == {"2": 400, "1": 1850}


@pytest.mark.parametrize("other", [{"minute": 0.1}, {"minute": 90}, {"terminal": "1"}])
def test_two_orders_with_one_number_stay_two(other):
    shop = Shop().hear(*whole(ONE), *whole(order(1, BURGER, **other)), *whole(ONE))
    assert shop.revenue == {"1": 1850, "1~2": 1250}


def test_a_number_is_free_again_on_the_next_day():
    shop = Shop().hear(*whole(ONE), *whole(order(1, COLA, minute=24 * 60)))
    assert [sale.id for sale in shop.sales.values()] == ["1", "1"]


def test_a_till_that_states_each_messages_own_time_has_one_order():
    states = "New", "InProgress", "Stored", "Paid"
    times = (order(1, BURGER, minute=4 * n) for n in range(4))
    assert Shop().hear(*map(TillOrder.message, times, states)).revenue == {"1": 1250}


@pytest.mark.parametrize("days", [-3, 400, -20_000])
def test_a_wrong_till_clock_does_not_move_the_orders(days):
    shop = Shop()
    for minute in (0, 7):
        shop.hear(*whole(order(minute + 1, COLA, minute=days * 1440 + minute)), minute=minute)
    assert shop.times == [NOON, NOON + timedelta(minutes=7)]


def test_old_orders_sent_in_a_rush_keep_their_times_until_the_clock_proves_steady():
    shop, old = Shop(), -900 * 1440
    for number, (stated, minute) in enumerate([(0, 0), (1, 0), (60, 0), (70, 10)], 1):
        shop.hear(*whole(order(number, COLA, minute=old + stated)), minute=minute)
    assert shop.times == [NOON + timedelta(minutes=m) for m in (old, old + 1, old + 60, 10)]


@pytest.mark.slow
@settings(max_examples=80)
@given(st.data())
def test_repeated_late_and_spoilt_messages_lose_no_order_and_double_none(data):
    baskets = st.lists(st.sampled_from([BURGER, FRIES, COLA]), min_size=1, max_size=3)
    drawn = data.draw(st.lists(st.tuples(baskets, st.sampled_from("01")), min_size=1, max_size=6))
    orders = [
        order(n % 3 + 1, *lines, minute=11 * n, terminal=terminal)
        for n, (lines, terminal) in enumerate(drawn)
    ]
    sent, stragglers = [], []
    for each in orders:
        messages = whole(each)
        if (harmed := data.draw(st.integers(0, 7))) < len(messages):
            stragglers += [messages[harmed]] * data.draw(st.booleans())
            messages[harmed] = messages[harmed][:-25]
        # While an order is open, an earlier state of it is a void. So these follow its ending.
        if harmed != len(messages) - 1:
            stragglers += data.draw(st.lists(st.sampled_from(messages), max_size=3))
        count = data.draw(st.integers(0, len(stragglers)))
        sent, stragglers = [*sent, *messages, *stragglers[:count]], stragglers[count:]
    revenue = Shop().hear(*sent, *stragglers).wait().revenue
    assert sorted(revenue.values()) == sorted(sum(n.amount for n in o.lines) for o in orders)
