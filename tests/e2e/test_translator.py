"""The translator, through exact.h: its counts are exact, and the program cannot tell. The
programs hold the assertions."""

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
                                  "masks", "bad-jumps"])
def test_signals(compiler, case):
    check(compiler("exact/signalled.c", SHAPES, *FLAGS), case)


@pytest.mark.parametrize("case", ["generated", "self-modifying", "far-operands", "unloading", "gs",
                                  "no-memory", "children"])
def test_changing_and_awkward_code(compiler, case):
    plugins = [compiler("exact/plugin.c", "-shared", "-fPIC", f"-DADDITIONS={additions}")
               for additions in (100, 200)]
    check(compiler("exact/changing.c", *FLAGS), *plugins, case)


@pytest.mark.parametrize("case", ["native-fork", "counted-fork", "counted-clone"])
def test_a_child_gets_no_half_made_copy(compiler, case):
    check(compiler("exact/forked.c", *FLAGS), case)


@pytest.mark.parametrize("case", ["native-fork", "counted-fork", "counted-clone"])
def test_a_child_does_not_hang_on_the_loaders_lock(compiler, case):
    check(compiler("exact/forked.c", *FLAGS), "slow-loader", case)


@pytest.mark.parametrize("case", ["exceptions", "cancellation"])
def test_destructors_run(compiler, case):
    check(compiler("exact/unwinding.cpp", *FLAGS), case)
