"""A session's id belongs to its device."""

from datetime import datetime, timedelta

import msgspec

from edge.appliance.intake import Intake
from edge.restaurant.decoding import decode
from edge.restaurant.menu import Menu
from edge.restaurant.records import Session
from edge.restaurant.revisions import Result, Status, judge
from edge.restaurant.sequence import Sequence
from edge.restaurant.settings import is_plausible
from edge.restaurant.uploads import Feedback, SessionUpload
from edge.store import menus, sequences, sessions
from edge.store.sales import Stored

_NOT_SERVED = "sequence_id: not served to this device for this session, so only its revenue counts"


class SessionIntake(Intake):
    kind = "session"

    def take(self, record: msgspec.Raw) -> Result:
        upload = decode(record, SessionUpload, whole="record")
        earlier = sessions.find(self.db, self.device, upload.id)
        result = judge(upload, earlier.receipt.revisions if earlier else {})
        if result.status is not Status.STORED:
            return result
        # A correction changes what was sold, not what the party was shown or when it sat down.
        claimed = (earlier and earlier.record.sequence_id) or upload.sequence_id
        sequence = sequences.find(self.db, self.device, upload.id) if claimed else None
        if sequence and sequence.id != claimed:
            sequence = None
        session = self._session(upload, sequence, earlier)
        receipt = self.supersede(earlier, upload, upload.started_at)
        margin = _margin(session, sequence.menu) if sequence else None
        sessions.put(self.db, session, receipt, sequence, margin)
        return Result(upload.id, Status.STORED, _NOT_SERVED) if claimed and not sequence else result

    def _started_at(self, upload: SessionUpload, sequence: Sequence | None) -> datetime:
        if upload.started_at:
            return self.true_time(upload.started_at)
        # The first poll's time is no good if the Pi's clock has been shown to be wrong.
        trusted = self.clocks.now == self.clocks.arrived_at
        if sequence and trusted and is_plausible(sequence.served_at):
            return sequence.served_at
        return self.clocks.now - timedelta(seconds=upload.duration_s)

    def _session(
        self, upload: SessionUpload, sequence: Sequence | None, earlier: Stored[Session] | None
    ) -> Session:
        started_at = earlier.record.started_at if earlier else self._started_at(upload, sequence)
        served = sequence.menu if sequence else menus.in_force_at(self.db, started_at)
        return Session(
            id=upload.id,
            lines=self.priced(upload, served, earlier),
            abandoned=upload.abandoned,
            device=self.device,
            sequence_id=sequence.id if sequence else None,
            started_at=started_at,
            duration_s=upload.duration_s,
            covers=upload.covers,
            hidden=upload.hidden or (),
            feedback=upload.feedback or Feedback(),
        )


def _margin(session: Session, served: Menu) -> int | None:
    costs = (line.quantity * served.cost_of(line.item, line.unit_price) for line in session.lines)
    return session.revenue - sum(costs) if served.costed else None
