"""Containers that boot real systemd, on a LAN of network namespaces with no way out."""

import json
import os
import re
import secrets
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.deploy.debian import run
from tests.support import ROOT, eventually

PLAYBOOK = ROOT / "deploy" / "ansible"
_CGROUPS = Path("/sys/fs/cgroup")
_REBOOTING = 133  # systemd-nspawn's exit status


class CannotBoot(Exception):
    pass


class Lan(ExitStack):
    """Ansible, ssh and the tablets run in its own namespace, which holds the switch."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.name = folder, f"maitre-{secrets.token_hex(3)}"
        self.key = folder / "id"

    def switch_on(self):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.key)
        self.add_namespace(self.name)
        self.ip(self.name, "link add switch type bridge mcast_snooping 0")
        self.ip(self.name, "address add 192.168.77.1/24 dev switch", "link set switch up")

    def add_namespace(self, name):
        if (done := run("ip", "netns", "add", name, check=False)).returncode:
            raise CannotBoot(f"there are no network namespaces here: {done.stderr.strip()}")
        self.callback(run, "ip", "netns", "delete", name)
        self.ip(name, "link set lo up")

    def ip(self, namespace, *commands):
        for command in commands:
            run("ip", "-netns", namespace, *command.split())

    def inside(self, *command):
        return ["ip", "netns", "exec", self.name, *map(str, command)]

    @property
    def ssh_options(self):
        unknown_hosts = "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
        return f"-F none -i {self.key} {unknown_hosts} -o LogLevel=ERROR -o ConnectTimeout=5"

    def play(self, inventory, *arguments, check=True, playbook=PLAYBOOK, **variables):
        """Its output, and how many tasks changed something."""
        command = [Path(sys.executable).with_name("ansible-playbook"), "site.yml", "-i", inventory]
        command += [*arguments, "-e", json.dumps(variables, default=str)]
        sharing = "-o ControlMaster=auto -o ControlPersist=5 -o ServerAliveInterval=3"
        sharing += f" -o ControlPath=/run/{self.name}-%h"  # another LAN may have the same address
        settings = {"ANSIBLE_SSH_ARGS": f"{self.ssh_options} {sharing}", "LC_ALL": "C.UTF-8"}
        done = run(
            *self.inside(*command),
            cwd=playbook,
            env=os.environ | settings | {"ANSIBLE_HOME": str(self.folder / "ansible")},
            stdin=subprocess.DEVNULL,
            check=check,
        )
        assert check or done.returncode, done.stdout
        return " ".join(done.stdout.split()), sum(
            map(int, re.findall(r"changed=(\d+)", done.stdout))
        )


def _hierarchies():
    """Those in which systemd keeps its units, each with this process's place in it."""
    places = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().split())
    mounts = {"": _CGROUPS, "name=systemd": _CGROUPS / "systemd"}
    if (_CGROUPS / "unified").is_dir():
        mounts[""] = _CGROUPS / "unified"
    return [(mount, places[name]) for name, mount in mounts.items() if name in places]


@contextmanager
def _own_cgroup(name, mount, place):
    """Or two containers would take each other's services for their own."""
    try:
        (group := mount / place.lstrip("/") / name).mkdir()
    except OSError as error:
        raise CannotBoot(f"no control group can be made here: {error}") from None
    yield group
    run("find", group, "-depth", "-type", "d", "-delete", check=False)


class Box:
    """A blank card in a machine. `stick` is a folder that it sees as /media/stick."""

    def __init__(self, lan, image, number, stick=None):
        self.lan, self.address, self._stick = lan, f"192.168.77.{number}", stick
        self.namespace = f"{lan.name}-{secrets.token_hex(2)}"
        self.root, self._nspawn = lan.folder / self.namespace, None
        run("cp", "--archive", "--reflink=auto", image, self.root)
        lan.callback(run, "rm", "-rf", "--one-file-system", self.root)
        (self.root / "etc/machine-id").write_text(secrets.token_hex(16) + "\n")
        (self.root / "home/pi/.ssh").mkdir()
        (self.root / "home/pi/.ssh/authorized_keys").write_bytes(
            lan.key.with_suffix(".pub").read_bytes()
        )
        self._plug_in()
        self._groups = [lan.enter_context(_own_cgroup(self.namespace, *h)) for h in _hierarchies()]
        lan.callback(self.pull_the_plug)
        self.boot()

    def _plug_in(self):
        lan, port = self.lan, f"port{self.namespace[-4:]}"
        lan.add_namespace(self.namespace)
        lan.ip(lan.name, f"link add {port} type veth peer eth0 netns {self.namespace}")
        lan.ip(lan.name, f"link set {port} master switch up", "neighbour flush all")
        lan.ip(self.namespace, f"address add {self.address}/24 dev eth0", "link set eth0 up")

    def boot(self):
        options = "--register=no --keep-unit --link-journal=no --resolv-conf=off --timezone=off"
        command = ["systemd-nspawn", "--boot", *options.split(), "--console=pipe"]
        command += [f"--network-namespace-path=/run/netns/{self.namespace}", "-D", self.root]
        command += [f"--bind={self._stick}:/media/stick"] if self._stick else []
        enter = "".join(f"echo $$ > {group}/cgroup.procs; " for group in self._groups)
        command = ["sh", "-ec", f'{enter}exec "$@"', "sh", *command]
        with (log := self.lan.folder / f"{self.namespace}.log").open("w") as output:
            self._nspawn = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        eventually(lambda: self._nspawn.poll() is not None or self.succeeds("true"), 90)
        if self._nspawn.poll() is not None:
            raise CannotBoot(f"systemd-nspawn ended: {log.read_text()[-500:].strip()}")

    def reboot(self):
        self.sh("systemctl reboot", check=False)
        assert self._nspawn.wait(120) == _REBOOTING
        self.boot()

    def pull_the_plug(self):
        """Every process ends at once. Unlike a real cut, this loses nothing that was written."""
        if self._nspawn and self._nspawn.poll() is None:
            for init in run("pgrep", "--parent", self._nspawn.pid, check=False).stdout.split():
                os.kill(int(init), signal.SIGKILL)
            self._nspawn.wait(60)

    def die(self):
        self.pull_the_plug()
        self.lan.ip(self.namespace, "link delete eth0")

    def _ssh(self, script, check):
        ssh = ["ssh", *self.lan.ssh_options.split(), f"pi@{self.address}"]
        command = self.lan.inside(*ssh, f"sudo sh -ec {shlex.quote(script)}")
        return run(*command, check=check, stdin=subprocess.DEVNULL)

    def sh(self, script, check=True):
        """As root, in the home folder of the user `pi`."""
        return self._ssh(script, check).stdout.strip()

    def succeeds(self, script):
        return self._ssh(script, check=False).returncode == 0

    def unit(self, name, property):
        return self.sh(f"systemctl show --value --property {property} {name}")
