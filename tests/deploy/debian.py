"""Debian roots for the tests, built once into build/roots. Only this step needs a network."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from tests.support import ROOT

MIRROR = os.environ.get("DEBIAN_MIRROR", "http://deb.debian.org/debian")
PYTHONS = {"bookworm": "3.11", "trixie": "3.13"}  # Raspberry Pi OS has the same releases
SUITES = os.environ.get("DEBIAN_SUITES", "trixie bookworm").split()  # a restaurant's, a chain's
# What a blank Raspberry Pi OS Lite has, as far as the playbook needs it.
_BLANK = "systemd systemd-sysv dbus openssh-server python3 sudo iproute2 procps tzdata"
# Not installed, but in a repository on its disk, since the booted root has no network.
_ON_OFFER = "python3-apt python3-venv nginx avahi-daemon avahi-utils systemd-timesyncd mosquitto"
_ON_OFFER += " cloud-init"
_FOR_A_BOARD = "sway seatd udev chromium libgl1-mesa-dri fonts-noto-core fonts-wqy-microhei grim"
_CPU = "processor\t: {}\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n"
_CPU += "CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n"


def run(*command, check=True, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == 0 or not check, (done.stdout + done.stderr)[-6000:]
    return done


def bootable(suite):
    return _built(f"{suite}-bootable", lambda root: _build_bootable(suite, root))


def arm(suite):
    return _built(f"{suite}-arm64", lambda root: _build_arm(suite, root))


def _built(name, build):
    recipe = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    root = ROOT / "build" / "roots" / f"{name}-{recipe}"
    if not root.exists():
        for outdated in root.parent.glob(f"{name}-*"):
            shutil.rmtree(outdated)
        (draft := root.with_name(f"{name}-draft")).mkdir(parents=True)
        build(draft)
        draft.rename(root)
    return root


def _debootstrap(*arguments):
    # In a mount namespace of its own, so that an interrupted run leaves nothing mounted.
    run("unshare", "--mount", "debootstrap", "--variant=minbase", *arguments, MIRROR)


def _build_bootable(suite, root):
    on_offer = f"{_ON_OFFER} {_FOR_A_BOARD if suite == SUITES[0] else ''}"
    _debootstrap(suite, root)
    script = f"""
        mount -t proc proc /proc
        export DEBIAN_FRONTEND=noninteractive
        echo force-unsafe-io > /etc/dpkg/dpkg.cfg.d/quick
        printf '#!/bin/sh\\nexit 101\\n' > /usr/sbin/policy-rc.d && chmod +x /usr/sbin/policy-rc.d
        apt-get update
        apt-get install -y --no-install-recommends {_BLANK} apt-utils
        apt-get clean
        apt-get install -y --no-install-recommends --download-only {on_offer} openssl
        mkdir /srv/debs && mv /var/cache/apt/archives/*.deb /srv/debs
        cd /srv/debs && apt-ftparchive packages . > Packages
        echo 'deb [trusted=yes] file:/srv/debs ./' > /etc/apt/sources.list
        rm -rf /usr/sbin/policy-rc.d /var/lib/apt/lists/* /etc/apt/sources.list.d/*
        # These two would reach through to the host's kernel.
        systemctl mask systemd-binfmt.service systemd-sysctl.service
        useradd --create-home --shell /bin/bash --password '*' pi && chmod 700 /home/pi
        echo 'pi ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/pi
        echo raspberrypi > /etc/hostname
        printf '127.0.0.1 localhost\\n127.0.1.1 raspberrypi\\n' > /etc/hosts
    """
    run("unshare", "--mount", "chroot", root, "sh", "-ec", script)


def _build_arm(suite, root):
    """Unpacked, but not configured: nothing in it can run without binfmt."""
    _debootstrap("--foreign", "--arch=arm64", "--include=python3-venv,libstdc++6", suite, root)
    for package in root.glob("var/cache/apt/archives/*.deb"):
        unpack = 'dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink -C "$1"'
        run("sh", "-ec", unpack, package, root)
    # onnxruntime crashes unless this describes an ARM core, here a Pi 4's.
    if (proc := root / "proc").is_symlink():
        proc.unlink()
    proc.mkdir(exist_ok=True)
    (proc / "cpuinfo").write_text("".join(map(_CPU.format, range(os.cpu_count()))))
