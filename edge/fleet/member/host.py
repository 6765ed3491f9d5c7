"""What the fleet's agent needs from the appliance that it runs in."""

from typing import Protocol

from sqlite_utils import Database

from edge.experiments.pooling import Stratum
from edge.fleet.reports import Vitals
from edge.suggesting.bundle import Bundle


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

    def vitals(self) -> Vitals: ...

    def strata(self, db: Database, period: int) -> list[Stratum]: ...
