from benchmarks import one_node
from edge.suggesting.model.bundle import Bundle
from tests.support import maitre


def test_one_command_runs_both_stages_on_clusters_by_address(office, files, tmp_path):
    out = tmp_path / "chain.bundle"
    with one_node.spark() as master, one_node.ray(processors=3) as (address, settings):
        output = maitre(
            *("train", "--engine", "ray", "--orders", files, "--spark", master, "--ray", address),
            *("--workers", 1, "--passes", 1, "--work", tmp_path / "work", "--out", out),
            *("--data", office.folder),
            env=settings,
        ).stdout
    assert "Made 4,800 baskets of 24 items from 8 stores" in output
    assert len(Bundle.read(out).manifest.encoder.context["store"]) == 8
