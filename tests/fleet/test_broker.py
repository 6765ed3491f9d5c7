"""TLS, credentials and the ACL, with the broker's configuration as it is shipped."""

import getpass
import os
import resource
import shutil
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec
from msgspec.structs import replace

from edge.core.errors import BadInput, BrokerRefused
from edge.fleet import broker, topics
from edge.fleet.link import Link
from edge.fleet.topics import Leaf
from tests.fleet.chain import SAMPLE, refused, run
from tests.support import ROOT, eventually


def serve_tls(chain, valid_from_days=-1):
    """Gives the options with which to trust it."""
    folder, key = chain.broker.folder, ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    start = datetime.now(UTC) + timedelta(valid_from_days)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, start, start + timedelta(30))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
        .sign(key, hashes.SHA256())
    )
    (folder / "broker.crt").write_bytes(certificate.public_bytes(pem.Encoding.PEM))
    private = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    (folder / "broker.key").write_bytes(private)
    shutil.copy(ROOT / "deploy" / "mosquitto" / "acl", folder)
    text = (ROOT / "deploy" / "mosquitto" / "maitre.conf").read_text()
    text = text.replace("/etc/mosquitto/certs", str(folder)).replace("/etc/mosquitto", str(folder))
    text = text.replace("listener 8883", f"listener {chain.broker.port} 127.0.0.1")
    chain.broker.run(f"user {getpass.getuser()}\n{text}")
    return "--broker", f"mqtts://localhost:{chain.broker.port}", "--ca", folder / "broker.crt"


@pytest.mark.parametrize("days_behind", [-1, 400])
def test_a_release_travels_over_tls_also_to_a_pi_whose_clock_is_behind(
    chain, trusting, days_behind
):
    shop = chain.shop("a")
    tls = serve_tls(chain, days_behind)
    shop.join(*tls)
    (file := chain.folder / "model.bundle").write_bytes(SAMPLE.data)
    key = chain.keys / "signing.key"
    run("fleet", "publish", file, "--key", key, "--data", chain.office.folder, *tls)
    shop.start().comes_to_serve(SAMPLE)


def test_a_certificate_that_is_unknown_misnamed_or_expired_is_refused(chain):
    shop = chain.shop("a")
    tls = serve_tls(chain)
    with refused(r"self.signed.*--ca", BrokerRefused):
        shop.join(*tls[:2])
    with refused("whether it takes mqtts:// or mqtt://", BrokerRefused):
        shop.join()
    with refused("mismatch", BrokerRefused):
        shop.join(*tls, "--broker", f"mqtts://127.0.0.1:{chain.broker.port}")
    with refused("expired", BrokerRefused):
        shop.join(*serve_tls(chain, -60))


def test_wrong_credentials_change_nothing_but_an_absent_broker_is_only_noted(chain):
    shop = chain.shop("a")
    before = shop.dump()
    (password := chain.folder / "password").write_text("wrong\n")
    with refused(r"refused the user a .* check the user and password", BrokerRefused):
        shop.join("--password-file", password)
    with refused(r"stores/b/up/echo .* check its ACL", BrokerRefused):
        shop.join("--broker", f"mqtt://a@127.0.0.1:{chain.broker.port}", "--store", "b")
    with refused("whether it takes mqtts:// or mqtt://", BrokerRefused):
        shop.join("--broker", f"mqtts://localhost:{chain.broker.port}")
    assert shop.dump() == before
    chain.broker.kill()
    assert "will keep trying" in shop.join()
    assert shop.start().client.get("/readyz")["status"] == "ok"
    assert len(shop.client.suggest("slaw")[1]) == 3
    eventually(lambda: "cannot reach" in shop.run("status"))


def test_a_store_reads_and_writes_only_what_is_its_own(chain):
    down = [topics.of(whose, Leaf.RELEASE) for whose in ("", "a", "b")]
    chain.broker.put(dict.fromkeys(down, b"x"))
    for id in "ab":
        chain.broker.put({topics.of(id, Leaf.HEALTH): b"x"}, user=id)
    assert set(chain.broker.retained(user="a")) == {*down[:2], topics.of("a", Leaf.HEALTH)}
    others = topics.of("b", Leaf.RECORDS), topics.of("a", Leaf.RECEIPTS), topics.of("", Leaf.KEYS)
    for topic in (*down, *others, topics.chunk("", "0", 0)):
        with pytest.raises(BrokerRefused):
            chain.broker.put({topic: b"y"}, user="a")


def test_the_link_works_beside_a_thousand_tablets_sockets(chain):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2048)), hard))
    held = [os.open(os.devnull, os.O_RDONLY) for _ in range(1100)]
    try:
        chain.broker.put({(topic := topics.of("", Leaf.KEYS)): b"x"})
        assert chain.broker.retained() == {topic: b"x"}
    finally:
        for descriptor in held:
            os.close(descriptor)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("mqtt://broker.example", "in the clear"),
        ("mqtt://127.0.0.1.example", "in the clear"),
        ("broker.example:8883", "expected an address"),
        ("https://broker.example", "expected an address"),
        ("mqtts://me:secret@broker.example:port", "expected an address"),
        ("mqtts://me:secret/x@broker.example", "expected an address"),
        ("mqtts://a..b", "expected an address"),
    ],
)
def test_addresses_that_are_unsafe_or_mistyped_are_refused(url, message):
    with pytest.raises(BadInput, match=message) as error:
        broker.parse(url, "a")
    assert "secret" not in str(error.value)


def test_an_error_holds_neither_the_password_nor_a_flag(chain):
    wrong = broker.Broker("127.0.0.1", chain.broker.port, False, "a", "secret")
    for address in (wrong, replace(wrong, username=None, password=None)):
        with pytest.raises(BrokerRefused, match=r"check the (user and )?password$") as error:
            Link(address, "test")
        assert b"secret" not in msgspec.json.encode(error.value.notice)


def test_an_address_never_shows_its_password():
    found = broker.parse("MQTTS://me:p%40ss@Broker.example/", "a")
    assert (found.username, found.password) == ("me", "p@ss")
    assert f"{found} {found!r}" == "mqtts://broker.example:8883 mqtts://broker.example:8883"
    assert broker.parse("mqtt://[::1]", "a").username is None
    assert not broker.parse("mqtt://broker.example", "a", allow_plain=True).is_tls


def test_keys_are_private_never_overwritten_and_not_mixed_up(chain):
    private, public = chain.keys / "signing.key", chain.keys / "signing.pub"
    assert private.stat().st_mode & 0o077 == 0
    with pytest.raises(BadInput, match="exists already"):
        run("fleet", "keygen", "--out", chain.keys)
    with pytest.raises(BadInput, match=r"is not a signing\.pub"):
        chain.shop("a", "--trust", private)
    with pytest.raises(BadInput, match=r"is not a signing\.key"):
        chain.run("rollback", "--key", public)
