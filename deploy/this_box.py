"""Prints an inventory for the machine that it runs on, with the settings that it has already.

They are read back from what the playbook wrote, whether that ran here or over ssh.
"""

import json
import re
import socket
from pathlib import Path

_IMAGERS_NAMES = ("raspberrypi", "localhost", "debian")

Settings = dict[str, object]


def settings(etc: Path, hostname: str) -> Settings:
    if not (environment := _text(etc / "maitre/environment")):
        name = re.sub("[^a-z0-9]+", "-", hostname.lower().partition(".")[0])[:63].strip("-")
        return {"maitre_hostname": "maitre" if name in ("", *_IMAGERS_NAMES) else name}
    found: Settings = {
        "maitre_hostname": hostname,
        "maitre_other_names": re.findall(r"--name=([^\s']+)", environment),
        "maitre_backups_kept": int(_first(r"--keep=(\d+)", environment) or 14),
    }
    for read in (_backup_disk, _web_server, _time_servers, _board):
        found |= read(etc)
    return found


def _backup_disk(etc: Path) -> Settings:
    listed = re.search(r"^(\S+) /mnt/maitre (\S+) (\S+?),noauto,", _text(etc / "fstab"), re.M)
    if not listed:
        is_wanted = "--to=/mnt/maitre" in _text(etc / "maitre/environment")
        return {} if is_wanted else {"maitre_backup_disk": ""}
    names = "maitre_backup_disk", "maitre_backup_disk_type", "maitre_backup_disk_options"
    return dict(zip(names, listed.groups(), strict=True))


def _web_server(etc: Path) -> Settings:
    if "Maitre's playbook" not in (nginx := _text(etc / "nginx/nginx.conf")):
        return {}
    return {
        "maitre_certificate": _first(r"ssl_certificate (\S+/given\.pem);", nginx),
        "maitre_allows_http": "return 307 https:" not in nginx,
    }


def _time_servers(etc: Path) -> Settings:
    named = _first("^NTP=(.*)", _text(etc / "systemd/timesyncd.conf.d/60-maitre.conf"))
    return {"maitre_time_servers": named.split()}


def _board(etc: Path) -> Settings:
    if not (etc / "systemd/system/multi-user.target.wants/hdmi-board.service").is_symlink():
        return {}
    turn = _first(r"transform (\d+)", _text(etc / "maitre/hdmi-board.sway"))
    page = _text(etc / "maitre/hdmi-board.page").strip()
    return {"maitre_hdmi_board": page, "maitre_hdmi_rotation": int(turn or 0)}


def _text(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def _first(pattern: str, text: str) -> str:
    return found[1] if (found := re.search(pattern, text, re.M)) else ""


if __name__ == "__main__":
    own = {"ansible_connection": "local", "ansible_become": False}
    own_box = {"this-box": own | settings(Path("/etc"), socket.gethostname())}
    print(json.dumps({"stores": {"hosts": own_box}, "head_office": {"hosts": {}}}))
