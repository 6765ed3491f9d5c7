"""What the fleet's agent needs from the appliance that it runs in."""

from typing import Protocol

from edge.db import Tx
from edge.experiments.model.pooling import Stratum
from edge.fleet.reports import Vitals
from edge.suggesting.model.bundle import Bundle


class Gate(Protocol):
    """A bundle's comparison, on the store's own orders, with what serves there."""

    def defeats(self) -> list[str] | None:
        """None until it has finished. Raises `BadBundle` if it cannot."""

    def close(self) -> None: ...


class Host(Protocol):
    @property
    def serving(self) -> str | None:
        """The model that answers requests just now."""

    @property
    def unloadable(self) -> str | None:
        """An installed model that could not be loaded."""

    @property
    def menu_version(self) -> int: ...

    def vet(self, bundle: Bundle) -> None:
        """Raises `BadBundle` unless it can serve here."""

    def start_gate(self, bundle: Bundle) -> Gate | None:
        """None if there are too few orders to compare on."""

    def vitals(self) -> Vitals: ...

    def strata(self, tx: Tx, period: int) -> list[Stratum]: ...
