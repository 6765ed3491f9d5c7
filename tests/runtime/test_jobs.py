import errno
import json
import os
import signal
import subprocess
import sys
import threading
from datetime import date
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

import psutil
import pytest

from edge.cli.launch import serving
from edge.core.errors import BadInput
from edge.core.settings import now
from edge.core.wording import notice
from edge.runtime import job_log, jobs
from edge.runtime.job_log import State
from tests.runtime.work import die, fail, report, until
from tests.support import ROOT, eventually, maitre
from tests.system.boxes import box_on

# A command whose job goes on until the file `go` appears.
COMMAND = """
import signal, sys
from functools import partial
from pathlib import Path
from edge.cli.jobs import perform
from tests.runtime.work import until
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
perform(folder := Path(sys.argv[1]), "Waiting", partial(until, folder / "go"))
"""


@pytest.fixture
def folder(office, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    yield office.folder
    (office.folder / "go").touch()


def start(folder, work, *arguments):
    return jobs.start(folder, "A job", "owner", partial(work, *arguments))


def reached(folder, id, **fields):
    def has_them():
        job = job_log.find(folder, id)
        return job and all(getattr(job, name) == value for name, value in fields.items()) and job

    return eventually(has_them)


def test_jobs_take_turns_in_low_priority_children_with_progress_and_a_result(folder):
    first, ending = start(folder, until, folder / "go")
    reached(folder, first, state=State.RUNNING, stage="Looking", percent=50)
    second, second_ending = start(folder, until, folder)
    reached(folder, second, state=State.WAITING, stage="Waiting for another job to finish")
    (folder / "go").touch()
    for id, (job, error) in ((first, ending.result()), (second, second_ending.result())):
        assert (job.state, error) == (State.DONE, None)
        assert job_log.find(folder, id).result == job.result
        assert job.result[0].params["process"] != os.getpid()
        assert job.result[0].params["niceness"] == min(os.nice(0) + 10, 19)


def test_a_cancelled_job_clears_up_and_lets_the_next_run(folder):
    running, ending = start(folder, until, folder / "go")
    reached(folder, running, stage="Looking")
    waiting, waiting_ending = start(folder, until, folder)
    assert "will stop" in maitre("jobs", "cancel", waiting, "--data", folder).stdout
    assert waiting_ending.result().job.state is State.CANCELLED
    assert not (folder / "cleared-up").exists()
    job_log.cancel(folder, running)
    assert (ending.result().job.state, ending.result().job.result) == (State.CANCELLED, [])
    assert (folder / "cleared-up").exists()
    assert start(folder, until, folder)[1].result().job.state is State.DONE
    refusal = maitre("jobs", "cancel", running, "--data", folder, check=False).stderr
    assert "is not waiting or running" in refusal


def test_a_failure_keeps_its_code_and_what_was_done_before_it(folder):
    id, ending = start(folder, fail)
    assert (type(error := ending.result().error), error.field) == (BadInput, "size")
    stored = job_log.find(folder, id)
    assert (stored.state, stored.error) == (State.FAILED, error.notice)
    (listed,) = json.loads(maitre("jobs", "list", "--json", "--data", folder).stdout)
    assert (listed["result"], listed["error"]) == (["Half is done."], "it is 12.5% too big")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_job_ends_with_its_starter_and_shows_as_interrupted(folder, ending):
    with subprocess.Popen(
        [sys.executable, "-c", COMMAND, folder], stderr=subprocess.PIPE
    ) as command:
        reached(folder, 1, stage="Looking")
        (child,) = psutil.Process(command.pid).children()
        command.send_signal(ending)
    reached(folder, 1, state=State.INTERRUPTED)
    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    assert (folder / "cleared-up").exists() == (ending == signal.SIGINT)
    assert start(folder, until, folder)[1].result().job.state is State.DONE


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_servers_job_holds_neither_its_lock_nor_its_port_and_ends_with_it(folder, ending):
    with box_on(folder) as box:
        box.add_login("owner", "manager")
        owner = box.signed_in()
        cookie = {"Cookie": f"maitre={owner.http.get_cookie('maitre').value}"}
        form = f"csrf={owner.csrf}".encode()
    reached(folder, start(folder, until, folder / "go")[0], stage="Looking")
    with serving(folder) as server:
        urlopen(Request(f"{server.url}/console/backup", form, cookie)).close()
        reached(folder, 2, stage="Waiting for another job to finish")
        _, job = psutil.Process(server.pid).children(recursive=True)
        assert "serve.lock" not in {Path(file.path).name for file in job.open_files()}
        assert (job.net_connections("inet"), len(job.net_connections("unix"))) == ([], 1)
        os.kill(server.pid, ending)
        reached(folder, 2, state=State.INTERRUPTED)


def test_a_job_that_is_killed_is_an_error_for_its_starter(folder):
    id, ending = start(folder, die)
    assert ending.result().error.notice.code == "job_killed"
    assert job_log.find(folder, id).state is State.INTERRUPTED


def test_a_torn_record_gives_its_last_whole_state_and_only_the_latest_are_kept(folder):
    for _ in range(job_log.KEPT + 3):
        id, file = job_log.create(folder)
        job_log.append(file, job_log.Job(id, "A job", "owner", now(), State.RUNNING, "Reading"))
        os.write(file, b'\n{"id": 1, "tit\0\0')
        os.close(file)
    found = job_log.newest(folder)
    assert [job.id for job in found] == list(range(job_log.KEPT + 3, 3, -1))
    assert {(job.state, job.stage) for job in found} == {(State.INTERRUPTED, "Reading")}


def test_what_json_cannot_carry_is_listed_as_it_was_said(folder):
    name = os.fsdecode(b"caf\xe9.csv")
    lines = [
        notice("file", "{path}", path=Path(name)),
        notice("name", "{name}", name=name),
        notice("day", "{day:%d %B}", day=date(2026, 5, 1)),
        notice("stem", "{path.stem}", path=Path("a.csv")),
        notice("share", "{share:.0%}", share=float("nan")),
    ]
    id, ending = jobs.start(folder, f"Importing {name}", "owner", partial(report, *lines))
    assert ending.result().job.state is State.DONE
    (listed,) = json.loads(maitre("jobs", "list", "--json", "--data", folder).stdout)
    assert (listed["title"], listed["state"]) == ("Importing caf?.csv", "done")
    assert listed["result"] == ["caf?.csv", "caf?.csv", "01 May", "a", "nan%"]
    assert job_log.find(folder, id).result[0].code == "file"


def test_on_a_full_card_a_job_has_no_record_and_does_not_wait(folder, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    reached(folder, start(folder, until, folder / "go")[0], stage="Looking")
    monkeypatch.setattr(job_log, "append", full)
    id, ending = start(folder, report)
    assert (id, ending.result(60).job.state) == (0, State.DONE)


def test_a_restore_cancels_the_jobs_that_wait(folder, tmp_path):
    maitre("backup", "--out", backup := tmp_path / "backup.zip", "--data", folder)
    reached(folder, start(folder, until, folder / "go")[0], stage="Looking")
    _, ending = start(folder, report)
    maitre("restore", backup, "--replace", "--data", folder)
    assert ending.result(60).job.state is State.CANCELLED


def test_a_starter_with_another_thread_does_not_fork(folder, monkeypatch):
    monkeypatch.delattr(os, "fork")
    (thread := threading.Thread(target=(ended := threading.Event()).wait, daemon=True)).start()
    job, _ = jobs.run(folder, "A job", "owner", report, print)
    ended.set()
    thread.join()
    assert job.state is State.DONE


def test_a_folder_that_is_not_maitres_is_left_as_it_is(tmp_path):
    (tmp_path / "orders.csv").write_text("Order,Item\n1,Cola\n")
    maitre("orders", "import", tmp_path / "orders.csv", "--data", tmp_path, check=False)
    assert [path.name for path in tmp_path.iterdir()] == ["orders.csv"]
