"""What stores have learned about dishes and positions, on its way up and down.

Up goes a sharing store's own summary, and down the signed sum of them. Nothing depends on either,
so a store that gets none starts as a lone one does.
"""

from typing import Literal

from msgspec import Struct

from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.reports import Moment, parsed
from edge.sequencing.model.choice.sharing import Summary

# A store takes a warm start until it has this many sessions, and contributes from then on.
# So it never gets its own sessions back.
NEW_SESSIONS = 500


class Learned(Struct, frozen=True):
    """A change in what a summary's numbers mean needs a new `format`."""

    format: Literal[1]
    at: Moment
    summary: Summary


def signed_by(keys: frozenset[str], payload: bytes) -> Learned | None:
    envelope = parsed(payload, Envelope)
    if envelope and envelope.key in keys and envelope.is_genuine(Purpose.WARM_START):
        return parsed(envelope.signed, Learned)
    return None
