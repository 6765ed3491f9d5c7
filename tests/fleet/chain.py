"""A head office and its stores, around one real broker."""

import atexit
import re
import shutil
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import click
import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from edge import sample
from edge.app.appliance import Appliance
from edge.app.site import Site
from edge.cli.main import maitre
from edge.cli.messages import PHRASEBOOK
from edge.core import clock
from edge.core.errors import BrokerError, MaitreError
from edge.core.settings import Settings
from edge.db import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares
from edge.fleet import manifests, signing, topics
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.manifests import ReleaseManifest
from edge.fleet.office import collected, publishing, releases
from edge.fleet.office.controller import connected
from edge.fleet.office.database import Office
from edge.fleet.office.overview import overview
from edge.fleet.office.publishing import RolloutPlan
from edge.fleet.topics import OFFICE_USER, Leaf
from edge.fleet.tracks import Track
from edge.menu.service import Editor
from edge.suggesting.model.bundle import Bundle
from edge.system import first_run
from edge.web.app import create_app
from tests import shortcuts, support
from tests.fleet.mosquitto import Mosquitto, password_of
from tests.support import BackOffice, Client, eventually

STORES = ("a", "b", "c", "d")
SAMPLE = Bundle.read(sample.BUNDLE)


def variant(number, graph=SAMPLE.graph, **changes):
    """The sample model, under another id."""
    return Bundle.pack(replace(SAMPLE.manifest, orders=number, **changes), graph)


def run(*arguments, user=OFFICE_USER):
    """A command, in this process. Its errors are raised."""
    environment = {"MAITRE_BROKER_PASSWORD": password_of(user)}
    done = CliRunner(env=environment, catch_exceptions=False).invoke(
        maitre, [*map(str, arguments)], standalone_mode=False
    )
    assert (done.exit_code or done.return_value or 0) == 0, done.output
    return done.output


@contextmanager
def refused(pattern, kind=(MaitreError, click.ClickException)):
    """Expects an error, and that the command line words it so. Gives the match, in a list."""
    matches = []
    with pytest.raises(kind) as caught:
        yield matches
    error = caught.value
    text = error.worded(PHRASEBOOK) if isinstance(error, MaitreError) else error.message
    matches.append(re.search(pattern, text))
    assert matches[0], text


class Shop(BackOffice):
    def __init__(self, chain, id, folder):
        super().__init__(chain.cleanup.enter_context(Db(folder)), folder.parent)
        self.id, self.appliance, self._chain = id, None, chain
        chain.cleanup.callback(self.stop)

    def join(self, *more):
        broker, key = self._chain.broker.url, self._chain.keys / "signing.pub"
        return self.run(
            "fleet", "join", "--broker", broker, "--store", self.id, "--trust", key, *more
        )

    def run(self, *arguments):
        return run(*arguments, "--data", self.folder, user=self.id)

    def run_job(self, *arguments):
        """In its own process: a job forks, which is unsafe while this one's threads use SQLite."""
        return support.maitre(*arguments, "--data", self.folder).stdout

    def start(self):
        self.stop()
        token = self.pair("manager", "manager")
        self.appliance = Appliance(self.db)
        self.app = create_app(Site(self.folder, self.appliance))
        shortcuts.share_templates(self.app)
        self.client = Client(self.app, token)
        self.appliance.start()
        eventually(lambda: self.appliance.is_warm)
        return self

    def stop(self):
        if self.appliance:
            self.appliance.stop()
        self.appliance = None

    def comes_to_serve(self, bundle):
        eventually(lambda: self.appliance.fleet.serving == bundle.id)

    def comes_to_charge(self, item, price):
        def charges():
            found = self.appliance.config.current.menu.items.get(item)
            return found and found.price == price

        eventually(charges)

    @property
    def waiting(self):
        return self.rows("SELECT count(*) FROM outbox")[0][0]


