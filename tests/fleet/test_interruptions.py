"""Kills, a broker that forgets or drops, and bugs: all end with the right model and every order."""

import pkgutil
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from edge.fleet.member.download import Download
from edge.fleet.member.updater import Updater
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from tests.fleet.chain import SAMPLE, variant
from tests.fleet.killing import MEMBER, doomed
from tests.support import eventually, order

STEPS = [
    (f"{MEMBER}.uploader.Uploader._packed", "after", 1),
    ("edge.sales.sql.outbox.remove", "before", 1),  # head office has stored the batch
    ("edge.sales.sql.outbox.remove", "after", 1),
    (f"{MEMBER}.download.Download.ask", "before", 1),
    (f"{MEMBER}.download.Download.take", "after", 2),
    (f"{MEMBER}.download.Download.assembled", "before", 1),
    ("edge.fleet.member.service.FleetLink.vet", "after", 1),
    ("pathlib.Path.replace", "before", 1),  # the bundle is a draft
    ("edge.db.files.write_durably", "after", 1),
    (f"{MEMBER}.model_updater.Accepted", "before", 1),  # within the transaction
    (f"{MEMBER}.download.discard", "before", 1),  # committed
    ("edge.suggesting.active_model.Model", "before", 1),
]


def sell(shop, count):
    for start in range(0, count, 500):
        numbers = range(start, min(start + 500, count))
        shop.client.upload("orders", *(order(str(number), ["slaw"]) for number in numbers))


def has_sent_all(chain, shop, count):
    eventually(lambda: shop.waiting == 0)
    assert sorted(int(one.id) for one in chain.orders_of(shop.id)) == list(range(count))


@pytest.fixture(scope="module")
def large():
    """The sample model in twenty chunks or so."""
    unsold = (random.Random(0).randbytes(2_300_000).hex(),)
    encoder = SAMPLE.manifest.encoder
    context = encoder.context | {"region": (*encoder.context["region"], *unsold)}
    return variant(1, encoder=type(encoder)(encoder.items, context, encoder.length, encoder.unsold))


def test_a_kill_at_each_step_leaves_the_old_model_or_the_new(chain, large, trusting):
    shop = chain.shop("a", "--share").start()
    sell(shop, 600)
    shop.stop()
    with chain.collecting(), doomed(shop.folder) as kill_at:
        for number, step in enumerate(STEPS):
            if number == 3:
                suggesting_sql.install(shop.db, SAMPLE.id, SAMPLE.data)
                chain.publish(large)
            kill_at(step)
            with shop.db.read() as tx:
                active = suggesting_sql.active(tx)
            assert active == (None if number < 3 else SAMPLE.id if number < 10 else large.id), step
            assert (
                not active or Bundle.read(suggesting_sql.bundle_path(shop.db, active)).id == active
            )
        shop.start().comes_to_serve(large)
        has_sent_all(chain, shop, 600)
        chain.hears("a", "release 1 serving")
    assert sorted(path.stem for path in shop.folder.glob("models/*")) == sorted(
        [SAMPLE.id, large.id]
    )
    eventually(lambda: not (shop.folder / "incoming").exists())


def test_a_broker_killed_mid_transfer_costs_no_chunk_twice(chain, large, trusting, monkeypatch):
    shop, taken, take = chain.shop("a", "--share").start(), [], Download.take
    published = threading.Event()

    def counting(download, link, message):
        if "/chunks/" in message.topic and len(taken) < 100:
            taken.append(int(message.topic.rsplit("/", 1)[1]))
            if len(taken) == 10:
                published.wait(20)  # or the kill might cut off `publish` itself
                chain.broker.kill()
        take(download, link, message)

    monkeypatch.setattr(Download, "take", counting)
    with chain.collecting():
        sell(shop, 600)
        chain.publish(large)
        published.set()
        eventually(lambda: shop.appliance.fleet.agent.link_problem and len(taken) >= 10)
        assert shop.appliance.fleet.serving is None
        sell(shop, 1200)
        next(shop.folder.glob("incoming/*")).write_bytes(b"torn by a power cut")
        before = set(taken)
        del taken[:]
        taken += [-1] * 10
        chain.broker.start()
        shop.comes_to_serve(large)
        has_sent_all(chain, shop, 1200)
    assert len(before & set(taken)) == 1


