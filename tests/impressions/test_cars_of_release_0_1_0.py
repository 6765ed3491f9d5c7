from tests.db.test_release_0_1_0 import EXPECTED, office, paired  # noqa: F401


def test_the_boards_period_runs_on_and_knows_what_its_cars_got(office, paired):  # noqa: F811
    ((latest,),) = office.rows("SELECT max(id) FROM periods WHERE surface = 'board'")
    assert office.rows("SELECT count(*) FROM periods") == [(EXPECTED["rows"]["periods"],)]
    found = paired["manager"].get("/v1/experiments/board/verdict")
    assert found["period"] == latest
    assert office.rows("SELECT count(*) > 0, count(*) - count(best_source) FROM cars") == [(1, 0)]
    assert all(sum(arm["served"].values()) > 0.99 for arm in found["arms"] if arm["count"])
