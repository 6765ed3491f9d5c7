"""An uploaded file waits in the data folder between its preview and the owner's yes."""

import hashlib
import re
import shutil
from pathlib import Path

from edge.core.errors import BadInput, TryAgain

_KEPT = 3


class Staging:
    def __init__(self, data_folder: Path) -> None:
        self._folder = data_folder / "uploads"

    def keep(self, name: str, data: bytes) -> str:
        """The key to find it by. The file keeps a tame form of its name, for the log."""
        own = self._folder / hashlib.sha256(data).hexdigest()[:24]
        shutil.rmtree(own, ignore_errors=True)
        tame = re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ") or "menu"
        try:
            own.mkdir(parents=True)
            (own / tame).write_bytes(data)
        except OSError as error:
            shutil.rmtree(own, ignore_errors=True)
            raise TryAgain(f"an upload could not be kept: {error}") from error
        others = sorted(set(self._folder.iterdir()) - {own}, key=lambda p: -p.stat().st_mtime)
        for old in others[_KEPT:]:
            shutil.rmtree(old, ignore_errors=True)
        return own.name

    def path(self, key: str) -> Path:
        for found in self._folder.glob(f"{key}/*") if re.fullmatch("[0-9a-f]{24}", key) else ():
            return found
        raise BadInput("That upload is no longer here. Choose the file again.")

    def discard(self, key: str) -> None:
        shutil.rmtree(self.path(key).parent)
