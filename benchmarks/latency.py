"""A whole suggestion in process, beside PyTorch's bare forward pass."""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from benchmarks.dining_room import invented_menu
from benchmarks.report import print_table
from edge.app.appliance import Appliance
from edge.core.settings import Settings, now
from edge.db import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardArm, BoardExperiment, BoardShares
from edge.menu.sql import menus
from edge.sales.model.records import Line, Order
from edge.sales.sql import orders
from edge.sales.sql.sales import Arrival
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from edge.suggesting.service import Ask
from edge.system import first_run
from edge.training.examples import BASKET_LENGTH, build_encoder
from edge.training.network import TorchNetwork
from edge.training.pipeline import pack
from edge.training.txt import OURS, PUBLISHED, PUBLISHED_LENGTH, TxT

MENU = invented_menu(0, categories=30, dishes=10)
ORDERS, ROUNDS, A_ROUND = 20_000, 20, 250
ZIPF = 1 / np.arange(1, len(MENU.items) + 1)


def basket(dice: random.Random, fewest: int = 2) -> tuple[str, ...]:
    return tuple(dict.fromkeys(dice.choices(MENU.item_ids, ZIPF, k=dice.randint(fewest, 8))))


def stock(db: Db, history: History) -> None:
    with db.write() as tx:
        menus.publish(tx, MENU.categories)
        experiments_sql.start(tx, BoardExperiment(BoardShares(model=1)))
        for number, past in enumerate(history.baskets):
            lines = tuple(Line(item, 1, 100) for item in past.items)
            order = Order(id=str(number), lines=lines, at=now(), business_day=now().date())
            orders.put(tx, order, Arrival(now()))


def milliseconds(work: Callable[..., object], each: list[tuple[object, ...]]) -> list[float]:
    times = []
    for arguments in each:
        start = time.perf_counter()
        work(*arguments)
        times.append(1000 * (time.perf_counter() - start))
    return times


def measure(db: Db, network: TorchNetwork, history: History) -> tuple[list[float], list[float]]:
    """Weights do not change the time taken, so the network is left untrained."""
    bundle, encoder, dice = pack(network, history), network.encoder, random.Random(1)
    suggesting_sql.install(db, bundle.id, bundle.data)
    appliance, ours, eager = Appliance(db), [], []
    appliance.start()
    while not appliance.is_warm:
        time.sleep(0.1)
    context = torch.tensor([encoder.context_tokens(Context(now()))])
    for round in range(ROUNDS):
        asks = [Ask(f"{round}-{n}", basket(dice, fewest=1)) for n in range(A_ROUND)]
        ours += milliseconds(appliance.suggester.suggest, [(ask,) for ask in asks])
        tensors = [(torch.tensor([encoder.basket_tokens(ask.basket)]), context) for ask in asks]
        with torch.inference_mode():
            eager += milliseconds(network.model, tensors)
    assert appliance.suggester.suggest(asks[0]).source is BoardArm.MODEL
    appliance.stop()
    return ours, eager


def main() -> None:
    torch.set_num_threads(1)
    dice, rows = random.Random(0), []
    history = History([PastBasket(basket(dice), Context(now()), True) for _ in range(ORDERS)], MENU)
    sizes = {"Published": (PUBLISHED, PUBLISHED_LENGTH), "Default": (OURS, BASKET_LENGTH)}
    with tempfile.TemporaryDirectory() as folder:
        first_run.create(Path(folder), Settings.new("GBP", "UTC"))
        with Db(Path(folder)) as db:
            stock(db, history)
            for name, (shape, length) in sizes.items():
                encoder = build_encoder(history, length)
                network = TorchNetwork(TxT(encoder, shape).eval(), encoder, memory_weight=0.5)
                ours, eager = np.percentile(measure(db, network, history), [50, 99], axis=1).T
                times = (f"{median:.3f} / {p99:.3f}" for median, p99 in (ours, eager))
                rows.append([name, *times, f"{ours[0] / eager[0]:.2f}x"])
    print_table(
        ["Size", "Whole suggestion, median / p99 ms", "PyTorch's forward pass", "Ratio"], rows
    )


if __name__ == "__main__":
    main()
