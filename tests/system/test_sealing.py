"""What someone who pulls out the backup stick can read, and what the owner gets back."""

import io
import os
import pty
import re
import shutil
import subprocess
import sys
import zipfile
from urllib.request import Request, urlopen

import pytest

from edge.alerts import storing as alerts
from edge.alerts.model.receivers import Webhook
from edge.core.errors import BadInput
from edge.core.settings import now
from edge.db import Db
from edge.fleet.broker import Broker
from edge.fleet.member.joining import forget_fleet
from edge.fleet.member.membership import MEMBERSHIP, Membership
from edge.fleet.office.database import Office
from edge.system import authority, certificates
from tests.db.test_release_0_1_0 import EXPECTED, FIXTURE, is_all_sold
from tests.fleet.chain import run
from tests.system import card
from tests.system.boxes import box_on, zero

BROKER_PASSWORD, EARLIER = "swordfish-of-the-broker", "a-password-from-last-year"
HOOK = Webhook("http://127.0.0.1:0/secret-of-the-hook")  # no port 0 can be connected to
KEY = re.compile(r"(?:\w{4}-){6}\w{4}")


@pytest.fixture
def folder(stocked):
    """Its membership is for another box, so it never calls the broker."""
    certificates.renew(stocked.folder, ["maitre.local"], now(), True)
    stocked.add_login("owner", "manager")
    alerts.edit_setup(stocked.folder, lambda setup: setup.with_receiver(HOOK))
    with stocked.db.write() as tx:
        tx.execute("PRAGMA secure_delete = OFF")
        for password in (EARLIER * 400, BROKER_PASSWORD):
            broker = Broker("127.0.0.1", 0, False, "a", password)
            MEMBERSHIP.put(tx, Membership("a", broker, "box", 1))
    stocked.db.close()
    return stocked.folder


@pytest.fixture
def backup(folder):
    run("backup", "--out", path := folder.with_name("backup.zip"), "--data", folder)
    return path


def readable(backup):
    with zipfile.ZipFile(backup) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def secrets_in(folder):
    with Db(folder) as db, db.read() as tx:
        return MEMBERSHIP.get(tx).broker.password, authority.certificate(folder)


def restore(backup, folder, *more):
    return run("restore", backup, *(more or ["--replace"]), "--data", folder)


def with_key(folder):
    return "--recovery-key-file", folder / "recovery-key"


@pytest.mark.slow
def test_a_backup_holds_no_secret_in_the_clear_not_even_in_a_free_page(folder, backup):
    with box_on(folder) as box, box.signed_in().post("/console/backup") as download:
        for held in map(readable, (backup, io.BytesIO(download.data))):
            for secret in (BROKER_PASSWORD, EARLIER, "PRIVATE KEY", HOOK.url):
                assert secret.encode() not in held
            assert (folder / "recovery-key").read_bytes().strip() not in held


def test_head_offices_backup_is_sealed_too(tmp_path):
    Office(office := tmp_path / "office").close()
    certificates.renew(office, ["office.local"], now(), True)
    run("backup", "--out", backup := tmp_path / "office.zip", "--data", office)
    assert b"PRIVATE KEY" not in readable(backup)
    restore(backup, tmp_path / "new", "--replace", *with_key(office))
    assert authority.certificate(tmp_path / "new") == authority.certificate(office)


@pytest.mark.parametrize(
    "saved_as",
    [
        str.encode,
        lambda key: f"{key.lower().replace('-', ' ').replace('0', 'o')}\r\n".encode("utf-8-sig"),
        lambda key: f"Maitre's key\r\n{key}\r\n".encode("utf-16"),
    ],
)
@pytest.mark.slow
def test_the_key_brings_the_secrets_to_a_new_card_and_stays_its_key(folder, backup, saved_as):
    with box_on(folder) as box:
        key = KEY.search(box.signed_in().text("/console/recovery-key"))[0]
    (file := folder.with_name("key.txt")).write_bytes(saved_as(key))
    said = restore(backup, new := folder.with_name("new"), "--replace", "--recovery-key-file", file)
    assert secrets_in(new) == (BROKER_PASSWORD, authority.certificate(folder))
    assert [*alerts.setup(new).receivers.values()] == [HOOK]
    assert ("Without" in said, key in said) == (False, False)
    assert run("recovery-key", "--data", new).startswith(key)


@pytest.mark.slow
def test_without_the_key_the_rest_restores_and_the_secrets_can_follow(folder, backup):
    said = restore(backup, new := folder.with_name("new"))
    assert secrets_in(new) == (None, None)
    assert all(words in said for words in ("must trust a new one", "join this store", "alerts"))
    assert "burger" in run("menu", "show", "--data", new).lower()
    certificates.renew(new, ["maitre.local"], now(), True)
    restore(backup, new, "--secrets-only", *with_key(folder))
    assert secrets_in(new) == secrets_in(folder)
    assert alerts.setup(new) == alerts.setup(folder)
    assert "Without" not in restore(backup, new)


