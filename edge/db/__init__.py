"""SQLite: connections, the one writer, the schema, and what features share in it."""

import sys
from typing import TypeAlias

# sqlite-utils imports pandas wherever it is installed, which would double a command's start.
if _hides_pandas := "pandas" not in sys.modules:
    sys.modules["pandas"] = None  # type: ignore[assignment]
try:
    from sqlite_utils import Database
finally:
    if _hides_pandas:
        del sys.modules["pandas"]

# A connection, as `Db.read` and `Db.write` lend it: inside a transaction.
Tx: TypeAlias = Database
