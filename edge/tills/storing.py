"""A till's order as an upload. The till numbers no revisions, so the stored record tells which."""

from dataclasses import replace
from datetime import datetime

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
from edge.sales.sql import copies, order_search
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
    day = settings.business_day(clocks.true_time(sale.at))
    found = order_search.on_day(tx, without_twin_mark(sale.id), day)
    taken = {copy.key.number for _, copy in found if copy.device == device}
    places = ((id, _revisions(tx, id, sale.at)) for id in ids_from(sale.id))
    return next((id, revisions) for id, revisions in places if revisions or id not in taken)


def _revisions(tx: Tx, id: str, stated: datetime) -> Revisions:
    if booked := copies.as_stated(tx, id, stated):
        return booked.row.receipt.revisions
    found = order_search.copy_as_stated(tx, id, stated)
    return found[1].receipt.revisions if found else {}
