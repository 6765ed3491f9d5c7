"""Head office and a store, from the example inventory. Each test builds on those before."""

import json
import re
import shutil
from functools import partial
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from edge import sample
from tests.deploy import debian, releases
from tests.deploy.store import Tablet, blank_box, curl, inventory, status
from tests.support import PASSWORD, eventually

SUITE = debian.SUITES[1]


@pytest.fixture(scope="module")
def chain(lan):
    office, harbour = (blank_box(lan, debian.bootable(SUITE), number) for number in (20, 21))
    hosts = inventory(lan, "chain", {"office": office, "harbour": harbour})
    settings = {
        "fleet_broker": office.address,
        "maitre_wheelhouse": releases.wheelhouse(lan.folder / "wheels", SUITE),
    }
    return SimpleNamespace(
        office=office,
        harbour=harbour,
        settings=settings,
        secrets=hosts.with_name("secrets"),
        play=lambda **more: lan.play(hosts, "--limit=head_office,harbour", **settings | more),
    )


def harbour_at_head_office(chain):
    stores = json.loads(chain.office.sh("maitre fleet status --json"))["stores"]
    return next((store for store in stores if store["id"] == "harbour"), {})


def test_a_store_gets_its_own_settings_and_secrets(chain):
    said, _ = chain.play(maitre_name='-- $HOME\'s "Café"')
    stored = json.loads(chain.harbour.sh("maitre settings --json"))
    assert stored | {"origins": None} == {
        "name": '-- $HOME\'s "Café"',
        "store": "harbour",
        "region": "ireland",
        "origins": None,
        "currency": "EUR",
        "timezone": "Europe/Dublin",
    }
    passwords = {path.name: path.read_text().strip() for path in chain.secrets.glob("passwords/*")}
    assert len(set(passwords.values())) == 3
    assert not any(password in said for password in passwords.values())
    on_the_store = chain.harbour.sh("find /etc/maitre -type f -exec cat {} +")
    assert [name for name, password in passwords.items() if password in on_the_store] == ["harbour"]
    assert not chain.harbour.succeeds("find /etc/maitre -name signing.key | grep .")
    assert not chain.office.succeeds("runuser -u maitre -- cat /etc/maitre/keys/signing.key")


def test_head_offices_console_has_https_but_no_signing_key_and_outlives_an_upgrade(chain, lan):
    office, browser = chain.office, partial(curl, lan, authority := lan.folder / "office.crt")
    authority.write_text(browser(f"http://{office.address}/trust/maitre.crt")[1])
    assert browser(f"http://{office.address}/metrics")[0] == 403
    jar = "--cookie", lan.folder / "cookies", "--cookie-jar", lan.folder / "cookies"
    console = f"https://{office.address}"
    form = {
        "csrf": re.search('name="csrf" value="(.*?)"', browser(f"{console}/setup", *jar)[1])[1],
        "code": office.sh("cat /var/lib/maitre/setup-code"),
        **{"password": PASSWORD, "again": PASSWORD, "currency": "EUR", "timezone": "UTC"},
    }
    assert (
        browser(f"{console}/setup/finish", *jar, "--max-time", "60", "--data", urlencode(form))[0]
        == 303
    )
    monitor = "--header", f"Authorization: Bearer {office.sh('maitre device add m --role monitor')}"
    online = 'maitre_store_online{store="harbour"} 1.0'
    eventually(lambda: online in browser(f"{console}/metrics", *monitor)[1], 60)

    server = office.unit("maitre-console", "MainPID")
    assert office.sh(f"ps -o user= {server}") == "maitre"
    assert office.succeeds("test -s /etc/maitre/keys/signing.key")
    assert not office.succeeds(f"test -e /proc/{server}/root/etc/maitre/keys/signing.key")
    assert "MAITRE_BROKER" not in office.sh(f"cat /proc/{server}/environ")

    office.sh("upgrade-maitre /opt/maitre/current")
    assert office.unit("maitre-console", "MainPID") not in (server, "0")
    eventually(lambda: "store?id=harbour" in browser(f"{console}/console/chain", *jar)[1], 60)


def test_a_second_run_changes_nothing(chain):
    assert chain.play()[1] == 0


def test_another_stores_box_is_refused_before_anything_changes(chain, lan):
    mixed_up = inventory(lan, "chain", {"high-street": chain.harbour, "office": chain.office})
    same = {"maitre_currency": "EUR", "maitre_timezone": "Europe/Dublin"}
    said, changed = lan.play(mixed_up, "--limit=high-street", check=False, **chain.settings | same)
    assert ("This box holds harbour" in said, changed) == (True, 0)


def test_a_model_goes_down_and_a_sale_comes_up(chain):
    shutil.copy(sample.MENU, chain.harbour.root / "home/pi")
    shutil.copy(sample.BUNDLE, chain.office.root / "home/pi")
    chain.harbour.sh("maitre menu import menu.csv")
    chain.office.sh("maitre fleet publish model.bundle --key /etc/maitre/keys/signing.key")
    assert Tablet(chain.harbour, "harbour").dine(1)
    eventually(lambda: status(chain.harbour)["model"], 90)
    eventually(lambda: harbour_at_head_office(chain).get("sessions") == 1, 90)
    assert "accepts store harbour" in chain.harbour.sh("maitre doctor")


def test_one_stores_password_does_not_open_anothers_topics(chain):
    join = "maitre fleet join --take-over --store high-street --trust /etc/maitre/keys/signing.pub"
    join += " --ca /etc/maitre/broker.crt --password-file /etc/maitre/broker-password"
    said = chain.harbour.sh(f"{join} --broker mqtts://harbour@{chain.office.address} 2>&1", False)
    assert "ACL" in said


def test_a_missing_backup_disk_is_reported_and_the_card_still_gets_its_copy(chain):
    assert not chain.harbour.succeeds("systemctl start maitre-backup")
    assert "is its disk plugged in" in chain.harbour.sh("journalctl --unit maitre-backup")
    assert "1 session" in chain.harbour.sh("maitre restore --check /var/backups/maitre")
    assert "None yet" in chain.harbour.sh("maitre doctor")


def test_head_office_survives_a_reboot_and_has_backups(chain):
    chain.office.reboot()
    eventually(
        lambda: "Collecting" in chain.office.sh("journalctl --boot --unit maitre-collect"), 60
    )
    eventually(lambda: chain.office.unit("maitre-console", "ActiveState") == "active", 60)
    chain.office.sh("systemctl start maitre-backup")
    assert "head office's" in chain.office.sh("maitre restore --check /var/backups/maitre")
