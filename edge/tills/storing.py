"""A till's order as an upload. The till numbers no revisions, so the stored record tells which."""

from dataclasses import replace

import msgspec
from msgspec import structs

from edge.access import sql as access_sql
from edge.access.model import Role
from edge.core.clock import Clocks
from edge.core.clock_votes import agree
from edge.core.decoding import StatedTime
from edge.core.settings import Settings
from edge.db import Tx
from edge.lanes.model.lines import sold_lines
from edge.sales.intake import Batch
from edge.sales.model.roads import without_twin_mark
from edge.sales.model.uploads import OrderUpload, Revisions, fingerprint
from edge.sales.sql import order_search
from edge.tills import sql
from edge.tills.model.orders import Sale, ids_from


def batch(settings: Settings, sale: Sale, tx: Tx) -> Batch:
    """Empty if the sale is stored just so."""
    device, clocks = access_sql.device_id(tx, sql.DEVICE, Role.BOARD), _clocks(tx, settings, sale)
    id, revisions = _place(tx, settings, sale, device, clocks)
    latest = max(revisions, default=0)
    upload = OrderUpload(
        id=id,
        lines=tuple(sold_lines(sale.lines)),
        stated_revision=latest,
        stated_abandoned=sale.abandoned,
        at=StatedTime(sale.at.isoformat()),
        lane=sale.lane,
    )
    if fingerprint(upload) == revisions.get(latest):
        return Batch(device, clocks, [])
    upload = structs.replace(upload, stated_revision=latest + bool(revisions))
    return Batch(device, clocks, [msgspec.Raw(msgspec.json.encode(upload, enc_hook=str))])


def _clocks(tx: Tx, settings: Settings, sale: Sale) -> Clocks:
    """The till's time is not corrected if its export has the order at that time."""
    found = order_search.on_day(tx, without_twin_mark(sale.id), settings.business_day(sale.at))
    times = (copy.order.at for _, copy in found if copy.import_id)
    is_exported = any(at and agree(at, sale.at) for at in times)
    return replace(sale.clocks, sent_at=None) if is_exported else sale.clocks


def _place(
    tx: Tx, settings: Settings, sale: Sale, device: int, clocks: Clocks
) -> tuple[str, Revisions]:
    """Its id, and its revisions so far. An order that is not in memory may have taken the id."""
    days = {settings.business_day(at) for at in (sale.at, clocks.true_time(sale.at))}
    found = (order_search.on_day(tx, without_twin_mark(sale.id), day) for day in sorted(days))
    own = [copy for records in found for _, copy in records if copy.device == device]
    same = {c.key.number: c.receipt.revisions for c in own if c.receipt.stated_at == sale.at}
    day = settings.business_day(clocks.true_time(sale.at))
    taken = {copy.key.number for copy in own if copy.order.business_day == day}
    id = next(id for id in ids_from(sale.id) if id in same or id not in taken)
    return id, same.get(id, {})
