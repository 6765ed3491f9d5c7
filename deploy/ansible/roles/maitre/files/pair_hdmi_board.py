#!/usr/bin/python3
"""Waits for the appliance, and writes the page that opens the board with a token that works.

The token is in a file, because any user can read a program's arguments.
"""

import html
import os
import shutil
import subprocess
import time
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path

APPLIANCE = "127.0.0.1:8080"
PAGE = Path("/etc/maitre/hdmi-board.page")
TOKEN = Path("/etc/maitre/hdmi-board.token")
START = Path("/run/hdmi-board/start.html")


def is_accepted(token: str) -> bool:
    while True:
        try:
            connection = HTTPConnection(APPLIANCE, timeout=10)
            connection.request("GET", "/v1/weather", headers={"Authorization": f"Bearer {token}"})
            status = connection.getresponse().status
        except (OSError, HTTPException):
            status = HTTPStatus.SERVICE_UNAVAILABLE
        if status in (HTTPStatus.OK, HTTPStatus.UNAUTHORIZED):
            return status == HTTPStatus.OK
        time.sleep(1)


os.umask(0o077)
# A power cut can leave any bytes in a file that was being written.
token = TOKEN.read_text("ascii", "ignore").strip() if TOKEN.exists() else ""
if not (token.isprintable() and is_accepted(token)):
    pair = ["/usr/local/bin/maitre", "device", "add", "hdmi", "--role", "board"]
    TOKEN.write_text(token := subprocess.check_output(pair, text=True).strip())
    while not is_accepted(token):  # the appliance takes a moment to notice
        time.sleep(0.2)
address = html.escape(f"http://{APPLIANCE}{PAGE.read_text().strip()}#token={token}")
START.write_text(f'<meta http-equiv="refresh" content="0; url={address}">')
shutil.chown(START, "hdmi-board")
