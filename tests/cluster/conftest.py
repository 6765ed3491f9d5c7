from datetime import date

import pytest

from benchmarks import one_node
from edge.cluster import spark_session
from firmware_sim.chain import Chain
from firmware_sim.exports import Exports, days_until


def pytest_configure():
    one_node.require_loopback_only()


@pytest.fixture(scope="session")
def spark():
    with spark_session.session("local[2]") as session:
        yield session


@pytest.fixture
def chain():
    return Chain(items=24, seed=0)


@pytest.fixture
def files(chain, tmp_path):
    exports = Exports(chain, days_until(date(2026, 6, 30), 10), 60, flaws=0.002, seed=0)
    exports.write(tmp_path / "files", 8, "csv")
    return tmp_path / "files"
