from edge.db import Tx


def apply(tx: Tx) -> None:
    # A refund tells head office whether its number is that of an order's copy, which is not sent.
    for change, row in (("INSERT", "NEW"), ("DELETE", "OLD")):
        tx.executescript(f"""
            CREATE TRIGGER send_refunds_on_{change.lower()} AFTER {change} ON order_copies
            WHEN (SELECT shares FROM restaurant) BEGIN
                INSERT INTO to_send SELECT 'order', business_day || '/' || number FROM orders
                WHERE number = 'refund:' || {row}.number;
            END;
        """)
    _note_former_records(tx)


def _note_former_records(tx: Tx) -> None:
    """A record that is stored anew gets a new serial, which hides that it is from before."""
    last = "(SELECT value ->> '{}' FROM fleet_notes WHERE name = 'shared')"
    unnoted = "NOT EXISTS (SELECT 1 FROM former_records WHERE kind = '{}' AND key = {})"
    order, session = "OLD.business_day || '/' || OLD.number", "NEW.device || '/' || NEW.id"
    tx.executescript(f"""
        CREATE TABLE former_records (  -- from before the store had its id
            kind TEXT NOT NULL,
            key TEXT NOT NULL,  -- as in the outbox
            is_own INTEGER NOT NULL,  -- it had not been sent yet, so it goes under the new id
            PRIMARY KEY (kind, key)
        ) STRICT, WITHOUT ROWID;
        CREATE TRIGGER note_former_order AFTER DELETE ON orders
        WHEN OLD.serial <= {last.format("order")} AND {unnoted.format("order", order)} BEGIN
            INSERT INTO former_records VALUES ('order', {order}, 0);
        END;
        CREATE TRIGGER note_former_session BEFORE INSERT ON sessions
        WHEN (SELECT serial FROM sessions WHERE device = NEW.device AND id = NEW.id)
            <= {last.format("session")} AND {unnoted.format("session", session)} BEGIN
            INSERT INTO former_records VALUES ('session', {session}, 0);
        END;
    """)
