"""Whether a store compares a release with what it serves, and comparing them."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from edge.db import Db
from edge.fleet.manifests import ReleaseManifest
from edge.suggesting import installing
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import BadBundle, Bundle

TIMEOUT_S = 1800
_LOWEST_PRIORITY = 19


def is_needed(manifest: ReleaseManifest, bundle: Bundle, was_a_release: bool) -> bool:
    """It is, unless head office has signed an override, as it does for every rollback.

    An older head office's manifests do not say. It has overridden if it published a bundle that
    lost in training, and is going back if the store has had the model as a release before.
    """
    if manifest.even_if_worse is not None:
        return not manifest.even_if_worse
    return not (was_a_release or gate.defeats(bundle.manifest.comparisons))


class Gate:
    """The gate for a release, in a child process: comparing takes long, and much memory."""

    def __init__(self, folder: Path, manifest: ReleaseManifest, bundle: Bundle) -> None:
        self.manifest, self.bundle = manifest, bundle
        self._deadline = time.monotonic() + TIMEOUT_S
        with tempfile.TemporaryFile() as data:
            data.write(bundle.data)
            data.seek(0)
            command = [sys.executable, "-P", "-m", __spec__.name, str(folder)]
            self._child = subprocess.Popen(command, stdin=data, stdout=subprocess.PIPE, text=True)

    def defeats(self) -> list[str] | None:
        """None until it has finished."""
        if self._child.poll() is None:
            if time.monotonic() < self._deadline:
                return None
            self.close()
            raise BadBundle("gate_timeout", "comparing it took over {n} min", n=TIMEOUT_S // 60)
        output, _ = self._child.communicate()
        if self._child.returncode:
            raise BadBundle("gate_failed", "it could not be compared here; see the store's log")
        return output.splitlines()

    def close(self) -> None:
        if self._child.returncode is None:
            self._child.kill()
            self._child.communicate()


if __name__ == "__main__":
    os.nice(_LOWEST_PRIORITY)
    with Db(Path(sys.argv[1])) as db:
        for defeat in installing.defeats(db, Bundle.unpack(sys.stdin.buffer.read())):
            print(defeat)
