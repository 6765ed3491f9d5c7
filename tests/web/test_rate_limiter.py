"""The limit on each device's calls, by a clock that the test moves."""

from types import SimpleNamespace

import pytest
from werkzeug.exceptions import TooManyRequests

from edge.app.site import Site
from edge.web.app import create_app
from edge.web.http import rate_limiter
from edge.web.http.rate_limiter import RateLimiter
from tests.support import Client


@pytest.fixture
def clock(monkeypatch):
    """Calls that sleep are left waiting, as if each had come on a connection of its own."""
    clock = SimpleNamespace(now=100.0, waits=[])
    monkeypatch.setattr(rate_limiter, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(rate_limiter, "gevent", SimpleNamespace(sleep=clock.waits.append))
    return clock


def test_a_device_that_waits_for_each_answer_is_slowed_and_never_refused(clock):
    limiter = RateLimiter(200)
    for _ in range(3000):
        limiter.admit("a")
        clock.now += clock.waits.pop() if clock.waits else 0
    assert clock.now - 100 == pytest.approx((3000 - 1000) / 200)


def test_a_flood_is_refused_while_others_go_on_and_is_let_back_in(clock):
    limiter = RateLimiter(2)
    for _ in range(10 + 2):
        limiter.admit("runaway")
    with pytest.raises(TooManyRequests):
        limiter.admit("runaway")
    clock.waits.clear()
    limiter.admit("other")
    clock.now += 2
    limiter.admit("runaway")
    assert clock.waits == []


def test_a_refusal_has_the_usual_shape_and_a_bad_token_is_limited_too(office, appliance, clock):
    app = create_app(Site(office.folder, appliance), device_rate=1)
    token = office.pair("runaway", "tablet")
    appliance.snapshots.refresh()
    for client, usual in ((Client(app, token), 200), (Client(app, "revoked"), 401)):
        *allowed, refused = [client.http.get("/v1/menu") for _ in range(5 + 2 + 1)]
        assert {answer.status_code for answer in allowed} == {usual}
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert refused.json["error"]["code"] == "slow_down"
