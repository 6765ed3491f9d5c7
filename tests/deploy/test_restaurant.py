"""One restaurant's life, from a blank card to its replacement. Each test builds on those before."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import SimpleNamespace

import pytest

from tests.deploy import debian, releases
from tests.deploy.debian import run
from tests.deploy.store import Tablet, blank_box, inventory, serves_with_all_its_data, status, stock
from tests.support import eventually

SUITE = debian.SUITES[0]
ON_THE_STICK = {
    "maitre_backup_disk": "/media/stick",
    "maitre_backup_disk_type": "none",
    "maitre_backup_disk_options": "bind",
}
OLD_ZONE_NAME = {"maitre_timezone": "US/Eastern"}
# cloud-init reads only this folder, and so asks no cloud for its settings.
AS_IMAGER_LEAVES_IT = """
    mkdir -p /etc/cloud/cloud.cfg.d /var/lib/cloud/seed/nocloud
    printf '%s\\n' 'datasource_list: [NoCloud]' 'network: {config: disabled}' \\
        > /etc/cloud/cloud.cfg.d/99-pi.cfg
    cd /var/lib/cloud/seed/nocloud && echo 'instance-id: pi' > meta-data
    printf '%s\\n' '#cloud-config' 'hostname: raspberrypi' 'manage_etc_hosts: true' 'users: []' \\
        'apt: {preserve_sources_list: true}' > user-data
    apt-get update && apt-get install --yes --no-install-recommends cloud-init
