"""Telling a model's crash from a kill or a power cut, which leave no trace here."""

import faulthandler
import os
import re
from pathlib import Path

from edge.suggesting.model import inference

_NAME = "crash.log"
_MODELS_FILE = re.escape(inference.__name__.replace(".", "/") + ".py")
_IN_THE_MODEL = re.compile(rf"^Current thread .*\n(?: .*\n)*? +File .*/{_MODELS_FILE}", re.M)


def record(folder: Path) -> None:
    """From now on, a fatal signal writes each thread's stack. A hang ends in one, from gunicorn."""
    faulthandler.enable(os.open(folder / _NAME, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600))


def last(folder: Path) -> str:
    path = folder / _NAME
    return path.read_text(errors="replace") if path.exists() else ""


def forget(folder: Path) -> None:
    os.truncate(folder / _NAME, 0)


def was_in_the_model(stacks: str) -> bool:
    return bool(_IN_THE_MODEL.search(stacks))