@cache
def _stocked(name, menu, now):
    """A new store's folder, to be copied. Each name has its own secret. Tests may set `now`."""
    scratch = tempfile.TemporaryDirectory()
    first_run.create(folder := Path(scratch.name, "data"), Settings.new("GBP", "Europe/London"))
    with Db(folder) as db:
        BackOffice(db, folder.parent).import_menu(menu)
        with db.write() as tx:
            experiments_sql.start(tx, BoardExperiment(BoardShares(model=1)))
    atexit.register(scratch.cleanup)
    return folder


class Chain:
    def __init__(self, folder):
        self.cleanup, self.folder, self.keys = ExitStack(), folder, folder / "keys"
        self.key, self.broker = signing.generate(self.keys), Mosquitto(folder / "broker", STORES)
        self.office = self.cleanup.enter_context(Office(folder / "office"))
        self.cleanup.callback(self.broker.kill)
        self.broker.start()

    def shop(self, id, *joining, menu=None, name=None):
        """Joined, but not yet started."""
        stocked = _stocked(name or id, menu or sample.MENU.read_bytes(), clock.now)
        shop = Shop(self, id, shutil.copytree(stocked, self.folder / (name or id)))
        shop.join(*joining)
        return shop

    def run(self, command, *arguments):
        return run(
            "fleet", command, *arguments, "--broker", self.broker.url, "--data", self.office.folder
        )

    def send_menu(self, menu=None, *more):
        """A file's text, or its path. Without one, head office's menu as it stands."""
        if isinstance(menu, str):
            (path := self.folder / "chain.csv").write_text(menu)
            menu = path
        return self.run("menu", *[menu] * bool(menu), "--key", self.keys / "signing.key", *more)

    def edit(self, change):
        """At head office, once it has a menu."""
        with Db(self.office.folder) as db, db.write() as tx:
            return change(Editor(tx, "owner", clock.now()))

    def publish(self, bundle, stores=(), first=(), soak_s=0, key=None):
        with connected(self.office, self.broker.as_user()) as controller:
            plan = RolloutPlan(frozenset(stores), frozenset(first), soak_s)
            return publishing.publish(controller, bundle, key or self.key, plan)

    def messages(self, bundle, release, to="", key=None, **changes):
        """A release as it stands on the broker, with no head office behind it."""
        manifest = replace(
            ReleaseManifest.of(bundle.data, bundle.manifest.format, release), **changes
        )
        chunks = enumerate(manifests.chunks_of(bundle.data))
        signed = msgspec.json.encode(Envelope.seal(manifest, Purpose.RELEASE, key or self.key))
        found = {topics.chunk("", manifest.sha256, number): chunk for number, chunk in chunks}
        return found | {topics.of(to, Leaf.RELEASE): signed}

    @contextmanager
    def collecting(self):
        stopping, errors = threading.Event(), []

        def collect():
            while not stopping.is_set():
                try:
                    with connected(self.office, self.broker.as_user()) as controller:
                        controller.start_collecting()
                        while not stopping.is_set():
                            controller.work(0.05)
                except BrokerError:
                    time.sleep(0.05)
                except Exception as error:
                    errors.append(error)
                    return

        (thread := threading.Thread(target=collect)).start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()
        assert not errors

    def view(self, id):
        """What `fleet status` knows of a store."""
        with connected(self.office, self.broker.as_user()) as controller, self.office.read() as tx:
            return next(
                (
                    view
                    for view in overview(tx, controller.reconcilers[Track.MODEL].manifests).stores
                    if view.id == id
                ),
                None,
            )

    def hears(self, id, words):
        def reports():
            view = self.view(id)
            return [str(report) for report in view.health.reports] if view and view.health else []

        return eventually(lambda: next((text for text in reports() if words in text), None))

    def releases(self):
        with self.office.read() as tx:
            return releases.all_releases(tx)

    def orders_of(self, id):
        with self.office.read() as tx:
            return list(collected.orders(tx, id))