"""


@pytest.fixture(scope="module")
def heron(lan):
    stick, *layers = (lan.folder / name for name in ("stick", "lower", "upper", "work"))
    run("mkdir", stick, *layers)
    options = ",".join(f"{layer.name}dir={layer}" for layer in layers)
    run("mount", "--types", "overlay", "-o", options, "stick", stick)  # another file system
    run("chmod", "777", stick)
    lan.callback(run, "umount", stick)
    box = blank_box(lan, debian.bootable(SUITE), 10, stick)
    box.sh(AS_IMAGER_LEAVES_IT)
    hosts = inventory(lan, "restaurant", {"maitre": box})
    wheels = releases.wheelhouse(lan.folder / "first", SUITE)
    heron = SimpleNamespace(box=box, stick=stick, wheels=wheels, ids=count())
    heron.play = lambda **settings: lan.play(
        hosts, **{"maitre_wheelhouse": heron.wheels} | ON_THE_STICK | OLD_ZONE_NAME | settings
    )
    return heron


def worker(box):
    return box.sh(f"pgrep --parent {box.unit('maitre', 'MainPID')}")


def test_a_32_bit_system_is_refused_before_anything_changes(heron):
    (dpkg := heron.box.root / "usr/local/bin/dpkg").write_text("#!/bin/sh\necho armhf\n")
    dpkg.chmod(0o755)
    said, changed = heron.play(check=False)
    dpkg.unlink()
    assert "needs a 64-bit system, and this one is armhf" in said
    assert changed == 0


def test_a_blank_box_ends_with_a_real_sequence_and_inference(heron):
    said, _ = heron.play()
    assert re.search(r"\(the sample\) shows \d+ dishes.*\(source: model\)", said)
    assert re.search(r"open https://maitre.local/setup and enter \w{4}-\w{4}-\w{4}", said)
    assert not heron.box.succeeds("command -v cc")
    assert heron.box.sh("systemctl --failed --no-legend") == ""
    assert heron.box.sh(f"ps -o user= -p {worker(heron.box)}") == "maitre"


def test_a_zone_name_that_debian_has_dropped_does_not_leave_the_box_on_utc(heron):
    assert heron.box.sh("date --date @1768478400 +%H:%M%z") == "07:00-0500"
    assert heron.box.sh("timedatectl show --value --property Timezone") in (
        "America/New_York",
        "US/Eastern",
    )


def test_systemd_is_to_feed_the_hardware_watchdog(heron):
    """A container has no watchdog, so only the setting can be seen."""
    assert heron.box.sh("systemctl show --value --property RuntimeWatchdogUSec") == "15s"


def test_a_tablet_trusts_the_box_and_dines(heron):
    stock(heron.box)
    heron.tablet, heron.sessions = Tablet(heron.box, "maitre"), 0
    assert serves_with_all_its_data(heron)
    basket = {"order": "1", "basket": ["cheeseburger"]}
    assert heron.tablet.call("/v1/suggestions", basket)["source"] == "uplift"
    address, curl = heron.box.address, heron.tablet.curl
    assert curl(f"https://{address}/healthz")[0] == 200
    assert [curl(f"http://{address}{path}")[0] for path in ("/trust", "/sign-in", "/v1/menu")] == [
        200,
        307,
        403,
    ]
    assert curl(f"http://{address}:8080/healthz")[0] == 0
    assert "Secure" in curl("https://maitre.local/setup", "--head")[1]


def test_a_second_run_changes_nothing(heron):
    before = worker(heron.box), status(heron.box)
    said, changed = heron.play()
    assert (changed, worker(heron.box), status(heron.box)) == (0, *before)
    assert re.search(r"This restaurant shows \d+ dishes.*?\(source: uplift\)", said)


def test_the_running_service_is_sandboxed(heron):
    report = heron.box.sh("systemd-analyze security --no-pager maitre.service")
    assert float(re.search(r"exposure level for maitre.service: ([\d.]+)", report)[1]) <= 2.5
    as_the_service = f"nsenter --target {worker(heron.box)} --mount"
    assert not heron.box.succeeds(f"{as_the_service} touch /opt/maitre/mark")
    assert not heron.box.succeeds(f"{as_the_service} ls /home/pi")
    clock = json.loads(heron.tablet.curl("https://maitre.local/readyz")[1])["clock"]
    assert (clock == "synchronised") == status(heron.box)["clock"]["synchronised"]


def test_it_is_announced_by_mdns(heron):
    heron.box.sh("apt-get install --yes --no-install-recommends avahi-utils")
    found = f"_maitre._tcp;local;maitre.local;{heron.box.address};443"
    eventually(lambda: found in heron.box.sh("avahi-browse -rtp _maitre._tcp"))


def test_it_survives_a_reboot_at_another_address(heron):
    heron.box.lan.ip(heron.box.namespace, "address add 192.168.77.99/24 dev eth0")
    heron.box.reboot()
    assert serves_with_all_its_data(heron)
    eventually(lambda: heron.tablet.curl("https://192.168.77.99/healthz")[0] == 200, 90)
    assert heron.box.sh("journalctl --boot -1 --unit maitre --quiet | wc -l") != "0"


def test_imagers_settings_do_not_bring_the_old_name_back(heron):
    assert heron.box.sh("hostname && grep ^127.0.1.1 /etc/hosts") == "maitre\n127.0.1.1 maitre"


def test_a_name_that_avahi_has_given_up_is_taken_back(heron):
    heron.box.sh("avahi-set-host-name maitre-2")  # what Avahi does on a conflict
    resolves = f"avahi-resolve -4 --address {heron.box.address} | grep -w maitre.local"
    eventually(lambda: "maitre-2" in heron.box.sh("journalctl --unit keep-mdns-name"), 60)
    eventually(lambda: heron.box.succeeds(resolves), 30)


def test_it_survives_sigkill(heron):
    heron.box.sh("systemctl kill --signal KILL maitre nginx")
    assert serves_with_all_its_data(heron)
    assert heron.box.unit("maitre", "NRestarts") == "1"


def test_a_frozen_worker_is_replaced(heron):
    heron.box.sh(f"kill -STOP {(frozen := worker(heron.box))}")
    assert serves_with_all_its_data(heron, 120)
    assert worker(heron.box) != frozen


def test_the_watchdog_restarts_it_when_gunicorn_is_frozen_too(heron):
    heron.box.sh("systemctl kill --signal STOP maitre")
    assert serves_with_all_its_data(heron, 180)
    assert "Watchdog timeout" in heron.box.sh("journalctl --unit maitre --boot")


def test_an_abandoned_upgrades_backup_is_never_restored_over_later_sales(heron):
    heron.box.sh("""
        cd /opt/maitre && mkdir upgrade && echo 0 and 0 > upgrade/sales
        ln -s $(readlink current) upgrade/from && ln -s /opt/maitre/releases/gone upgrade/to
        upgrade-maitre current
    """)
    assert serves_with_all_its_data(heron)


def test_an_upgrade_that_loses_power_is_finished_at_the_next_boot(heron, lan):
    later = {"edge/db/schema.py": releases.MIGRATION}
    heron.wheels = releases.wheelhouse(lan.folder / "second", SUITE, appended=later)
    current = heron.box.root / "opt/maitre/current"
    earlier = current.readlink()
    with ThreadPoolExecutor() as threads:
        playing = threads.submit(heron.play, check=False)
        eventually(lambda: current.readlink() != earlier or playing.done(), 600)
        heron.box.pull_the_plug()
        playing.result()
    assert current.with_name("upgrade").joinpath("paused").exists()
    heron.box.boot()
    assert serves_with_all_its_data(heron, 180)
    assert current.readlink() != earlier == current.with_name("previous").readlink()


def test_a_blank_card_takes_over_from_the_nightly_backup(heron, lan):
    assert "maitre-backup.timer" in heron.box.sh("systemctl list-timers")
    heron.box.sh("systemctl start maitre-backup.service")
    eventually(lambda: not heron.box.succeeds("mountpoint /mnt/maitre"))
    findings = {c["name"]: c["level"] for c in json.loads(heron.box.sh("maitre doctor --json"))}
    assert {findings[name] for name in ("Database", "Model", "Last backup", "HTTPS")} == {"good"}
    heron.box.sh("maitre backup --out mine.zip && runuser -u pi -- test -r mine.zip")
    held, key = status(heron.box), heron.box.sh("maitre recovery-key")
    assert key not in heron.box.sh("journalctl")
    heron.box.die()

    heron.box = blank_box(lan, debian.bootable(SUITE), 10, heron.stick)
    assert "maitre_restore_as whether" in heron.play(check=False, maitre_restore="disk")[0]
    said, _ = heron.play(
        maitre_restore="disk", maitre_restore_as="replace", maitre_recovery_key=key
    )
    assert key not in said + heron.box.sh("journalctl")
    assert status(heron.box) == held
    assert serves_with_all_its_data(heron)  # with its old token, and the certificate it trusted
