"""Whether this machine can train a model. Finding out loads no part of PyTorch."""

import os
from importlib.util import find_spec

from edge.core.wording import Notice, notice

JOB_TITLE = "Training a model"
_NEEDED_GB = 3  # a board that is sold with 4 GB shows a little less


def obstacle() -> Notice | None:
    if (gb := memory_bytes() / 2**30) < _NEEDED_GB:
        return notice(
            "too_little_memory", "it has {gb:.1f} GB of memory, and training needs 4 GB", gb=gb
        )
    if not all(map(find_spec, ("torch", "onnx", "onnxscript"))):
        return notice("no_pytorch", "PyTorch, which training needs, is not installed on it")
    return None


def memory_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
