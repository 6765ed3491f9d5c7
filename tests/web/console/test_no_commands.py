"""The owner has no shell."""

import re

from tests.support import ROOT

WEB = ROOT / "edge" / "web"


def test_no_page_or_console_message_names_a_command_or_a_flag():
    files = [*WEB.glob("templates/**/*.html"), WEB / "console" / "messages.py"]
    named = r"\b(maitre|sudo|systemctl|journalctl) [a-z]|(?<![\w(-])--[a-z]"
    assert [file.name for file in files if re.search(named, file.read_text())] == [
        "rollouts.html"  # at head office, where the signing key is kept out of the console
    ]
