"""A PyTorch model behind the interface that serving has for an ONNX one, and its export."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import nn

from edge.suggesting.model.bundle import SelfTest
from edge.suggesting.model.context import Context, Encoder
from edge.suggesting.model.ranker import network_chances

_SCORES_A_CASE = 10


@dataclass(frozen=True)
class TorchNetwork:
    model: nn.Module
    encoder: Encoder
    memory_weight: float = 0

    def scores(self, basket: Sequence[str], context: Context) -> NDArray[np.float32]:
        tokens = self.encoder.basket_tokens(basket), self.encoder.context_tokens(context)
        with torch.inference_mode():
            return np.asarray(self.model(*(torch.tensor([row]) for row in tokens))[0].numpy())

    def ranking(self, basket: Sequence[str], context: Context) -> Iterable[str]:
        """By the network alone."""
        return network_chances(self, basket, context).ranked()


def to_onnx(network: TorchNetwork) -> bytes:
    """The graph scores one basket at a time, which is all that serving asks."""
    tokens = network.encoder.basket_tokens(()), network.encoder.context_tokens(Context())
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's notes on its own internals
        program = torch.onnx.export(
            network.model.eval(),
            tuple(torch.tensor([row]) for row in tokens),
            input_names=["basket", "context"],
            output_names=["scores"],
            opset_version=18,
            external_data=False,
            verbose=False,
        )
    if program is None:
        raise RuntimeError("PyTorch exported no graph")
    return bytes(_without_notes(program.model_proto).SerializeToString())


def self_tests(network: TorchNetwork, context: Context) -> tuple[SelfTest, ...]:
    encoder = network.encoder

    def case(basket: Sequence[str], context: Context) -> SelfTest:
        scores = network.scores(basket, context)
        best = (-scores).argsort()[:_SCORES_A_CASE].tolist()
        return SelfTest(tuple(basket), context, {encoder.items[i]: float(scores[i]) for i in best})

    sizes = (0, 1, encoder.length, encoder.length + 1)
    return tuple(case(encoder.items[:size], c) for size in sizes for c in (Context(), context))


def _without_notes(proto: onnx.ModelProto) -> onnx.ModelProto:
    """The exporter notes a stack trace on each node, with the training machine's paths in it."""
    graph = proto.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return proto
