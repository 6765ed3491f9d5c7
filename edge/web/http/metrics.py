"""`/metrics`, for Prometheus. It has no money in it, and no label that a client can choose."""

import shutil
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import generate_latest

from edge import __version__
from edge.access.model import Role
from edge.app.appliance import Appliance
from edge.core.errors import MaitreError
from edge.db import restaurant
from edge.sales.model.uploads import Result
from edge.sales.sql import sales
from edge.system.health import sensors
from edge.web.http import offload
from edge.web.http.answers import Exposition
from edge.web.http.chain_metrics import ChainState
from edge.web.http.routes import RequestContext, route

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5)

disable_created_metrics()  # type: ignore[no-untyped-call]
_counted = CollectorRegistry()
ProcessCollector(registry=_counted)
_requests = Histogram(
    "maitre_request_seconds",
    "From a request's arrival in the application to its answer.",
    ["route", "status"],
    buckets=_BUCKETS,
    registry=_counted,
)
_records = Counter(
    "maitre_records", "Uploaded records, by result.", ["kind", "result"], registry=_counted
)
_timer = cache(_requests.labels)


def note_request(route: str, status: int, took_s: float) -> None:
    _timer(route, status).observe(took_s)


def note_results(kind: str, results: list[Result]) -> list[Result]:
    for result in results:
        _records.labels(kind, result.status).inc()
    return results


@route("GET", "/metrics", Role.MONITOR, pool=offload.pages)
def get_metrics(context: RequestContext) -> Exposition:
    """Requests, uploads and the state of the box, in Prometheus's text format."""
    text = generate_latest(_counted) + generate_latest(_State(context.appliance))
    if (head_office := context.appliance.head_office).is_here:
        text += generate_latest(ChainState(head_office.dashboard))
    return Exposition(text)


class _State:
    def __init__(self, appliance: Appliance) -> None:
        self._appliance = appliance

    def collect(self) -> Iterator[GaugeMetricFamily]:
        labels = {"version": __version__, "model": self._appliance.fleet.serving or ""}
        info = GaugeMetricFamily("maitre_info", "What runs.", labels=list(labels))
        info.add_metric(list(labels.values()), 1)
        yield info
        for name, meaning, value in self._readings():
            if value is not None:
                yield GaugeMetricFamily(f"maitre_{name}", meaning, value)

    def _readings(self) -> Iterator[tuple[str, str, float | None]]:
        appliance, folder = self._appliance, self._appliance.db.folder
        yield "problems", "How many /readyz lists.", len(appliance.problems)
        fallbacks = appliance.model.record.fallback_rate
        yield "model_fallback_ratio", "Of the last 1,000 requests for the model.", fallbacks
        yield "disk_free_bytes", "On the data folder's disk.", shutil.disk_usage(folder).free
        yield "clock_synchronised", "1 if it is.", appliance.clock.is_synchronised
        yield "temperature_celsius", "Of the processor.", sensors.temperature_c()
        if appliance.fleet.membership:
            agent = appliance.fleet.agent
            yield "broker_connected", "1 if it is.", bool(agent and not agent.link_problem)
        if printers := appliance.printing.printers:
            yield "print_jobs_waiting", "Not printed yet.", sum(p.waiting for p in printers)
            troubled = sum(printer.trouble is not None for printer in printers)
            yield "printers_in_trouble", "Those that a waiting ticket has failed at.", troubled
        yield from self._from_the_database()
        if sensors.is_under_voltage() is not None:
            dip = sensors.last_under_voltage(folder)
            yield "last_under_voltage_timestamp_seconds", "0 for never.", _seconds(dip)

    def _from_the_database(self) -> Iterator[tuple[str, str, float | None]]:
        """A damaged database is when the other figures are wanted most."""
        db = self._appliance.db
        try:
            with db.read() as tx:
                backup, upload = restaurant.backed_up_at(tx), sales.last_upload(tx)
            size, waiting = db.path.stat().st_size, self._appliance.fleet.waiting()
        except (MaitreError, OSError):
            yield "database_readable", "1 if it is.", False
            return
        yield "database_readable", "1 if it is.", True
        yield "database_bytes", "Without its log.", size
        yield "last_backup_timestamp_seconds", "Off this disk; 0 for never.", _seconds(backup)
        yield "last_upload_timestamp_seconds", "By any device; 0 for never.", _seconds(upload)
        yield "outbox_records", "Still to be sent to head office.", waiting


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else 0
