"""Runs sonde as a job that a test can signal, with a private place for raw folders."""

import contextlib
import fcntl
import os
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

PATIENCE_S = 60


@pytest.fixture(autouse=True, name="raw_place")
def raw_place_fixture(tmp_path_factory, monkeypatch):
    """$SONDE_TMPDIR, in every test of a module that imports this."""
    place = tmp_path_factory.mktemp("raw")
    monkeypatch.setenv("SONDE_TMPDIR", str(place))
    return place


def usual_signals():
    """A test run in the background, or under nohup, inherits some as ignored."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP:
        signal.signal(number, signal.SIG_DFL)


def take_terminal():
    usual_signals()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


@contextlib.contextmanager
def job(sonde, *command, flags=("-q", "-o", "run.sonde")):
    """Records a program whose first line is its process id, which becomes `program`."""
    words = [str(word) for word in (sonde.path, "record", *flags, "--", *command)]
    with subprocess.Popen(words, cwd=sonde.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True, process_group=0,
                          preexec_fn=usual_signals) as process:
        watchdog = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the job hangs"))
        signal.alarm(PATIENCE_S)
        try:
            process.program = int(process.stdout.readline())
            yield process
        finally:
            signal.alarm(0)
            signal.signal(signal.SIGALRM, watchdog)
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def state_of(pid):
    """The letter that ps shows, or Z once the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def wait_for_state(pid, letters):
    deadline = time.monotonic() + PATIENCE_S
    while state_of(pid) not in letters:
        assert time.monotonic() < deadline, f"{pid} stays in state {state_of(pid)}"
        time.sleep(0.002)


def children_of(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def seconds_in(sonde, function, file="run.sonde"):
    return sum(row["total_cpu_s"] for row in sonde.view(file=file)["rows"]
               if row["name"] == function)
