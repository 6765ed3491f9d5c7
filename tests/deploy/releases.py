"""Wheelhouses: of this tree, of version 0.1.0, and of versions that are broken on purpose."""

import configparser
import platform
import shutil
import sys

import pytest

from tests.deploy.debian import PYTHONS, run
from tests.support import ROOT

RELEASED = "b8bf002"  # version 0.1.0
_SOURCES = (
    "edge",
    "firmware_sim",
    "systemd",
    "setup.cfg",
    "pyproject.toml",
    "README.md",
    "LICENSE",
)

# As a real upgrade may, it changes the schema, so that the release before cannot open the result.
MIGRATION = """
@migrations()
def format_of_the_next_release(db):
    db.execute("CREATE TABLE novelty (id INTEGER)")
"""
# Both start, migrate, and call themselves ready.
FAILS_POLLS = {
    "edge/db/schema.py": MIGRATION,
    "edge/sequencing/service.py": "Sequences._draw = None\n",
    "systemd/maitre.service": "# the broken release's\n",
}
LOSES_SALES = {"edge/db/schema.py": MIGRATION + '    db.execute("DELETE FROM sessions")\n'}


def released_tree(folder):
    if run("git", "cat-file", "-e", f"{RELEASED}^{{commit}}", cwd=ROOT, check=False).returncode:
        pytest.skip(f"this clone lacks commit {RELEASED}; `git fetch --unshallow` may bring it")
    run("git", "archive", "--output", archive := folder / "released.tar", RELEASED, cwd=ROOT)
    run("tar", "--extract", "--one-top-level", "--file", archive, cwd=folder)
    return folder / "released"


def wheelhouse(folder, suite, *options, appended=(), machine=None, tree=ROOT):
    for name in _SOURCES:
        (folder / "source").mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (tree / name).is_dir() else shutil.copy)(
            tree / name, folder / "source" / name
        )
    for name, text in dict(appended).items():
        with (folder / "source" / name).open("a") as file:
            file.write(text)
    target = f"{machine or platform.machine()}-{PYTHONS[suite]}"
    script = [sys.executable, tree / "scripts" / "build_wheelhouse.py", target, *options]
    run(*script, "--source", folder / "source", "--out", folder)
    return folder


def hand_over(box, suite):
    """This tree as ~/maitre, and a folder of wheels that stands in for the package index."""
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout
    for name in (name for name in listed.splitlines() if not name.startswith(("tests/", "docs/"))):
        (copy := box.root / "home/pi/maitre" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    machine, index = platform.machine(), box.root / "srv/index"
    download = [sys.executable, "-m", "pip", "download", "--only-binary=:all:", "--dest", index]
    download += ["--python-version", PYTHONS[suite], "--constraint", ROOT / "constraints.txt"]
    download += [f"--platform=manylinux_2_{minor}_{machine}" for minor in range(36, 16, -1)]
    download += [f"--platform=manylinux2014_{machine}"]
    run(*download, *requires_of(ROOT), "ansible-core", "build", "setuptools")
    (box.root / "etc/pip.conf").write_text("[global]\nno-index = true\nfind-links = /srv/index\n")


def requires_of(tree):
    (setup := configparser.ConfigParser()).read(tree / "setup.cfg")
    return setup["options"]["install_requires"].strip().splitlines()
