from contextlib import contextmanager
from itertools import count

import pytest


@pytest.fixture
def between_batches(monkeypatch):
    """Makes an import write one record a batch, and calls `act(n)` before its nth batch."""

    def hook(act):
        from edge.sales.booking import drafts

        numbers = count()

        @contextmanager
        def batch(draft):
            act(next(numbers))
            with plain(draft) as tx:
                yield tx

        plain = getattr(drafts.Draft.batch, "plain", drafts.Draft.batch)
        batch.plain = plain
        monkeypatch.setattr(drafts, "BATCH_S", 0)
        monkeypatch.setattr("edge.sales.booking.bulk._ROWS_AT_ONCE", 1)
        monkeypatch.setattr(drafts.Draft, "batch", batch)

    return hook
