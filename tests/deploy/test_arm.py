"""The real wheelhouse on Debian's aarch64 Python, under an emulated Pi 4 processor."""

import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from firmware_sim.link import Link
from tests.deploy import debian, releases
from tests.deploy.debian import run
from tests.support import line, session

# A learned order breaks its ties at random, so both servers get the same dice.
SEEDED = """import numpy.random
make = numpy.random.default_rng
numpy.random.default_rng = lambda seed=0: make(seed)
"""
BASKETS = [[], ["cheeseburger"], ["fish-and-chips", "cola"], ["flat-white", "porridge", "brownie"]]


@pytest.fixture(scope="module", params=debian.SUITES)
def arm_python(as_root, request, tmp_path_factory):
    """A virtual environment. Its `python` is a script, so that it can start others like it."""
    root, version = debian.arm(request.param), debian.PYTHONS[request.param]
    folder = tmp_path_factory.mktemp("arm")
    (python := folder / "bin" / "python").parent.mkdir()
    (folder / "pyvenv.cfg").write_text(f"home = {root}/usr/bin\n")
    emulator = f'qemu-aarch64-static -cpu cortex-a72 -L {root} -0 "$0"'
    python.write_text(f'#!/bin/sh\nexec {emulator} {root}/usr/bin/python{version} "$@"\n')
    python.chmod(0o755)
    wheels = releases.wheelhouse(folder / "wheels", request.param, machine="aarch64")
    wheels /= f"aarch64-{version}"
    (pip,) = root.glob("usr/share/python-wheels/pip-*.whl")
    install = [python, pip / "pip", "install", "--isolated", "--no-index", "--no-compile"]
    install.append("--ignore-installed")  # or a checkout on PYTHONPATH would count as installed
    run(*install, "--find-links", wheels, "--require-hashes", "-r", wheels / "requirements.txt")
    assert run(python, "-c", "import platform; print(platform.machine())").stdout == "aarch64\n"
    return python


def answers(python, folder, token):
    (folder / "sitecustomize.py").write_text(SEEDED)
    command = [python, "-P", "-m", "edge", "serve", "--bind", "127.0.0.1:0", "--data", folder]
    # The emulated Python must run the wheel, and ours whichever tree is under test.
    inherited = os.environ.get("PYTHONPATH") if python == sys.executable else None
    settings = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), inherited]))}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with closing(Link(url, token, timeout_s=120)) as link:
                assert link.get_within("/readyz", 180)["faults"] == []
                shown = [link.get(f"/v1/sequence?session=new-{n}")["categories"] for n in range(3)]
                cars = [{"order": "1", "basket": b, "at": "2026-07-14T12:00"} for b in BASKETS]
                return shown, [link.send("POST", "/v1/suggestions", car) for car in cars]
        finally:
            server.terminate()


def test_arm_serves_the_same_sequences_and_suggestions(arm_python, heron, start, tmp_path):
    token, manager = heron.pair("ours", "manager"), (appliance := start()).device("manager")
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    for id in map(str, range(60)):
        sequence, shown = manager.poll(id)
        manager.upload("sessions", session(id, sequence, [line(shown["burgers"][0])]))
    appliance.stop()
    copy = shutil.copytree(heron.folder, tmp_path / "copy")
    (ours, our_offers), (theirs, their_offers) = (
        answers(python, folder, token)
        for python, folder in ((sys.executable, heron.folder), (arm_python, copy))
    )
    assert theirs == ours
    owners = [[item.id for item in category.items] for category in heron.menu().categories]
    assert [category["items"] for category in theirs[0]] != owners
    assert their_offers == our_offers
    assert {(offer["source"], len(offer["items"])) for offer in their_offers} == {("model", 3)}
