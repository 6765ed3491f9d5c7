import json
from pathlib import Path

import numpy as np
import pytest

from edge.core.errors import BadInput
from edge.insights import saving


def save(folder, number, kind="diners", version=1):
    files = {"report.html": str(number).encode()}
    saving.save(folder, kind, version, {"number": number}, {"a": np.array([number])}, files)


def load(folder):
    details, arrays = saving.load(folder, "diners", 1, dict[str, int])
    assert arrays["a"].tolist() == [details["number"]]
    return details["number"]


def test_a_second_model_replaces_the_first_and_spares_other_files(tmp_path):
    (tmp_path / "arrays-mine.npz").write_text("mine")
    save(tmp_path, 1)
    save(tmp_path, 2)
    assert load(tmp_path) == 2
    assert (tmp_path / "arrays-mine.npz").read_text() == "mine"
    assert len(list(tmp_path.iterdir())) == 4


@pytest.mark.parametrize("step", range(6))
def test_a_save_that_stops_at_any_step_leaves_one_whole_model(tmp_path, monkeypatch, step):
    save(tmp_path, 1)
    steps, replace = iter(range(6)), Path.replace

    def failing(path, target):
        if next(steps) == step:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing)
        with pytest.raises(KeyboardInterrupt):
            save(tmp_path, 2)
    number, report = load(tmp_path), tmp_path / "report.html"
    assert not report.exists() or report.read_text() == str(number)
    save(tmp_path, 3)
    assert load(tmp_path) == 3


@pytest.mark.parametrize("pattern", ["model.json", "*.npz"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_file_cut_short_is_called_damaged(tmp_path, pattern, kept):
    save(tmp_path, 1)
    (path,) = tmp_path.glob(pattern)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(BadInput, match="damaged"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("settings", "message"), [({"version": 2}, "newer"), ({"kind": "reviews"}, "a reviews model")]
)
def test_a_newer_or_other_model_is_named_as_such(tmp_path, settings, message):
    save(tmp_path, 1, **settings)
    with pytest.raises(BadInput, match=message):
        load(tmp_path)


@pytest.mark.parametrize("name", ["model.json", "report.html"])
def test_somebody_elses_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(BadInput, match=name):
        save(tmp_path, 1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]


def test_a_manifest_cannot_claim_files_outside_its_folder(tmp_path):
    (tmp_path / "precious").touch()
    save(tmp_path / "model", 1)
    manifest = tmp_path / "model" / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"files": ["../precious"]}))
    with pytest.raises(BadInput):
        save(tmp_path / "model", 2)
    assert (tmp_path / "precious").exists()
