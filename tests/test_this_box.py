"""The one command reads back the settings that the playbook's own templates wrote."""

import json
import subprocess
import sys

import pytest
import yaml

from deploy import this_box
from tests.support import ROOT

ROLE = ROOT / "deploy/ansible/roles/maitre"
WRITTEN = {
    "environment.j2": "maitre/environment",
    "nginx.conf.j2": "nginx/nginx.conf",
    "timesyncd.conf.j2": "systemd/timesyncd.conf.d/60-maitre.conf",
    "hdmi-board.sway.j2": "maitre/hdmi-board.sway",
}
PLAIN = {
    "maitre_hostname": "harbour",
    "maitre_other_names": [],
    "maitre_backups_kept": 14,
    "maitre_backup_disk": "",
    "maitre_certificate": "",
    "maitre_allows_http": False,
    "maitre_time_servers": [],
}
UNUSUAL = PLAIN | {
    "maitre_other_names": ["menu.lan", "10.0.0.2"],
    "maitre_backups_kept": 3,
    "maitre_backup_disk": "nas:/backups",
    "maitre_backup_disk_type": "nfs",
    "maitre_backup_disk_options": "vers=4,soft",
    "maitre_certificate": "/etc/maitre/given.pem",
    "maitre_allows_http": True,
    "maitre_time_servers": ["a.lan", "b.lan"],
    "maitre_hdmi_board": "/board?lane=2",
    "maitre_hdmi_rotation": 90,
}

# In a process of its own, since importing Ansible replaces `sys.intern`, which breaks PyTorch.
RENDER = """
import json, sys, jinja2
from ansible.plugins.filter.core import FilterModule
(jinja := jinja2.Environment(trim_blocks=True)).filters |= FilterModule().filters()
texts, known = json.load(sys.stdin)
print(json.dumps({path: jinja.from_string(text).render(known) for path, text in texts.items()}))
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("settings", [PLAIN, UNUSUAL])
def test_an_upgrade_keeps_each_setting(settings, tmp_path):
    known = {"ansible_facts": {"lo": {}}, "maitre_hdmi_rotation": 0} | settings
    texts = {path: (ROLE / "templates" / name).read_text() for name, path in WRITTEN.items()}
    if settings["maitre_backup_disk"]:
        task = yaml.safe_load((ROLE / "tasks/backup_disk.yml").read_text())[-1]
        line = task["ansible.builtin.lineinfile"]["line"]
        texts["fstab"] = f"proc /proc proc defaults 0 0\n{line}\n"
    asked = json.dumps([texts, known])
    rendered = subprocess.check_output([sys.executable, "-c", RENDER], input=asked, text=True)
    for path, text in json.loads(rendered).items():
        write(tmp_path / path, text)
    if page := settings.get("maitre_hdmi_board"):
        write(tmp_path / "maitre/hdmi-board.page", f"{page}\n")
        (wanted := tmp_path / "systemd/system/multi-user.target.wants").mkdir(parents=True)
        (wanted / "hdmi-board.service").symlink_to("../hdmi-board.service")
    assert this_box.settings(tmp_path, "harbour") == settings


@pytest.mark.parametrize(
    ("own", "given"),
    [("raspberrypi", "maitre"), ("Back_Office.lan", "back-office"), ("é", "maitre")],
)
def test_a_new_box_keeps_a_name_that_was_chosen(own, given, tmp_path):
    assert this_box.settings(tmp_path, own) == {"maitre_hostname": given}
