"""Software-defined events: known answers, unloading, and agreement with PAPI's own library."""

import os
import random
import re
import shutil

import pytest
from pytest import approx

from harness import BUILD, PROGRAMS, ROOT, package_flags, run

DELTA, INSTANT, WRITABLE = 0, 16, 1
SUM, MAX, MIN = range(3)


def flags():
    return [*package_flags("sonde-papi"), *package_flags("sonde-sde")]


@pytest.fixture
def plugin(compiler):
    return compiler("sde/plugin.c", "-shared", "-fPIC", *package_flags("sonde"),
                    package="sonde-sde")


def play(program, calls, **variables):
    """Each call's output, such as `3 4 =0`: the values read, if any, and the result."""
    lines = "".join(call.strip() + "\n" for call in calls.split(";"))
    return run([program], input=lines, env={**os.environ, **variables}).stdout.splitlines()


@pytest.fixture
def script(compiler):
    return compiler("sde/script.c", *flags())


def answers(program, calls, **variables):
    """The outputs but for bare successes."""
    return [line.removesuffix(" =0") for line in play(program, calls, **variables) if line != "=0"]


@pytest.mark.parametrize("calls, expected", [
    ("add a; start; read; bump a 4; register a; read; bump a 1; stop", ["-1", "4", "5"]),
    ("register a; register b 16; bump a 5; bump b 5; add a; add b; start; bump a 1; read; reset;"
     "read", ["1 5", "0 5"]),
    ("register a 16 1; register b 0 2; register c 16 3; bump a -3; bump b 9; add a; add-d b;"
     "add-d c; start; bump b 2; bump c 1; read", ["-3 0.5 0.25"]),
    ("register a; callback a 16; bump a 5; add a; start; bump a 1; read", ["1"]),
    ("register Abc; add aBC; start; bump Abc 2; read", ["2"]),
    ("register a; register b 17; add a; add b; start; write - 20 30; read; variable a; variable b",
     ["0 30", "=30"]),
    ("register a; register b; bump a 90; group a 0 2; group b 0 2; group a 1; group a 1;"
     "group g0 1; group a 0 1; group g1 0 2; add g0; add g1; start; bump a 5; bump b 7; read",
     ["=-1", "=-1", "5 10"]),
    ("create a; add a; overflow a 10; start; inc a 9; overflows; inc a 1; overflows; inc a 10;"
     "overflows; stop; inc a 50; overflows", ["=1", "=2", "20", "=2"]),
    ("register a; add a; start; bump a 4; unregister a; bump a 100; read; register a; bump a 1;"
     "read", ["4", "5"]),
    ("create a; add a; start; disable; inc a 5; enable; inc a 2; shutdown; inc a 1; read", ["2"]),
    ("recorder r; add r:CNT; add-p r:MIN; add-p r:Q1; add-p r:MED; add-p r:Q3; add-p r:MAX; start;"
     "read; record r 40; record r 10; record r 30; record r 20; record r 50; read",
     ["0 null null null null null", "5 10 20 30 40 50"]),
    ("set s; insert s 7; add-c s; start; insert s 1; insert s 1; insert s 1 1; read; remove s 1 1;"
     "remove s 9; read; reset; read", ["0/1*2,1/1*1,.", "0/1*2,.", "."]),
    ("recorder r; record r 1 4; inc r 1; insert r 1; register a 0 9; describe z; unregister z;"
     "group r; inc unmade 1", ["=-1"] * 7),
])
def test_known_answers(script, calls, expected):
    assert answers(script, calls) == expected


@pytest.mark.parametrize("ending, seen", [("", 3), ("call shut_down;", 7), ("call unregister;", 7)])
def test_last_known_values_stand_after_dlclose(script, plugin, ending, seen):
    calls = f"""dlopen; add variable; add native; add created; add callback; add mapped;
        add series:CNT; add-s series; add-p series:MIN; start; call work 3; read; call work 4;
        {ending} dlclose; read; dlopen; call work 10; stop"""
    assert answers(script, calls, PLUGIN=str(plugin)) == [
        "3 3 3 3 3 1 3,. 3", f"7 7 7 {seen} {seen} 2 3,4,. 4",
        f"17 17 17 {seen + 10} {seen + 10} 1 10,. 10"]


