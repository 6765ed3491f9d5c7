"""Wheelhouses, also of releases that have been changed on purpose."""

import platform
import shutil
import sys

from tests.deploy.debian import PYTHONS, run
from tests.support import ROOT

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


def wheelhouse(folder, suite, *options, appended=(), machine=None):
    for name in _SOURCES:
        (folder / "source").mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(
            ROOT / name, folder / "source" / name
        )
    for name, text in dict(appended).items():
        with (folder / "source" / name).open("a") as file:
            file.write(text)
    target = f"{machine or platform.machine()}-{PYTHONS[suite]}"
    script = [sys.executable, ROOT / "scripts" / "build_wheelhouse.py", target, *options]
    run(*script, "--source", folder / "source", "--out", folder)
    return folder
