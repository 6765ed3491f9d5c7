"""Passing on what the tables do. It shares their transaction, so no crash can part the two."""

from edge.bills.model.tickets import Event, EventKind
from edge.bills.sql import bills
from edge.db import Tx
from edge.kitchen.model import cards, slips
from edge.kitchen.sql import printers, warnings
from edge.menu.model.rules import Station
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot


def announce(config: ConfigSnapshot[MenuConfig], tx: Tx, event: Event) -> None:
    setups, ticket, stations = printers.setups(tx), event.ticket, list(Station)
    if not setups and event.kind is not EventKind.ALLERGY:
        return
    bill = bills.by_id(tx, ticket.bill) if ticket.bill else None
    if event.kind is EventKind.ALLERGY:
        stations = cards.stations_to_warn(ticket, bill.rounds if bill else [])
        for station in stations:
            warnings.add(tx, ticket.serial, station)
    for station in stations:
        card = cards.card_of(ticket, station, also_avoids=bill.avoided if bill else ())
        if slip := slips.slip_for(event, card, config.current.settings):
            for id in (id for id, setup in setups.items() if station in setup.stations):
                printers.enqueue(tx, id, slip, event.at)
