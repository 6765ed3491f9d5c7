"""A 5 MB release for 200 simulated stores, and swaps of model under load.

A simulated store is the real agent and database, with a stand-in for the rest of the appliance.
"""

import random
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from benchmarks.report import print_table
from edge import __version__, sample
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.cli.launch import serving
from edge.core.settings import Settings, now
from edge.db import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares
from edge.fleet import signing
from edge.fleet.member import joining
from edge.fleet.member.agent import Agent
from edge.fleet.member.membership import MEMBERSHIP
from edge.fleet.member.service import FleetLink
from edge.fleet.office import collected, publishing
from edge.fleet.office.controller import FleetController, connected
from edge.fleet.office.database import Office
from edge.fleet.reports import ReleaseState, Report, Vitals
from edge.importing.menu.service import import_menu
from edge.importing.tabular.options import Options
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from edge.system import first_run
from tests.fleet.mosquitto import Mosquitto

STORES, OFFLINE, BUNDLE_BYTES = 200, 20, 5_000_000
LANES, LOAD_S, SWAP_EVERY_S = 16, 30, 3
PATIENCE_S = 600
SETTINGS = Settings.new("GBP", "UTC")
WRK_SCRIPT = """
car, threads, answers, others = 0, {}, 0, 0
function setup(thread) table.insert(threads, thread) end
function request()
  car = car + 1
  return wrk.format("POST", nil, nil, '{"order":"' .. car .. '","basket":["slaw"]}')
end
function response(status, headers, body)
  if status ~= 200 or not body:find('"source":"model"') then others = others + 1 end
end
function done(summary, latency)
  local lost = summary.errors.connect + summary.errors.read + summary.errors.write
  print("RESULT", summary.requests, threads[1]:get("others") + lost + summary.errors.timeout,
        latency:percentile(99), latency.max)
end
"""


class StandIn(FleetLink):
    """Serves whatever is installed, and runs no self-test."""

    unloadable, menu_version, settings, today = None, 1, SETTINGS, now().date()

    def __init__(self, db: Db) -> None:
        self._db, self.learned = db, lambda: None

    @property
    def serving(self) -> str | None:
        with self._db.read() as tx:
            return suggesting_sql.active(tx)

    def vet(self, bundle: Bundle) -> None:
        pass

    def vitals(self) -> Vitals:
        return Vitals(__version__, self.serving, 10**10, now(), True, None, None, ())


def large_bundle(seed: int) -> Bundle:
    """The sample model, with a random name for a region that nobody has."""
    small = Bundle.read(sample.BUNDLE)
    filler = random.Random(seed).randbytes(int((BUNDLE_BYTES - len(small.data)) / 1.14)).hex()
    encoder = small.manifest.encoder
    context = encoder.context | {"region": (*encoder.context["region"], filler)}
    manifest = structs.replace(small.manifest, encoder=replace(encoder, context=context))
    return Bundle.pack(manifest, small.graph)


