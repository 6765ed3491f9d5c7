"""Bad releases: head office hears why, and the old model keeps serving."""

import json
import os

import pytest

from edge import sample
from edge.core import limits
from edge.fleet import signing, topics
from edge.fleet.topics import Leaf
from edge.suggesting.model.bundle import Bundle
from tests.fleet.chain import SAMPLE, variant
from tests.support import MENU, eventually

TO_ALL = topics.of("", Leaf.RELEASE)


def with_manifest(messages, change):
    return messages | {TO_ALL: change(messages[TO_ALL])}


def with_last_chunk(messages, change):
    last = list(messages)[-2]
    return messages | {last: change(messages[last])}


def unsigned(payload):
    return json.dumps({"signed": json.loads(payload)["signed"]}).encode()


def test_each_bad_release_is_refused_with_its_reason(chain):
    shop, stranger = chain.shop("a").start(), signing.generate(chain.folder / "stranger")
    chain.broker.put(replayed := chain.messages(variant(1), 4))
    chain.broker.put(chain.messages(SAMPLE, 5))
    shop.comes_to_serve(SAMPLE)
    new, other = variant(2), variant(3)
    sound = chain.messages(new, 6)
    cut = Bundle(new.data[:-100], new.manifest, new.graph)
    cases = {
        "6 refused: it is unsigned": with_manifest(sound, unsigned),
        "does not trust": chain.messages(new, 6, key=stranger),
        "it was altered": with_manifest(sound, lambda n: n.replace(b'"release":6', b'"release":7')),
        "(unreadable) refused": with_manifest(sound, lambda payload: payload[:200]),
        "does not match its signed hash": with_last_chunk(sound, lambda c: c[:-1] + b"!"),
        "is cut short": with_last_chunk(chain.messages(new, 7), lambda chunk: chunk[:-1]),
        "is oversized": with_last_chunk(chain.messages(new, 8), lambda chunk: chunk + b"!"),
        "has not arrived": with_last_chunk(chain.messages(new, 9), lambda chunk: b""),
        "not a whole Maitre bundle": chain.messages(cut, 10),
        "do not add up to its signed hash": chain.messages(other, 11, sha256="0" * 64),
        "over the limit of 64 MiB": chain.messages(new, 12, size=limits.BUNDLE_BYTES + 1),
        "4 ignored: it is a replay": replayed,
        "addressed to b": chain.messages(new, 13, audience="b"),
        "manifest format 2 needs a newer": chain.messages(new, 14, format=2),
        "15 refused: bundle format 3 needs a newer": chain.messages(variant(4, format=3), 15),
        "16 refused: bundle format 3": chain.messages(variant(4, format=3), 16, bundle_format=2),
        "its self-test failed": chain.messages(variant(5, b"not a graph"), 17),
    }
    for reason, messages in cases.items():
        chain.broker.put(messages)
        chain.hears("a", reason)
        assert chain.view("a").running.model == SAMPLE.id, reason
        assert shop.client.suggest("tomato-soup", order=reason)[0] == "model"
    assert "a: release 17 refused: its self-test failed" in chain.run("status")
    chain.broker.put(sound)
    shop.comes_to_serve(new)
    eventually(lambda: not (shop.folder / "incoming").exists())  # cleared on the next step


def test_a_release_that_kills_its_self_test_is_refused(chain, monkeypatch, tmp_path):
    shop = chain.shop("a").start()
    chain.publish(SAMPLE)
    shop.comes_to_serve(SAMPLE)
    # As onnxruntime 1.21 does on a Pi 4.
    (tmp_path / "onnxruntime.py").write_text("import os; os.kill(os.getpid(), 4)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    chain.publish(variant(1))
    chain.hears("a", "release 2 refused: its self-test failed (it was killed by SIGILL)")
    assert shop.client.suggest("tomato-soup")[0] == "model"
    assert shop.client.get("/v1/status")["model"] == SAMPLE.id


def test_a_release_for_another_menu_is_taken_once_the_menu_has_come(chain, trusting):
    shop = chain.shop("a", menu=MENU).start()
    chain.publish(SAMPLE)
    chain.hears("a", "refused: it knows only 2 of this menu's 8 items")
    shop.import_menu(sample.MENU.read_bytes())
    shop.comes_to_serve(SAMPLE)


def brittle():
    """It passes its self-test, but onnxruntime raises whenever it hails."""
    encoder = SAMPLE.manifest.encoder
    weathers = (*encoder.context["weather"], *map(str, range(500)), "hail")
    context = encoder.context | {"weather": weathers}
    return variant(1, encoder=type(encoder)(encoder.items, context, encoder.length, encoder.unsold))


@pytest.mark.parametrize("before", [SAMPLE, None])
def test_a_release_that_fails_in_service_gives_way_for_good(chain, before):
    shop = chain.shop("a").start()
    for bundle in filter(None, (before, brittle())):
        release = chain.publish(bundle)
        shop.comes_to_serve(bundle)
    chain.broker.kill()
    for car in range(5):
        assert len(shop.client.suggest("slaw", order=str(car), weather="hail")[1]) == 3
    eventually(lambda: shop.appliance.fleet.serving == (before and before.id))
    chain.broker.start()
    with chain.collecting():
        shop.start()
        chain.hears("a", f"release {release.number} failed: it failed on 5 ")
    assert shop.client.get("/v1/status")["model"] == (before and before.id)
    assert "out of service" in shop.client.get("/v1/changes")["changes"][0]["what"]


def test_a_rare_fault_does_not_end_a_release(chain, trusting):
    shop = chain.shop("a").start()
    chain.publish(bundle := brittle())
    shop.comes_to_serve(bundle)
    for car in range(300):
        shop.client.suggest("slaw", order=str(car), weather="sun" if car % 50 else "hail")
    assert shop.appliance.model.record.failure is None
    assert shop.appliance.fleet.vitals().fallback_rate == pytest.approx(0.02)
