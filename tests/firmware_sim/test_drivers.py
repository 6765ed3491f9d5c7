import random
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from benchmarks.menus import menu_of
from firmware_sim.worlds.catalogue import DRIVERS
from firmware_sim.worlds.drivers.best import BestBoard
from firmware_sim.worlds.drivers.cravings import Hunger, Mood
from firmware_sim.worlds.drivers.shops import Section
from firmware_sim.worlds.drivers.stock import Offer
from firmware_sim.worlds.drivers.traffic import Car, is_second_helping
from firmware_sim.worlds.drivers.truth import MEALS, extra_spend, plain_spend

SMALL_SHOP = (
    Section("Mains", "main", 700, "Burger, Wrap", in_meals=1),
    Section("Sides", "side", 250, "Fries, Slaw", in_meals=1),
    Section("Drinks", "drink", 200, "Cola, Tea", has_sizes=True, in_meals=1),
)


def small(name):
    return DRIVERS[name]._replace(shop=SMALL_SHOP).traffic(0)


def car_with(traffic, *items):
    car = Car(Mood("lunch"))
    for item in items:
        car = traffic.adding(car, item)
    return car


def chances(traffic, car, *items):
    return traffic.stop(car, [Offer(item) for item in items]).chances


def anything(traffic):
    def board(car):
        allowed = np.compress(traffic.stock.may_add(car.basket), traffic.stock.ids).tolist()
        return [*traffic.stock.upgrades(car.basket)[:1], *map(Offer, allowed[::-2])]

    return board


@pytest.mark.parametrize("name", DRIVERS)
def test_orders_bear_out_the_plain_spend_and_the_gains(name):
    """The drivers are made keener, so that a wrong gain would show."""
    temper = DRIVERS[name].temper
    keen = replace(temper, temptation=lambda sight: 10 * temper.temptation(sight))
    traffic, dice = (
        DRIVERS[name]._replace(temper=keen, shop=SMALL_SHOP).traffic(0),
        random.Random(0),
    )
    visits = [list(traffic.visit(anything(traffic), MEALS[n % 2], dice)) for n in range(400)]
    rest = [traffic.stock.spend(v[-1].car.basket) - sum(stop.gain for stop in v) for v in visits]
    assert np.mean(rest) == pytest.approx(plain_spend(traffic), abs=3.5 * np.std(rest) / 20)


def test_response_differs_by_kind_and_by_place():
    traffic = small("thirsty")
    car = car_with(traffic, "burger")
    first, last = (
        chances(traffic, car, "cola-regular", "fries", "wrap"),
        chances(traffic, car, "wrap", "fries", "cola-regular"),
    )
    assert first[0] > 1.5 * last[2]
    assert first[0] > 5 * last[0]


def test_an_offer_earns_less_than_its_price_where_it_takes_the_place_of_a_later_sale():
    traffic = small("thirsty")
    gain = traffic.gain(car_with(traffic, "burger"), Offer("cola-regular"))
    assert gain < 0.75 * traffic.stock.price["cola-regular"]


def test_only_drivers_who_swap_give_up_what_they_have_ordered():
    def basket(traffic):
        car, offer = car_with(traffic, "burger", "fries"), Offer("slaw")
        return traffic.taking(car, [offer], offer).basket

    assert basket(small("swapping")) == ("burger", "slaw")
    assert basket(small("thirsty")) == ("burger", "fries", "slaw")


def test_a_meal_takes_in_its_parts_and_only_some_drivers_want_it():
    traffic = small("upgrading")
    car, meal = (
        car_with(traffic, "burger", "fries", "tea-regular"),
        Offer("burger-meal", ("burger", "fries")),
    )
    assert traffic.stock.upgrades(car.basket) == [meal, Offer("tea-large", ("tea-regular",))]
    assert traffic.taking(car, [meal], meal).basket == ("tea-regular", "burger-meal")
    assert traffic.odds(car, [meal]) > small("thirsty").odds(car, [meal]) == 0


def test_drivers_tire_of_boards_and_more_of_what_they_have_declined():
    traffic = small("tiring")
    car = car_with(traffic, "burger")
    later = (traffic.declining(car, [Offer(item)]) for item in ("slaw", "fries"))
    fresh, tired, repeated = (chances(traffic, one, "fries") for one in (car, *later))
    assert fresh > 1.3 * tired > 2 * repeated


def test_reminded_drivers_respond_to_what_they_might_have_ordered_anyway():
    traffic = small("reminded")
    before, after = car_with(traffic, "burger"), car_with(traffic, "burger", "slaw")
    assert chances(traffic, before, "fries") > 5 * chances(traffic, after, "fries")


def test_drivers_who_ignore_the_board_order_the_same_with_it():
    traffic = small("ignoring")

    def orders(board):
        return [
            list(traffic.visit(board, "lunch", random.Random(n)))[-1].car.basket for n in range(50)
        ]

    assert orders(anything(traffic)) == orders(lambda car: ())


@pytest.mark.slow
def test_the_best_board_keeps_the_appliances_promises_and_beats_another():
    world = DRIVERS["swapping"]._replace(shop=SMALL_SHOP)
    traffic, menu = world.traffic(0), menu_of(world.menu)
    best = BestBoard(traffic)
    for number in range(100):
        for car, offers, *_ in traffic.visit(best, "lunch", random.Random(number)):
            dishes = [menu.product_keys[offer.item] for offer in offers]
            inside = set().union(*(menu.product_keys_inside[item] for item in car.basket))
            assert len(dishes) == len(set(dishes)) <= 3
            assert all(menu.product_keys[o.item] not in inside for o in offers if not o.replaces)
    assert (
        extra_spend(traffic, best, 200).mean
        > 1.3 * extra_spend(traffic, anything(traffic), 200).mean
    )


@pytest.mark.parametrize("name", ["upgrading", "tiring"])
@pytest.mark.slow
def test_the_best_board_comes_close_to_a_search_of_every_board(name):
    """For the rest of one order, where a driver orders no more than one of each role."""
    shop = tuple(section._replace(dishes=section.dishes.split(",")[0]) for section in SMALL_SHOP)
    temper = replace(DRIVERS[name].temper, hunger=Hunger(main=0, spare=0))
    traffic = DRIVERS[name]._replace(temper=temper, shop=shop).traffic(0)
    stock = traffic.stock

    def every_board(car):
        offers = [*map(Offer, np.compress(stock.may_add(car.basket), stock.ids).tolist())]
        offers += stock.upgrades(car.basket)
        size = min(3, len({stock.dish[offer.item] for offer in offers}))
        return [
            b for b in permutations(offers, size) if len({stock.dish[o.item] for o in b}) == size
        ]

    def worth(boards):
        @cache
        def earned(car):
            return max(
                after(car, offers) for offers in ([()] if is_second_helping(car) else boards(car))
            )

        def after(car, offers):
            stop, declined = traffic.stop(car, offers), traffic.declining(car, offers)
            taken = zip(stop.chances, offers, strict=True)
            coming = zip(traffic.cravings.next_chances(car.mood), stock.ids, strict=True)
            yes = sum(p * earned(traffic.taking(car, offers, offer)) for p, offer in taken if p)
            no = sum(p * earned(traffic.adding(declined, item)) for p, item in coming if p)
            return stop.gain + yes + (1 - stop.chances.sum()) * no

        return earned(car_with(traffic, "burger"))

    best = BestBoard(traffic)
    assert 0.97 < worth(lambda car: [best(car)]) / worth(every_board) <= 1 + 1e-9
