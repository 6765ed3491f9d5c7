import threading
from contextlib import ExitStack

import pytest

from edge.access import sql as access_sql
from edge.db import Db
from edge.menu.model.rules import Until
from edge.menu.service import Editor
from edge.runtime.tasks import PeriodicTask, Runtime, TaskLane
from tests.support import eventually


@pytest.fixture
def started():
    with ExitStack() as cleanup:

        def started(*lanes, **settings):
            (runtime := Runtime(*lanes, **settings)).start()
            cleanup.callback(runtime.stop)
            return runtime

        yield started


def test_background_work_outlives_a_failure(started):
    divisors, others = [0, 1], []
    failing = PeriodicTask("dividing", lambda: 1 / divisors[0] < 0, every_s=0.01)
    started(TaskLane("lane", failing, PeriodicTask("other", lambda: others.append(1))))
    assert "ZeroDivisionError" in eventually(lambda: failing.problem)
    eventually(lambda: others)
    del divisors[0]
    eventually(lambda: failing.problem is None)


def test_a_commit_wakes_the_tasks_that_follow_commits_and_the_last_is_never_missed(started):
    commits, seen, timed = [0], [], []
    runtime = started(
        TaskLane(
            "lane",
            PeriodicTask("timed", lambda: timed.append(1), after_commit=False),
            PeriodicTask("following", lambda: seen.append(commits[0])),
        )
    )
    for _ in range(3):
        for _ in range(500):
            commits[0] += 1
            runtime.note_commit()
        eventually(lambda: seen[-1:] == commits)
    assert timed == [1]


def test_running_until_idle_follows_one_task_to_the_next_with_no_thread():
    inbox, middle, done = [1, 2, 3], [], []

    def pass_on(source, target):
        return lambda: bool(source) and not target.append(source.pop())

    last = TaskLane("last", PeriodicTask("second", pass_on(middle, done)))
    Runtime(last, TaskLane("first", PeriodicTask("first", pass_on(inbox, middle)))).run_until_idle()
    assert done == [3, 2, 1]


def test_tasks_that_write_pause_while_the_disk_is_read_only():
    ran, is_writable = [], [False]
    writing = PeriodicTask("writing", lambda: ran.append("write"), writes=True)
    lane = TaskLane("lane", writing, PeriodicTask("reading", lambda: ran.append("read")))
    runtime = Runtime(lane, can_write=lambda: is_writable[0])
    runtime.run_until_idle()
    is_writable[0] = True
    runtime.run_until_idle()
    assert ran == ["read", "write", "read"]


def test_a_commands_revocation_and_sold_out_mark_arrive_while_every_other_lane_is_stuck(
    appliance, tablet, board
):
    freed, stuck = threading.Event(), set()

    def hang():
        stuck.add(threading.current_thread().name)
        freed.wait()

    for task in appliance.runtime.tasks:
        if task.name != "loading the setup":
            task.run = hang
    try:
        appliance.runtime.wake()
        lanes = {"models", "learning", "service", "tables", "printing", "till", "spare", "upkeep"}
        eventually(lambda: stuck == lanes)
        with Db(appliance.db.folder) as commands, commands.write() as tx:
            access_sql.revoke_device(tx, "board")
            Editor(tx, "owner", appliance.clock.now()).sell_out("burger", Until.NEXT_DAY)
        eventually(lambda: board.http.get("/v1/menu").status_code == 401)
        eventually(lambda: "burger" not in tablet.poll()[1]["mains"])
    finally:
        freed.set()


def test_pairing_a_device_keeps_what_was_worked_out_about_the_menu(appliance):
    before = appliance.config.current
    appliance.device("tablet")
    assert appliance.config.current is not before
    assert appliance.config.current.cache is before.cache
