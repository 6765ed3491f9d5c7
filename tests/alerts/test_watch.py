"""One message for each incident and one for its end, whatever happens meanwhile."""

import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest

from edge.alerts import storing
from edge.alerts.model import incidents, problems
from edge.alerts.model.messages import Sender
from edge.alerts.model.problems import Code, Problem
from edge.alerts.model.receivers import Webhook
from edge.alerts.storing import BookFiles, Whose
from edge.alerts.watch import Watch, Watched
from edge.core.errors import TryAgain

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
FULL, FEED = Problem.of(Code.DISK_FULL, "Full."), Problem.of(Code.TILL_FEED_DOWN, "Down.")
A, B = Webhook("http://127.0.0.1/a"), Webhook("http://127.0.0.1/b")


class World:
    """A watch with its time in the test's hands, and receivers that only take notes."""

    def __init__(self, folder):
        self.folder, self.problems, self.seconds, self.jump = folder, [], 0, timedelta()
        self.got, self.down, self.tries = {A: [], B: []}, set(), 0
        self.watch = self.new_watch()

    def new_watch(self):
        watched = Watched(self.folder, Whose.RESTAURANT, self.look, lambda: Sender("H"), self.now)
        return Watch(watched, self.send, lambda: self.seconds)

    def look(self):
        return self.problems

    def now(self):
        return NOW + timedelta(seconds=self.seconds) + self.jump

    def send(self, to, message):
        self.tries += 1
        return "it is down" if to in self.down else self.got[to].append(message)

    def add(self, address):
        storing.edit_setup(self.folder, lambda setup: setup.with_receiver(address))

    def spend(self, minutes, *problems, others=()):
        self.problems = problems
        for _ in range(minutes):
            self.seconds += 60
            for watch in (self.watch, *others):
                watch.run()
                watch.settle()

    def restart(self):
        self.watch.stop()
        self.watch = self.new_watch()

    def told(self, to=A):
        return [f"{e.code} {e.state}" for message in self.got[to] for e in message.events]


@pytest.fixture
def world(tmp_path):
    (world := World(tmp_path)).add(A)
    yield world
    world.watch.stop()


def test_without_a_receiver_nothing_is_sent_or_written(tmp_path):
    (world := World(tmp_path)).spend(5, FULL)
    assert (world.tries, list(tmp_path.iterdir())) == (0, [])


def test_restarts_and_a_jumping_clock_add_no_message(world):
    for days in (0, 400, -20_000, 0):
        world.jump = timedelta(days=days)
        world.spend(3, FULL)
        world.restart()
        world.spend(1)  # a fresh process may not know of the problem yet
    assert world.told() == ["disk_full began"]
    world.spend(5)
    world.restart()
    world.spend(5)
    assert world.told() == ["disk_full began", "disk_full ended"]
    assert [message.title[:8] for message in world.got[A]] == ["H: The d", "Ended: H"]


def test_a_brief_problem_is_none_and_a_flapping_one_is_one(world):
    for _ in range(3):
        world.spend(1, FEED)
        world.spend(1)
    assert not world.told()
    world.spend(12, FEED)
    for _ in range(10):
        world.spend(2)
        world.spend(1, FEED)
    assert world.told() == ["till_feed_down began"]


def test_slow_flapping_soon_becomes_one_incident(world):
    for _ in range(30):
        world.spend(2, FULL)
        world.spend(10)
    assert world.told() == ["disk_full began", "disk_full ended"] * 2 + ["disk_full began"]


def test_what_cannot_be_read_has_not_ended(world):
    def damaged():
        yield FULL
        raise TryAgain("disk_trouble", "no")

    world.spend(12, FEED)
    world.look = damaged
    world.restart()
    world.spend(10)
    assert world.told() == ["till_feed_down began", "disk_full began"]


