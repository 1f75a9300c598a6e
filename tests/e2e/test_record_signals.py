"""Signals during a run: the program gets each exactly once, and the result is saved."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path
from signal import SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGRTMIN, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2

import pytest

from jobs import (children_of, job, raw_place_fixture, seconds_in, take_terminal,  # noqa: F401
                  wait_for_state)

LAST = SIGRTMIN + 1


def to_sonde(process, number):
    os.kill(process.pid, number)


def to_group(process, number):
    os.killpg(process.pid, number)


def to_each(process, number):
    """As systemd and Slurm do."""
    for pid in *children_of(process.pid), process.pid:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def signals_until_last(process):
    """Sonde takes lower signals first, so by the time LAST arrives any repeat has."""
    to_sonde(process, LAST)
    return [int(line) for line in iter(process.stdout.readline, f"{LAST}\n")]


@pytest.mark.parametrize("send", [to_sonde, to_group, to_each])
def test_each_signal_arrives_once(sonde, compiler, send):
    with job(sonde, compiler("signal_echo.c")) as process:
        for number in SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1:
            send(process, number)
            assert int(process.stdout.readline()) == number
            assert signals_until_last(process) == []
        assert process.communicate() == ("", "") and process.returncode == 0


def test_a_burst_to_the_job_is_not_repeated_and_hides_no_later_signal(sonde, compiler):
    with job(sonde, compiler("signal_echo.c")) as process:
        for _ in range(200):
            to_group(process, SIGTERM)
            assert int(process.stdout.readline()) == SIGTERM
        assert signals_until_last(process) == []
        to_sonde(process, SIGTERM)
        assert signals_until_last(process) == [SIGTERM]
        process.communicate()


def test_program_that_makes_its_own_group(sonde, compiler):
    with job(sonde, compiler("signal_echo.c"), "own-group") as process:
        to_group(process, SIGUSR2)
        assert signals_until_last(process) == [SIGUSR2]
        process.communicate()


def passes_for_sonde(pid):
    """By any of the marks that pidof, killall and pkill -f go by."""
    entry = Path(f"/proc/{pid}")
    with contextlib.suppress(OSError):
        words = (entry / "cmdline").read_text().split("\0")
        return "sonde" in ((entry / "comm").read_text().strip(), Path(words[0]).name,
                           (entry / "exe").readlink().name)
    return False


@pytest.mark.parametrize("length", [1, 5000, 100_000])
def test_a_signal_to_every_process_named_sonde_arrives_once(sonde, compiler, length):
    with job(sonde, "sh", "-c", 'exec "$0"', compiler("signal_echo.c"), "x" * length) as process:
        for pid in filter(passes_for_sonde, [*children_of(process.pid), process.pid]):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, SIGTERM)
        assert signals_until_last(process) == [SIGTERM]
        process.communicate()


@pytest.mark.parametrize("send, number", [(to_group, SIGINT), (to_group, SIGTERM),
                                          (to_sonde, SIGTERM), (to_sonde, SIGHUP)])
def test_fatal_signal_keeps_the_result(sonde, compiler, raw_place, send, number):
    with job(sonde, compiler("two_halves.c")) as process:
        send(process, number)
        assert process.wait() == -number
    assert seconds_in(sonde, "first_half") > 0.05 and seconds_in(sonde, "second_half") == 0
    assert not any(raw_place.iterdir())


def test_job_stops_and_continues(sonde, compiler):
    with job(sonde, compiler("signal_echo.c")) as process:
        for send in to_group, to_sonde:
            send(process, SIGTSTP)
            wait_for_state(process.pid, "T")
            wait_for_state(process.program, "T")
            send(process, SIGCONT)
            assert signals_until_last(process) == []
        to_group(process, signal.SIGSTOP)
        for pid in process.pid, *children_of(process.pid):
            if os.getpgid(pid) == os.getpgid(process.pid):
                wait_for_state(pid, "TZ")
        to_sonde(process, SIGCONT)
        assert signals_until_last(process) == []
        process.communicate()
        assert process.returncode == 0


def test_program_stopped_alone_does_not_strand_sonde(sonde, compiler):
    with job(sonde, compiler("signal_echo.c")) as process:
        os.kill(process.program, SIGTSTP)
        wait_for_state(process.program, "T")
        os.kill(process.program, SIGCONT)
        process.communicate()
        assert process.returncode == 0


@pytest.mark.parametrize("number", [SIGINT, SIGHUP])
def test_ctrl_c_and_hangup_on_a_terminal(sonde, number):
    keyboard, terminal = os.openpty()
    command = [sonde.path, "record", "-o", "run.sonde", "sh", "-c", "echo; exec sleep 60"]
    with subprocess.Popen(command, cwd=sonde.folder, stdin=terminal, stdout=subprocess.PIPE,
                          stderr=terminal, start_new_session=True,
                          preexec_fn=take_terminal) as process, open(keyboard, "wb", 0) as keys:
        os.close(terminal)
        process.stdout.readline()
        if number == SIGINT:
            keys.write(b"\x03")
        else:
            keys.close()
        assert process.wait(30) == -number
    assert sonde.view()["summary"]["signal"] == number
