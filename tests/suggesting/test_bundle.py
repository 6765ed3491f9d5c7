import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from edge import sample
from edge.core import limits
from edge.suggesting import self_test
from edge.suggesting.model.bundle import BadBundle, Bundle
from edge.suggesting.model.context import Context
from edge.suggesting.model.inference import Model


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_damaged_bundle_is_refused_or_reads_the_same(sample_bundle, where, flip):
    data = bytearray(sample_bundle.data)
    with pytest.raises(BadBundle):
        Bundle.unpack(bytes(data[: int(where * len(data))]))
    data[-1 - int(where**6 * len(data))] ^= flip  # mostly in the directory at the end
    try:
        read = Bundle.unpack(bytes(data))
    except BadBundle:
        return
    assert (read.manifest, read.graph) == (sample_bundle.manifest, sample_bundle.graph)


def test_a_newer_format_is_refused_by_name(sample_bundle):
    newer = Bundle.pack(replace(sample_bundle.manifest, format=3), sample_bundle.graph)
    with pytest.raises(BadBundle, match="format 3 needs a newer Maitre"):
        Bundle.unpack(newer.data)


def test_an_older_format_is_refused_by_name(sample_bundle):
    older = Bundle.pack(replace(sample_bundle.manifest, format=1), sample_bundle.graph)
    with pytest.raises(BadBundle, match="format 1 is too old"):
        Bundle.unpack(older.data)


def test_a_small_file_that_unpacks_past_the_limit_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", bytes(limits.BUNDLE_BYTES + 1))
    with pytest.raises(BadBundle, match="limit of 64 MiB"):
        Bundle.unpack(buffer.getvalue())


@pytest.mark.slow
def test_self_test_catches_wrong_scores_a_broken_graph_and_having_no_cases(sample_bundle):
    manifest, graph = sample_bundle.manifest, sample_bundle.graph
    case = manifest.self_tests[0]
    wrong = replace(case, scores={item: score + 0.01 for item, score in case.scores.items()})
    self_test.verify(sample_bundle)
    for bundle, cause in (
        (Bundle.pack(replace(manifest, self_tests=(wrong,)), graph), "other scores"),
        (Bundle.pack(replace(manifest, baskets=((0, 9999),)), graph), "out of range"),
        (Bundle.pack(manifest, b"not a graph"), "ONNXRuntimeError"),
        (Bundle.pack(replace(manifest, self_tests=()), graph), "no cases"),
    ):
        with pytest.raises(BadBundle, match=cause):
            self_test.verify(bundle)


@pytest.mark.parametrize("size", [0, 1, 5, 6, 40])
def test_known_and_unknown_baskets_give_finite_scores(sample_bundle, size):
    model, context = Model(sample_bundle), Context(weather="frogs", temperature_c=69)
    for basket in (model.encoder.items[:size], [f"unknown-{n}" for n in range(size)]):
        assert np.isfinite(model.scores(basket, context)).all()


def test_telemetry_is_off_before_onnxruntime_is_imported():
    program = f"""
import os, pathlib, sys
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.inference import Model
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
Model(Bundle.read(pathlib.Path({str(sample.BUNDLE)!r})))
"""
    # CI=true keeps telemetry off even if this test fails; it reads the switch, not the network.
    environment = os.environ | {"CI": "true", "ORT_DISABLE_TELEMETRY": "0"}
    said = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert said.split() == ["1"]
