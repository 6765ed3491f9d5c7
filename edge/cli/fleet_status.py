"""`maitre fleet status`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click
import msgspec
from babel.dates import format_timedelta

from edge.cli import fleet_options, options, printing
from edge.cli.messages import worded
from edge.cli.stores import warn_unless_collecting
from edge.core.settings import now
from edge.core.wording import counted, printable
from edge.experiments.model.sentences import pooled_summary
from edge.fleet.office import problems
from edge.fleet.office.controller import connected
from edge.fleet.office.overview import Overview, Progress, StoreView, Version, overview
from edge.fleet.office.rollout import Stage
from edge.fleet.office.verdicts import NO_VERDICT
from edge.fleet.reports import ReleaseState
from edge.fleet.tracks import Track

_HEADINGS = (
    "Store|Link|Wanted|Running|Software|Disk|Clock|Fallback|Last upload|Orders|Sessions|Menu"
)
PROBLEMS_FOUND = 2  # what Nagios and its kin read as critical
_LATEST_RELEASES = 5
_WRONG_CLOCK_S = 300


@click.command()
@fleet_options.broker(required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--check", is_flag=True, help=f"Exit with {PROBLEMS_FOUND} if there is a problem.")
@options.data
def status(address: fleet_options.Address, as_json: bool, check: bool, folder: Path) -> None:
    """At head office: each store's versions and health, and the verdict of all together.

    Without --broker, it shows what was last heard.
    """
    broker, manifests = address.broker() if address.url else None, {}
    with fleet_options.office(folder, may_create=bool(broker)) as office:
        if broker:
            with connected(office, broker) as controller:
                manifests = controller.reconcilers[Track.MODEL].manifests
        else:
            warn_unless_collecting(office, " Pass --broker.")
        with office.read() as tx:
            fleet = overview(tx, manifests)
        found = [p for p in problems.found(office, bool(broker)) if p.is_sure] if check else []
    lines = [msgspec.json.encode(fleet).decode()] if as_json else map(printable, _described(fleet))
    click.echo("\n".join(lines))
    if found:
        said = (f"{p.store or problems.SENDER.name}: {p.title}. {p.text}" for p in found)
        printing.say(said, err=True)
        click.get_current_context().exit(PROBLEMS_FOUND)


def _described(fleet: Overview) -> Iterator[str]:
    if not fleet.stores:
        yield "No store has been heard from. At each, run `maitre fleet join` and `maitre serve`."
    else:
        yield from printing.lined_up(_HEADINGS.split("|"), [*map(_cells, fleet.stores)])
    notes = [
        f"{store.id}: {note if isinstance(note, str) else worded(note)}"
        for store in fleet.stores
        for note in fleet.notes(store)
    ]
    if _is_any_refused(fleet):
        notes.append(fleet_options.IF_WORSE)
    sections = {
        "To look at": notes,
        "Releases": [*map(_release, fleet.progress(_LATEST_RELEASES))],
        "All stores together": [worded(pooled_summary(pooled)) for pooled in fleet.verdicts]
        or [NO_VERDICT],
    }
    for title, lines in sections.items():
        if lines:
            yield from ("", title, *(f"  {line}" for line in lines))


def _cells(store: StoreView) -> list[str]:
    versions, counts = map(_version, (store.wanted, store.running)), (store.orders, store.sessions)
    if not (store.health and store.heard_at):
        return [store.id, "never heard", *versions, *[""] * 7, str(store.menu)]
    vitals, rate = store.health.vitals, store.health.vitals.fallback_rate
    is_wrong = abs((vitals.clock - store.heard_at).total_seconds()) > _WRONG_CLOCK_S
    return [
        store.id,
        "online" if store.online else f"heard {_ago(store.heard_at)}",
        *versions,
        printable(vitals.software),
        f"{vitals.disk_free / 10**9:,.1f} GB",
        "wrong" if is_wrong else "synced" if vitals.clock_is_synchronised else "unsynced",
        "" if rate is None else f"{rate:.0%}",
        _ago(store.heard_at, (vitals.clock - at).total_seconds())
        if (at := vitals.last_upload)
        else "",
        *(f"{count:,}" if count or store.health.waiting is not None else "" for count in counts),
        str(store.menu),
    ]


def _version(version: Version | None) -> str:
    return f"{version.release or 'own'} {printable(str(version.model))}" if version else "none"


def _ago(moment: datetime, earlier_s: float = 0) -> str:
    seconds = max(round((now() - moment).total_seconds() + earlier_s), 1)
    return format_timedelta(-seconds, "minute", 2, True, "short", "en_GB")


def _is_any_refused(fleet: Overview) -> bool:
    """A halt takes the release off the broker, and the stores' reports on it go too."""
    healths = filter(None, (store.health for store in fleet.stores))
    states = {report.state for health in healths for report in health.releases}
    has_halted = any(release.stage is Stage.HALTED for release in fleet.releases[-1:])
    return has_halted or ReleaseState.REFUSED in states


def _release(progress: Progress) -> str:
    release = progress.release
    what = release.model if release.track is Track.MODEL else "menu"
    what += f" from {release.from_day}" if release.from_day else ""
    published = f"{release.published_at.astimezone():%Y-%m-%d %H:%M}"
    to = counted(len(release.stores), "store") if release.stores else "all"
    runs = f"runs at {len(progress.taken)}"
    return f"{release.number} {what}, {published}, for {to}, {runs}: {progress.stage}"
