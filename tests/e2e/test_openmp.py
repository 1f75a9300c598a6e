"""OpenMP's parallel regions, under libgomp and under LLVM's library."""

import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from pytest import approx

from harness import PROGRAMS, run
from profiles import Profile

PASSIVE = {**os.environ, "OMP_WAIT_POLICY": "passive", "OMP_NUM_THREADS": "3"}
SOURCE = (PROGRAMS / "openmp" / "cases.c").read_text().splitlines()


@pytest.fixture(params=["libgomp", "libomp", "gcc-on-libomp"], scope="module")
def cases(request, compiler, tmp_path_factory):
    flags = ["-fopenmp", "-fno-optimize-sibling-calls"]
    if request.param == "gcc-on-libomp":  # as conda arranges it
        folder = tmp_path_factory.mktemp("libomp")
        (folder / "libgomp.so.1").symlink_to(library_path("libomp.so.5"))
        flags.append(f"-Wl,-rpath,{folder}")
    return compiler("openmp/cases.c", *flags, name=request.param, package="sonde",
                    driver="clang" if request.param == "libomp" else "gcc")


def library_path(name):
    return run(["gcc", f"-print-file-name={name}"]).stdout.strip()


def line_of(mark):
    return 1 + next(i for i, line in enumerate(SOURCE) if line.endswith(f"/* {mark} */"))


def body(mark):
    return f"{mark}::{{OpenMP:{line_of(mark)}}}"


def regions(sonde):
    return {row["name"]: row for row in sonde.view("openmp")["rows"]}


def about(sonde, seconds, waiters=1):
    """These times are not sampled. They are off by a nap's overrun, and by the time that a thread
    has to queue for a CPU, which each of those that wait for it loses."""
    return approx(seconds, abs=waiters * (0.02 + Profile(sonde).summary["queued_s"]))


def test_planted_waits(sonde, cases):
    sonde.record(cases, "waits", env=PASSIVE)
    rows = regions(sonde)
    planted = {
        "uneven": dict(wall_s=0.3, work_s=0.3, implicit_barrier_s=0.9, imbalance_s=0.225),
        "even": dict(wall_s=0.3, work_s=0.6, barrier_s=0, imbalance_s=0),
        "by_turns": dict(wall_s=0.4, work_s=0.4, barrier_s=0.4, imbalance_s=0.2),
        "locked": dict(wall_s=0.6, work_s=0.6, lock_s=0.3),
        "tasks": dict(work_s=0.4),
    }
    assert set(rows) == {body(mark) for mark in planted}
    for mark, figures in planted.items():
        row = rows[body(mark)]
        assert {key: row[key] for key in figures} == {
            key: about(sonde, seconds, 3 if key == "implicit_barrier_s" else 1)
            for key, seconds in figures.items()}, mark
        assert (row["line"], row["instances"], row["threads"], row["mean_threads"]) == (
            line_of(mark), *((3, 4, 4) if mark == "uneven" else (1, 2, 2)))
        assert row["work_s"] + row["barrier_s"] + row["lock_s"] <= row["threads"] * row["wall_s"]
    if cases.name != "gcc-on-libomp":
        assert rows[body("by_turns")]["explicit_barrier_s"] == about(sonde, 0.2)

    with sqlite3.connect(sonde.folder / "run.sonde") as result:
        assert dict(result.execute("SELECT line, sum(imbalance_s) FROM openmp GROUP BY 1")) == {
            row["line"]: approx(row["imbalance_s"], abs=1e-6) for row in rows.values()}


def test_merged_results_add_up(sonde, cases):
    for name in ("a.sonde", "b.sonde"):
        sonde.record(cases, "forms", env=PASSIVE, output=name)
    sonde("merge", "-o", "run.sonde", "a.sonde", "b.sonde")
    assert [row["instances"] for row in sonde.view("openmp")["rows"]] == [2] * 7


def test_workers_hang_under_the_code_that_started_them(sonde, cases):
    sonde.record(cases, "stacks", env=PASSIVE)
    path, found = [], {}
    for row in sonde.view("calltree")["rows"]:
        path[row["depth"]:] = [row["name"]]
        if row["name"] == "kernel":
            assert "main" in path
            found[tuple(path[path.index("main"):-1])] = row["total_cpu_s"]
    error = Profile(sonde).stretch_error
    assert found == {
        ("main", "solve", body("solve")): approx(0.6, abs=error(6)),
        ("main", "outer", body("outer"), "inner", body("inner")): approx(0.4, abs=error(4))}
    inner = regions(sonde)[body("inner")]
    assert (inner["level"], inner["instances"], inner["mean_threads"]) == (2, 2, 2)

    rows = {tuple(row["path"]): row for row in sonde.view("regions")["rows"]}
    assert {path: row["calls"] for path, row in rows.items()} == {
        ("first",): 1, ("first", "kernel"): 3, ("second",): 1, ("second", "kernel"): 3,
        ("outer",): 1, ("outer", "kernel"): 4}
    for name, cpu_s in (("first", 0.3), ("second", 0.3), ("outer", 0.4)):
        around, kernel = rows[name, ], rows[name, "kernel"]
        assert kernel["total_wall_s"] >= cpu_s * 0.95
        assert around["total_wall_s"] == approx(around["self_wall_s"] + kernel["total_wall_s"])
        assert around["total_cpu_s"] == approx(cpu_s, abs=error(4))
    Profile(sonde).check_adds_up()


