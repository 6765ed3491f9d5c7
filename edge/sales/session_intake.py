"""A session's id belongs to its device. A manager's token may revise any device's."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import msgspec

from edge.access.model import Role
from edge.core.decoding import decode
from edge.core.settings import is_plausible
from edge.core.wording import short_list
from edge.db import Tx, changes
from edge.impressions.model import Sequence
from edge.impressions.sql import sequences
from edge.menu.sql import menus
from edge.sales.intake import Intake
from edge.sales.model.records import Session
from edge.sales.model.uploads import Feedback, Result, SessionUpload, Status, judge
from edge.sales.sql import sessions
from edge.sales.sql.sales import Arrival, Stored
from edge.sales.wording import SaleWording

_NOT_SERVED = "sequence_id: not served to this device for this session, so only its revenue counts"


class SessionIntake(Intake):
    kind = "session"

    def take(self, record: msgspec.Raw) -> Result:
        return self.take_upload(decode(record, SessionUpload, whole="record"))

    def take_upload(self, upload: SessionUpload) -> Result:
        owners = self.possible_owners(upload)
        if len(owners) != 1:
            return Result(upload.id, Status.CONFLICT, _why_unclear(list(owners.values())))
        ((owner, name),) = owners.items()
        earlier = sessions.find(self.tx, owner, upload.id)
        result = judge(upload, earlier.receipt.revisions if earlier else {})
        if result.status is not Status.STORED:
            return result
        # A correction changes what was sold, not what the party was shown or when it sat down.
        claimed = (earlier and earlier.record.sequence_id) or upload.sequence_id
        sequence = sequences.find(self.tx, owner, upload.id) if claimed else None
        if sequence and sequence.id != claimed:
            sequence = None
        session = self._session(upload, owner, sequence, earlier)
        note = f"Corrected by {self._sender.name}." if owner != self.device and earlier else None
        receipt = self.supersede(earlier, upload, upload.started_at, note)
        sessions.put(self.tx, session, receipt, sequence, margin(session, sequence))
        if note and earlier:
            wording = SaleWording(self.tx, self.settings, name)
            what = f"Corrected {wording.title(session)}."
            details = wording.differences(earlier.record, session)
            changes.log(self.tx, self.clocks.now, self._sender.name, what, details)
        return Result(upload.id, Status.STORED, _NOT_SERVED) if claimed and not sequence else result

    @cached_property
    def _sender(self) -> sessions.Sender:
        return sessions.sender(self.tx, self.device)

    def possible_owners(self, upload: SessionUpload) -> dict[int, str]:
        """The devices whose session this may be, with their names."""
        name, role = self._sender
        own = {self.device: name}
        if role != Role.MANAGER:
            return own
        holders = sessions.devices_with(self.tx, upload.id)
        served_to, session = sessions.served_as(self.tx, upload.sequence_id) or (self.device, "")
        if served_to != self.device:
            return {served_to: holders[served_to]} if session == upload.id else {}
        return holders if holders and upload.revision and self.device not in holders else own

    def _started_at(self, upload: SessionUpload, sequence: Sequence | None) -> datetime:
        if upload.started_at:
            return self.true_time(upload.started_at)
        # The first poll's time is no good if the Pi's clock has been shown to be wrong.
        trusted = self.clocks.now == self.clocks.arrived_at
        if sequence and trusted and is_plausible(sequence.served_at):
            return sequence.served_at
        return self.clocks.now - timedelta(seconds=upload.duration_s)

    def _session(
        self,
        upload: SessionUpload,
        owner: int,
        sequence: Sequence | None,
        earlier: Stored[Session] | None,
    ) -> Session:
        started_at = earlier.record.started_at if earlier else self._started_at(upload, sequence)
        served = sequence.menu if sequence else menus.in_force_at(self.tx, started_at)
        return Session(
            id=upload.id,
            lines=self.priced(upload, served, earlier),
            abandoned=upload.abandoned,
            device=owner,
            sequence_id=sequence.id if sequence else None,
            started_at=started_at,
            **about_the_visit(upload),
        )


def about_the_visit(upload: SessionUpload) -> dict[str, Any]:
    """The fields of a session, apart from what was sold, that each revision states anew."""
    stay = {"duration_s": upload.duration_s, "covers": upload.covers}
    return stay | {"hidden": upload.hidden or (), "feedback": upload.feedback or Feedback()}


def _why_unclear(owners: list[str]) -> str:
    if not owners:
        return "sequence_id: it was served for a session with another id"
    names = short_list(owners)
    return f"id: {names} each have a session with it; send that session's `sequence_id`"


def put_again(tx: Tx, session: Session, receipt: Arrival) -> None:
    """Under the next serial, so that learners, verdicts and head office follow."""
    served = sequences.find(tx, session.device, session.id) if session.sequence_id else None
    sessions.put(tx, session, receipt, served, margin(session, served))


def margin(session: Session, sequence: Sequence | None) -> int | None:
    """By the costs on the menu as it was served."""
    if sequence is None or not (served := sequence.menu).costed:
        return None
    return session.revenue - sum(line.cost(served) for line in session.lines)
