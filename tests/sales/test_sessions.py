import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from edge.app import appliance
from edge.db import Db
from tests.support import MENU, eventually, line, session, set_clock


def test_one_session_sent_three_times_is_one_row(appliance, tablet, start):
    record = session("1", tablet.poll()[0])
    (device,), raw = appliance.access.current.devices.values(), [json.dumps(record).encode()]
    with ThreadPoolExecutor(2) as threads:
        at_once = threads.map(lambda _: appliance.take_sessions(device, raw, None), range(2))
    assert sorted(result.status for (result,) in at_once) == ["duplicate", "stored"]
    rebooted = start()
    reordered = dict(reversed(record.items())) | {"revision": 0, "duration_s": 1800.0}
    assert rebooted.device("tablet").upload("sessions", reordered) == ["duplicate"]
    assert rebooted.device("manager").totals("sessions") == (1, 1200)


def test_a_reused_id_is_a_visible_conflict_but_another_tablets_is_not(appliance, tablet, manager):
    assert tablet.upload("sessions", session("1")) == ["stored"]
    assert appliance.device("tablet", "seven").upload("sessions", session("1")) == ["stored"]
    different = session("1", lines=[line("soup")])
    assert tablet.upload("sessions", different, different) == ["conflict"] * 2
    (kept,) = manager.get("/v1/refused")["records"]
    assert (kept["device"], kept["status"], json.loads(kept["record"])) == (
        "tablet",
        "conflict",
        different,
    )
    assert manager.totals("sessions") == (2, 2400)


def test_a_tablet_paired_again_keeps_its_identity(appliance, tablet, stocked):
    tablet.upload("sessions", session())
    token = stocked.pair("tablet", "tablet")
    eventually(lambda: tablet.http.get("/v1/menu").status_code == 401)
    tablet.http.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    assert tablet.upload("sessions", session()) == ["duplicate"]


def test_of_40_queued_sessions_only_the_invalid_one_fails(tablet, manager, stocked):
    stocked.import_menu(MENU.replace("Mains,Soup,5.00\n", ""))
    queue = [session(str(number)) for number in range(40)]
    queue[7]["lines"], queue[20]["duration_s"] = [line("soup")], -5
    results = tablet.results("sessions", *queue)
    assert [result["id"] for result in results] == [record["id"] for record in queue]
    assert [n for n, result in enumerate(results) if result["status"] != "stored"] == [20]
    assert manager.totals("sessions") == (39, 38 * 1200 + 500)


@pytest.mark.parametrize(
    ("record", "field"),
    [
        (session(duration_s="long"), "duration_s"),
        (session(lines=[line("burger"), line("cola", 0)]), "lines[1].quantity"),
        (session(lines=[line("burger", price=12.5)]), "lines[0].price"),
        (session(lines=[line("unicorn")]), "lines[0].item"),
        (session(lines=[line("burger")] * 501), "lines"),
        (session(lines=[line("burger", 10_000, 10**10)]), "lines"),
        (session(feedback={"food": 6}), "feedback.food"),
        (session(feedbak={}), "feedbak"),
        (session(started_at="yesterday"), "started_at"),
        (session(started_at="0001-01-01T00:00+05:00"), "started_at"),
        (session(id=7), "id"),
        ({"id": "1", "sequence_id": None, "lines": []}, "duration_s"),
        (None, "record"),
    ],
)
def test_a_bad_record_is_rejected_by_field_and_kept(tablet, manager, record, field):
    bad, good = tablet.results("sessions", record, session("good"))
    assert (bad["status"], good["status"]) == ("rejected", "stored")
    assert bad["reason"].startswith(f"{field}: ")
    assert json.loads(manager.get("/v1/refused")["records"][0]["record"]) == record
    assert manager.totals("sessions") == (1, 1200)


def test_refused_uploads_come_in_pages(tablet, manager):
    tablet.upload("sessions", *(session(str(number), covers=0) for number in range(25)))
    first = manager.get("/v1/refused")["records"]
    rest = manager.get(f"/v1/refused?before={first[-1]['serial']}")["records"]
    assert [int(record["id"]) for record in first + rest] == list(reversed(range(25)))


def test_a_refund_sent_twice_counts_once_and_a_late_original_changes_nothing(
    tablet, manager, stocked
):
    original = session(lines=[line("burger", 2), line("cola")])
    refund = session(lines=[line("burger"), line("cola")], revision=1)
    statuses = tablet.upload("sessions", original, refund, refund, original, session())
    assert statuses == ["stored", "stored", "duplicate", "duplicate", "conflict"]
    assert manager.totals("sessions") == (1, 1600)
    assert stocked.rows("SELECT sum(amount) FROM session_lines") == [(1600,)]


