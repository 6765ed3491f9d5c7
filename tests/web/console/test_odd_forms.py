"""Every page and form of the console, with values that no browser would send."""

import logging
import random

import msgspec
import pytest

from edge.web.http.routes import ROUTES
from tests.support import line, order, session

# These reach other machines, start long work, or end the sign-in.
LEFT_OUT = ("alerts/", "import/till", "model/train", "backup", "password", "logins")
LIKELY = ["1", "2", "burger", "mains", "true", "tablet", "9.50", "2026-03-01", "{}", "[]", ""]
ODD = ["0", "-1", "9" * 30, "1e400", "NaN", "٣", "\0", "../x", "<b>", "x" * 300, "9999-12-31"]
ODD += ["0001-01-01", '{"a": [1]}', "[null]", "null", " "]
TRIES = 12


@pytest.mark.slow
@pytest.mark.usefixtures("unreachable_printers")
def test_no_field_causes_a_server_error(owner, tablet, board, caplog):
    ticket = {"id": "1", "kind": "order", "session": "1", "lines": [line("cola")]}
    tablet.call("POST", "/v1/tickets", ticket)
    tablet.upload("sessions", session("2"))
    board.upload("orders", order())
    dice, csrf, statuses = random.Random(0), owner.csrf, set()
    pages = [r for r in ROUTES if r.rule.startswith("/console") and "form" in r.hints]
    for page in sorted(pages, key=lambda page: (page.method, page.rule)):
        if page.method == "POST" and page.rule.removeprefix("/console/").startswith(LEFT_OUT):
            continue
        names = [field.name for field in msgspec.structs.fields(page.hints["form"])]
        for _ in range(TRIES):
            fields = {name: dice.choice(dice.choice([LIKELY, ODD, [""]])) for name in names}
            where = "data" if page.method == "POST" else "query_string"
            sent = {where: fields | {"csrf": csrf}}
            status = owner.http.open(page.rule, method=page.method, **sent).status_code
            assert status < 500, (page.rule, fields, caplog.text[-1500:])
            statuses.add(status)
    assert {200, 303, 422} <= statuses
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []
