"""A bundle running in onnxruntime."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.suggesting.bundle import Bundle
from edge.suggesting.context import Context


class Model:
    def __init__(self, bundle: Bundle) -> None:
        self.id = bundle.id
        self.encoder = bundle.manifest.encoder
        self._session = _session(bundle.graph)

    def scores(self, basket: Sequence[str], context: Context) -> NDArray[np.float32]:
        """A logit for each of `encoder.items`."""
        inputs = {
            "basket": np.array([self.encoder.basket_tokens(basket)], np.int64),
            "context": np.array([self.encoder.context_tokens(context)], np.int64),
        }
        return np.asarray(self._session.run(None, inputs)[0][0])

    def ranking(self, basket: Sequence[str], context: Context) -> Iterator[str]:
        scores = self.scores(basket, context)
        if not np.isfinite(scores).all():
            raise ArithmeticError(f"model {self.id} gave scores that are not finite")
        return map(self.encoder.items.__getitem__, np.argsort(-scores).tolist())


def _session(graph: bytes) -> Any:
    # Imported late: on some boards the import kills the process, so a child tries it first.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # more would spin when idle
    options.log_severity_level = 4  # failures arrive as exceptions
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
