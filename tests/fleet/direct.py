"""Real stores whose real uploaders hand their batches straight to head office, with no broker."""

import json
import shutil
from contextlib import ExitStack

import msgspec

from edge.app.appliance import Appliance
from edge.app.site import Site
from edge.core.decoding import decode
from edge.core.settings import Settings, now
from edge.db import Db, restaurant
from edge.fleet import topics
from edge.fleet.broker import Broker
from edge.fleet.link import Message
from edge.fleet.member.membership import MEMBERSHIP, Membership
from edge.fleet.member.uploader import Uploader
from edge.fleet.office import collected
from edge.fleet.records import Batch
from edge.fleet.reports import Health, Vitals
from edge.sales.sql import outbox
from edge.system import first_run
from edge.web.app import create_app
from tests import shortcuts
from tests.fleet.chain import run
from tests.support import MENU, BackOffice, Client

NO_PAUSES = {"PAUSE_S": 0, "FIRST_TIMEOUT_S": 0, "LOOK_EVERY_S": 0, "_PAUSE_RATIO": 0}


def hear(office, store, waiting=0, is_behind=False, is_online=True):
    vitals = Vitals("0.2.0", None, 10**10, now(), True, None, None, ())
    with office.write() as tx:
        collected.set_online(tx, store, is_online)
        collected.set_health(
            tx, store, Health(vitals, (), 0, frozenset(), waiting, is_behind), now()
        )


def answer(command, folder, *arguments):
    return json.loads(run(command, "--json", "--data", folder, *arguments).splitlines()[-1])


class Outlet(BackOffice):
    is_flushed = True

    def __init__(self, office, id, currency="GBP", zone="Europe/London", starts=4, region=None):
        self.id, self.office, self._running = id, office, ExitStack()
        self.folder = office.folder.parent / id / "data"
        first_run.create(self.folder, Settings.new(currency, zone, starts))
        with Db(self.folder) as db:
            with db.write() as tx:
                restaurant.renew(tx, id.encode().ljust(32))
                restaurant.set_names(tx, id, region)
                MEMBERSHIP.put(tx, Membership(id, Broker("127.0.0.1", 1, False), "box", 1))
                outbox.open_with_history(tx, id)
            (own := BackOffice(db, self.folder.parent)).import_menu(MENU.replace(".00", ""))
            self._token = own.pair("manager", "manager")
        self.start()

    def start(self):
        super().__init__(self._running.enter_context(Db(self.folder)), self.folder.parent)
        self._uploader, self._batches = Uploader(self.db, self.id), []
        (appliance := Appliance(self.db)).start(wait_s=0)
        self._running.callback(appliance.stop)
        appliance.runtime.run_until_idle()
        shortcuts.share_templates(app := create_app(Site(self.folder, appliance), device_rate=0))
        self.client = Client(app, self._token)

    def stop(self):
        self._running.close()

    def back_up(self):
        run("backup", "--out", self.folder.with_name("backup.zip"), "--data", self.folder)

    def restore(self, is_lost):
        """`is_lost` takes the live database away first, so that nothing is carried over."""
        self.stop()
        if is_lost:
            shutil.rmtree(self.folder)
        run("restore", self.folder.with_name("backup.zip"), "--replace", "--data", self.folder)
        self.start()

    def publish(self, _, payload):
        self._batches.append(decode(payload, Batch))

    def send(self, loses_receipt=False):
        """One batch or probe. Gives whether there was any."""
        self._uploader.step(self)
        if not self._batches:
            return False
        with self.office.write() as tx:
            ack = collected.take(tx, self.id, self._batches.pop())
        if not loses_receipt:
            topic = topics.of(self.id, topics.Leaf.RECEIPTS)
            self._uploader.take(self, Message(topic, msgspec.json.encode(ack)))
        return True

    def send_all(self):
        while self.send():
            pass
        assert self.rows("SELECT kind, key FROM outbox") == []
        hear(self.office, self.id)