def test_a_wrong_key_changes_nothing(folder, backup):
    for text, complaint in (("ABCD-" * 7, "does not open"), ("ABCD", "7 groups of 4")):
        (file := folder.with_name("key.txt")).write_text(text)
        with pytest.raises(BadInput, match=complaint):
            restore(backup, folder.with_name("new"), "--replace", "--recovery-key-file", file)
    assert not (folder.with_name("new") / "maitre.db").exists()


@pytest.mark.slow
def test_the_same_box_needs_no_key_even_after_a_new_one_was_made(folder, backup):
    before, first = secrets_in(folder), run("recovery-key", "--data", folder)
    assert run("recovery-key", "--new", "--data", folder) != first
    zero(folder)
    (folder / authority.FILE).unlink()
    assert "Without" not in restore(backup, folder)
    assert secrets_in(folder) == before


def test_a_restore_revives_neither_an_old_broker_password_nor_a_fleet_that_was_left(folder, backup):
    with Db(folder) as db, db.write() as tx:
        MEMBERSHIP.put(tx, Membership("a", Broker("127.0.0.1", 0, False, "a", "new"), "box", 1))
    restore(backup, folder)
    assert secrets_in(folder)[0] == "new"
    with Db(folder) as db, db.write() as tx:
        forget_fleet(tx)
    restore(backup, folder)
    with Db(folder) as db, db.read() as tx:
        assert MEMBERSHIP.get(tx) is None


def test_the_owner_is_reminded_of_the_key_until_it_is_saved(folder):
    with box_on(folder) as box:
        owner = box.signed_in()
        assert "Recovery key Not saved yet" in owner.text("/console")
        owner.submit("/console/recovery-key/saved")
        assert "Not saved yet" not in owner.text("/console")
        box.add_login("kim", "staff")
        assert box.signed_in("kim").http.get("/console/recovery-key").status_code == 403


@pytest.mark.slow
def test_the_key_is_shown_at_a_terminal_and_never_in_a_timers_log(folder, tmp_path):
    arguments = "backup", "--to", tmp_path, "--data", folder
    assert not KEY.search(run(*arguments))
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-m", "edge", *arguments], stdout=terminal, check=True)
    assert (folder / "recovery-key").read_bytes().strip() in os.read(screen, 4096)


@pytest.mark.slow
def test_a_read_only_card_is_backed_up_as_the_doctor_advises(folder, tmp_path):
    with card.read_only(folder) as failing:
        said = failing.run("backup", "--out", tmp_path / "b.zip")
    (file := tmp_path / "key.txt").write_text(KEY.search(said)[0])
    restore(tmp_path / "b.zip", tmp_path / "new", "--replace", "--recovery-key-file", file)
    assert secrets_in(tmp_path / "new") == secrets_in(folder)


def test_a_key_that_cannot_be_stored_stays_out_of_the_journal(folder, tmp_path, monkeypatch):
    (folder / "recovery-key").symlink_to("nowhere")  # which takes no write
    monkeypatch.setenv("JOURNAL_STREAM", f"{os.fstat(1).st_dev}:{os.fstat(1).st_ino}")
    said = run("backup", "--to", tmp_path, "--data", folder)
    assert (KEY.search(said), "back up by hand" in said) == (None, True)


def test_a_read_only_card_still_gives_a_download_and_its_key(folder, tmp_path):
    with box_on(folder) as box:
        token, owner = box.pair("manager", "manager"), box.signed_in()
        cookie = {"Cookie": f"maitre={owner.http.get_cookie('maitre').value}"}
        form = f"csrf={owner.csrf}".encode()
    with card.read_only(folder) as failing, failing.serving(token) as link:
        url = f"http://127.0.0.1:{link._connection.port}"
        with urlopen(Request(f"{url}/console/backup", form, cookie)) as download:
            (tmp_path / "b.zip").write_bytes(download.read())
        with urlopen(Request(f"{url}/console/recovery-key", headers=cookie)) as page:
            shown = re.search('id="recovery-key".*?>(.*?)<', page.read().decode())[1]
    (file := tmp_path / "key.txt").write_text(shown)
    restore(tmp_path / "b.zip", tmp_path / "new", "--replace", "--recovery-key-file", file)
    assert secrets_in(tmp_path / "new") == secrets_in(folder)


@pytest.mark.slow
def test_an_earlier_releases_backups_on_the_stick_are_sealed_and_still_restore(tmp_path):
    restore(FIXTURE / "backup.zip", folder := tmp_path / "data")
    (stick := tmp_path / "stick").mkdir()
    run("backup", "--to", stick, "--data", folder)
    (old,) = stick.iterdir()
    shutil.copyfile(FIXTURE / "backup.zip", old)
    with old.open("rb") as blocks:
        run("backup", "--to", stick, "--data", folder)
        for secret in (EXPECTED["broker_password"], "PRIVATE KEY"):
            assert secret.encode() not in readable(old)
        assert not any(blocks.read())
    restore(old, new := tmp_path / "new", "--replace", *with_key(folder))
    assert is_all_sold(new)
    assert secrets_in(new) == (EXPECTED["broker_password"], authority.certificate(folder))
