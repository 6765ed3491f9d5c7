"""What people type as an address, and what then arrives."""

import json
from datetime import UTC, datetime

import pytest
import requests

from edge.alerts import courier, sending
from edge.alerts.model import messages, receivers
from edge.alerts.model.incidents import Incident, News, Told
from edge.alerts.model.messages import Sender
from edge.alerts.model.problems import Code, Problem
from edge.alerts.model.receivers import Security
from edge.core.errors import BadInput
from edge.system import authority, certificates
from tests.alerts import stand_ins

NAME = 'Café <b>&amp;</b> "*{x}*" :smile: \\n'
TEXT = "<!channel> @everyone [a](http://a.example) %s"


def message(name=f"{NAME}\nBcc: x@example.com"):
    incident = Incident("1", Problem.of(Code.DISK_FULL, TEXT), datetime(2026, 6, 1, tzinfo=UTC))
    return messages.of_news([News(incident, Told.BEGINNING)], Sender(name, UTC))


TITLE = f"{NAME} Bcc: x@example.com: The disk is full or nearly full"
BODY = f"{TEXT} Noticed on 1 June at 00:00 UTC."


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """A server's context, and the file of the authority that vouches for it."""
    folder = tmp_path_factory.mktemp("tls")
    certificates.renew(folder, ["127.0.0.1"], datetime.now(UTC), True)
    (trusted := folder / "ca.pem").write_text(
        "-----BEGIN CERTIFICATE"
        + (folder / authority.FILE).read_text().split("BEGIN CERTIFICATE")[1]
    )
    return stand_ins.tls_with(folder / authority.SERVER_FILE), trusted


@pytest.mark.slow
def test_a_webhook_gets_its_exact_address_and_plain_text_if_its_certificate_holds(tls, monkeypatch):
    with stand_ins.hook(tls[0]) as hook:
        url = hook.url.replace("//", "//me:p%40ss@") + "//a%2Fb?verify=no&x=1+2"
        address = receivers.webhook(f" {url}#part\n")
        assert courier.deliver(address, message()) == "its certificate cannot be trusted"
        monkeypatch.setenv("SSL_CERT_FILE", str(tls[1]))
        assert sending.send(address, message()) is None
    (got,) = hook.got
    assert (got["path"], got["login"]) == ("/s3cret//a%2Fb?verify=no&x=1+2", "Basic bWU6cEBzcw==")
    assert (got["title"], got["message"], got["type"]) == (TITLE, BODY, "failure")
    assert [(event["state"], event["text"]) for event in got["incidents"]] == [("began", TEXT)]


def test_a_failure_is_explained_without_the_address_and_no_redirect_is_followed():
    with stand_ins.hook() as hook:
        address, said = receivers.webhook(hook.url), []
        for hook.status in (307, 404):
            said.append(courier.deliver(address, message()))
    assert said == [
        "it redirects to another address (status 307); give that one",
        "it answered with status 404",
    ]
    assert len(hook.got) == 2


def test_a_receiver_that_never_answers_is_cut_off(monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_S", 0.05)
    with stand_ins.hook() as hook:
        hook.answers.clear()
        assert sending.send(receivers.webhook(hook.url), message()) == "it did not answer in time"
        hook.answers.set()


def test_an_email_is_plain_text_and_its_password_goes_only_to_a_trusted_server(tls, monkeypatch):
    def deliver(server, password):
        at = f"127.0.0.1:{server.port}"
        return courier.deliver(receivers.mail(at, "o'n@x.example", "me", password), message())

    with stand_ins.mail_server() as plain, stand_ins.mail_server(tls[0]) as server:
        assert deliver(plain, "a") == "it does not offer this kind of encryption"
        assert deliver(server, "a") == "its certificate cannot be trusted"
        assert plain.logins == server.logins == []
        monkeypatch.setenv("SSL_CERT_FILE", str(tls[1]))
        assert deliver(server, "wrong") == "it refused the login or the password"
        assert deliver(server, "p%41 @:/?#") is None
    (mail,) = server.got
    assert server.logins[-1] == ["me", "p%41 @:/?#"]
    assert (mail["Subject"], mail["To"], mail["Bcc"]) == (TITLE, "o'n@x.example", None)
    assert (mail.get_content_type(), mail.get_content().strip()) == ("text/plain", BODY)


@pytest.mark.parametrize(
    ("url", "key", "markup"),
    [
        ("https://hooks.slack.com/services/T1/B2/c3", "attachments", "<!channel>"),
        ("https://discord.com/api/webhooks/12/ab?verify=no&template=/none", "content", "@everyone"),
        ("https://chat.googleapis.com/v1/spaces/A/messages?key=k&token=t", "text", "<!channel>"),
        (
            "https://a.logic.azure.com/workflows/a1/triggers/manual/paths/invoke?sig=a",
            "type",
            "[a](",
        ),
        ("https://ntfy.sh/topic", "topic", "\\[a"),
    ],
)
def test_a_chat_gets_json_of_its_own_with_no_live_markup(url, key, markup, monkeypatch):
    """Nothing is sent: the request is caught before it opens a connection."""

    def catch(_, request, verify, allow_redirects, **__):
        caught.append((request.body, bool(verify), allow_redirects))
        (answer := requests.Response()).status_code, answer._content = 200, b"ok"
        return answer

    caught = []
    monkeypatch.setattr(requests.Session, "send", catch)
    assert courier.deliver(receivers.webhook(url), message(TEXT)) is None
    ((body, *safety),) = caught
    assert (key in json.loads(body), markup in str(body), safety) == (True, False, [True, False])


@pytest.mark.parametrize(
    "url",
    [
        "",
        "hooks.example/s3cret",
        "syslog://s3cret",
        "file:///s3cret",
        "https:///s3cret",
        "https://a.example:s3cret",
        "https://a.example/s3cret\nhttps://b.example",
        "https://[s3cret",
        "http://hooks.example/s3cret",
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(BadInput) as refusal:
        receivers.webhook(url)
    assert "s3cret" not in str(refusal.value)


def test_a_name_hides_a_secret_host():
    assert str(receivers.webhook("https://s3cret.m.hooks.example")) == "Webhook at m.hooks.example"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({}, (587, Security.STARTTLS, "me@x.example")),
        ({"server": " SMTP.x.example:465 "}, (465, Security.TLS, "me@x.example")),
        ({"login": "me"}, (587, Security.STARTTLS, "to@x.example")),
        ({"server": "smtp://x.example"}, "bad_mail_server"),
        ({"server": "x.example:25", "port": 26}, "bad_mail_server"),
        ({"recipient": "a@x.example, b@x.example"}, "bad_mailbox"),
        ({"password": ""}, "half_a_login"),
        ({"password": "pä"}, "mail_login_letters"),
        ({"security": Security.NONE}, "plain_mail_login"),
    ],
)
def test_a_mail_server_as_people_give_it(typed, expected):
    usual = {"server": "smtp.x.example", "recipient": "to@x.example", "login": "me@x.example"}
    try:
        mail = receivers.mail(**usual | {"password": "p"} | typed)
        found = mail.port, mail.security, mail.sender
    except BadInput as refusal:
        found = refusal.notice.code
    assert found == expected