def test_a_broker_that_drops_queued_messages(chain, large, trusting):
    chain.broker.start("max_queued_bytes 130000")
    shops = [chain.shop(id, "--share").start() for id in "ab"]
    with chain.collecting():
        chain.publish(large)
        for shop in shops:
            sell(shop, 1000)
        for shop in shops:
            shop.comes_to_serve(large)
            has_sent_all(chain, shop, 1000)
    assert "messages are being dropped for client maitre-a" in chain.broker.log


def test_head_office_repairs_a_chunk_that_the_broker_has_damaged_or_lost(chain, large, trusting):
    chain.publish(large)
    damaged, lost, *_ = chain.broker.retained("maitre/v1/all/chunks/#")
    chain.broker.put({damaged: b"damaged", lost: b""})
    with chain.collecting():
        chain.shop("a").start().comes_to_serve(large)


def test_a_manifest_that_was_dropped_on_its_way_is_asked_for_again(chain, trusting, monkeypatch):
    take, dropped = Updater.take, []

    def lossy(updater, link, message):
        return take(updater, link, message) if dropped else dropped.append(message.topic)

    monkeypatch.setattr(Updater, "take", lossy)
    monkeypatch.setattr("edge.fleet.member.updater.LOOK_AGAIN_S", 0.3)
    chain.publish(SAMPLE)
    chain.shop("a").start().comes_to_serve(SAMPLE)
    assert dropped == ["maitre/v1/all/release"]


def test_a_full_disk_is_reported_and_the_release_comes_when_there_is_room(
    chain, trusting, monkeypatch
):
    shop = chain.shop("a")
    monkeypatch.setattr("edge.fleet.member.updater.FIRST_RETRY_S", 0.2)
    monkeypatch.setattr(Download, "_holds", lambda *_: False)
    with monkeypatch.context() as full:
        full.setattr(Download, "_path", lambda *_: Path("/dev/full"))
        chain.publish(SAMPLE)
        shop.start()
        chain.hears("a", "1 refused: it could not be stored (No space left on device)")
    shop.comes_to_serve(SAMPLE)


@pytest.mark.parametrize(
    "target",
    [
        "edge.fleet.link.Link._on_message",
        "edge.fleet.member.download.Download.take",
        "edge.fleet.member.uploader.Uploader.take",
        "edge.fleet.member.uploader.Packer.record",
        "edge.fleet.member.service.FleetLink.vet",
        "edge.fleet.member.service.FleetLink.vitals",
    ],
)
def test_an_exception_in_a_callback_is_outlived(chain, trusting, monkeypatch, target):
    owner, name = target.rsplit(".", 1)
    shop, owner = chain.shop("a", "--share"), pkgutil.resolve_name(owner)
    real, calls = getattr(owner, name), []

    def flaky(*arguments):
        if threading.current_thread().name == "fleet":
            calls.append(None)
            if len(calls) in (1, 2, 5):
                raise RuntimeError("a bug")
        return real(*arguments)

    monkeypatch.setattr(owner, name, flaky)
    chain.publish(SAMPLE)
    with chain.collecting():
        sell(shop.start(), 20)
        shop.comes_to_serve(SAMPLE)
        has_sent_all(chain, shop, 20)
        chain.hears("a", "serving")
    assert len(calls) > 2


CRASH = """
import ctypes, pathlib
from edge.fleet.member import release_watch
release_watch.record_crashes(pathlib.Path())
ctypes.string_at(0)
"""


def test_a_crash_elsewhere_is_not_held_against_a_release(chain, trusting, caplog):
    shop = chain.shop("a").start()
    chain.publish(SAMPLE)
    shop.comes_to_serve(SAMPLE)
    shop.stop()
    assert subprocess.run([sys.executable, "-c", CRASH], cwd=shop.folder).returncode < 0
    assert shop.start().appliance.fleet.serving == SAMPLE.id
    assert "Segmentation fault" in caplog.text
