"""Head office's part of `/metrics`."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily

from edge.alerts.model.problems import Code
from edge.fleet.office.dashboard import Dashboard, StoreRow

_OF_A_STORE = {
    "online": "1 if it is.",
    "heard_timestamp_seconds": "Of its last report.",
    "disk_free_bytes": "As it last said.",
    "outbox_records": "Still to be sent to head office.",
    "model_behind": "1 unless it runs the model that it should.",
    "menu_behind": "1 unless it has taken the menu that it should.",
    "problems": "How many the console lists for it.",
}


class ChainState:
    def __init__(self, chain: Dashboard) -> None:
        self._chain = chain

    def collect(self) -> Iterator[GaugeMetricFamily]:
        counts = Counter(problem.code for problem in self._chain.problems)
        problems = GaugeMetricFamily("maitre_fleet_problems", "Those that alert.", labels=["code"])
        for code in Code:
            problems.add_metric([code.value], counts[code])
        yield problems
        readings = {id: _readings(row) for id, row in sorted(self._chain.rows.items())}
        for name, meaning in _OF_A_STORE.items():
            family = GaugeMetricFamily(f"maitre_store_{name}", meaning, labels=["store"])
            for id, own in readings.items():
                if (value := own[name]) is not None:
                    family.add_metric([id], value)
            yield family


def _readings(row: StoreRow) -> dict[str, float | None]:
    view, health = row.view, row.view.health
    return {
        "online": view.online,
        "heard_timestamp_seconds": view.heard_at.timestamp() if view.heard_at else None,
        "disk_free_bytes": health.vitals.disk_free if health else None,
        "outbox_records": health.waiting if health else None,
        "model_behind": view.wanted not in (None, view.running),
        "menu_behind": view.menu.wanted not in (None, view.menu.taken),
        "problems": len(row.notes),
    }
