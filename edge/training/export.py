"""A trained TxT as an ONNX graph, with cases that any runtime must reproduce."""

import logging
import warnings
from collections.abc import Sequence

import onnx
import torch

from edge.suggesting.bundle import SelfTest
from edge.suggesting.context import Context
from edge.suggesting.encoder import Encoder
from edge.training.scoring import torch_scores
from edge.training.txt import TxT

_SCORES_A_CASE = 10


def to_onnx(model: TxT, encoder: Encoder) -> bytes:
    """The graph scores one basket at a time, which is all that serving asks."""
    tokens = encoder.basket_tokens(()), encoder.context_tokens(Context())
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's notes on its own internals
        program = torch.onnx.export(
            model.eval(),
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


def self_tests(model: TxT, encoder: Encoder, context: Context) -> tuple[SelfTest, ...]:
    def case(basket: Sequence[str], context: Context) -> SelfTest:
        scores = torch_scores(model, encoder, basket, context)
        best = scores.argsort(descending=True)[:_SCORES_A_CASE].tolist()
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
