"""Work for jobs. Their processes import it, so it imports little."""

import os
import signal
import time

from edge.core.errors import BadInput
from edge.core.wording import notice
from edge.runtime import jobs


def until(path):
    try:
        while not path.exists():
            jobs.progress("Looking", 1, 2)
            time.sleep(0.02)
    finally:
        (path.parent / "cleared-up").touch()
    yield notice("ran", "{process} at {niceness}", process=os.getpid(), niceness=os.nice(0))


def fail():
    yield notice("half", "Half is done.")
    amount = notice("share", "{share:.1%}", share=0.125)
    raise BadInput("too_big", "it is {amount} too big", field="size", amount=amount)


def report(*lines):
    yield from lines


def die():
    os.kill(os.getpid(), signal.SIGKILL)
