"""Profiles hold on a core that busy loops crowd, where the scheduler's ticks miss a thread or
always find it at one place."""

import os
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from pytest import approx

from profiles import USUAL_TICK_S, Profile, sampling_error

pytestmark = pytest.mark.accuracy

PIN = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
TRIGGERS = ["auto", "timer"]
# With this event sonde leaves the scheduler alone, so the ticks are as bad as they can be.
UNDITHERED = ["-e", "context-switches"]


@contextmanager
def crowd(loops=2):
    with ExitStack() as stack:
        for _ in range(loops):
            loop = stack.enter_context(subprocess.Popen([*PIN, "sh", "-c", "while :; do :; done"]))
            stack.callback(loop.kill)
        yield


def record_crowded(sonde, *command, flags=()):
    with crowd():
        sonde.record(*PIN, *command, flags=flags)
    return Profile(sonde)


def unplaced_s(profile):
    return profile.cpu_s - profile.summary["attributed_cpu_s"]


@pytest.mark.parametrize("trigger", TRIGGERS)
@pytest.mark.parametrize("threads, half_us", [(100, 3000), (300, 1000)])
def test_short_threads(sonde, compiler, trigger, threads, half_us):
    profile = record_crowded(sonde, compiler("crowded.c"), "threads", threads, half_us,
                             flags=["--trigger", trigger])
    placed_s = profile.total("first", "second")
    error = sampling_error(0.5, profile.summary["samples"])
    assert profile.total("first") / placed_s == approx(0.5, abs=error)
    assert profile.summary["samples"] > 0.5 * profile.cpu_s / USUAL_TICK_S


def test_ticks_at_one_age_speak_for_no_other(sonde, compiler):
    profile = record_crowded(sonde, compiler("crowded.c"), "threads", 150, 3000,
                             flags=["--trigger", "timer", *UNDITHERED])
    most_s = profile.cpu_s * (0.5 + sampling_error(0.5, profile.cpu_s / USUAL_TICK_S))
    assert max(profile.total("first"), profile.total("second")) < most_s


def record_phases(sonde, compiler, *flags, order="phases"):
    """The core is crowded only while the function `first` runs."""
    command = [sonde.path, "record", "-q", "-o", "run.sonde", *flags, "--", *PIN,
               compiler("crowded.c"), order]
    with ExitStack() as crowded:
        if order == "phases":
            crowded.enter_context(crowd(3))
        with subprocess.Popen(command, cwd=sonde.folder, stdout=subprocess.PIPE) as recorder:
            assert recorder.stdout.readline() == b"half way\n"
            crowded.close()
            if order == "late":
                crowded.enter_context(crowd(3))
    assert recorder.returncode == 0
    return Profile(sonde)


@pytest.mark.parametrize("trigger", TRIGGERS)
@pytest.mark.parametrize("order", ["phases", "late"])
def test_a_crowded_phase(sonde, compiler, trigger, order):
    profile = record_phases(sonde, compiler, "--trigger", trigger, order=order)
    profile.check_stretches(1, first=0.2, second=0.4)


def test_a_phase_without_ticks_is_given_to_no_other(sonde, compiler):
    profile = record_phases(sonde, compiler, "--trigger", "timer", *UNDITHERED)
    assert profile.total("second") < 0.4 + profile.edge_error(1)
    assert profile.total("first") + unplaced_s(profile) > 0.2 - profile.edge_error(1)


@pytest.mark.parametrize("trigger", TRIGGERS)
def test_kernel_heavy_phases(sonde, compiler, trigger):
    profile = record_crowded(sonde, compiler("kernel_time.c"), flags=["--trigger", trigger])
    profile.check_stretches(5, by_ticks=True, in_user=0.5, in_syscall=0.5, in_faults=0.5)


@pytest.mark.parametrize("trigger", TRIGGERS)
def test_work_after_short_turns(sonde, compiler, trigger):
    """Short turns leave the thread with no perf event, and with no sign of the crowd."""
    profile = record_crowded(sonde, compiler("crowded.c"), "naps", flags=["--trigger", trigger])
    profile.check_stretches(1, by_ticks=True, second=0.4)


@pytest.mark.usefixtures("needs_perf")
def test_a_wait_that_a_handler_jumps_out_of_ends_there(sonde, compiler):
    with crowd(3):
        sonde.record(*PIN, compiler("waits/manners.c"), "signalled", flags=UNDITHERED)
    [wait] = [row for row in sonde.view("waits")["rows"] if row["caller"] == "read_abandoned"]
    assert wait["blocked_s"] == approx(0.05, abs=0.035)