def test_unloading_while_another_thread_reads(compiler, plugin):
    done = run([compiler("sde/unload_race.c", *flags()), plugin],
               env={**os.environ, "KEEP_MAPPED": "1"})
    assert done.stdout == "600 600\n"


def test_cxx_and_fortran(compiler):
    if not shutil.which("gfortran"):
        pytest.skip("needs gfortran")
    fortran = compiler("sde/faces.f90", "-c", package="sonde-sde")
    program = compiler("sde/faces.cpp", "-std=c++11", fortran, "-lgfortran", *flags())
    assert run([program]).stdout.split() == ["-4", "6", "1", "7", "9"]


def random_calls(seed):
    """Keeps clear of the differences that docs/sde.md lists."""
    pick = random.Random(seed)
    modes = [pick.choice([DELTA, INSTANT]) for _ in range(7)]
    restarts = ["reset", "stop; start"] if seed % 2 else []
    late = [f"register late {modes[6]}"]
    calls = [f"register v{kind} {modes[kind]} {kind}" for kind in range(4)]
    calls += [f"callback f {modes[4]}", f"create c {modes[5]}", "recorder r", "set s",
              f"register w {INSTANT}", "bump w 1",
              f"group v0 0 {SUM}", f"group w 0 {SUM}", f"group w 1 {MAX}",
              f"group g0 1 {MAX}", f"group v0 1 {MIN}", "record r 0",
              "add v0", "add v1", "add-d v2", "add-d v3", "add f", "add c", "add late", "add g0",
              "add g1", "add r:CNT", "add-s r", "add-c s",
              *[f"add-p r:{name}" for name in ("MIN", "Q1", "MED", "Q3", "MAX")], "start"]
    for _ in range(300):
        number, key = pick.randint(-99, 99), f"{pick.randrange(6)} {pick.randrange(2)}"
        calls.append(pick.choice([
            *[f"bump {name} {number}" for name in ("v0", "v1", "v2", "v3", "f", "late")],
            f"inc c {number}", *[f"record r {number}"] * 3,
            *[f"insert s {key}"] * (0 if restarts else 3),
            f"remove s {key}", "read", "read", "describe v0", "callback v0",
            pick.choice([*restarts, "zero c", "clear r; record r 1", "start"])]))
        if late and pick.random() < 0.03:
            calls.append(late.pop())
    return ";".join([*calls, "stop"])


def test_agrees_with_papi_on_random_calls(script, tmp_path):
    peer = tmp_path / "peer"
    if run(["gcc", PROGRAMS / "sde/script.c", "-o", peer, "-lpapi", "-lsde"], None).returncode:
        pytest.skip("needs libpapi-dev")
    assert str(BUILD) not in run(["ldd", peer]).stdout
    for seed in range(30):
        calls = random_calls(seed)
        ours, theirs = (list(zip(calls.split(";"), play(program, calls), strict=True))
                        for program in (script, peer))
        assert ours == theirs, f"seed {seed}"


def test_watermarks_example():
    output = run([BUILD / "examples" / "watermarks", "-verbose"]).stdout
    rows = re.findall(r"^i=.* low=(\d+) high=(\d+) iterations=(\d+) value=(\S+)", output, re.M)
    low, high, iterations, values = ([float(cell) for cell in column] for column in zip(*rows))
    assert low == [0, 2, 2, 7, 21, 29, 29, 29, 29, 34]
    assert high == [1, 1, 2, 3, 4, 8, 9, 9, 9, 13]
    assert iterations == [2, 9, 13, 33, 83, 122, 126, 130, 135, 176]
    assert values == approx([0.653676, 3.160483, 4.400648, 10.286250, 25.162759, 36.454895,
                             37.965891, 39.680220, 41.709039, 53.453990], abs=1e-5)


def test_library_is_recorded_without_libpapi(compiler, sonde):
    program = compiler("sde/no_papi.c", "-ffp-contract=off",
                       ROOT / "examples" / "watermarks-library.c", package="sonde-sde")
    assert "libpapi" not in run(["ldd", program]).stdout
    assert run([program]).stdout == "done\n"
    sonde.record(program)
    report = sonde("report", "run.sonde", "--view", "counters").stdout
    assert re.search(r"^(?=.*Simple::TOTAL_ITERATIONS).*\b176\b", report, re.M)
