"""A bundle running in onnxruntime."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.context import Context


class Model:
    def __init__(self, bundle: Bundle) -> None:
        self.id, self.manifest = bundle.id, structs.replace(bundle.manifest, baskets=())
        self.encoder, self.memory_weight = self.manifest.encoder, self.manifest.memory_weight
        self.baskets = [tuple(self.encoder.items[n] for n in b) for b in bundle.manifest.baskets]
        self._session = _session(bundle.graph)

    def scores(self, basket: Sequence[str], context: Context) -> NDArray[np.float32]:
        """A logit for each of `encoder.items`."""
        inputs = {
            "basket": np.array([self.encoder.basket_tokens(basket)], np.int64),
            "context": np.array([self.encoder.context_tokens(context)], np.int64),
        }
        return np.asarray(self._session.run(["scores"], inputs)[0][0])


def _session(graph: bytes) -> Any:
    # Imported late: on some boards the import kills the process, so a child tries it first.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # more would spin when idle
    options.log_severity_level = 4  # failures arrive as exceptions
    options.enable_cpu_mem_arena = False
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    session.disable_fallback()
    session._model_bytes = None  # kept only for that fallback
    return session
