from edge.db import Tx


def apply(tx: Tx) -> None:
    tx.executescript("""
        ALTER TABLE tickets ADD origin TEXT NOT NULL DEFAULT 'tablet';  -- or conflict, or menu
        ALTER TABLE tickets ADD session TEXT;  -- its id, if the tablet gave it
        -- The serial of the last session at its arrival. Its party's comes later.
        ALTER TABLE tickets ADD after_session INTEGER NOT NULL DEFAULT 0;
        UPDATE tickets SET after_session = (SELECT coalesce(max(serial), 0) FROM sessions);
        CREATE INDEX tickets_by_device ON tickets (device, serial);
        CREATE INDEX rounds_by_party ON tickets (device, session, serial) WHERE kind = 'order';
        CREATE INDEX tickets_with_allergies ON tickets (asked_at, device) WHERE excluded != '[]';
    """)
