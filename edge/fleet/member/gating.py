"""Whether a store compares a release with what it serves, and comparing them."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from edge.db.database import Db
from edge.fleet.manifests import Manifest
from edge.suggesting import installing
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import BadBundle, Bundle

TIMEOUT_S = 1800
_LOWEST_PRIORITY = 19


# Whether a store compares a release with what it serves. Nothing here reads or writes.
#
# It does, unless head office has signed an override, as it does for every rollback. A manifest that
# does not say is from a head office that cannot. That one has overridden if it published a bundle
# that lost in training, and is going back if the store has had the model as a release before.


def is_needed(manifest: Manifest, bundle: Bundle, was_a_release: bool) -> bool:
    if manifest.even_if_worse is not None:
        return not manifest.even_if_worse
    return not (was_a_release or gate.defeats(bundle.manifest.comparisons))


class Gate:
    """The gate for a release, in a child process: comparing takes long, and much memory."""

    def __init__(self, folder: Path, bundle: Bundle) -> None:
        self._deadline = time.monotonic() + TIMEOUT_S
        with tempfile.TemporaryFile() as data:
            data.write(bundle.data)
            data.seek(0)
            command = [sys.executable, "-P", "-m", __spec__.name, str(folder)]
            self._child = subprocess.Popen(command, stdin=data, stdout=subprocess.PIPE, text=True)

    def defeats(self) -> list[str] | None:
        if self._child.poll() is None:
            if time.monotonic() < self._deadline:
                return None
            self.close()
            raise BadBundle(f"it could not be compared in {TIMEOUT_S // 60} minutes")
        said, _ = self._child.communicate()
        if self._child.returncode:
            raise BadBundle("it could not be compared on this store's orders; see the store's log")
        return said.splitlines()

    def close(self) -> None:
        if self._child.returncode is None:
            self._child.kill()
            self._child.communicate()


if __name__ == "__main__":
    os.nice(_LOWEST_PRIORITY)
    with Db(Path(sys.argv[1])) as store:
        for defeat in installing.defeats(store, Bundle.unpack(sys.stdin.buffer.read())):
            print(defeat)
