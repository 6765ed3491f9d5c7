"""Messages to systemd, as sd_notify(3) describes them."""

import logging
import socket

_MORE_TIME_S = 120  # as much as a start has in maitre.service

log = logging.getLogger(__name__)


def tell(address: str, state: str) -> None:
    """`address` is the value of NOTIFY_SOCKET."""
    address = address.replace("@", "\0", 1) if address[0] == "@" else address
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(state.encode(), address)
    except OSError as error:
        log.error("Could not reach systemd: %s", error)


def ask_for_time(address: str | None) -> None:
    """It puts off the timeouts of both the start and the watchdog."""
    if address:
        tell(address, f"EXTEND_TIMEOUT_USEC={_MORE_TIME_S * 10**6}")
