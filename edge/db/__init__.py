"""SQLite: connections, the one writer, the schema, and what features share in it."""

import sys

# sqlite-utils imports pandas wherever it is installed, which would double a command's start.
if _hides_pandas := "pandas" not in sys.modules:
    sys.modules["pandas"] = None  # type: ignore[assignment]
try:
    from edge.db.database import Db
    from edge.db.values import Tx
finally:
    if _hides_pandas:
        del sys.modules["pandas"]

__all__ = ["Db", "Tx"]
