"""Handing over to a new signing key."""

from edge.core.errors import BadInput
from edge.db import Tx
from edge.fleet.office import releases, roster
from edge.fleet.office.controller import FleetController
from edge.fleet.signing import Envelope, Purpose, SigningKey, public_half
from edge.fleet.trust import Rotation, Trust, chain_in, rotation_in


def rotate(
    desk: FleetController, key: SigningKey, successor: SigningKey, retire: str, force: bool
) -> None:
    """Manifests are signed anew, for the stores that have yet to fetch them."""
    with desk.office.write() as tx:
        require_not_retired(desk, tx, key)
        require_not_retired(desk, tx, successor)
        if public_half(successor) == retire:
            raise BadInput(
                "the new key would be retired at once; run `maitre fleet keygen`", "--to"
            )
        if (stranded := distrusting(tx, key)) and not force:
            raise BadInput(
                f"nothing was changed, because key {public_half(key)[:8]} is not trusted at "
                f"{', '.join(stranded)}. With --force, those must join again with the new key."
            )
        rotation = Rotation(public_half(successor), (retire,), desk.last_number(tx))
        releases.add_rotation(tx, Envelope.seal(rotation, Purpose.ROTATION, key))
        retired = _retired(tx)
        for number, audience, envelope in releases.notices(tx):
            if envelope.key in retired:
                resigned = Envelope.seal(envelope.signed, Purpose.RELEASE, successor)
                releases.put_notice(tx, number, audience, resigned)
    desk.send()


def distrusting(tx: Tx, key: SigningKey) -> list[str]:
    """The stores that will not trust it, even once they have followed every rotation."""
    chain, members = releases.rotations(tx), roster.members(tx)
    sets = {member.health.keys for member in members.values()}
    trusting = {keys for keys in sets if public_half(key) in Trust(keys).following(chain).keys}
    return [store for store, member in members.items() if member.health.keys not in trusting]


def require_not_retired(desk: FleetController, tx: Tx, key: SigningKey) -> None:
    """It first takes over any rotations that only the broker knows, as after a restore."""
    ours, theirs = releases.rotations(tx), chain_in(desk.keeper.chain)
    if theirs[: len(ours)] == ours:
        for envelope in filter(rotation_in, theirs[len(ours) :]):
            releases.add_rotation(tx, envelope)
    if public_half(key) in _retired(tx):
        raise BadInput(f"key {public_half(key)[:8]} has been retired; use its successor")


def _retired(tx: Tx) -> set[str]:
    return {key for one in map(rotation_in, releases.rotations(tx)) if one for key in one.retire}