def test_a_receiver_that_was_down_for_hours_catches_up_and_no_other_hears_twice(world):
    world.add(B)
    world.down = {B}
    world.spend(60, FULL)
    world.restart()
    world.spend(120)
    assert world.tries < 50
    assert list(storing.book(world.folder).failures.values()) == ["it is down"]
    world.down = set()
    world.spend(10)
    assert world.told(A) == world.told(B) == ["disk_full began", "disk_full ended"]
    assert not storing.book(world.folder).failures


def test_a_new_receiver_hears_of_what_is_open_but_not_of_the_past(world):
    world.spend(12, FULL, FEED)
    world.spend(5, FEED)
    world.add(B)
    world.spend(2, FEED)
    assert world.told(B) == ["till_feed_down began"]


def test_a_slow_receiver_holds_up_neither_the_watch_nor_another_receiver(world):
    gate, send = threading.Event(), world.send
    world.send = lambda to, message: (to == B or gate.wait(30)) and send(to, message)
    world.add(B)
    world.restart()
    world.problems = [FULL]
    while not world.got[B]:
        world.watch.run()
    assert not world.got[A]
    gate.set()
    world.spend(2, FULL)
    assert world.told(A) == world.told(B) == ["disk_full began"]


def test_of_two_processes_one_tells_and_the_other_takes_over(world):
    other = world.new_watch()
    world.spend(3, FULL, others=[other])
    world.watch.stop()
    world.watch = other
    world.spend(2, FULL)
    world.spend(5)
    assert world.told() == ["disk_full began", "disk_full ended"]


def test_a_flood_shares_one_message_and_the_book_stays_bounded(world):
    many = [Problem("disk_full", "Full.", store=f"s{n}") for n in range(incidents.KEPT + 50)]
    world.spend(2, *many)
    world.spend(6)
    assert [message.title for message in world.got[A]] == [
        "H: 250 began, 0 ended",
        "H: 0 began, 250 ended",
    ]
    assert len(storing.book(world.folder).incidents) == incidents.KEPT


def test_a_write_cut_short_leaves_the_book_before(world):
    world.spend(2, FULL)
    before = (files := BookFiles(world.folder, Whose.RESTAURANT)).read()
    pages = {path: path.read_bytes() for path in world.folder.glob("alerts/restaurant-*")}
    files.write(incidents.Book())
    (newer,) = (path for path in pages if path.read_bytes() != pages[path])
    newer.write_bytes(newer.read_bytes()[:10] + pages[newer][10:])
    assert files.read() == before != incidents.Book()


ON_A_FULL_DISK = """
import os, sys
from contextlib import suppress
from pathlib import Path
from edge.alerts.watch import disk_problems
from tests.alerts.test_watch import A, World
(world := World(folder := Path(sys.argv[1]))).add(A)
with suppress(OSError), (folder / "filler").open("wb", 0) as filler:
    while True:
        filler.write(bytes(4096))
world.look = lambda: disk_problems(folder)
for _ in range(3):
    world.restart()
    world.spend(2)
os.remove(folder / "filler")
world.spend(5)
print(world.told())
"""


@pytest.mark.slow
def test_a_disk_without_a_free_byte_is_told_once_across_restarts(tmp_path):
    mount = 'mount -t tmpfs -o size=1m none "$1" || exit 77; exec "$0" -c "$2" "$1"'
    command = ["unshare", "-rm", "sh", "-c", mount, sys.executable, tmp_path, ON_A_FULL_DISK]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 77 or done.stderr.startswith("unshare"):
        pytest.skip("no small disk can be mounted here")
    assert done.stdout == "['disk_full began', 'disk_full ended']\n", done.stderr


@pytest.mark.parametrize(
    ("last", "first_used", "found"),
    [
        (None, 1, [False]),
        (None, 3, [True]),
        (1, 30, []),
        (6, 30, [False]),
        (8, 30, [True]),
        (-9000, -9000, [False]),  # the clock has lost its time
    ],
)
def test_only_a_fresh_backup_ends_the_lack_of_one(last, first_used, found):
    ago = lambda days: days and NOW - timedelta(days=days)  # noqa: E731
    assert [p.is_sure for p in problems.of_backups(ago(last), ago(first_used), NOW)] == found
