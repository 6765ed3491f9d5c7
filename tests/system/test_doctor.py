import json
import os
from types import SimpleNamespace

import pytest

from edge.cli.messages import worded
from edge.suggesting import sql as suggesting_sql
from edge.system.health import doctor, sensors
from tests.support import eventually, maitre


@pytest.fixture
def pi(tmp_path, monkeypatch):
    """The files in which a Pi's kernel reports."""
    monkeypatch.setattr(sensors, "SYS", sys := tmp_path / "sys")

    def report(low=False, degrees=50):
        for name, text in {
            "hwmon/hwmon0/name": "cpu_thermal",
            "hwmon/hwmon1/name": "rpi_volt",
            "hwmon/hwmon1/in0_lcrit_alarm": int(low),
            "thermal/thermal_zone0/temp": degrees * 1000,
        }.items():
            (path := sys / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    report()
    return report


def findings(office):
    found = {check.name: check for check in doctor.checks(office.folder)}
    assert all(check.remedy for check in found.values() if check.needs_action)
    return found


def test_a_sound_box_passes_and_is_told_to_back_up(heron):
    found = json.loads(maitre("doctor", "--json", "--data", heron.folder).stdout)
    assert {tuple(check) for check in found} == {("name", "level", "finding", "remedy")}
    assert {type(value) for check in found for value in check.values()} == {str}
    levels = {check["name"]: check["level"] for check in found}
    expected = {"Database": "good", "Model": "good", "Broker": "note", "Last backup": "warning"}
    assert {name: levels[name] for name in expected} == expected


@pytest.mark.parametrize("start", [0, 20 * 4096])
def test_a_damaged_database_is_a_fault_and_the_rest_is_still_examined(heron, start):
    heron.db.close()
    with (heron.folder / "maitre.db").open("r+b") as file:
        file.seek(start)
        file.write(bytes(8192))
    done = maitre("doctor", "--data", heron.folder, check=False)
    assert all(words in done.stdout for words in ("is damaged", "`maitre restore`", "GB free"))
    assert done.stderr == "Error: 1 fault: Database\n"


def test_a_newer_database_is_not_blamed_on_the_card(heron):
    with heron.db.write() as tx:
        tx["_sqlite_migrations"].insert({"migration_set": "maitre", "name": "x", "applied_at": ""})
    assert "upgrade" in worded(findings(heron)["Database"].remedy).lower()


def test_a_model_cut_short_is_a_fault(heron, sample_bundle):
    os.truncate(suggesting_sql.bundle_path(heron.db, sample_bundle.id), 1000)
    assert findings(heron)["Model"].level == "fault"


def test_a_model_for_another_menu_is_a_warning(heron):
    heron.import_menu("Name,Price\nRamen,9\nGyoza,5\n")
    assert "`maitre train`" in worded(findings(heron)["Model"].remedy)


def test_a_full_disk_is_a_fault(heron, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0, total=32 * 10**9))
    assert findings(heron)["Disk"].level == "fault"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_a_file_that_a_command_under_sudo_left_is_a_fault(heron):
    os.chown(heron.folder / "maitre.db", 999, 999)
    assert "chown -R 999" in worded(findings(heron)["Files"].remedy)


def test_only_a_machine_that_reports_power_and_heat_is_judged_on_them(heron, tmp_path, monkeypatch):
    monkeypatch.setattr(sensors, "SYS", tmp_path / "nothing")
    assert not {"Power", "Temperature"} & findings(heron).keys()


def test_low_voltage_and_heat_are_reported(heron, pi):
    assert [findings(heron)[name].level for name in ("Power", "Temperature")] == ["good", "good"]
    pi(low=True, degrees=83)
    found = findings(heron)
    assert [found[name].level for name in ("Power", "Temperature")] == ["fault", "warning"]


@pytest.mark.slow
def test_a_dip_that_has_passed_is_remembered(heron, pi, start):
    owner = start().person("manager")
    pi(low=True)
    eventually(lambda: sensors.last_under_voltage(heron.folder))
    pi(low=False)
    assert findings(heron)["Power"].level == "warning"
    assert "The voltage dipped" in owner.text("/console")
