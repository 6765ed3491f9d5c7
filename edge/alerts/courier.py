"""Sends one message through apprise. It runs as a child process: see sending.py.

apprise is never given an address of its own kind, since those can run programs, read files and
switch off the check of certificates. Its log quotes addresses, so none of it leaves here.
"""

import logging
import os
import re
import ssl
import sys
from typing import Any
from urllib.parse import urlsplit

import msgspec
from apprise import Apprise, AppriseAsset, NotifyBase
from apprise.conversion import text_to_markdown
from apprise.plugins.custom_json import NotifyJSON
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.email import NotifyEmail
from apprise.plugins.google_chat import NotifyGoogleChat
from apprise.plugins.ntfy import NotifyNtfy
from apprise.plugins.slack import NotifySlack
from apprise.plugins.workflows import NotifyWorkflows

from edge.alerts.model.messages import Message
from edge.alerts.model.receivers import Address, Mail, Security, Webhook

_ASSET = AppriseAsset(
    app_id="Maitre",
    app_desc="Maitre",
    image_url_mask="",  # or a chat would fetch its pictures from apprise's site
    image_url_logo="",
    interpret_emojis=False,
    async_mode=False,
)
# A redirect would turn the POST into a GET, whose success says nothing.
_ALWAYS = {"asset": _ASSET, "verify": True, "redirect": False, "cto": 15, "rto": 30}
# Those that want JSON of their own. Each knows its own addresses.
_CHATS: dict[Any, str] = {
    NotifySlack: "text",
    NotifyDiscord: "text",
    NotifyNtfy: "text",
    NotifyGoogleChat: "markdown",
    NotifyWorkflows: "markdown",  # Microsoft Teams
}
_MODES = {Security.STARTTLS: "starttls", Security.TLS: "ssl", Security.NONE: "insecure"}
_REASONS = {
    r"error=(3\d\d)": "it redirects to another address (status {}); give that one",
    r"error=(\d{3})": "it answered with status {}",
    r"CERTIFICATE_VERIFY_FAILED": "its certificate cannot be trusted",
    r"STARTTLS extension|WRONG_VERSION_NUMBER|\[SSL": "it does not offer this kind of encryption",
    r"AUTH extension|Exception: \(53\d,": "it refused the login or the password",
    r"Sending email to": "it refused the sender, the recipient or the message",
    r"\[Errno -\d\]": "its name was not found; check it, and the internet connection",
    r"Connection refused": "it refused the connection; check the port",
    r"timed out": "it did not answer in time",
}


class _Log(logging.Handler):
    text = ""

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage()
        if record.levelno >= logging.WARNING or line.startswith("Socket Exception"):
            self.text += f"{line}\n"


def deliver(address: Address, message: Message) -> str | None:
    """Why it did not arrive, if it did not."""
    logger, log = logging.getLogger("apprise"), _Log()
    logger.handlers, logger.propagate = [log], False
    logger.setLevel(logging.DEBUG)
    try:
        service = _mail(address) if isinstance(address, Mail) else _webhook(address, message)
    except Exception:  # each service has errors of its own, which quote the address
        return "that service does not take this address"
    title, body = _as_text(service, message)
    if Apprise(service, asset=_ASSET).notify(body, title, message.kind, body_format="text"):
        return None
    for pattern, reason in _REASONS.items():
        if found := re.search(pattern, log.text):
            return reason.format(*found.groups())
    return "it could not be reached"


def _webhook(hook: Webhook, message: Message) -> NotifyBase:
    for chat, markup in _CHATS.items():
        if found := chat.parse_native_url(hook.url):
            ours = {"format": markup, "overflow": "truncate", "template": None, "attach": None}
            service: NotifyBase = chat(**found | ours | _ALWAYS)
            return service
    url = urlsplit(hook.url)
    place = {
        "secure": url.scheme == "https",
        "host": url.netloc.rpartition("@")[2],
        "fullpath": url._replace(scheme="", netloc="").geturl(),
        "user": url.username,
        "password": url.password,
    }
    extra = {"incidents": msgspec.to_builtins(message.events)}
    return NotifyJSON(payload=extra, format="text", **place | _ALWAYS)


def _mail(mail: Mail) -> NotifyBase:
    service = NotifyEmail(
        smtp_host=mail.server,
        port=mail.port,
        secure_mode=_MODES[mail.security],
        from_addr=f"Maitre <{mail.sender}>",
        targets=[mail.recipient],
        format="text",
        **_ALWAYS,
    )
    service.user, service.password = mail.login, mail.password  # given above, %41 would become A
    return service


def _as_text(service: NotifyBase, message: Message) -> tuple[str, str]:
    """apprise escapes the rest, but Discord reads markup and @everyone in what it sends as text."""
    if isinstance(service, NotifyDiscord):
        title, body = (
            text_to_markdown(text).replace("@", "@\u200b") for text in (message.title, message.body)
        )
        return title, body
    is_teams = isinstance(service, NotifyWorkflows)
    return text_to_markdown(message.title) if is_teams else message.title, message.body


if __name__ == "__main__":
    # The system's authorities, as for mail and the broker, and not the list that requests brings.
    if authorities := ssl.get_default_verify_paths().cafile:
        os.environ["REQUESTS_CA_BUNDLE"] = authorities
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[Address, Message])
    print(deliver(*job) or "")
