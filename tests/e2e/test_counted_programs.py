"""Programs behave under `sonde count` as they do bare. test_corpus.py has real ones."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import HASTY, run


def check_same(sonde, *command, status=0, **options):
    with ThreadPoolExecutor() as pool:
        bare = pool.submit(run, command, status=status, cwd=sonde.folder, **options)
        counted = sonde("count", "-q", "-o", "run.sonde", "--", *command, status=status, **options)
    assert counted.stdout == bare.result().stdout
    assert "incomplete" not in sonde("report", "run.sonde").stdout


@pytest.mark.parametrize("source", [
    "blocked_signals.c", "closes_fds.c", "coroutines.c", "deep_recursion.c", "dlopen_churn.c",
    "eintr.c", "exceptions.cpp", "fork_exec.c", "known_split.c", "live_threads.c", "lock_wait.c",
    "periodic.c"])
def test_program(sonde, compiler, source):
    check_same(sonde, compiler(source, HASTY))


def test_program_with_its_own_timer(sonde, compiler):
    check_same(sonde, compiler("own_sigprof.c"))


def test_threads_without_a_thread_pointer(sonde, compiler):
    check_same(sonde, compiler("loading/raw_threads.c", "-fno-stack-protector"))


def test_a_loop_that_outlasts_the_program_is_counted(sonde, compiler):
    done = sonde("count", "-q", "-o", "run.sonde", "--", compiler("exact/endless.c"))
    flops, = [row["value"] for row in sonde.view("counters")["rows"] if row["event"] == "flops"]
    assert flops >= int(done.stdout) > 0


def test_short_threads(sonde, compiler):
    check_same(sonde, compiler("short_threads.c", HASTY), 2000)


def test_program_with_a_sanitizer(sonde, compiler):
    check_same(sonde, compiler("exceptions.cpp", HASTY, "-fsanitize=address"))


def test_a_tracer_that_shares_the_memory_stops_threads(sonde, compiler):
    check_same(sonde, compiler("exact/stops_the_world.c", "-D_GNU_SOURCE"))


@pytest.mark.parametrize("mode", [["count"], ["record", "-e", "flops,cycles,page-faults,rss"]],
                         ids=["count", "events"])
def test_program_with_the_thread_sanitizer(sonde, compiler, mode):
    program = compiler("lock_wait.c", HASTY, "-fsanitize=thread", driver="clang")
    done = sonde(*mode, "-q", "-o", "run.sonde", "--", program, prefix=["timeout", "-sKILL", "60"])
    assert done.stdout == run([program]).stdout
    assert not any(row["incomplete"] for row in sonde.view("counters")["rows"])


@pytest.mark.parametrize("name", ["SIGTERM", "SIGSEGV", "SIGABRT", "SIGIO", "SIGKILL"])
def test_counts_outlive_a_fatal_signal(sonde, name):
    check_same(sonde, "/bin/sh", "-c", f"ulimit -c 0; echo last; kill -{name[3:]} $$",
               status=-getattr(signal, name))


def test_python(sonde):
    check_same(sonde, "/usr/bin/python3", "-c",
               "import hashlib, signal, subprocess; print(signal.getsignal(signal.SIGTERM),"
               "hashlib.sha256(subprocess.check_output(['seq', '9999'])).hexdigest())")
