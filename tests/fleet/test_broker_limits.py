"""What a broker asks of its clients, and authorities as people make them."""

import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from edge.core.errors import BrokerRefused
from edge.fleet.broker import Broker
from edge.fleet.link import Link
from tests.fleet.chain import SAMPLE, refused

PUBLISH, DISCONNECT = 3, 14


def read_packet(connection):
    kind, size, shift = connection.recv(1)[0] >> 4, 0, 0
    while True:
        byte = connection.recv(1)[0]
        size, shift = size | (byte & 127) << shift, shift + 7
        if byte < 128:
            return kind, connection.recv(size, socket.MSG_WAITALL) if size else b""


def slow_broker(listener, receive_maximum):
    """A stand-in that acknowledges only once the client is silent. Gives each round's payloads."""
    with listener.accept()[0] as connection:
        read_packet(connection)
        connection.sendall(bytes([0x20, 6, 0, 0, 3, 0x21, 0, receive_maximum]))
        rounds = []
        while True:
            held = []
            connection.settimeout(20)
            with suppress(TimeoutError):
                while (packet := read_packet(connection))[0] == PUBLISH:
                    held.append(packet[1])
                    connection.settimeout(0.05)
                assert packet[0] == DISCONNECT
                return rounds
            rounds.append([body[-1] for body in held])
            connection.sendall(b"".join(b"\x40\x02" + body[3:5] for body in held))


@pytest.mark.parametrize("receive_maximum", [1, 10])
def test_no_more_messages_are_in_flight_than_the_broker_allows(receive_maximum):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        serving = threads.submit(slow_broker, listener, receive_maximum)
        with Link(Broker(*listener.getsockname(), is_tls=False), "test") as link:
            for number in range(3 * receive_maximum):
                link.publish("t", bytes([number]))
            link.flush()
        rounds = serving.result()
    assert max(map(len, rounds)) <= receive_maximum
    assert [number for held in rounds for number in held] == list(range(3 * receive_maximum))


def test_a_release_passes_a_mosquitto_that_takes_one_message_at_a_time(chain, trusting):
    chain.broker.start("max_inflight_messages 1")
    chain.publish(SAMPLE)
    chain.shop("a").start().comes_to_serve(SAMPLE)


def test_a_broker_whose_packets_are_too_small_is_named_as_the_cause(chain):
    chain.broker.start("max_packet_size 50000")
    with refused("packets of up to 50,000 bytes", BrokerRefused):
        chain.publish(SAMPLE)


@pytest.fixture
def private_authority(chain, monkeypatch):
    """As most guides to Mosquitto make one, with no key usage. Python checks as 3.13 does."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    script = f"""
        for name in ca other; do
            openssl req -x509 {key} -subj /CN=$name -keyout $name.key -out $name.crt
        done
        openssl req {key} -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout tls.key |
            openssl x509 -req -CA ca.crt -CAkey ca.key -copy_extensions copy -out tls.crt
    """
    folder, usual = chain.broker.folder, ssl.create_default_context
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)

    def strict(**settings):
        context = usual(**settings)
        context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    shop = chain.shop("a")
    monkeypatch.setattr(ssl, "create_default_context", strict)
    chain.broker.start(f"certfile {folder}/tls.crt", f"keyfile {folder}/tls.key")
    return lambda host, ca: shop.join(
        "--broker", f"mqtts://{host}:{chain.broker.port}", "--ca", folder / ca
    )


def test_an_authority_without_key_usage_is_trusted(private_authority):
    assert "as store a, at mqtts://localhost" in private_authority("localhost", "ca.crt")


def test_a_refusal_does_not_ask_for_the_ca_that_was_given(private_authority):
    with refused("given with --ca must hold the root authority", BrokerRefused):
        private_authority("localhost", "other.crt")
    with refused(r"mismatch.*give --broker a name", BrokerRefused):
        private_authority("127.0.0.1", "ca.crt")