def test_a_revision_that_overtakes_the_original_wins(tablet, manager):
    assert tablet.upload("sessions", session(lines=[], revision=2), session()) == [
        "stored",
        "duplicate",
    ]
    assert manager.totals("sessions") == (1, 0)


def test_a_missing_price_is_the_price_as_served(tablet, manager, stocked):
    id, _ = tablet.poll()
    stocked.import_menu(MENU.replace("12.00", "15.00"))
    lines = [line("burger"), line("cola", 2, price=100), line("special", price=50)]
    tablet.upload("sessions", session("1", id, lines))
    assert manager.totals("sessions") == (1, 1200 + 200 + 50)


def test_an_abandoned_session_is_kept_but_earns_nothing(tablet, manager, stocked):
    assert tablet.upload("sessions", session(abandoned=True)) == ["stored"]
    assert manager.totals("sessions") == (0, 0)
    assert stocked.rows("SELECT abandoned FROM sessions") == [(1,)]


def test_a_slow_clock_is_corrected_by_its_offset_from_sent_at(tablet, stocked):
    slow = datetime.now(UTC) - timedelta(days=3)
    started = (slow - timedelta(hours=1)).isoformat()
    tablet.upload("sessions", session(started_at=started), sent_at=slow.isoformat())
    ((stored,),) = stocked.rows("SELECT started_at FROM sessions")
    error = datetime.fromisoformat(stored) - (datetime.now(UTC) - timedelta(hours=1))
    assert abs(error) < timedelta(minutes=1)


@pytest.mark.parametrize(
    ("pi", "synchronised", "sent_at", "stored"),
    [
        ("1970-01-01T00:05", False, "2026-01-10T20:00", "2026-01-10T19:00"),
        ("2026-01-10T10:00", False, "2026-01-10T20:00", "2026-01-10T19:00"),
        ("2026-01-10T10:00", True, "2026-01-10T20:00", "2026-01-10T09:00"),
        ("2026-01-10T20:00", True, "1970-01-01T00:05", "2026-01-10T19:00"),
    ],
    ids=["a Pi in 1970", "a Pi hours behind", "a fast tablet", "a tablet reset since the session"],
)
def test_whose_clock_is_believed(tablet, stocked, monkeypatch, pi, synchronised, sent_at, stored):
    set_clock(monkeypatch, f"{pi}+00:00")
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: synchronised)
    tablet.upload("sessions", session(started_at="2026-01-10T19:00"), sent_at=sent_at)
    assert stocked.rows("SELECT started_at FROM sessions") == [(f"{stored}:00+00:00",)]


def test_a_late_session_without_a_time_began_at_its_first_poll(tablet, stocked, monkeypatch):
    id, _ = tablet.poll()
    set_clock(monkeypatch, "2100-01-01T00:00+00:00")
    tablet.upload("sessions", session("1", id))
    assert stocked.rows("SELECT started_at FROM sessions") == stocked.rows(
        "SELECT served_at FROM sequences"
    )


def test_null_is_the_same_as_leaving_a_field_out(tablet):
    optional = ("started_at", "covers", "hidden", "feedback", "revision", "abandoned")
    nulls = session(lines=[line("burger") | {"price": None}], **dict.fromkeys(optional))
    assert tablet.upload("sessions", nulls, session()) == ["stored", "duplicate"]


def test_a_refund_keeps_the_prices_paid_and_the_record_it_replaced(tablet, manager, stocked):
    tablet.upload("sessions", session(lines=[line("burger", 2)]))
    stocked.import_menu(MENU.replace("12.00", "15.00"))
    tablet.upload("sessions", session(revision=1))
    assert manager.totals("sessions") == (1, 1200)
    assert stocked.rows("SELECT stored ->> '$.record.lines' FROM superseded") == [
        ('[["burger",2,2400]]',)
    ]


def test_an_upload_that_cannot_get_the_database_is_told_to_retry(tablet, stocked, monkeypatch):
    monkeypatch.setattr(appliance, "REQUEST_WAIT_S", 0.01)
    with Db(stocked.folder) as other, other.write():
        busy = tablet.http.post("/v1/sessions", json={"sessions": [session()]})
    assert (busy.status_code, busy.headers["Retry-After"]) == (503, "2")
    assert tablet.upload("sessions", session()) == ["stored"]
