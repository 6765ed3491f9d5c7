"""A manager's token revises a tablet's session, and never doubles it."""

import pytest

from tests.support import line, session

TWO_BURGERS = [line("burger", 2)]


@pytest.mark.parametrize("has_sequence", [True, False])
def test_a_managers_revision_replaces_the_tablets_session(tablet, manager, stocked, has_sequence):
    original = session("1", tablet.poll()[0], TWO_BURGERS)
    tablet.upload("sessions", original)
    revised = session("1", original["sequence_id"] if has_sequence else None, revision=1)
    assert manager.upload("sessions", revised, revised) == ["stored", "duplicate"]
    assert manager.totals("sessions") == (1, 1200)
    assert tablet.upload("sessions", original) == ["duplicate"]
    assert stocked.rows("SELECT sequence_id FROM sessions") == [(original["sequence_id"],)]
    change = manager.get("/v1/changes")["changes"][0]
    assert change["who"] == "manager"
    burgers = change["details"][0]
    assert (burgers["old"], burgers["new"]) == ("2 for GBP 24.00", "1 for GBP 12.00")


def test_an_id_that_two_tablets_use_needs_its_sequence(appliance, tablet, manager):
    other = appliance.device("tablet", "seven")
    tablet.upload("sessions", session("1", tablet.poll()[0], TWO_BURGERS))
    other.upload("sessions", session("1", sequence := other.poll()[0], [line("steak")]))
    (unclear,) = manager.results("sessions", session("1", revision=1))
    assert unclear["status"] == "conflict"
    assert "seven, tablet each have a session" in unclear["reason"]
    assert manager.upload("sessions", session("2", sequence, revision=1)) == ["conflict"]
    assert manager.totals("sessions") == (2, 4900)
    assert manager.upload("sessions", session("1", sequence, revision=1)) == ["stored"]
    assert manager.totals("sessions") == (2, 3600)


def test_a_managers_revision_that_overtakes_the_tablets_upload_wins(tablet, manager):
    original = session("1", tablet.poll()[0], TWO_BURGERS)
    assert manager.upload("sessions", session("1", revision=1)) == ["stored"]
    assert tablet.upload("sessions", original) == ["duplicate"]
    assert manager.totals("sessions") == (1, 1200)


def test_a_manager_who_forgets_to_raise_the_revision_doubles_nothing(tablet, manager):
    tablet.upload("sessions", original := session("1", tablet.poll()[0], TWO_BURGERS))
    changed = original | {"lines": [line("burger")]}
    assert manager.upload("sessions", original, changed) == ["duplicate", "conflict"]
    assert manager.totals("sessions") == (1, 2400)


def test_a_manager_may_revise_twice_but_the_tablet_cannot_undo_it(tablet, manager):
    tablet.upload("sessions", session(lines=TWO_BURGERS))
    revisions = (session(revision=1), session(lines=[line("soup")], revision=2))
    assert manager.upload("sessions", *revisions) == ["stored", "stored"]
    assert tablet.upload("sessions", session(lines=TWO_BURGERS, revision=3)) == ["conflict"]
    assert manager.totals("sessions") == (1, 500)


def test_a_managers_own_sessions_and_other_tablets_stay_apart(appliance, tablet, manager):
    tablet.upload("sessions", session("1", sequence := tablet.poll()[0], TWO_BURGERS))
    assert manager.upload("sessions", session(), session(lines=[], revision=1)) == ["stored"] * 2
    appliance.device("tablet", "seven").upload("sessions", session("1", sequence, revision=5))
    assert manager.totals("sessions") == (3, 2400 + 0 + 1200)
