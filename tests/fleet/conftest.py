import os

import pytest

from edge.fleet.office.database import Office
from edge.suggesting import self_test
from tests.fleet.chain import Chain
from tests.fleet.direct import NO_PAUSES, Outlet

HURRIED = {
    "member.agent._TICK_S": 0.02,
    "member.agent.FIRST_RECONNECT_S": 0.1,
    "member.agent.LONGEST_RECONNECT_S": 0.2,
    "member.agent.PAUSE_AFTER_FAILURE_S": 0.1,
    "member.download.FIRST_TIMEOUT_S": 0.2,
    "member.download.LONGEST_TIMEOUT_S": 0.4,
    "member.uploader.PAUSE_S": 0.05,
    "member.uploader.LOOK_EVERY_S": 0.3,
    "member.uploader._PAUSE_RATIO": 2,
    "member.uploader.FIRST_TIMEOUT_S": 0.3,
    "member.uploader.LONGEST_TIMEOUT_S": 0.6,
    "office.controller._REVIEW_EVERY_S": 0.05,
    "office.reconciler.RESEND_AFTER_S": 0.5,
}


_verify, _passed = self_test.verify, set()


def _verify_once(bundle):
    """A bundle that has passed its self-test, with the same libraries, would pass it again."""
    if (case := (bundle.id, os.environ.get("PYTHONPATH"))) not in _passed:
        _verify(bundle)
        _passed.add(case)


@pytest.fixture
def chain(tmp_path, monkeypatch):
    if self_test.verify is _verify:  # unless it is `trusting`
        monkeypatch.setattr(self_test, "verify", _verify_once)
    monkeypatch.setattr("edge.runtime.tasks._REST_S", 0.03)
    for name, seconds in HURRIED.items():
        monkeypatch.setattr(f"edge.fleet.{name}", seconds)
    chain = Chain(tmp_path)
    with chain.cleanup:
        yield chain


@pytest.fixture
def trusting(monkeypatch):
    """Skips the self-test's child process, in tests that install many sound bundles."""
    monkeypatch.setattr("edge.suggesting.self_test.verify", lambda bundle: None)


@pytest.fixture
def head(tmp_path, monkeypatch):
    monkeypatch.setattr("edge.core.priority._NICENESS", 0)
    monkeypatch.setattr("edge.fleet.member.service.FleetLink.run", lambda _: None)  # no agent
    for name, value in NO_PAUSES.items():
        monkeypatch.setattr(f"edge.fleet.member.uploader.{name}", value)
    with Office(tmp_path / "office") as office:
        yield office


@pytest.fixture
def outlet(head):
    opened = []
    yield lambda *given, **named: opened.append(Outlet(head, *given, **named)) or opened[-1]
    for each in opened:
        each.stop()
