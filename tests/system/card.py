"""A stand-in for a card that has turned read-only: a bind mount, seen only by chosen commands."""

import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from firmware_sim.link import Link


class Card:
    def __init__(self, folder, holder):
        self.folder = folder
        self._within = ["nsenter", "-t", str(holder), "-U", "-m", "--preserve-credentials"]

    def remount(self, mode):
        subprocess.run(
            [*self._within, "mount", "-o", f"remount,bind,{mode}", self.folder], check=True
        )

    def run(self, *arguments, **settings):
        done = subprocess.run(self._command(*arguments), capture_output=True, text=True, **settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def serving(self, token, **settings):
        command = self._command("serve", "--bind", "127.0.0.1:0")
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **settings) as server:
            try:
                announced = server.stdout.readline()
                assert announced, "it did not start"
                with closing(Link(announced.split()[-1], token, attempts=1)) as link:
                    link.get_within("/readyz", 60)
                    yield link
            finally:
                server.terminate()

    def _command(self, *arguments):
        return [*self._within, sys.executable, "-m", "edge", *arguments, "--data", self.folder]


@contextmanager
def read_only(folder):
    script = 'mount --bind -o ro "$0" "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system allows no private mount namespace")
        yield Card(folder, holder.pid)
