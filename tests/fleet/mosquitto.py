"""A real Mosquitto on a free loopback port, with the ACL that Maitre ships."""

import getpass
import os
import shutil
import socket
import subprocess

from edge.fleet.broker import Broker
from edge.fleet.link import Link
from edge.fleet.topics import OFFICE_USER, office_echo
from tests.support import ROOT, eventually

PROGRAM = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")


def password_of(user):
    return f"{user} p@ss/word"


class Mosquitto:
    def __init__(self, folder, users):
        self.folder, self.process = folder, None
        folder.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        lines = [f"{user}:{password_of(user)}\n" for user in (OFFICE_USER, *users)]
        (folder / "passwords").write_text("".join(lines))
        subprocess.run(["mosquitto_passwd", "-U", folder / "passwords"], check=True)

    @property
    def url(self):
        return f"mqtt://127.0.0.1:{self.port}"

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def as_user(self, user=OFFICE_USER):
        return Broker("127.0.0.1", self.port, False, user, password_of(user))

    def start(self, *settings):
        """It remembers nothing from before, unless the settings say so."""
        usual = [
            f"user {getpass.getuser()}",
            f"listener {self.port} 127.0.0.1",
            f"password_file {self.folder / 'passwords'}",
            f"acl_file {ROOT / 'deploy' / 'mosquitto' / 'acl'}",
        ]
        self.run("\n".join([*usual, *settings]))

    def run(self, configuration):
        self.kill()
        (self.folder / "conf").write_text(configuration + "\n")
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen([PROGRAM, "-c", self.folder / "conf"], stderr=log)
        eventually(lambda: " running" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def put(self, messages, user=OFFICE_USER):
        with Link(self.as_user(user), "test-put") as link:
            for topic, payload in messages.items():
                link.publish(topic, payload, retain=True)
            link.flush()

    def retained(self, topic="#", user=OFFICE_USER):
        with Link(self.as_user(user), "test-retained") as link:
            link.subscribe(topic)
            link.settle(
                office_echo("t") if user == OFFICE_USER else f"maitre/v1/stores/{user}/up/echo"
            )
            return {one.topic: one.payload for one in link.receive(0) if "/echo" not in one.topic}
