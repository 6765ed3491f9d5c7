"""Appliances that are killed at a chosen step."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from subprocess import PIPE

from tests.support import ROOT

# For each line of input, an appliance that is killed at the given call of a function, as it enters
# or leaves it. They are forks of one process, so that the imports are done once.
DOOMED = """
import itertools, os, pathlib, pkgutil, sys, time
from edge.app.appliance import Appliance
from edge.db.database import Db
from edge.fleet.member import agent, uploader
from edge.suggesting import self_test
agent._TICK_S, uploader.FIRST_TIMEOUT_S, uploader.PAUSE_S = 0.02, 0.3, 0.05
self_test.verify = lambda bundle: None
while (step := sys.stdin.readline()) and (child := os.fork()):
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
target, when, nth = step.split() or sys.exit()
owner, name = target.rsplit(".", 1)
real, calls = getattr(owner := pkgutil.resolve_name(owner), name), itertools.count(1)
def doomed(*arguments, **more):
    is_last = next(calls) == int(nth)
    result = None if is_last and when == "before" else real(*arguments, **more)
    return os.kill(os.getpid(), 9) if is_last else result
setattr(owner, name, doomed)
Appliance(Db(pathlib.Path(sys.argv[1]))).start()
time.sleep(30)
os._exit(0)
"""
MEMBER = "edge.fleet.member"


@contextmanager
def doomed(folder):
    """Gives a function that runs an appliance on the folder until it is killed at that step."""
    command = [sys.executable, "-c", DOOMED, folder]
    with subprocess.Popen(command, cwd=ROOT, text=True, stdin=PIPE, stdout=PIPE) as parent:

        def kill_at(step):
            print(*step, file=parent.stdin, flush=True)
            assert int(parent.stdout.readline()) == -signal.SIGKILL, step

        yield kill_at
