"""The recording's data and files take nothing from the program."""

import shutil

import pytest

from harness import BUILD, run


@pytest.fixture
def program(sonde, compiler):
    return shutil.copy(compiler("footprint.c", package="sonde"), sonde.folder)


@pytest.mark.parametrize("case", ["trace", "locked", "limited"])
def test_long_trace_is_whole_and_takes_no_memory(sonde, program, case):
    done = sonde.record(program, case, flags=["--trace", "-q"], status=None)
    if done.returncode == 77:
        pytest.skip("may not lock its memory")
    assert done.returncode == 0, done.stdout
    assert sonde.view()["summary"]["dropped"] == {}
    assert [row["calls"] for row in sonde.view("regions")["rows"]] == [3_000_000]


@pytest.mark.parametrize("case, programs", [("descriptors", 151), ("vfork", 21)])
def test_starting_programs_takes_nothing(sonde, program, case, programs):
    sonde.record(program, case)
    rows = sonde.view("processes", "-n", "0")["rows"]
    assert len([row for row in rows if row["pid"]]) == programs


def test_runtime_that_is_opened_by_its_path_is_the_one_that_records(sonde, program):
    sonde.record(program, "by_path", BUILD / "lib" / "libsonde.so")


def test_preload_takes_little_address_space():
    """It counts against RLIMIT_AS and RLIMIT_MEMLOCK, and costs each exec page tables."""
    headers = run(["readelf", "-lW", BUILD / "lib" / "sonde" / "libsonde-preload.so"]).stdout
    writable = [line.split() for line in headers.splitlines() if "LOAD" in line and " RW " in line]
    assert 0 < sum(int(fields[5], 16) for fields in writable) < 640 << 10