class Chain:
    def __init__(self, folder: Path, cleanup: ExitStack, stores: int = STORES) -> None:
        self.ids, self._folder, self._cleanup = [f"s{n}" for n in range(stores)], folder, cleanup
        self.key, self.broker = signing.generate(folder), Mosquitto(folder / "broker", self.ids)
        self.broker.start()
        cleanup.callback(self.broker.kill)
        office = cleanup.enter_context(Office(folder / "office"))
        self.controller: FleetController = cleanup.enter_context(
            connected(office, self.broker.as_user())
        )

    def store(self, id: str) -> Db:
        first_run.create(self._folder / id, SETTINGS)
        store = self._cleanup.enter_context(Db(self._folder / id))
        joining.join(store, id, self.broker.as_user(id), frozenset([signing.public_half(self.key)]))
        return store

    def agent(self, id: str, store: Db | None = None) -> Agent:
        with (store := store or self.store(id)).read() as tx:
            membership = MEMBERSHIP.get(tx)
        assert membership
        return Agent(store, membership, StandIn(store))

    def publish(self, bundle: Bundle) -> Report:
        release = publishing.publish(self.controller, bundle, self.key, publishing.RolloutPlan())
        return Report(release.number, ReleaseState.SERVING)

    def wait_for(self, stores: int, holds: Callable[[collected.Member], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            self.controller.work()
            with self.controller.office.read() as tx:
                if sum(map(holds, collected.members(tx).values())) >= stores:
                    return
            time.sleep(0.1)
        raise TimeoutError("the stores never got there")

    def traffic(self) -> list[int]:
        """All that the broker has read and written."""
        counts = Path(f"/proc/{self.broker.process.pid}/io").read_text()
        return [int(count) for count in re.findall(r"^[rw]char: (\d+)", counts, re.MULTILINE)]


def roll_out(chain: Chain, cleanup: ExitStack) -> None:
    bundle, agents, rows = large_bundle(0), list(map(chain.agent, chain.ids)), []
    for name, group in (("Online", agents[OFFLINE:]), ("Offline at first", agents[:OFFLINE])):
        began, before = time.monotonic(), chain.traffic()
        for agent in group:
            agent.start()
            cleanup.callback(agent.stop)
        if not rows:
            chain.wait_for(len(group), lambda member: member.is_online)
            began, before = time.monotonic(), chain.traffic()
            done = chain.publish(bundle)
        chain.wait_for(len(group) if not rows else STORES, lambda m: done in m.health.releases)  # noqa: B023
        took = time.monotonic() - began
        read, written = (
            after - start for after, start in zip(chain.traffic(), before, strict=True)
        )
        each = written / len(group) / len(bundle.data)
        rows.append(
            [
                name,
                len(group),
                f"{took:.1f} s",
                f"{read / 1e6:.2f} MB",
                f"{written / 1e6:.0f} MB",
                f"{each:.3f}x",
            ]
        )
    headings = ["Stores", "Count", "Until all report it", "Into the broker", "Out of it"]
    print_table([*headings, f"A store, over the bundle's {len(bundle.data) / 1e6:.2f} MB"], rows)


def swap_under_load(chain: Chain, folder: Path) -> None:
    db, bundles, rows = chain.store(chain.ids[0]), list(map(large_bundle, range(12))), []
    import_menu(db, sample.MENU, Options(), who="benchmark")
    with db.write() as tx:
        experiments_sql.start(tx, BoardExperiment(BoardShares(model=1)))
        token = access_sql.pair_device(tx, "board", Role.BOARD)
    (folder / "lanes.lua").write_text(WRK_SCRIPT)

    def swap() -> None:
        done = chain.publish(bundles.pop())
        chain.wait_for(1, lambda member: done in member.health.releases)

    with serving(db.folder, "127.0.0.1:0", None, "--device-rate=0") as server:
        swap()
        command = ["wrk", "-t1", f"-c{LANES}", f"-d{LOAD_S}s", "-s", str(folder / "lanes.lua")]
        command += ["-H", f"Authorization: Bearer {token}", f"{server.url}/v1/suggestions"]
        for is_swapping in (False, True):
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
                began, swaps = time.monotonic(), 0
                while is_swapping and time.monotonic() - began < LOAD_S - 2 * SWAP_EVERY_S:
                    swap()
                    swaps += wrk.poll() is None
                    time.sleep(max(began + swaps * SWAP_EVERY_S - time.monotonic(), 0))
                rows.append([swaps, *map(float, wrk.communicate()[0].split("RESULT")[1].split())])
    _, base, _, p99, worst = rows[0]
    print_table(
        [
            f"Swaps in {LOAD_S} s",
            "Requests",
            "Failed, or not from a model",
            "Throughput",
            "p99",
            "Slowest",
        ],
        (
            [
                n,
                f"{r:,.0f}",
                f"{bad:.0f}",
                f"{r / base:.2f}x",
                f"{p / p99:.2f}x",
                f"{m / worst:.1f}x",
            ]
            for n, r, bad, p, m in rows
        ),
    )
    print(f"\n1x: p99 {p99 / 1000:.1f} ms, slowest {worst / 1000:.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as cleanup:
        swap_under_load(Chain(Path(scratch), cleanup), Path(scratch))
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as cleanup:
        roll_out(Chain(Path(scratch), cleanup), cleanup)


if __name__ == "__main__":
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 20 * STORES)), hard))
    main()
