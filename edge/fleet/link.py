"""One MQTT 5 connection, driven by the thread that uses it.

paho's own network thread is not used. It dies unnoticed of an exception in a callback, hides why
a connection failed, and waits with select(), which fails in a process with over 1,024 sockets.
Here callbacks only queue what arrived. No session outlives its connection: whatever matters is
retained, or is sent again until the other end has answered.

paho ignores a broker's Receive Maximum and Maximum Packet Size, so they are enforced here.
"""

import secrets
import select
import socket
import ssl
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from edge.core.errors import BrokerError, BrokerRefused, BrokerUnreachable
from edge.core.wording import Notice, notice
from edge.fleet.broker import Broker

KEEPALIVE_S = 60
_CONNECT_S = 10
_ECHO_AGAIN_S = 2
_LARGEST_PACKET = 1024 * 1024  # the broker discards what is larger
_MOST_AT_ONCE = 500
_MOST_IN_FLIGHT = 20
_HEADER_BYTES = 16  # of a PUBLISH, at most, beside its topic and payload
_NOT_YET_VALID, _EXPIRED, _WRONG_NAME, _WRONG_ADDRESS = 9, 10, 62, 64  # OpenSSL's X509_V_ERR_...
_DENIALS = {"Not authorized", "Bad user name or password", "Banned", "Unsupported protocol version"}


class Message(NamedTuple):
    topic: str
    payload: bytes
    expires_in_s: int | None = None


