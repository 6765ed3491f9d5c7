import ssl
from contextlib import suppress
from datetime import timedelta

import pytest

from edge.core.errors import BadInput, NeedsRepair
from edge.core.settings import now
from edge.system import authority, certificates
from tests.fleet.chain import refused
from tests.support import Browser, maitre

NAMES = ["heron.local", "192.168.1.20"]


def handshake(folder, name):
    """As a tablet that has installed the authority, with OpenSSL at its strictest."""
    tablet = ssl.create_default_context(cadata=authority.certificate(folder))
    tablet.verify_flags |= ssl.VERIFY_X509_STRICT
    (box := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(folder / authority.SERVER_FILE)
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    ends = tablet.wrap_bio(down, up, server_hostname=name), box.wrap_bio(up, down, server_side=True)
    for end in ends * 2:
        with suppress(ssl.SSLWantReadError):
            end.do_handshake()
    return ends[0].version()


def renewed(folder, names=NAMES, days=0, is_sure=True):
    return certificates.renew(folder, names, now() + timedelta(days=days), is_sure)[1]


def test_a_tablet_accepts_the_boxs_name_and_address_and_no_other(tmp_path):
    assert renewed(tmp_path)
    assert {handshake(tmp_path, name) for name in NAMES} == {"TLSv1.3"}
    with pytest.raises(ssl.SSLCertVerificationError, match="mismatch"):
        handshake(tmp_path, "other.local")


@pytest.mark.parametrize("name", ["bank.example", "notlocal", "203.0.113.9"])
def test_even_its_own_key_cannot_vouch_for_the_internet(tmp_path, monkeypatch, name):
    with pytest.raises(BadInput, match="no private address"):
        renewed(tmp_path, [name])
    monkeypatch.setattr(certificates, "is_local", lambda name: True)
    renewed(tmp_path, [name])
    with pytest.raises(ssl.SSLCertVerificationError, match="permitted subtree"):
        handshake(tmp_path, name)


def test_it_is_renewed_for_a_new_address_or_old_age_under_the_same_authority(tmp_path):
    renewed(tmp_path, days=-500)
    trusted = authority.certificate(tmp_path)
    assert [renewed(tmp_path), renewed(tmp_path), renewed(tmp_path, NAMES[:1])] == [
        True,
        False,
        False,
    ]
    assert renewed(tmp_path, ["10.0.0.7"])
    assert all(handshake(tmp_path, name) for name in [*NAMES, "10.0.0.7"])
    assert authority.certificate(tmp_path) == trusted
    issued = certificates.server(tmp_path).certificate
    assert issued.not_valid_after_utc - issued.not_valid_before_utc <= timedelta(days=825)


def test_a_clock_that_has_lost_the_time_makes_no_expired_certificate(tmp_path):
    renewed(tmp_path)
    assert not renewed(tmp_path, days=-20_000, is_sure=False)
    assert renewed(tmp_path, ["10.0.0.7"], days=-20_000, is_sure=False)
    assert handshake(tmp_path, "10.0.0.7")


def test_one_from_a_clock_that_was_ahead_is_replaced_once_the_time_is_known(tmp_path):
    renewed(tmp_path, days=3000, is_sure=False)
    assert renewed(tmp_path)
    assert handshake(tmp_path, NAMES[0])


def test_a_damaged_certificate_is_made_again_but_never_a_damaged_authority(tmp_path):
    renewed(tmp_path)
    (tmp_path / authority.SERVER_FILE).write_bytes(bytes(100))
    assert renewed(tmp_path)
    (tmp_path / authority.FILE).write_bytes(bytes(100))
    with refused("from a backup", NeedsRepair):
        renewed(tmp_path)


def test_the_doctor_finds_a_damaged_authority(stocked):
    renewed(stocked.folder)
    path = stocked.folder / authority.FILE
    path.write_bytes(bytes(50) + path.read_bytes()[50:])
    assert "HTTPS" in maitre("doctor", "--data", stocked.folder, check=False).stderr


def test_the_trust_page_gives_the_certificate_and_never_its_key(appliance, owner, stocked):
    guest = Browser(appliance.app)
    assert guest.http.get("/trust/maitre.crt").status_code == 404
    fingerprint = maitre("certificate", "--data", stocked.folder).stdout.split(": ")[-1].strip()
    assert fingerprint in guest.text("/trust")
    assert fingerprint in owner.text("/console/health")
    served = guest.http.get("/trust/maitre.crt").text
    assert ("CERTIFICATE" in served, "KEY" in served.split("\n")[0], served.count("BEGIN")) == (
        True,
        False,
        1,
    )


def test_only_a_replacement_inherits_the_authority(stocked, tmp_path):
    renewed(stocked.folder)
    maitre("backup", "--out", tmp_path / "b.zip", "--data", stocked.folder)
    for how in ("--replace", "--new-store"):
        key = "--recovery-key-file", stocked.folder / "recovery-key"
        maitre("restore", tmp_path / "b.zip", how, *key, "--data", tmp_path / how[2:])
    assert authority.certificate(tmp_path / "replace") == authority.certificate(stocked.folder)
    assert authority.certificate(tmp_path / "new-store") is None
