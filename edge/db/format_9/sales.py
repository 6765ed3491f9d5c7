"""Editions of the sales, and the copies of an order. See editions.py and copies.py."""

from edge.db import Tx

_SHOWN = """since <= (SELECT edition FROM editions)
    AND (until IS NULL OR until > (SELECT edition FROM editions))"""
_KEPT = """serial, id, number, business_day, device, import_id, revisions, received_at, sent_at,
    stated_at, at, lane, weather, temperature_c, in_adding_order, abandoned, revenue, is_refund,
    voided"""


def apply(tx: Tx) -> None:
    triggers = [
        sql
        for (sql,) in tx.execute(
            """SELECT sql FROM sqlite_schema
               WHERE type = 'trigger' AND tbl_name IN ('orders', 'order_lines')"""
        ).fetchall()
    ]
    _make_orders_anew(tx)
    tx.executescript(";\n".join(triggers))
    tx.executescript("""
        CREATE TABLE editions (
            id INTEGER PRIMARY KEY CHECK (id = 1),
            edition INTEGER NOT NULL,  -- a row is shown from its `since` to before its `until`
            is_open INTEGER NOT NULL,  -- rows that are not shown may exist
            is_drafting INTEGER NOT NULL,  -- only ever inside a transaction
            is_stale INTEGER NOT NULL,  -- a row that the draft replaces has changed meanwhile
            version INTEGER NOT NULL,  -- rises when orders come or go other than by new serials
            moving_ids TEXT  -- JSON: _Move in edge/db/item_ids.py, while one is under way
        ) STRICT;
        INSERT INTO editions SELECT 1, 0, 0, 0, 0, coalesce(max(id), 0), NULL FROM imports;

        CREATE TABLE order_copies (  -- what each road says of an order that came by several
            serial INTEGER PRIMARY KEY AUTOINCREMENT,
            order_number TEXT NOT NULL,  -- this and the next are the key in `orders`
            order_day TEXT NOT NULL,
            number TEXT NOT NULL,  -- this and the next are the copy's own
            business_day TEXT NOT NULL,
            device INTEGER REFERENCES devices,
            import_id INTEGER REFERENCES imports,
            doubt TEXT,  -- why it is held back, if it is
            revenue INTEGER NOT NULL,
            stored TEXT NOT NULL,  -- JSON: _Packed in edge/sales/sql/copies.py
            since INTEGER NOT NULL DEFAULT 0,
            until INTEGER
        ) STRICT;
        CREATE INDEX copies_by_order ON order_copies (order_number, order_day);
        CREATE INDEX copies_by_number ON order_copies (number, business_day);
        CREATE INDEX copies_by_import ON order_copies (import_id);
        CREATE INDEX held_copies ON order_copies (number, order_number, order_day)
            WHERE doubt NOT NULL;
        CREATE INDEX held_by_total ON order_copies (doubt, revenue) WHERE doubt NOT NULL;

        ALTER TABLE imports ADD since INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE imports ADD until INTEGER;
        ALTER TABLE reductions ADD since INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE reductions ADD until INTEGER;
        CREATE INDEX reductions_by_refund ON reductions (refund, refund_day) WHERE refund NOT NULL;
        ALTER TABLE sessions ADD since INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX imported_sessions ON sessions (since) WHERE since > 0;
        CREATE VIEW booked_sessions AS
            SELECT * FROM sessions WHERE since <= (SELECT edition FROM editions);
    """)
    for table in ("orders", "order_copies", "reductions", "imports"):
        tx.executescript(f"""
            CREATE VIEW booked_{table} AS SELECT * FROM {table} WHERE {_SHOWN};
            CREATE INDEX ending_{table} ON {table} (until) WHERE until NOT NULL;
            CREATE TRIGGER outdate_draft_of_{table} AFTER DELETE ON {table}
            WHEN OLD.until > (SELECT edition FROM editions) BEGIN
                UPDATE editions SET is_stale = 1;
            END;
        """)
    tx.executescript("""
        CREATE TRIGGER outdate_draft_by_copy AFTER INSERT ON order_copies WHEN EXISTS (
            SELECT 1 FROM orders WHERE number = NEW.order_number AND business_day = NEW.order_day
            AND until > (SELECT edition FROM editions)
        ) BEGIN
            UPDATE editions SET is_stale = 1;
        END;

        -- In place of a unique key, since a draft's row may stand beside the one that is shown.
        CREATE TRIGGER replace_order BEFORE INSERT ON orders
        WHEN (SELECT NOT is_drafting AND NEW.since <= edition FROM editions) BEGIN
            DELETE FROM orders WHERE number = NEW.number AND business_day = NEW.business_day
                AND since <= (SELECT edition FROM editions);
        END;
    """)


def _make_orders_anew(tx: Tx) -> None:
    """SQLite cannot drop a table's unique key in place."""
    tx.executescript(f"""
        CREATE TABLE new_orders (
            serial INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL,
            number TEXT NOT NULL,
            business_day TEXT NOT NULL,
            device INTEGER REFERENCES devices,
            import_id INTEGER REFERENCES imports,
            revisions TEXT NOT NULL,
            received_at TEXT NOT NULL,
            sent_at TEXT,
            stated_at TEXT,
            at TEXT,
            lane TEXT,
            weather TEXT,
            temperature_c REAL,
            in_adding_order INTEGER NOT NULL,
            abandoned INTEGER NOT NULL,
            revenue INTEGER NOT NULL,
            is_refund INTEGER NOT NULL DEFAULT 0,
            voided TEXT NOT NULL DEFAULT '[]',
            road TEXT NOT NULL DEFAULT 'till',  -- till, cashier or export
            has_prices INTEGER NOT NULL DEFAULT 1,  -- or else its amounts are the menu's
            since INTEGER NOT NULL DEFAULT 0,
            until INTEGER
        ) STRICT;
        CREATE TABLE new_order_lines (
            serial INTEGER NOT NULL REFERENCES new_orders ON DELETE CASCADE,
            line INTEGER NOT NULL,
            item TEXT NOT NULL,
            quantity INTEGER NOT NULL,
            amount INTEGER NOT NULL,
            PRIMARY KEY (serial, line)
        ) STRICT, WITHOUT ROWID;
        INSERT INTO sqlite_sequence SELECT 'new_orders', seq FROM sqlite_sequence
            WHERE name = 'orders';
        INSERT INTO new_orders ({_KEPT}, road) SELECT {_KEPT}, CASE
            WHEN device IS NULL THEN 'export'
            WHEN length(id) BETWEEN 14 AND 21 AND id NOT GLOB '*[^0-9a-z]*' AND id GLOB '*[g-z]*'
            THEN 'cashier' ELSE 'till' END FROM orders;
        INSERT INTO new_order_lines SELECT * FROM order_lines;
        DROP TABLE order_lines;
        DROP TABLE orders;
        ALTER TABLE new_orders RENAME TO orders;
        ALTER TABLE new_order_lines RENAME TO order_lines;

        CREATE INDEX orders_by_number ON orders (number, business_day);
        CREATE INDEX orders_by_time ON orders (business_day, at);
        CREATE INDEX orders_by_road ON orders (road, business_day, at);
        CREATE INDEX orders_by_import ON orders (import_id) WHERE import_id NOT NULL;
        CREATE INDEX orders_as_stated ON orders (number, stated_at) WHERE stated_at IS NOT NULL;
        CREATE INDEX undated_orders ON orders (revenue) WHERE business_day = '';
        CREATE INDEX refunds ON orders (business_day) WHERE is_refund;
    """)
