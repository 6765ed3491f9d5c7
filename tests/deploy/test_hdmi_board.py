"""The Pi as its own board. A container has no HDMI output, so sway draws on a virtual one."""

import json
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.deploy import debian, releases
from tests.deploy.store import blank_box, inventory, stock
from tests.support import eventually

WITH_NO_SCREEN = """
    mkdir -p /etc/systemd/system/hdmi-board.service.d
    printf '%s\\n' '[Service]' 'Environment=WLR_BACKENDS=headless WLR_RENDERER=pixman' \\
        > /etc/systemd/system/hdmi-board.service.d/headless.conf
"""
IN_ITS_SESSION = (
    "export XDG_RUNTIME_DIR=/run/hdmi-board WAYLAND_DISPLAY=wayland-1;"
    "export SWAYSOCK=$(ls /run/hdmi-board/sway-ipc.*);"
)
UPRIGHT = {"maitre_hdmi_board": "/board?lane=1&screen=1", "maitre_hdmi_rotation": 90}


@pytest.fixture(scope="module")
def pi(lan):
    box = blank_box(lan, debian.bootable(debian.SUITES[0]), 30)
    box.sh(WITH_NO_SCREEN)
    hosts = inventory(lan, "restaurant", {"maitre": box})
    wheels = releases.wheelhouse(lan.folder / "wheels", debian.SUITES[0])

    def play(**settings):
        return lan.play(hosts, maitre_wheelhouse=wheels, maitre_backup_disk="", **settings)

    play(**UPRIGHT)
    stock(box)
    box.sh("apt-get install --yes --no-install-recommends grim")
    return SimpleNamespace(box=box, play=play)


def lane_polls(box):
    token = box.sh("maitre device add monitor --role manager")
    fetch = f"""import time, urllib.request as web; time.sleep(1)
ask = web.Request("http://127.0.0.1:8080/metrics", headers={{"Authorization": "Bearer {token}"}})
print(web.urlopen(ask).read().decode())"""
    rows = box.sh(f"python3 -c '{fetch}'").splitlines()
    answered = [r for r in rows if "/v1/lanes/" in r and ('"200"' in r or '"304"' in r)]
    return sum(float(row.split()[-1]) for row in answered)


def shows_the_board(box):
    """A paired board goes on polling its lane, where one that is not would leave for /pair."""
    before = lane_polls(box)
    return lane_polls(box) > before


def test_it_fills_an_upright_screen_and_shows_no_token(pi):
    eventually(lambda: shows_the_board(pi.box), 120)
    pi.box.sh(f"{IN_ITS_SESSION} grim /home/pi/screen.png")
    with Image.open(pi.box.root / "home/pi/screen.png") as screen:
        assert screen.height > screen.width
        assert len(screen.getcolors(2**24)) > 100
    tree = json.loads(pi.box.sh(f"{IN_ITS_SESSION} swaymsg -t get_tree"))
    (window,) = tree["nodes"][-1]["nodes"][0]["nodes"]
    assert window["fullscreen_mode"] == 1
    token = pi.box.sh("cat /etc/maitre/hdmi-board.token")
    assert token not in pi.box.sh("ps -eww -o args; journalctl")
    assert not pi.box.succeeds("runuser -u hdmi-board -- ls /var/lib/maitre")


def test_it_comes_up_paired_after_a_power_cut(pi):
    token = pi.box.sh("cat /etc/maitre/hdmi-board.token")
    pi.box.pull_the_plug()
    pi.box.boot()
    eventually(lambda: pi.box.unit("maitre", "ActiveState") == "active", 120)
    eventually(lambda: shows_the_board(pi.box), 120)
    assert pi.box.sh("cat /etc/maitre/hdmi-board.token") == token


def test_it_comes_back_from_a_dead_browser_and_a_torn_token(pi):
    before = pi.box.unit("hdmi-board", "MainPID")
    pi.box.sh("head -c 30 /dev/zero > /etc/maitre/hdmi-board.token")
    pi.box.sh("pkill --signal KILL --uid hdmi-board --oldest chromium")
    eventually(lambda: pi.box.unit("hdmi-board", "MainPID") not in (before, "0"), 120)
    eventually(lambda: shows_the_board(pi.box), 120)


def test_a_second_run_changes_nothing_and_an_empty_setting_switches_it_off(pi):
    assert pi.play(**UPRIGHT)[1] == 0
    assert "maitre_hdmi_rotation to" in pi.play(check=False, maitre_hdmi_rotation=45)[0]
    pi.play()
    assert pi.box.unit("hdmi-board", "ActiveState") == "inactive"
    assert pi.box.unit("hdmi-board", "UnitFileState") == "disabled"
