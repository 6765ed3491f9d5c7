import gc
import shutil
from functools import cache

import pytest
from hypothesis import settings

from edge import sample
from edge.app.appliance import Appliance
from edge.app.site import Site
from edge.core import clock
from edge.core.settings import Settings
from edge.db import Db, restaurant
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares
from edge.kitchen import link
from edge.kitchen.model.printers import Trouble
from edge.suggesting import self_test
from edge.suggesting.model.bundle import Bundle
from edge.system import first_run
from edge.tills import listener
from edge.web.app import create_app
from tests import shortcuts
from tests.support import PASSWORD, BackOffice, Browser, Client

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
shortcuts.take()


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all of PyTorch


@pytest.fixture
def currency():
    return "GBP"


@pytest.fixture(scope="module")
def new_folder(tmp_path_factory):
    """`new_folder(path)` makes a restaurant there. It copies one, which is much quicker."""

    @cache
    def original(currency, now):  # `now` keeps a test with its own clock from sharing one
        folder = tmp_path_factory.mktemp("new") / "data"
        first_run.create(folder, Settings.new(currency, "Europe/London"))
        with Db(folder) as db, db.write() as tx:
            restaurant.renew(tx, bytes(32))  # so that the same ids get the same arms in every run
            experiments_sql.start(tx, BoardExperiment(BoardShares(model=1)))
        return folder

    return lambda path, currency="GBP": shutil.copytree(original(currency, clock.now), path)


@pytest.fixture
def office(new_folder, tmp_path, currency):
    """A new restaurant with nothing in it. Every car gets the model, whatever its id."""
    with Db(new_folder(tmp_path / "data", currency)) as db:
        yield BackOffice(db, tmp_path)


@pytest.fixture
def stocked(office):
    office.import_menu()
    return office


@pytest.fixture(scope="session")
def sample_bundle():
    return Bundle.read(sample.BUNDLE)


@pytest.fixture(scope="session")
def _verify_sample_once(sample_bundle):
    (verify := self_test.verify)(sample_bundle)
    passed = sample_bundle.data, self_test.TIMEOUT_S
    return lambda bundle: None if (bundle.data, self_test.TIMEOUT_S) == passed else verify(bundle)


@pytest.fixture
def heron(office, sample_bundle, _verify_sample_once, monkeypatch):
    """The sample restaurant, with its model. Any other bundle gets its self-test every time."""
    monkeypatch.setattr(self_test, "verify", _verify_sample_once)
    office.stock_sample(sample_bundle)
    return office


@pytest.fixture
def unreachable_printers(monkeypatch):
    """For tests that make up addresses, so that none is looked up or connected to."""

    def refuse(*_):
        raise link.NotPrinted(Trouble.UNREACHABLE)

    monkeypatch.setattr(link, "ready", refuse)


@pytest.fixture(autouse=True)
def loopback_feed(monkeypatch):
    """Whatever a test makes up, the till's feed listens on loopback, and on a free port."""
    real = listener.bound
    monkeypatch.setattr(listener, "bound", lambda *_: real("127.0.0.1", 0))
    return real


@pytest.fixture
def start(office, monkeypatch):
    """Starts an appliance; a second call is a restart. `appliance.device(role)` gives a client."""
    # The test waits for these threads, and beside other workers they would get little time.
    monkeypatch.setattr("edge.core.priority._NICENESS", 0)
    running, tokens = [], {}

    def start():
        if running:
            running.pop().stop()
        appliance = Appliance(office.db)
        app = create_app(Site(office.folder, appliance), device_rate=0)

        def device(role, name=None):
            if (name := name or role) not in tokens:
                tokens[name] = office.pair(name, role)
                appliance.snapshots.refresh()
            return Client(app, tokens[name])

        def person(role):
            office.add_login(name := "owner" if role == "manager" else role, role)
            (browser := Browser(app)).submit("/sign-in", name=name, password=PASSWORD)
            return browser

        shortcuts.share_templates(app)
        appliance.app, appliance.device, appliance.person = app, device, person
        appliance.start(wait_s=0)
        running.append(appliance)
        appliance.runtime.run_until_idle()
        assert appliance.is_warm
        return appliance

    yield start
    for appliance in running:
        appliance.stop()


@pytest.fixture
def appliance(stocked, start):
    return start()


@pytest.fixture
def tablet(appliance):
    return appliance.device("tablet")


@pytest.fixture
def board(appliance):
    return appliance.device("board")


@pytest.fixture
def manager(appliance):
    return appliance.device("manager")


@pytest.fixture
def owner(appliance):
    return appliance.person("manager")
