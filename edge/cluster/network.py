"""An engine's network: a cluster's address must answer, and a local run gets loopback alone.

Ray listens on every interface, and both it and Java look up the host's name. No setting stops
either, so a local run gets a network namespace, in which the host is called `localhost`.
"""

import fcntl
import os
import pickle
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from edge.core.errors import BadInput, MaitreError, NeedsRepair
from edge.core.wording import Notice

_PATIENCE_S = 5
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1
T = TypeVar("T")


def require_answer(address: str, engine: str) -> None:
    """`address` is `HOST:PORT`, or several with commas, of which one must answer.

    Both engines would wait for minutes on a cluster that is not there.
    """
    problem: object = None
    for host in address.split(","):
        try:
            parts = urlsplit(f"//{host}")
            if not (parts.hostname and parts.port):
                raise ValueError("it needs a host and a port")
            socket.create_connection((parts.hostname, parts.port), _PATIENCE_S).close()
        except (OSError, ValueError) as error:
            problem = error
        else:
            return
    raise BadInput(
        "engine_unreachable",
        "nothing answers at {address} ({detail})",
        address=address,
        detail=str(problem),
        engine=engine,
    )


def call_sealed(job: Callable[[], T]) -> T:
    """In a child process whose only network is its own loopback. Job and result must pickle."""
    with tempfile.TemporaryDirectory() as folder:
        (message := Path(folder, "message")).write_bytes(pickle.dumps(job))
        # In a session of its own, Ctrl-C reaches it just once: as the end of its input.
        child = subprocess.Popen(
            [*_unshare(), sys.executable, "-P", "-m", __spec__.name, message],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        try:
            status = child.wait()
        finally:
            child.communicate()
        if status:
            raise MaitreError(
                "local_run_failed", "the local run ended with status {status}", status=status
            )
        outcome: T | MaitreError | OSError = pickle.loads(message.read_bytes())
    if isinstance(outcome, MaitreError | OSError):
        raise outcome
    return outcome


def require_namespaces(remedy: Notice) -> None:
    try:
        subprocess.run([*_unshare(), "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        raise NeedsRepair(
            "no_network_namespace",
            "a local run needs a network namespace, which `unshare` cannot make here; {remedy}",
            remedy=remedy,
        ) from None


def _unshare() -> list[str]:
    return ["unshare", "--net", "--uts", *(["--map-root-user"] if os.geteuid() else [])]


def _interrupt_when_parent_ends() -> None:
    os.read(0, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _run_child(message: Path) -> None:
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    socket.sethostname("localhost")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_interrupt_when_parent_ends, daemon=True).start()
    try:
        outcome = pickle.loads(message.read_bytes())()
    except (MaitreError, OSError) as error:
        outcome = error
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    message.write_bytes(pickle.dumps(outcome))


if __name__ == "__main__":
    _run_child(Path(sys.argv[1]))
