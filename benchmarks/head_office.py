"""Chains of 20 and 200 simulated stores with a year of sales: a new price, and the overview."""

import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import msgspec

from benchmarks.fleet import PATIENCE_S, SETTINGS, Chain
from benchmarks.report import print_table
from edge.cli.demo_restaurant import guests_of, open_restaurant, owners_sign_in
from edge.cli.launch import serving
from edge.core.settings import now
from edge.db import Db
from edge.fleet.member.packer import Packer
from edge.fleet.office import collected, dashboard, drafting, preparing, publishing
from edge.fleet.office.database import Office
from edge.fleet.office.drafting import Place
from edge.fleet.records import Batch, Record, StoreProfile
from edge.fleet.reports import ReleaseState, Report
from edge.menu import editing
from edge.menu.model.allergens import Allergen
from edge.menu.model.edits import dishes
from edge.menu.model.menu import Category, Choice, Item, Menu, OptionGroup, Translation
from edge.menu.service import Editor
from edge.menu.sql import menus, photos
from edge.sales.sql.outbox import Entry, Kind
from edge.system import first_run
from tests.fleet.direct import hear

SIZES, DISHES, OWN_PRICES, DAYS, ORDERS_A_DAY = (20, 200), 200, 20, 365, 20
DICE = random.Random(0)
WORDS = ["".join(DICE.choices(string.ascii_lowercase, k=DICE.randint(3, 9))) for _ in range(1500)]
PHOTOS = {DICE.randbytes(12).hex(): DICE.randbytes(2_000) for _ in range(DISHES)}


def words(count: int) -> str:
    return " ".join(DICE.choices(WORDS, k=count))


def invented_menu() -> Menu:
    """Its words are random, so that it packs no better than a real one."""

    def group(id: str) -> OptionGroup:
        choices = tuple(Choice(f"{id}.{n}", words(2), 10 * n, ()) for n in range(8))
        return OptionGroup(id, words(1), 0, 3, choices)

    groups = [group(f"extras-{n}") for n in range(12)]
    items = [
        Item(
            (name := words(3)).replace(" ", "-"),
            name,
            DICE.randrange(200, 2000, 10),
            description=words(15),
            photo=photo,
            translations=(Translation("fr", words(3), words(15)),),
            allergens=tuple(sorted(DICE.sample(list(Allergen), 2))),
            options=tuple(DICE.sample(groups, 2)),
            kcal=DICE.randrange(100, 1200),
        )
        for photo in PHOTOS
    ]
    return Menu(0, tuple(Category(f"c{n}", words(1), tuple(items[n::10])) for n in range(10)))


def with_photos(db: Db) -> Db:
    with db.write() as tx:
        for id, jpeg in PHOTOS.items():
            photos.put(tx, id, jpeg)
    return db


def verdict_records(folder: Path) -> list[Record]:
    """What a real store sends of its experiments, after two simulated days."""
    tokens, _ = open_restaurant(folder)
    with serving(folder) as server:
        guests = guests_of(server.url, tokens)
        for days_ago in (2, 1):
            guests.play_day(days_ago)
    wanted = (Kind.PERIOD, "1"), (Kind.PERIOD, "2"), (Kind.SUMMARY, "")
    with Db(folder) as db, db.read() as tx:
        return [
            record for kind, key in wanted for record in Packer(tx).records(Entry(0, kind, key))
        ]


