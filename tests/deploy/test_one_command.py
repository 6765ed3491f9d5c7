"""`deploy/install` on a blank box. Each test builds on those before."""

import json
import re
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from tests.deploy import debian, releases
from tests.deploy.store import Tablet, blank_box, curl, stock
from tests.support import PASSWORD, eventually

SUITE = debian.SUITES[-1]


@pytest.fixture(scope="module")
def new(lan):
    box = blank_box(lan, debian.bootable(SUITE), 40)
    releases.hand_over(box, SUITE)
    said = box.sh("runuser -u pi -- maitre/deploy/install -e maitre_backups_kept=5")
    return SimpleNamespace(box=box, said=said)


def test_it_ends_with_an_address_and_a_code_and_leaves_the_checkout_alone(new):
    code = new.box.sh("cat /var/lib/maitre/setup-code")
    assert new.said.endswith(f"Then open https://maitre.local/setup and enter {code}")
    assert "Training is left out" in new.said
    assert "The self-test passed." in new.said
    assert not list(new.box.root.glob("home/pi/maitre/*.egg-info"))
    new.box.sh("systemctl start maitre-backup maitre-certificate")
    assert new.box.sh("systemctl --failed --no-legend") == ""


def test_a_broken_upgrade_goes_back_even_before_the_first_run(new):
    box, service = new.box, new.box.root / "home/pi/maitre/edge/sequencing/service.py"
    release, sound = box.sh("readlink /opt/maitre/current"), service.read_text()
    service.write_text(f"{sound}Sequences._draw = None\n")
    said = " ".join(box.sh("maitre/deploy/install 2>&1 || echo failed").split())
    service.write_text(sound)
    assert re.search(r"failed its health check. \S+ is back.*failed$", said), said[-5000:]
    assert box.sh("readlink /opt/maitre/current") == release
    assert "--keep=5" in box.sh("cat /etc/maitre/environment")
    box.sh("systemctl reset-failed")


def test_the_browser_chooses_the_currency_and_the_zone_and_a_tablet_is_served(new, lan):
    box, authority = new.box, lan.folder / "first.crt"
    authority.write_text(curl(lan, authority, f"http://{box.address}/trust/maitre.crt")[1])
    jar = "--cookie", lan.folder / "cookies", "--cookie-jar", lan.folder / "cookies"
    _, page = curl(lan, authority, setup := f"https://{box.address}/setup", *jar)
    form = {
        "csrf": re.search('name="csrf" value="(.*?)"', page)[1],
        "code": new.said.split()[-1],
        **{"password": PASSWORD, "again": PASSWORD, "currency": "GBP", "timezone": "Asia/Tokyo"},
    }
    sent = "--max-time", "60", "--data", urlencode(form)
    assert curl(lan, authority, f"{setup}/finish", *jar, *sent)[0] == 303
    stock(box)
    assert Tablet(box, "maitre").dine("1")
    assert json.loads(box.sh("maitre settings --json"))["timezone"] == "Asia/Tokyo"
    eventually(lambda: box.sh("date +%Z") == "JST")
    eventually(lambda: " 04:3" in box.unit("maitre-backup.timer", "NextElapseUSecRealtime"))
    assert box.sh("systemctl --failed --no-legend") == ""
    box.sh("systemctl start maitre-backup || true")  # it has no stick
    assert list(box.root.glob("var/backups/maitre/maitre-*.zip"))
