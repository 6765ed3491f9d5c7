import pytest
from msgspec.structs import replace

from edge import sample
from edge.core.errors import BadInput
from edge.suggesting import active_model, installing
from edge.suggesting import sql as stored_models
from edge.suggesting.model.bundle import BadBundle, Bundle
from edge.suggesting.sql import Origin
from tests.support import eventually


def install(db, path):
    installing.install(db, bundle := Bundle.read(path))
    return bundle


@pytest.fixture
def newer(sample_bundle, tmp_path):
    bundle = Bundle.pack(replace(sample_bundle.manifest, orders=1), sample_bundle.graph)
    (tmp_path / "newer.bundle").write_bytes(bundle.data)
    return tmp_path / "newer.bundle"


@pytest.mark.slow
def test_a_model_is_installed_and_replaced_without_a_restart(office, start, newer):
    office.import_menu(sample.MENU.read_bytes())
    appliance = start()
    manager = appliance.device("manager")
    assert manager.suggest("tomato-soup")[0] == "popular"
    for path in (sample.BUNDLE, newer, sample.BUNDLE):
        id = install(office.db, path).id
        eventually(lambda id=id: id in appliance.suggester.edition(frozenset()))
        source, items = manager.suggest("tomato-soup", at="2026-07-14T12:00")
        assert (source, items[0], manager.get("/v1/status")["model"]) == ("model", "sourdough", id)


def test_another_restaurants_bundle_is_refused(stocked):
    with pytest.raises(BadBundle, match="it knows only 2 of this menu's 8"):
        install(stocked.db, sample.BUNDLE)
    assert stocked.rows("SELECT * FROM models") == []


@pytest.mark.slow
def test_a_bundle_that_fails_its_self_test_leaves_the_old_one_active(heron, sample_bundle, newer):
    newer.write_bytes(Bundle.pack(sample_bundle.manifest, b"").data)
    with pytest.raises(BadBundle, match="self-test failed"):
        install(heron.db, newer)
    assert heron.rows("SELECT id FROM models") == [(sample_bundle.id,)]


@pytest.mark.slow
def test_after_damage_the_last_good_model_serves_and_health_says_so(heron, start, newer):
    id = install(heron.db, newer).id
    stored_models.bundle_path(heron.db, id).write_bytes(b"\0" * 100)
    manager = start().device("manager")
    assert manager.suggest()[0] == "model"
    assert manager.get("/readyz")["problems"] == [f"model {id} cannot serve; install it again"]
    assert stored_models.bundle_path(heron.db, id).exists()
    install(heron.db, newer)
    eventually(lambda: manager.get("/readyz")["status"] == "ok")


def test_a_release_is_kept_through_repairs_unattended_installs_and_pruning(office):
    def put(id, origin=Origin.BY_HAND):
        stored_models.install(office.db, id, b"", origin)

    put("release", Origin.RELEASE)
    put("release")
    with pytest.raises(BadInput, match="is a release from head office, so it stays"):
        put("0", Origin.UNATTENDED)
    for number in range(8):
        put(str(number))
    kept = ["3", "4", "5", "6", "7", "release"]
    assert sorted(path.stem for path in office.folder.glob("models/*")) == kept
    assert sorted(id for (id,) in office.rows("SELECT id FROM models")) == kept


@pytest.mark.slow
def test_a_model_that_failed_once_is_tried_again(heron, start, monkeypatch):
    monkeypatch.setattr(active_model, "RETRY_S", 0.2)
    monkeypatch.setattr("edge.suggesting.self_test.TIMEOUT_S", 0)
    manager = start().device("manager")
    assert manager.suggest()[0] == "popular"
    monkeypatch.undo()
    eventually(lambda: manager.suggest()[0] == "model")


def test_health_says_when_the_menu_has_left_the_model_behind(heron, start):
    manager = start().device("manager")
    heron.import_menu()
    assert "train a new one" in eventually(lambda: manager.get("/readyz")["problems"])[0]
