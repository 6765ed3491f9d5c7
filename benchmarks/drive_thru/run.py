"""One arm in one world, from the first car to the last."""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.drive_thru import past
from benchmarks.drive_thru.restaurant import Restaurant, Sale, opened
from benchmarks.menus import menu_of
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.inference import Model
from firmware_sim.worlds.catalogue import DRIVERS
from firmware_sim.worlds.drivers.traffic import Traffic
from firmware_sim.worlds.drivers.truth import plain_spend

CARS_A_BATCH = 100  # the appliance learns only between batches
LATEST = 0.2  # the share of the cars by which the end is judged


class Job(NamedTuple):
    world: str
    is_new: bool  # the restaurant has no earlier orders, and so no model
    arm: str
    seed: int
    cars: int
    cache: Path


class Earned(NamedTuple):
    """For each of the arm's cars, in minor units."""

    at_the_end: float
    throughout: float
    best: float
    plain_spend: float


def train(job: tuple[str, Path]) -> None:
    past.trained_bundle(*job)


def run(job: Job) -> Earned:
    world = DRIVERS[job.world]
    traffic = world.traffic(job.seed)
    with opened(menu_of(world.menu), job.arm, past.OPENING, job.seed) as restaurant:
        if not job.is_new:
            restaurant.store(past.earlier_sales(job.world))
            bundle = Bundle.unpack(past.trained_bundle(job.world, job.cache))
            restaurant.appliance.model.current = Model(bundle)  # installing tests it in a process
        gains = _serve(restaurant, traffic, job)
    end = gains[-round(LATEST * job.cars) :]
    best = past.best_extra(job.world, job.seed, job.cache)
    return Earned(np.nanmean(end), np.nanmean(gains), best, plain_spend(traffic))


def _serve(restaurant: Restaurant, traffic: Traffic, job: Job) -> np.ndarray:
    """What the boards added to each car's spend, or NaN for a car of the control."""
    gains = []
    for first in range(0, job.cars, CARS_A_BATCH):
        restaurant.catch_up()
        cars = range(first, min(first + CARS_A_BATCH, job.cars))
        sales, earned = zip(
            *(serve_car(restaurant, traffic, car, job.seed) for car in cars), strict=True
        )
        restaurant.store(sales)
        gains += earned
    return np.array(gains)


def serve_car(
    restaurant: Restaurant, traffic: Traffic, number: int, seed: int
) -> tuple[Sale, float]:
    order, (at, meal) = str(number + 1), past.arrival(number)
    dice = random.Random(f"{seed} car {number}")  # so that every arm meets the same cars
    stops = list(traffic.visit(lambda car: restaurant.offers(order, at, car.basket), meal, dice))
    gain = np.nan if restaurant.is_control(order, at) else sum(stop.gain for stop in stops)
    return Sale(order, at, stops[-1].car.basket), gain
