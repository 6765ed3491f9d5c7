"""Each message is sent by a child process.

So apprise takes none of the server's memory, and a receiver that never finishes can be cut off.
"""

import subprocess
import sys
from collections.abc import Callable

import msgspec

from edge.alerts.model import messages
from edge.alerts.model.messages import Message, Sender
from edge.alerts.model.receivers import Address
from edge.core.errors import BadInput

TIMEOUT_S = 60.0
_COMMAND = [sys.executable, "-P", "-m", "edge.alerts.courier"]

Send = Callable[[Address, Message], str | None]


def send(address: Address, message: Message) -> str | None:
    """Why it did not arrive, if it did not. Never in words that give the address away."""
    job = msgspec.json.encode((address, message))
    try:
        child = subprocess.run(_COMMAND, input=job, capture_output=True, timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        return "it did not answer in time"
    except OSError as error:
        return f"the program that sends alerts could not start ({error.strerror})"
    if child.returncode:
        return f"the program that sends alerts failed (status {child.returncode})"
    return child.stdout.decode().strip() or None


def send_test(address: Address, sender: Sender) -> None:
    if why := send(address, messages.for_a_test(sender)):
        raise BadInput(
            "alert_undelivered", "{to}: the test did not arrive: {why}", to=str(address), why=why
        )