def collect_a_year(office: Office, stores: list[str], verdicts: list[Record]) -> None:
    """One order in a hundred is a refund."""

    def order(number: int) -> Record:
        day, sign = (
            now().date() - timedelta(days=number // ORDERS_A_DAY),
            -1 if number % 100 == 0 else 1,
        )
        lines = [[words(1), sign, sign * DICE.randrange(200, 2000)] for _ in range(3)]
        body = {
            "id": str(number),
            "lines": lines,
            "at": None,
            "business_day": day,
            "is_refund": sign < 0,
        }
        return Record(Kind.ORDER, f"{day}/{number}", msgspec.Raw(msgspec.json.encode(body)))

    records = (*map(order, range(DAYS * ORDERS_A_DAY)), *verdicts)
    for store in stores:
        with office.write() as tx:
            collected.take(tx, store, Batch(store, 1, StoreProfile.of(SETTINGS), records))


def price_change(chain: Chain, db: Db) -> list[str]:
    def send() -> None:
        prepared = preparing.prepare(office, db, preparing.MenuPlan(), "owner")
        release = publishing.sign_menu(chain.controller, prepared.code, chain.key)
        taken, deadline = (
            Report(release.number, ReleaseState.SERVING),
            time.monotonic() + PATIENCE_S,
        )
        while time.monotonic() < deadline:
            chain.controller.work()
            with office.read() as tx:
                members = collected.members(tx).values()
            if sum(taken in member.health.reports for member in members) == len(chain.ids):
                return
        raise TimeoutError

    office, menu = chain.controller.office, invented_menu()
    with with_photos(db).write() as tx:
        menus.publish(tx, menu.categories)
        for store in chain.ids:
            own = {
                id: DICE.randrange(200, 2000, 10) for id in DICE.sample(menu.item_ids, OWN_PRICES)
            }
            drafting.vary(Editor(tx, "owner", now()), Place("store", store), own)
    with ExitStack() as running:
        agents = [chain.agent(id, with_photos(chain.store(id))) for id in chain.ids]
        stopping = running.enter_context(ThreadPoolExecutor(len(agents)))
        for agent in agents:
            agent.start()
            running.callback(stopping.submit, agent.stop)
        send()
        with db.write() as tx:
            editor = Editor(tx, "owner", now())
            editing.save(editor, dishes.change(editor.menu, menu.item_ids[0], price=1234))
        before, began = sum(chain.traffic()), time.monotonic()
        send()
        spent = (sum(chain.traffic()) - before) / len(chain.ids)
        return [f"{spent / 1000:.1f}", f"{time.monotonic() - began:.1f}"]


def median_ms(work: Callable[[], object], times: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - began)

    return statistics.median(once() for _ in range(times))


def overview_ms(chain: Chain, db: Db) -> dict[str, float]:
    """Pages are asked for while each store reports once a minute, as it would."""
    office, found, opener = chain.controller.office, {}, build_opener(ProxyHandler({}))
    with db.write() as tx:
        cookie = {"Cookie": f"maitre={owners_sign_in(tx)}"}
    for store in chain.ids:
        hear(office, store)
    with serving(office.folder, log=subprocess.DEVNULL) as server:
        for name, path in {
            "Stores page": "",
            "Pooled verdict's page": "/earnings",
            "A store's page": "/store?id=s1",
        }.items():
            get = partial(opener.open, Request(f"{server.url}/console/chain{path}", headers=cookie))
            get().read()
            times = []
            for _ in range(40):
                if DICE.random() < len(chain.ids) / 60 / 4:
                    hear(office, DICE.choice(chain.ids))
                time.sleep(0.25)
                times.append(median_ms(lambda get=get: get().read(), 1))
            found[name] = statistics.mean(times)
    found["Working them out, in the background"] = median_ms(lambda: dashboard.build(office), 3)
    for command in ("fleet status", "status", "report"):
        whole = [sys.executable, "-m", "edge", *command.split(), "--data", office.folder]
        found[f"`maitre {command}`"] = median_ms(
            partial(subprocess.run, whole, check=True, capture_output=True), 3
        )
    return found


def main() -> None:
    changes, overviews = [], []
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = verdict_records(Path(scratch, "sample"))
        for size in SIZES:
            with ExitStack() as cleanup:
                chain = Chain(Path(scratch, str(size)), cleanup, size)
                first_run.create(folder := chain.controller.office.folder, SETTINGS, is_office=True)
                collect_a_year(chain.controller.office, chain.ids, verdicts)
                changes.append(
                    [size, *price_change(chain, db := cleanup.enter_context(Db(folder)))]
                )
                overviews.append(overview_ms(chain, db))
    print_table(["Stores", "kB for each store", "Until all report it, s"], changes)
    small, large = overviews
    rows = [
        [n, f"{small[n]:,.0f}", f"{large[n]:,.0f}", f"{large[n] / small[n]:.1f}x"] for n in small
    ]
    print_table(["", *(f"{size} stores, ms" for size in SIZES), "Ratio"], rows)


if __name__ == "__main__":
    main()
