"""What users install, in an environment with nothing but the runtime dependencies."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

SOURCES = ["setup.cfg", "pyproject.toml", "README.md", "LICENSE"]


@pytest.fixture(scope="module", autouse=True)
def _environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)  # so that only the installed copy can run
        patch.setenv("PIP_COMPILE", "false")  # Python compiles the few modules that get imported
        yield


def run(*command, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    for name in [*SOURCES, ".gitignore"]:
        shutil.copy(ROOT / name, clone)
    for package in ("edge", "firmware_sim"):
        shutil.copytree(ROOT / package, clone / package)
    git = ("git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message", "Everything")
    return clone


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    environment = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    return environment / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_demo_without_pytorch(clone, programs, tmp_path, source):
    package = f"git+{clone.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, clone)  # by way of the sdist
        (package,) = tmp_path.glob("maitre_edge-*.whl")
    pip = sys.executable, "-m", "pip", "--python", programs / "python"
    run(*pip, "uninstall", "--yes", "maitre-edge")
    run(*pip, "install", "--constraint", ROOT / "constraints.txt", package)

    # It installs its model first, which fails unless that runs. The car may be in the control.
    said = run(programs / "maitre", "demo", "--seconds", 0, "--no-browser", cwd=tmp_path)
    assert re.search(r"Drive-thru .* \(source: (uplift|none)\).*Press Ctrl-C", said, re.S)
    assert "simulated" in run(programs / "maitre-sim", "--help", cwd=tmp_path)
    train = [programs / "maitre", "train", "--out", "model.bundle"]
    refused = subprocess.run(train, capture_output=True, text=True, cwd=tmp_path)
    assert refused.stderr.startswith("Error: this command needs")
