"""Whether every acknowledged upload is stored exactly once, asked in two independent ways.

The appliance's totals must have risen by just these records and the closed bills, which holds only
if nothing else was uploading. And then, sent again, each record must be a duplicate.
"""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from firmware_sim.link import Json
from firmware_sim.stress.callers import Caller
from firmware_sim.stress.wire import FAILURES

PATIENCE_S, _SLOWEST_RATE = 30, 100  # records a second
_BATCH, _AT_ONCE, _RETRY_S = 400, 8, 0.5


class Sales(NamedTuple):
    records: int = 0
    revenue: int = 0


def worth(lines: Iterable[Json]) -> int:
    return sum(line["price"] * line["quantity"] for line in lines)


def send(callers: Sequence[Caller], which: Callable[[Caller], list[str]]) -> bool:
    """Whether every one of those records was answered in time."""

    async def every() -> None:
        room = asyncio.Semaphore(_AT_ONCE)
        records = sum(len(which(caller)) for caller in callers)
        async with asyncio.timeout(PATIENCE_S + records / _SLOWEST_RATE):
            await asyncio.gather(*(of(caller, room) for caller in callers))

    async def of(caller: Caller, room: asyncio.Semaphore) -> None:
        async with room:
            try:
                await caller.catch_up()
                await _send(caller, which(caller))
            finally:
                caller.wire.drop()

    with suppress(TimeoutError):
        asyncio.run(every())
        return True
    return False


async def _send(caller: Caller, ids: list[str]) -> None:
    while ids:
        with suppress(*FAILURES):
            reply = await caller.wire.exchange(caller.upload_of(ids[:_BATCH]))
            if reply.status == 200:
                caller.take_results(reply)
                ids = ids[_BATCH:]
                continue
        await asyncio.sleep(_RETRY_S)


def findings(callers: Sequence[Caller], before: Json, after: Json, billed: Sales) -> Iterator[str]:
    """What is wrong. `before` and `after` are the appliance's status."""
    histories = [statuses for caller in callers for statuses in caller.statuses.values()]
    if lost := sum(one.count("stored") > 1 or one[-1] == "stored" for one in histories):
        yield f"{lost:,} acknowledged records were stored again: they were lost, or are doubled."
    if refused := sum(bool(set(one) - {"stored", "duplicate"}) for one in histories):
        yield f"{refused:,} records were rejected, or called conflicts."
    for kind in ("sessions", "orders"):
        records = [one for c in callers if c.uploads == kind for one in c.counted]
        sent = Sales(len(records), worth(line for one in records for line in one["lines"]))
        if kind == "sessions":
            sent = Sales(sent.records + billed.records, sent.revenue + billed.revenue)
        risen = tuple(after[kind][total] - before[kind][total] for total in ("count", "revenue"))
        if risen != sent:
            yield (
                f"{sent.records:,} {kind} worth {sent.revenue:,} were acknowledged or billed, but "
                f"the totals rose by {risen[0]:,} and {risen[1]:,}. Was anything else uploading?"
            )
