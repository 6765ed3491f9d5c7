"""An owner sets up alerts in the console."""

import re

import pytest

from edge.alerts import courier, sending, storing
from tests.alerts import stand_ins
from tests.support import words_in

PAGE = "/console/alerts"


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setattr(sending, "send", courier.deliver)


def test_a_receiver_is_added_once_its_test_arrives_and_its_address_never_shows(stocked, start):
    appliance = start()
    owner, waiter = appliance.person("manager"), appliance.person("staff")
    with stand_ins.hook() as hook, stand_ins.mail_server() as mail:
        assert waiter.post(f"{PAGE}/webhook", url=hook.url).status_code == 403
        hook.status = 404
        assert "status 404" in words_in(owner.post(f"{PAGE}/webhook", url=hook.url))
        assert "Nobody yet" in owner.text(PAGE)
        hook.status = 204
        for _ in range(2):
            owner.submit(f"{PAGE}/webhook", url=hook.url)
        fields = {"server": "127.0.0.1", "port": mail.port, "security": "none", "login": "me"}
        owner.submit(f"{PAGE}/email", recipient="ana@x.example", password="s3cret", **fields)
        first, _ = storing.setup(stocked.folder).receivers
        owner.submit(f"{PAGE}/test", id=first)
    assert (len(hook.got), [each["To"] for each in mail.got]) == (4, ["ana@x.example"])

    shown = "".join(owner.http.get(path).text for path in (PAGE, "/console/changes"))
    assert not re.search("s3cret|ana@", shown + "".join(stocked.dump()))
    assert shown.count("Added a receiver of alerts") == 2
    assert "Webhook at" not in owner.submit(f"{PAGE}/remove", id=first)
    assert "no such receiver" in words_in(owner.post(f"{PAGE}/test", id=first))
