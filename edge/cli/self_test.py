"""`maitre self-test`: ask over HTTP as a tablet would, and leave no trace in any figure."""

import secrets
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from edge import sample
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.cli import launch, options
from edge.core.wording import counted, printable, short_list
from edge.db import Db
from edge.db.database import has_restaurant
from edge.impressions.sql import exposures, sequences
from edge.suggesting import sql as suggesting_sql
from edge.system import authority
from edge.system.backup import archive
from edge.system.first_run import FirstRun
from firmware_sim.link import Json, Link, Offline, Refused

_DEVICE = "Maitre's self-test"
_TOKEN_WAIT_S = 10


@click.command(name="self-test")
@click.option("--url", default="http://127.0.0.1:8080", show_default=True, help="Where it serves.")
@options.data
def self_test(url: str, folder: Path) -> None:
    """Get a real sequence and a real suggestion from the running appliance.

    A new one has no menu or model, so the sample restaurant is served and asked too.
    """
    try:
        if has_restaurant(folder) or not FirstRun(folder).code:
            _try_the_restaurant(folder, url)
        else:
            with _linked(folder, url, token="") as link:
                link.get("/healthz")
            click.echo("This box answers, and waits for its first run.")
        with launch.scratch_restaurant(folder) as (_, link):
            _wait_until_ready(link)
            _require_a_whole_visit(link, *_ask(f"{sample.NAME} (the sample)", link))
    except (Offline, Refused) as error:
        raise _failure(str(error)) from None
    click.echo("The self-test passed.")


def _try_the_restaurant(folder: Path, url: str) -> None:
    with Db(folder) as db, _as_a_tablet(db) as token, _linked(folder, url, token) as link:
        _wait_until_ready(link, _damaged_model(db))
        _wait_until_paired(link)
        _ask("This restaurant", link)
        link.send("POST", "/v1/sessions", {"sessions": []})


@contextmanager
def _linked(folder: Path, url: str, token: str) -> Iterator[Link]:
    tls = ssl.create_default_context()
    if own := authority.certificate(folder):
        tls.load_verify_locations(cadata=own)
    try:
        with closing(Link(url, token, timeout_s=launch.PATIENCE_S, tls=tls)) as link:
            yield link
    except ValueError as error:
        raise click.ClickException(f"--url: {error}") from None


@contextmanager
def _as_a_tablet(db: Db) -> Iterator[str]:
    with db.write() as tx:
        token = access_sql.pair_device(tx, _DEVICE, Role.TABLET)
    try:
        yield token
    finally:
        with db.write() as tx:
            access_sql.revoke_device(tx, _DEVICE)
            sequences.forget(tx, device := access_sql.device_id(tx, _DEVICE, Role.TABLET))
            exposures.forget(tx, device)


def _damaged_model(db: Db) -> str | None:
    """That is the card's fault, and must not stand in the way of an upgrade."""
    with db.read() as tx:
        id = suggesting_sql.active(tx)
    if id is None:
        return None
    path = suggesting_sql.bundle_path(db, id)
    if path.exists() and archive.is_sound_bundle(path):
        return None
    click.echo(f"The file of model {id} is damaged. Install or train it again.")
    return id


def _wait_until_ready(link: Link, excused: str | None = None) -> None:
    link.get("/healthz")
    faults = link.get_within("/readyz", launch.PATIENCE_S)["faults"]
    if faults := [fault for fault in faults if not (excused and excused in fault)]:
        raise _failure("; ".join(faults))


def _wait_until_paired(link: Link) -> None:
    deadline = time.monotonic() + _TOKEN_WAIT_S
    while True:
        try:
            link.get("/v1/menu")
            return
        except Refused:
            if time.monotonic() > deadline:
                raise click.ClickException(
                    "what answers at --url serves another data folder"
                ) from None
            time.sleep(0.1)


def _ask(who: str, link: Link) -> tuple[Json, Json]:
    names = {i["id"]: i["name"] for c in link.get("/v1/menu")["categories"] for i in c["items"]}
    sequence = link.get(f"/v1/sequence?session={secrets.token_hex(8)}")
    shown = [item for category in sequence["categories"] for item in category["items"]]
    offer = link.send("POST", "/v1/suggestions", {"order": "self-test", "basket": shown[:1]})
    if not shown:
        click.echo(f"{who} answers, and has nothing on offer just now.")
        return sequence, offer
    first = short_list([names.get(item, item) for item in shown], most=3)
    offered = ", ".join(item["name"] for item in offer["items"]) or "nothing"
    click.echo(printable(f"{who} shows {counted(len(shown), 'dish', 'dishes')}: {first}."))
    click.echo(printable(f"  With the first, it suggests {offered} (source: {offer['source']})."))
    return sequence, offer


def _require_a_whole_visit(link: Link, sequence: Json, offer: Json) -> None:
    if not sequence["sequence_id"] or offer["source"] != "model":
        raise _failure("the sample got no sequence, or none from its model")
    lines = [{"item": offer["items"][0]["id"], "quantity": 1}]
    visit = {"id": "self-test", "sequence_id": None, "duration_s": 60, "lines": lines}
    (result,) = link.send("POST", "/v1/sessions", {"sessions": [visit]})["results"]
    if result["status"] != "stored":
        raise _failure(f"the sample's session was not stored: {result}")


def _failure(why: str) -> click.ClickException:
    return click.ClickException(f"the self-test failed: {why}")
