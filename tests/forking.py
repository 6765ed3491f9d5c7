"""Runs `python -m edge` in a fork of a process that has done the imports already.

The command is still a process of its own, with its own streams, folder, environment and exit code.
Run as a program, this module is the parent of those forks.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

# Commands import these late, since they are slow to import.
_TRAINING = ("edge.training.pipeline", "torch._dynamo", "torch.onnx._internal.exporter._compat")
_LIBRARIES = {"train": _TRAINING, "evaluate": _TRAINING}
# Python and the libraries read these only as they start.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "OMP_", "OPENBLAS_")
_REQUEST_BYTES = 2**20
# Enough for planted pairs. tests/training proves the default recipe.
BRIEF_RECIPE = {"batch": 64, "passes": 4}


def run(arguments, *, input=None, cwd=None, env=None):
    """As `subprocess.run` does, with the output captured as text."""
    env = dict(os.environ if env is None else env)
    at_start = frozenset(pair for pair in env.items() if pair[0].startswith(_READ_AT_START))
    parent, turn = _parent(_LIBRARIES.get(arguments[0], ()), at_start)
    request = {"arguments": arguments, "cwd": str(Path(cwd or ".").absolute()), "env": env}
    with ExitStack() as stack, turn:
        streams = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
        streams[0].write(input or "")
        streams[0].seek(0)
        socket.send_fds(parent, [json.dumps(request).encode()], [s.fileno() for s in streams])
        answer = parent.recv(16)
        assert answer, "the forks' parent has ended"
        for stream in streams:
            stream.seek(0)
        return subprocess.CompletedProcess(arguments, int(answer), *(s.read() for s in streams[1:]))


@cache
def _parent(libraries, at_start):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    env = {name: value for name, value in os.environ.items() if not name.startswith(_READ_AT_START)}
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(theirs.fileno()), *libraries],
            pass_fds=[theirs.fileno()],
            cwd=Path(__file__).parent.parent,
            env=env | dict(at_start),
            stdin=subprocess.DEVNULL,
        )
    atexit.register(lambda: (ours.close(), process.wait()))
    return ours, threading.Lock()


def _fork_for_each_request(tests):
    """It returns only in a fork, with that fork's request and streams."""
    from edge.cli.main import maitre

    while (received := socket.recv_fds(tests, _REQUEST_BYTES, 3))[0]:
        request, streams = json.loads(received[0]), received[1]
        with suppress(Exception):  # the fork meets the same fault, and its test shows it
            maitre.get_command(maitre.context_class(maitre), request["arguments"][0])
        gc.freeze()  # or the fork would copy every page as it collects
        if not (child := os.fork()):
            return request, streams
        for stream in streams:
            os.close(stream)
        tests.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def _main(descriptor, *libraries):
    from edge.runtime import jobs

    # The test waits for a job, which would get a tenth of a core beside the other workers.
    jobs._NICENESS = 0
    for library in libraries:
        importlib.import_module(library)
    if libraries:
        vars(sys.modules["edge.training.pipeline"].RECIPE).update(BRIEF_RECIPE)
    with socket.socket(fileno=int(descriptor)) as tests:
        request, streams = _fork_for_each_request(tests)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    sys.argv[1:] = request["arguments"]
    runpy.run_module("edge", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _main(*sys.argv[1:])
