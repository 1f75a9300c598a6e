"""The translator, through exact.h: its counts are exact, and the program cannot tell. The
programs hold the assertions."""

from pathlib import Path

import pytest

from harness import BUILD, PROGRAMS, ROOT, run

PLUGINS = BUILD / "lib" / "sonde"
FLAGS = ["-D_GNU_SOURCE", "-fno-plt", f"-I{ROOT}/src", f"-I{ROOT}/include", f"-L{PLUGINS}",
         "-lsonde-exact", "-lm", f"-Wl,-z,now,-rpath,{PLUGINS},-rpath-link,{PLUGINS.parent}"]
SHAPES = PROGRAMS / "exact" / "shapes_x86_64.S"


def check(program, *arguments):
    for settings in ([], ["LATE=1"]):
        assert run(["env", *settings, program, *arguments], timeout=60).stdout == "ok\n"


@pytest.mark.parametrize("case", ["recursion", "sorting", "mathematics", "text", "jumps", "shapes"])
def test_counts_equal_single_steps(compiler, case):
    check(compiler("exact/stepped.c", SHAPES, *FLAGS), case)


@pytest.mark.parametrize("case", ["storm", "storm-in-translator", "jump-out", "edit-context",
                                  "masks", "bad-jumps", "skipped-load"])
def test_signals(compiler, case):
    check(compiler("exact/signalled.c", SHAPES, *FLAGS), case)


@pytest.mark.parametrize("case", ["generated", "self-modifying", "far-operands", "unloading", "gs",
                                  "unloading-before-read", "alignment-check", "no-memory",
                                  "children"])
def test_changing_and_awkward_code(compiler, case):
    plugins = [compiler("exact/plugin.c", "-shared", "-fPIC", f"-DADDITIONS={additions}")
               for additions in (100, 200)]
    check(compiler("exact/changing.c", *FLAGS), *plugins, case)


@pytest.mark.parametrize("case", ["native-fork", "counted-fork", "counted-clone"])
def test_a_child_gets_no_half_made_copy(compiler, case):
    check(compiler("exact/forked.c", *FLAGS), case)


@pytest.mark.parametrize("case", ["late-handler", "raw-handler", "own-action", "piled-up",
                                  "own-trap", "own-steps"])
def test_handlers_that_the_thread_did_not_install(compiler, case):
    check(compiler("exact/handlers.c", *FLAGS), case)


@pytest.mark.parametrize("case", ["avx2", "avx512"])
def test_an_interrupted_gather_or_scatter_keeps_its_lanes(compiler, case):
    if case not in Path("/proc/cpuinfo").read_text():
        pytest.skip(f"the CPU lacks {case}")
    check(compiler("exact/gathers_x86_64.c", *FLAGS), case)


@pytest.mark.parametrize("flags", [["-fpie", "-pie"], ["-fno-pie", "-no-pie"]], ids=" ".join)
@pytest.mark.parametrize("case", ["preempted", "signalled"])
def test_restartable_sequences_restart(compiler, case, flags):
    check(compiler("exact/sequences_x86_64.c", *FLAGS, *flags), case)


def test_restartable_sequences_in_a_counted_process(sonde, compiler):
    program = compiler("exact/sequences_x86_64.c", *FLAGS)
    for tunables in ("", "glibc.pthread.rseq=0"):
        done = sonde("count", "-q", "--", "env", f"GLIBC_TUNABLES={tunables}", program, "plain")
        assert (done.stdout, done.stderr) == ("ok\n", "")


@pytest.mark.parametrize("case", ["exceptions", "cancellation"])
def test_destructors_run(compiler, case):
    check(compiler("exact/unwinding.cpp", *FLAGS), case)


@pytest.mark.parametrize("mode", [["record"], ["record", "-e", "flops"], ["count"]], ids=" ".join)
def test_cancellation_shares_its_signal_with_samples(sonde, compiler, mode):
    program = compiler("exact/unwinding.cpp", *FLAGS)
    assert sonde(*mode, "-o", "run.sonde", "--", program, "busy-cancellation").stdout == "ok\n"
    assert "incomplete" not in sonde("report", "run.sonde").stdout
    spun, = [row for row in sonde.view()["rows"] if row["name"].startswith("spin_for")]
    assert spun["self_samples"] > 0
