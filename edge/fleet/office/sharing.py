"""Adding up what the sharing stores have learned, and signing it for the new ones."""

import secrets
from datetime import timedelta

import msgspec

from edge.core.settings import now
from edge.fleet import signing, topics, warm_start
from edge.fleet.broker import Broker
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.link import Link
from edge.fleet.office import collected
from edge.fleet.office.database import Office
from edge.fleet.reports import parsed
from edge.fleet.signing import SigningKey
from edge.fleet.topics import ANY_STORE, EVERY_STORE, Leaf
from edge.fleet.warm_start import Learned
from edge.sequencing.model.choice import sharing
from edge.sequencing.model.choice.sharing import Summary

_FRESH = timedelta(days=7)
_DOWN = topics.of(EVERY_STORE, Leaf.WARM_START)


def publish(office: Office, broker: Broker, key: SigningKey, if_stale: bool) -> Summary | None:
    """What was published, if anything. With no store to learn from, the last one is withdrawn."""
    with Link(broker, name := f"maitre-office-{secrets.token_hex(4)}") as link:
        current = _retained(link, name, _DOWN).get(EVERY_STORE, b"")
        last = warm_start.signed_by(frozenset([signing.public_half(key)]), current)
        if if_stale and last and now() - _FRESH < last.at <= now():
            return None
        with office.read() as tx:
            members = collected.members(tx)
        summaries = [
            learned.summary
            for store, sent in _retained(link, name, topics.of(ANY_STORE, Leaf.LEARNED)).items()
            if store in members and members[store].health.waiting is not None
            if (learned := parsed(sent, Learned)) and sharing.is_plausible(learned.summary)
        ]
        summary, payload = sharing.pooled(summaries) if summaries else None, b""
        if summary:
            envelope = Envelope.seal(Learned(1, now(), summary), Purpose.WARM_START, key)
            payload = msgspec.json.encode(envelope)
        if payload or current:
            link.publish(_DOWN, payload, retain=True)
            link.flush()
    return summary


def _retained(link: Link, name: str, topic: str) -> dict[str, bytes]:
    """By store."""
    link.subscribe(topic)
    link.settle(topics.office_echo(name))
    link.unsubscribe(topic)
    found = ((topics.store_and_leaf(message.topic), message) for message in link.receive(0))
    return {where[0]: message.payload for where, message in found if where}
