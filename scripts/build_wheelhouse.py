"""Gathers all that a box installs into dist/wheelhouse/ARCHITECTURE-PYTHON, for the playbook.

Every wheel is pinned by constraints.txt, and listed with its hash. SHA256SUMS covers that list and
the systemd units, and its own hash names the release.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from packaging.utils import canonicalize_name, parse_wheel_filename

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "constraints.txt"
PI_TARGETS = ["aarch64-3.11", "aarch64-3.13"]
_GLIBC_MINORS = range(17, 37)  # Debian 12 has 2.36


def build_wheel(source: Path, scratch: Path) -> Path:
    # With a fixed date, unchanged code gives the same wheel, and so no upgrade.
    environment = os.environ | {"SOURCE_DATE_EPOCH": "1767225600"}
    _run("build", "--quiet", "--outdir", scratch, source, env=environment)
    return next(scratch.glob("*.whl"))


def fill(folder: Path, wanted: list[str], target: str) -> None:
    architecture, _, python = target.partition("-")
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in _GLIBC_MINORS), "linux"]
    _run(
        *("pip", "download", "--quiet", "--only-binary=:all:", "--dest", folder),
        *("--constraint", CONSTRAINTS, "--python-version", python),
        *(f"--platform={tag}_{architecture}" for tag in reversed(tags)),
        *wanted,
    )
    (folder / "requirements.txt").write_text("".join(_requirements(sorted(folder.glob("*.whl")))))


def seal(folder: Path, source: Path) -> None:
    shutil.copytree(source / "systemd", folder / "systemd")
    covered = [folder / "requirements.txt", *sorted(folder.glob("systemd/**/*.*"))]
    lines = (f"{_sha256(path)}  {path.relative_to(folder)}\n" for path in covered if path.is_file())
    (folder / "SHA256SUMS").write_text("".join(lines))


def _requirements(wheels: Iterable[Path]) -> Iterable[str]:
    pins = {canonicalize_name(line.split("==")[0]) for line in CONSTRAINTS.read_text().splitlines()}
    for wheel in wheels:
        name, version, *_ = parse_wheel_filename(wheel.name)
        if name.startswith(("nvidia-", "cuda-")):
            sys.exit(
                "That is PyTorch's CUDA build. docs/chain/install.md says how to get the CPU build."
            )
        if name not in pins | {"maitre-edge"}:
            sys.exit(f"{name} is not pinned. Add {name}=={version} to constraints.txt.")
        yield f"{name}=={version} --hash=sha256:{_sha256(wheel)}\n"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _run(*arguments: object, env: dict[str, str] | None = None) -> None:
    if subprocess.run([sys.executable, "-m", *map(str, arguments)], env=env).returncode:
        sys.exit(f"{arguments[0]} failed, so the wheelhouse was left as it was.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=PI_TARGETS, help="such as x86_64-3.13")
    parser.add_argument("--train", action="store_true", help="add PyTorch, for nightly training")
    parser.add_argument("--torch", nargs=1, default=[], metavar="WHEEL", help="this build of it")
    parser.add_argument("--out", type=Path, default=ROOT / "dist" / "wheelhouse")
    parser.add_argument("--source", type=Path, default=ROOT, help="another checkout")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=given.out) as scratch:
        wheel = build_wheel(given.source, Path(scratch))
        wanted = [f"{wheel}[train]" if given.train else str(wheel), *given.torch]
        for target in given.targets:
            fill(draft := Path(scratch, target), wanted, target)
            seal(draft, given.source)
            shutil.rmtree(given.out / target, ignore_errors=True)
            print(f"Built {draft.rename(given.out / target)}")


if __name__ == "__main__":
    main()
