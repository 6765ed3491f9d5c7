from contextlib import ExitStack

import pytest

from edge.kitchen import link, spooler
from firmware_sim.printer import StandInPrinter
from tests.support import MEALS


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(spooler, "RETRY_S", 0.02)
    monkeypatch.setattr("edge.runtime.tasks._REST_S", 0.01)
    monkeypatch.setattr(link, "LOOK_AGAIN_S", 0.1)


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


@pytest.fixture
def staff(appliance):
    return appliance.device("staff", "Sam")


@pytest.fixture
def cook(appliance, owner):
    return appliance.person("staff")


@pytest.fixture
def tablet(appliance):
    return appliance.device("tablet", "Table 4")


@pytest.fixture
def add_printer(appliance, manager):
    """Gives a stand-in that a manager has set up, with its `id`."""
    with ExitStack() as running:
        printers = []

        def add(name="Kitchen", stations=("kitchen",), **more):
            printers.append(printer := running.enter_context(StandInPrinter()))
            setup = {"name": name, "host": printer.host, "port": printer.port, "stations": stations}
            printer.id = manager.call("POST", "/v1/printers", setup | more)["id"]
            return printer

        yield add
        for printer in printers:
            printer.switch_off()
        appliance.printing.stop()  # while the ports are still theirs


@pytest.fixture
def printer(add_printer):
    return add_printer()