def test_every_form_computes_the_same(sonde, cases):
    assert sonde.record(cases, "forms", env=PASSIVE).stdout == run(
        [cases, "forms"], env=PASSIVE).stdout
    assert [(row["instances"], row["mean_threads"]) for row in regions(sonde).values()] == [
        (1, 3)] * 7


def test_counting_is_undisturbed(sonde, cases):
    counted = sonde("count", "-o", "run.sonde", "--", cases, "forms", env=PASSIVE)
    assert counted.stdout == run([cases, "forms"], env=PASSIVE).stdout


def test_a_killed_region_is_open(sonde, cases):
    sonde.record(cases, "killed", env=PASSIVE, status=None)
    row = regions(sonde)[body("killed")]
    assert (row["open_instances"], row["wall_s"], row["barrier_s"]) == (
        1, about(sonde, 0.2), about(sonde, 0.2))


def test_fortran(sonde, compiler):
    sonde.record(compiler("openmp/uneven.f90", "-fopenmp"), env=PASSIVE)
    [row] = regions(sonde).values()
    assert (row["line"], row["wall_s"], row["imbalance_s"]) == (
        16, about(sonde, 0.3), about(sonde, 0.15))


def test_plugins_keep_their_own_libraries(sonde, compiler):
    """Python's wheels each bring a libgomp under another name."""
    def renamed(source, name):
        (sonde.folder / name).write_bytes(
            Path(source).read_bytes().replace(b"libgomp.so.1\0", b"libcopy.so.1\0"))
        return sonde.folder / name

    plugin = compiler("openmp/plugin.c", "-fopenmp", "-shared", "-fPIC", "-Wl,--build-id=none")
    renamed(library_path("libgomp.so.1"), "libcopy.so.1")
    llvm = compiler("openmp/plugin.c", "-fopenmp", "-shared", "-fPIC", driver="clang")
    done = sonde.record(compiler("openmp/host.c"), plugin, renamed(plugin, "copy.so"), llvm,
                        env={**PASSIVE, "LD_LIBRARY_PATH": str(sonde.folder)})
    assert done.stdout.split() == ["0"] + ["3"] * 6
    assert [(row["instances"], row["mean_threads"]) for row in sonde.view("openmp")["rows"]] == [
        (2, 3)] * 3


@pytest.mark.parametrize("place", ["executable", "library", "variable"])
def test_the_programs_own_tool_still_runs(sonde, compiler, place):
    tool = shutil.copy(compiler("openmp/tool.c", "-shared", "-fPIC", driver="clang"),
                       sonde.folder / "tool.so")
    linked = {"executable": [PROGRAMS / "openmp" / "tool.c"], "library": [tool], "variable": []}
    program = compiler("openmp/cases.c", "-fopenmp", *linked[place], driver="clang",
                       package="sonde")
    variables = {**PASSIVE, "OMP_TOOL_LIBRARIES": f"missing.so:{tool}" * (place == "variable")}
    assert "tool: 7 regions, 3 threads" in sonde.record(program, "forms", env=variables).stdout
    assert [row["mean_threads"] for row in regions(sonde).values()] == [3] * 7


def worker_time(sonde, column):
    with sqlite3.connect(sonde.folder / "run.sonde") as result:
        return result.execute(f"SELECT {column} FROM thread_times WHERE thread_id IN"
                              " (SELECT thread_id FROM openmp WHERE instances = 0)").fetchone()[0]


def test_spinning_is_not_work(sonde, cases):
    # A thread that yields as it spins gets no CPU time on a busy machine.
    sonde.record(cases, "lonely",
                 env={**os.environ, "OMP_WAIT_POLICY": "active", "KMP_USE_YIELD": "0"})
    work_s = worker_time(sonde, "user_wall_s + kernel_wall_s")
    assert worker_time(sonde, "spinning_s") > 5 * work_s


def test_sleep_is_of_its_own_kind(sonde, cases):
    sonde.record(cases, "lonely", env=PASSIVE)
    asleep = [row["wall_s"] for row in sonde.view("waits")["rows"] if row["kind"] == "openmp"]
    assert sum(asleep) > 0.33
    assert sum(asleep) == approx(worker_time(sonde, "blocked_s"), rel=0.15)


def test_heap_and_trace_run_beside_it(sonde, cases):
    sonde.record(cases, "forms", env=PASSIVE, flags=["--heap", "--trace"])
    assert [row["mean_threads"] for row in regions(sonde).values()] == [3] * 7