class Link:
    """`will` is retained on its topic unless the link's `with` block ends without an error."""

    def __init__(self, broker: Broker, name: str, will: Message | None = None) -> None:
        self.broker, self.heard_at = broker, time.monotonic()
        self._url = str(broker)  # for errors, which must not hold the password
        self._arrived: list[Message] = []
        self._unconfirmed: dict[int, str] = {}
        self._waiting: deque[tuple[Message, bool]] = deque()  # each with whether to retain it
        self._failure: Exception | None = None
        self._most_in_flight, self._largest_packet = _MOST_IN_FLIGHT, float("inf")
        try:
            self._client = self._connect(name, will)
        except ssl.SSLCertVerificationError as error:
            raise _untrusted(broker, error) from None
        except (ssl.SSLError, ConnectionResetError):
            raise _hung_up(broker) from None
        except OSError as error:
            raise BrokerUnreachable(
                "broker_unreachable",
                "cannot reach {url} ({why})",
                url=self._url,
                why=error.strerror or str(error),
            ) from None
        self._poller = select.poll()
        try:
            self._wait_for(self._client.is_connected, _CONNECT_S)
        except BrokerError as error:
            has_hung_up = self._client.socket() is None and not self._failure
            self.drop()
            raise _hung_up(broker) if has_hung_up else error from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self._client.disconnect()
        self.drop()

    def drop(self) -> None:
        if connection := self._client.socket():
            connection.close()

    @property
    def is_flushed(self) -> bool:
        return not (self._unconfirmed or self._waiting)

    def subscribe(self, *topics: str) -> None:
        """Subscribing again brings a retained message again."""
        self._client.subscribe([(topic, 0) for topic in topics])

    def unsubscribe(self, *topics: str) -> None:
        self._client.unsubscribe(list(topics))

    def publish(
        self, topic: str, payload: bytes, retain: bool = False, expires_in_s: int | None = None
    ) -> None:
        if (size := len(topic.encode()) + len(payload) + _HEADER_BYTES) > self._largest_packet:
            raise BrokerRefused(
                "packet_too_large",
                "{url} takes packets of up to {most:,} bytes, not {size:,}; raise that to 1 MiB",
                url=self._url,
                most=self._largest_packet,
                size=size,
            )
        self._waiting.append((Message(topic, payload, expires_in_s), retain))
        self._send_waiting()

    def receive(self, wait_s: float) -> list[Message]:
        """What has arrived, as soon as anything has."""
        deadline = time.monotonic() + wait_s
        while not self._arrived and (left := deadline - time.monotonic()) > 0:
            self._turn(left)
        while len(self._arrived) < _MOST_AT_ONCE and self._turn(0):
            pass
        arrived, self._arrived = self._arrived, []
        return arrived

    def flush(self) -> None:
        """Wait until the broker has taken all that was published."""
        self._wait_for(lambda: self.is_flushed, 2 * KEEPALIVE_S)

    def settle(self, echo_topic: str) -> None:
        """Wait for the retained messages of all subscriptions so far, which come before an echo."""
        echo, deadline = secrets.token_hex(8).encode(), time.monotonic() + KEEPALIVE_S
        self.subscribe(echo_topic)
        seen, asked_at = 0, -float("inf")
        while not any(message.payload == echo for message in self._arrived[seen:]):
            seen, moment = len(self._arrived), time.monotonic()
            if moment - max(asked_at, self.heard_at) > _ECHO_AGAIN_S or asked_at < 0:
                if moment > deadline:
                    raise BrokerRefused(
                        "broker_withholds",
                        "{url} does not deliver {topic}; check its ACL",
                        url=self._url,
                        topic=echo_topic,
                    )
                self.publish(echo_topic, echo)
                asked_at = moment
            self._turn(_ECHO_AGAIN_S / 4)
        self._arrived = [message for message in self._arrived if message.topic != echo_topic]

    def _connect(self, name: str, will: Message | None, checks_dates: bool = True) -> Client:
        broker, client = self.broker, Client(CallbackAPIVersion.VERSION2, name, protocol=MQTTv5)
        client.connect_timeout = _CONNECT_S
        client.on_connect, client.on_subscribe = self._on_connect, self._on_subscribe
        client.on_message, client.on_publish = self._on_message, self._on_publish
        if broker.username:
            client.username_pw_set(broker.username, broker.password)
        if broker.is_tls:
            client.tls_set_context(broker.tls(checks_dates))
        if will:
            client.will_set(will.topic, will.payload, 1, retain=True)
        limits = _properties(PacketTypes.CONNECT, MaximumPacketSize=_LARGEST_PACKET)
        try:
            client.connect(
                broker.host, broker.port, KEEPALIVE_S, clean_start=True, properties=limits
            )
        except ssl.SSLCertVerificationError as error:
            if error.verify_code != _NOT_YET_VALID or not checks_dates:
                raise
            return self._connect(name, will, checks_dates=False)  # a Pi's clock, after a power cut
        connection: Any = client.socket()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return client

    def _send_waiting(self) -> None:
        while self._waiting and len(self._unconfirmed) < self._most_in_flight:
            (topic, payload, expires_in_s), retain = self._waiting.popleft()
            properties = _properties(PacketTypes.PUBLISH, MessageExpiryInterval=expires_in_s)
            sent = self._client.publish(topic, payload, 1, retain, properties)
            self._unconfirmed[sent.mid] = topic

    def _wait_for(self, is_done: Callable[[], bool], timeout_s: float) -> None:
        self.heard_at = time.monotonic()
        while not is_done():
            if time.monotonic() - self.heard_at > timeout_s:
                raise BrokerUnreachable("broker_silent", "{url} does not answer", url=self._url)
            self._turn(1)

    def _turn(self, wait_s: float) -> bool:
        """Read and write what can be. True if there was anything to read."""
        client = self._client
        if (connection := client.socket()) is None:
            raise self._failure or BrokerUnreachable(
                "broker_lost", "lost the connection to {url}", url=self._url
            )
        self._poller.register(connection, select.POLLIN | select.POLLOUT * client.want_write())
        is_buffered = isinstance(connection, ssl.SSLSocket) and connection.pending() > 0
        events = self._poller.poll(0 if is_buffered else 1000 * wait_s)
        if is_readable := is_buffered or any(event & ~select.POLLOUT for _, event in events):
            self.heard_at = time.monotonic()
            client.loop_read()
            self._send_waiting()
        client.loop_write()
        client.loop_misc()
        if self._failure:
            raise self._failure
        return is_readable

    def _on_connect(self, _: Client, __: Any, ___: Any, reason: ReasonCode, connack: Any) -> None:
        self._most_in_flight = min(getattr(connack, "ReceiveMaximum", 2**16), _MOST_IN_FLIGHT)
        self._largest_packet = getattr(connack, "MaximumPacketSize", float("inf"))
        if self.broker.password:
            self._check(reason, f"the user {self.broker.username}", "the user and password")
        else:
            suspect = notice("broker_password", "the password")
            self._check(reason, "a connection with no password", suspect)

    def _on_subscribe(self, _: Client, __: Any, ___: Any, reasons: Any, *rest: Any) -> None:
        for reason in reasons:
            self._check(reason, "a subscription", "its ACL")

    def _on_publish(self, _: Client, __: Any, id: int, reason: ReasonCode, *rest: Any) -> None:
        self._check(reason, f"a message on {self._unconfirmed.pop(id, 'a topic')}", "its ACL")

    def _on_message(self, _: Client, __: Any, message: MQTTMessage) -> None:
        expires_in_s = getattr(message.properties, "MessageExpiryInterval", None)
        self._arrived.append(Message(message.topic, bytes(message.payload), expires_in_s))

    def _check(self, reason: ReasonCode, what: str, suspect: Notice | str) -> None:
        answer = f"{what} ({reason})"
        if str(reason) in _DENIALS:
            self._failure = BrokerRefused(
                "broker_refused",
                "{url} refused {what}; check {suspect}",
                url=self._url,
                what=answer,
                suspect=suspect,
            )
        elif reason.is_failure:
            self._failure = BrokerUnreachable(
                "broker_failed", "{url} could not take {what}", url=self._url, what=answer
            )


def _untrusted(broker: Broker, error: ssl.SSLCertVerificationError) -> BrokerRefused:
    if error.verify_code in (_WRONG_NAME, _WRONG_ADDRESS):
        remedy = notice("broker_misnamed", "connect by a name that the certificate lists")
    elif error.verify_code == _EXPIRED:
        remedy = notice("broker_expired", "renew it, or correct this machine's clock")
    elif broker.authorities:
        remedy = notice("wrong_broker_authority", "another root authority signed it")
    else:
        remedy = notice("no_broker_authority", "its authority's certificate is needed")
    return BrokerRefused(
        "broker_untrusted",
        "the certificate of {url} is not trusted ({why}); {remedy}",
        url=str(broker),
        why=error.verify_message,
        remedy=remedy,
    )


def _hung_up(broker: Broker) -> BrokerRefused:
    return BrokerRefused(
        "broker_hung_up",
        "{url} hung up, or does not speak MQTT 5 that way; "
        "check the port, and whether it takes mqtts:// or mqtt://",
        url=str(broker),
    )


def _properties(packet: int, **values: int | None) -> Properties:
    properties = Properties(packet)  # type: ignore[no-untyped-call]
    for name, value in values.items():
        if value is not None:
            setattr(properties, name, value)
    return properties
