from edge.db import Tx


def apply(tx: Tx) -> None:
    tx.executescript("""
        CREATE TABLE revocations (  -- tokens, passwords and imports that no restore may bring back
            serial INTEGER PRIMARY KEY,
            mark BLOB NOT NULL UNIQUE  -- see edge/db/revocations.py
        ) STRICT;

        -- JSON: what a manager must check after a restore or a repair, as sentences
        ALTER TABLE restaurant ADD to_review TEXT NOT NULL DEFAULT '[]';
    """)
