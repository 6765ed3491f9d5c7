"""Threads give way to the event loop. Linux applies all of this to the calling thread alone."""

import os
from contextlib import suppress

_NICENESS = 10  # no lower, since such a thread holds a lock now and then


def never_interrupt() -> None:
    """It keeps its share of the core, but waits for its turn when it wakes.

    Each socket call lets go of the interpreter. On one core an ordinary thread would seize it every
    time, and a request would wait again and again to get it back.
    """
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def lower() -> None:
    """A request also takes the core from it at once."""
    never_interrupt()
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, 0, os.getpriority(os.PRIO_PROCESS, os.getpid()) + _NICENESS)
