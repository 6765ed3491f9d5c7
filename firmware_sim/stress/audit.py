"""Whether every acknowledged upload is stored exactly once, asked in two independent ways.

Sent again, each record must be a duplicate. And the appliance's totals must have risen by just
these records, which holds only if nothing else was uploading.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress

from firmware_sim.link import Json
from firmware_sim.stress.callers import Caller
from firmware_sim.stress.wire import FAILURES

_BATCH, _AT_ONCE, _RETRY_S = 400, 8, 0.5


async def send_again(callers: Sequence[Caller], patience_s: float) -> None:
    """First what still waits, then everything."""
    room = asyncio.Semaphore(_AT_ONCE)

    async def of(caller: Caller) -> None:
        async with room:
            await _send(caller, caller.waiting)
            await _send(caller, list(caller.records))
            caller.is_audited = True
            caller.wire.drop()

    with suppress(TimeoutError):
        async with asyncio.timeout(patience_s):
            await asyncio.gather(*map(of, callers))


async def _send(caller: Caller, ids: list[str]) -> None:
    while ids:
        with suppress(*FAILURES):
            reply = await caller.wire.exchange(caller.upload_of(ids[:_BATCH]))
            if reply.status == 200:
                caller.take_results(reply)
                ids = ids[_BATCH:]
                continue
        await asyncio.sleep(_RETRY_S)


def findings(callers: Sequence[Caller], before: Json, after: Json) -> Iterator[str]:
    """What is wrong. `before` and `after` are the appliance's status."""
    if unasked := sum(len(caller.records) for caller in callers if not caller.is_audited):
        yield f"{unasked:,} records could not be checked, as their uploads were not answered."
        return
    histories = [statuses for caller in callers for statuses in caller.statuses.values()]
    if lost := sum(one.count("stored") > 1 or one[-1] == "stored" for one in histories):
        yield f"{lost:,} acknowledged records were stored again: they were lost, or are doubled."
    if refused := sum(bool(set(one) - {"stored", "duplicate"}) for one in histories):
        yield f"{refused:,} records were rejected, or called conflicts."
    for kind in ("sessions", "orders"):
        records = [one for c in callers if c.uploads == kind for one in c.records.values()]
        sent = len(records), sum(line["price"] for one in records for line in one["lines"])
        risen = tuple(after[kind][total] - before[kind][total] for total in ("count", "revenue"))
        if risen != sent:
            yield (
                f"{sent[0]:,} {kind} worth {sent[1]:,} were acknowledged, but the totals rose by "
                f"{risen[0]:,} and {risen[1]:,}. Was anything else uploading?"
            )
