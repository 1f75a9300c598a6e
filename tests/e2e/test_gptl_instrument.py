"""-finstrument-functions with sonde's GPTL."""

import re

import pytest

from gptl_programs import first_table, gptl_flags
from harness import PROGRAMS, run

SOURCES = PROGRAMS / "gptl_instrument"
BUILDS = [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O2")]


@pytest.fixture
def timers(compiler, tmp_path):
    """Builds and runs a subject, and returns (name, calls) for each timer."""
    driver = compiler(SOURCES / "driver.c", "-c", *gptl_flags())

    def measure(source, *flags, cc=None, threads=1):
        program = compiler(SOURCES / source, "-finstrument-functions", driver, *flags,
                           *gptl_flags(), driver=cc)
        done = run([program, threads], cwd=tmp_path)
        assert done.stderr == ""
        rows = [line.split(" ", 2) for line in done.stdout.splitlines()]
        assert threads > 1 or {is_on for _, is_on, _ in rows} == {"0"}
        return [(name, int(calls)) for calls, _, name in rows]
    return measure


@pytest.mark.parametrize("cc, flag", [*BUILDS, ("gcc", "-no-pie"), ("gcc", "-flto")])
def test_functions_have_their_own_names_and_counts(timers, tmp_path, cc, flag):
    found = timers("calls.c", SOURCES / "other_file.c", flag, cc=cc)
    second_twin = found[3][0]
    assert re.fullmatch("twin@[0-9a-f]+", second_twin)
    assert found == [("subject", 1), ("twin", 1), ("other_file", 1), (second_twin, 2),
                     ("fibonacci", 177), ("descend", 1000), ("inlined", 1000)]
    assert [level for level, _ in first_table(tmp_path)[1]] == [0, 1, 1, 2, 1, 1, 2]


def test_stripped_functions_are_named_by_offset(timers):
    found = timers("calls.c", SOURCES / "other_file.c", "-s")
    assert [calls for name, calls in found
            if re.fullmatch(r"calls\+0x[0-9a-f]+", name)] == [1, 1, 1, 2, 177, 1000, 1000]


@pytest.mark.parametrize("cc, flag", BUILDS)
def test_longjmp_ends_the_calls_that_it_leaves(timers, tmp_path, cc, flag):
    assert dict(timers("jumps.c", flag, cc=cc)) == {
        "subject": 1, "fall": 601, "jump": 201, "larger_frame": 1, "jump_and_return": 1}
    assert (1, "larger_frame") in first_table(tmp_path)[1]


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_cxx_names_and_exceptions(timers, tmp_path, cc):
    *short, (first, _), (second, _) = timers("throws.cpp", cc=cc)
    assert short == [("subject", 1), ("middle()", 200), ("thrower()", 200),
                     ("shapes::area(int)", 200), ("shapes::area(double)", 1)]
    assert first == "a_namespace_whose_name_is_so_long_that_nothing_else_fits_in_the"
    assert len(second) == 63 and re.fullmatch("a_namespace_[a-z_]+@[0-9a-f]+", second)
    assert (1, "shapes::area(int)") in first_table(tmp_path)[1]


def test_fortran_names(timers):
    assert timers("ocean.f90") == [("subject", 1), ("ocean::advect", 1), ("flux", 2)]


def test_threads(timers):
    assert [row for row in timers("threads.c", threads=5) if row[0] == "leaf"] == [
        ("leaf", 1000)] * 4


def test_library_at_the_address_of_an_unloaded_one(timers, tmp_path):
    for name in "one", "two":
        run(["gcc", "-shared", "-fPIC", "-finstrument-functions", f"-DNAME={name}",
             SOURCES / "plugins.c", "-o", tmp_path / f"{name}.so"])
    assert timers("plugins.c") == [("subject", 1), ("one", 2), ("two", 1)]


def test_functions_are_regions_of_a_recording(sonde, compiler):
    sonde.record(compiler(SOURCES / "driver.c", SOURCES / "jumps.c", "-finstrument-functions",
                          *gptl_flags()))
    assert "larger_frame" in sonde("report", "run.sonde", "--view", "regions").stdout
