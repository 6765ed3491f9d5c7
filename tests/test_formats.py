"""What is stored or sent as JSON keeps its shape, whatever its class is called.

A type that gains, loses or reorders a field fails here. First make sure that old data still opens,
and that an old store or head office still understands it. Then run this file with Python, which
writes the shapes anew.
"""

import json
from pathlib import Path

import pytest
from msgspec import inspect

from edge.alerts.model.incidents import Book
from edge.alerts.model.setup import Setup
from edge.bills.model.bills import Entry, Split
from edge.bills.model.tickets import TicketLine, TicketUpload
from edge.db.changes import Detail
from edge.db.item_ids import _Move
from edge.experiments.model.arms import BoardExperiment, MenuExperiment
from edge.experiments.model.pooling import Stratum
from edge.fleet import manifests, menu_parts, records, reports, trust
from edge.fleet.envelopes import Envelope
from edge.fleet.member.membership import Accepted, AcceptedMenu, Membership, OwnEdition
from edge.fleet.office.preparing import Prepared
from edge.fleet.office.rollout import Release
from edge.fleet.warm_start import Learned
from edge.importing.links.model import Connection
from edge.importing.links.storing import Followed, Progress
from edge.importing.tabular.options import Options
from edge.importing.uploads.answers import Answers
from edge.kitchen.model.paper import Row
from edge.kitchen.model.printers import PrinterSetup
from edge.menu.model.chain.terms import Variation
from edge.menu.model.rules import MenuRules
from edge.menu.sql.chain import StoredHeld
from edge.menu.sql.deltas import Delta
from edge.menu.sql.stored import StoredCategory
from edge.reports.verdicts import Verdict
from edge.reviews.model import Insights
from edge.sales.model.uploads import OrderUpload, SessionUpload
from edge.sales.sql.copies import _Packed
from edge.sales.sql.outbox import _Shared
from edge.sales.sql.sales import EarlierState, StoredLine
from edge.sequencing.model.choice.policy import Brief
from edge.suggesting.model.bundle import Manifest
from edge.system.backup.sealing import Sealed, Secrets
from edge.system.backup.spare import Tally
from edge.tills.model.setup import FeedSetup
from edge.weather.sql import Current

PINNED = Path(__file__).with_name("fixtures") / "formats.json"
TYPES = {
    "backup: sealed-secrets.json": Sealed,
    "backup: the secrets": Secrets,
    "bundle: manifest.json": Manifest,
    "database: bills.log": Entry,
    "database: bills.split": Split,
    "database: changes.details": Detail,
    "database: editions.moving_ids": _Move,
    "database: imports.options": Options,
    "database: layouts.answers": Answers,
    "database: menus.categories": StoredCategory,
    "database: menus.edits": Delta,
    "database: the note `accepted`": Accepted,
    "database: the note `accepted menu`": AcceptedMenu,
    "database: the note `chain menu`": StoredHeld,
    "database: the note `coming menus`": OwnEdition,
    "database: the note `membership`": Membership,
    "database: the note `shared`": _Shared,
    "database: the note `trust`": trust.Trust,
    "database: order_copies.stored": _Packed,
    "database: orders.voided": StoredLine,
    "database: periods.experiment, the board's": BoardExperiment,
    "database: periods.experiment, the menu's": MenuExperiment,
    "database: print_jobs.slip": Row,
    "database: printers.setup": PrinterSetup,
    "database: restaurant.rules": MenuRules,
    "database: restaurant.weather": Current,
    "database: standing_orders.brief": Brief,
    "database: superseded.stored": EarlierState,
    "database: tickets.lines": TicketLine,
    "database: till_feed.setup": FeedSetup,
    "database: till_link, `followed`": Followed,
    "database: till_link, `progress`": Progress,
    "file: alerts/setup.json": Setup,
    "file: the book of incidents": Book,
    "file: insights.json": Insights,
    "file: spare/tally": Tally,
    "file: till-link.json": Connection,
    "fingerprint: an order": OrderUpload,
    "fingerprint: a session": SessionUpload,
    "fingerprint: a ticket": TicketUpload,
    "head office: releases.release": Release,
    "head office: the note `prepared`": Prepared,
    "mqtt: a menu's edition": menu_parts.Edition,
    "mqtt: a menu's schedule": menu_parts.Schedule,
    "mqtt: a menu's variation": Variation,
    "mqtt: a batch": records.Batch,
    "mqtt: a batch's receipt": records.Ack,
    "mqtt: an envelope": Envelope,
    "mqtt: a warm start, and a store's part of it": Learned,
    "mqtt: health": reports.Health,
    "mqtt: an item's record": records.ItemRecord,
    "mqtt: a key's rotation": trust.KeyRotation,
    "mqtt: a manifest": manifests.ReleaseManifest,
    "mqtt: an order's record": records.OrderRecord,
    "mqtt: a period's record": Stratum,
    "mqtt: presence": reports.StorePresence,
    "mqtt: a session's record": records.SessionRecord,
    "mqtt: a summary's record": records.SummaryRecord,
    "mqtt: a verdict's record, the board's": Verdict[BoardExperiment],
    "mqtt: a verdict's record, the menu's": Verdict[MenuExperiment],
}


def shape(type):
    """`?` marks a field that may be left out."""
    match type:
        case inspect.Metadata():
            return shape(type.type)
        case inspect.StructType() | inspect.DataclassType() | inspect.NamedTupleType():
            fields = {f.encode_name + "?" * (not f.required): shape(f.type) for f in type.fields}
            is_array = getattr(type, "array_like", isinstance(type, inspect.NamedTupleType))
            return {"in this order": list(map(list, fields.items()))} if is_array else fields
        case inspect.UnionType():
            options = [shape(option) for option in type.types]
            is_plain = all(isinstance(option, str) for option in options)
            return " | ".join(options) if is_plain else {"any of": options}
        case inspect.EnumType():
            return " | ".join(repr(member.value) for member in type.cls)
        case inspect.LiteralType():
            return " | ".join(map(repr, type.values))
        case inspect.CollectionType():
            return [shape(type.item_type)]
        case inspect.TupleType():
            return {"in this order": [shape(item) for item in type.item_types]}
        case inspect.DictType():
            return {f"each {shape(type.key_type)}": shape(type.value_type)}
    return type.__class__.__name__.removesuffix("Type").lower()


@pytest.mark.parametrize("name", TYPES)
def test_what_is_stored_or_sent_keeps_its_shape(name):
    assert shape(inspect.type_info(TYPES[name])) == json.loads(PINNED.read_text())[name]


if __name__ == "__main__":
    lines = (f'"{name}": {json.dumps(shape(inspect.type_info(TYPES[name])))}' for name in TYPES)
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
