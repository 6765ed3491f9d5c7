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
        """The key to find it by. The file keeps a safe form of its name, for the log."""
        folder = self._folder / hashlib.sha256(data).hexdigest()[:24]
        shutil.rmtree(folder, ignore_errors=True)
        safe_name = re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ") or "menu"
        try:
            folder.mkdir(parents=True)
            (folder / safe_name).write_bytes(data)
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise TryAgain(
                "upload_not_kept", "an upload could not be kept: {why}", why=str(error)
            ) from error
        others = sorted(set(self._folder.iterdir()) - {folder}, key=lambda p: -p.stat().st_mtime)
        for old in others[_KEPT:]:
            shutil.rmtree(old, ignore_errors=True)
        return folder.name

    def path(self, key: str) -> Path:
        for found in self._folder.glob(f"{key}/*") if re.fullmatch("[0-9a-f]{24}", key) else ():
            return found
        raise BadInput("upload_gone", "That upload is no longer here. Choose the file again.")

    def discard(self, key: str) -> None:
        shutil.rmtree(self.path(key).parent)
