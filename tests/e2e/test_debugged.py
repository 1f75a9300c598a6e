"""Breakpoints work in a counted program. Its counts are marked from the first one on."""

import os

import pytest

from harness import run

EXACT = {**os.environ, "SONDE_COUNTER_SOURCE": "exact", "DEBUGINFOD_URLS": ""}
# A breakpoint from before the code was copied, and one that is set when it has been.
SCRIPTS = {"early": ["break late if round == 2", "run", "continue", "backtrace", "continue"],
           "late": ["run", "break late", "continue", "backtrace", "continue"]}


def gdb(script, program):
    lines = ["handle SIGUSR1 stop nopass", *SCRIPTS[script]]
    return ["gdb", "-nx", "-batch", *(f"-ex={line}" for line in lines), program]


def check_session(output):
    assert "Breakpoint 1, late (round=round@entry=2)" in output
    assert " in main () at " in output and "SIGTRAP" not in output
    assert "sum 3\n" in output and "exited normally" in output


@pytest.mark.parametrize("script", SCRIPTS)
def test_between_a_start_and_a_stop(compiler, script):
    program = compiler("exact/debugged.c", "-DWITH_LIST", package="sonde")
    output = run(gdb(script, program), env=EXACT).stdout
    check_session(output)
    assert "round 2: Operation canceled" in output
    assert script == "early" or "round 0: exact\nround 1: exact" in output


@pytest.mark.parametrize("script", SCRIPTS)
def test_in_a_counted_process(sonde, compiler, script):
    done = sonde("count", "--", *gdb(script, compiler("exact/debugged.c")), env=EXACT)
    check_session(done.stdout)
    # The first screen has room for four notes, which gdb's own processes can fill.
    assert "a debugger's breakpoint" in " ".join(sonde("report", "gdb.sonde").stdout.split())
