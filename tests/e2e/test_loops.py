"""The loops view, on programs whose loops are known."""

import csv
import io

import pytest

from harness import PROGRAMS, Sonde, run

CALLS, LENGTH, ROWS = 400, 1024, 16
NATIVE = "-O3 -march=native"
LEVELS = ["-O0", "-O2", NATIVE]
BUILDS = [("kernels.c", "gcc"), ("kernels.c", "clang"), ("kernels.cpp", "g++"),
          ("kernels.cpp", "clang++"), ("kernels.f90", "gfortran")]


def count(sonde, *command):
    sonde("count", "-q", "-o", "run.sonde", "--", *command)
    return sonde.view("loops")["rows"]


def loops_of(rows, holder):
    return [row for row in rows if (row["holder"] or "").split("<")[0] == holder]


def scale_nest(rows):
    """Without the copy of the outer loop that GCC makes for empty rows."""
    inner, = [row for row in rows if row["name"] == "scale_row"]
    return next(row for row in rows if row["id"] == inner["parent"]), inner


def line_of(source, words):
    lines = (PROGRAMS / "loops" / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)


def check_c_kernels(rows, level):
    # Unrolling the outer loop makes copies of the inner one.
    copies = [row for row in rows if row["name"] == "scale_row"]
    outer, = [row for row in rows if row["id"] in {copy["parent"] for copy in copies}]
    assert (outer["name"], outer["entries"]) == ("scale", CALLS)
    assert outer["mean_trips"] * len(copies) == ROWS
    assert outer["nest_flops"] == CALLS * ROWS * LENGTH
    assert {(row["holder"], row["entries"]) for row in copies} == {("scale", outer["iterations"])}
    dispatch, = loops_of(rows, "dispatch")
    assert not dispatch["partial"]
    assert dispatch["entries"] == CALLS
    # An optimiser may peel a trip, or enter the loop in its middle.
    assert dispatch["mean_trips"] == pytest.approx(LENGTH, abs=0 if level == "-O0" else 1)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("source, driver", BUILDS)
def test_known_kernels(sonde, compiler, source, driver, level):
    program = compiler(f"loops/{source}", *level.split(), "-fno-inline", driver=driver)
    rows = count(sonde, program, CALLS)
    axpy, = loops_of(rows, "axpy")
    elements = CALLS * LENGTH
    assert (axpy["entries"], axpy["flops"]) == (CALLS, 2 * elements)
    assert axpy["file"].endswith(source)
    first, last = line_of(source, "axpy starts"), line_of(source, "axpy ends")
    # gfortran gives all of a vectorised loop the line of its body.
    assert axpy["line"] == first or (driver, level, axpy["line"]) == ("gfortran", NATIVE, last)
    assert axpy["last_line"] == last
    assert (axpy["vector_source"], axpy["vector_of"]) == ("exact", "flops")
    lanes = (axpy["vector_bits"] or 64) // 64
    assert axpy["vector_percent"] == (100 if lanes > 1 else 0)
    if level == "-O0":
        assert (axpy["mean_trips"], axpy["header_runs"], lanes) == (LENGTH, elements + CALLS, 1)
    else:
        assert (axpy["accessed_bytes"], axpy["bytes_per_flop"]) == (24 * elements, 12)
        assert (axpy["loads"], axpy["stores"]) == (2 * elements / lanes, elements / lanes)
        unrolled = (1, 2, 4, 8, 16, 32) if "clang" in driver else (1,)
        assert LENGTH / lanes / axpy["mean_trips"] in unrolled
    assert lanes > 1 or level != NATIVE
    if source == "kernels.c":
        check_c_kernels(rows, level)


@pytest.mark.parametrize("driver", ["gcc", "clang"])
def test_jump_tables_of_addresses(sonde, compiler, driver):
    program = compiler("loops/kernels.c", "-fno-pie", "-no-pie", driver=driver)
    check_c_kernels(count(sonde, program, CALLS), "-O2")


def test_hand_written_shapes(sonde, compiler):
    rows = count(sonde, compiler("loops/shapes_x86_64.S"))

    def trips(name):
        return [(row["entries"], row["iterations"]) for row in loops_of(rows, name)]

    assert trips("main") == [(1, 1000)]
    assert trips("two_latches") == trips("split") == trips("tabled") == [(1000, 10000)]
    assert trips("no_loop") == []
    assert trips("two_ways_in") == [(None, None), (10000, 40000)]
    assert [row["irreducible"] for row in loops_of(rows, "two_ways_in")] == [True, False]
    assert loops_of(rows, "split")[0]["flops"] == 5000
    assert loops_of(rows, "tabled")[0]["instructions"] == 1000 * (10 * 2 + 9 * 5 + 5 * 2)
    assert trips("untold") == [(None, 10000)]
    assert loops_of(rows, "untold")[0]["partial"]


def test_stripped_library(sonde, compiler):
    library = compiler("loops/kernels.c", "-shared", "-fPIC", "-s", name="libkernels.so")
    run(["gcc", library, "-o", sonde.folder / "program"])
    axpy, = loops_of(count(sonde, "./program", CALLS), "axpy")
    assert (axpy["object"], axpy["file"], axpy["line"]) == ("libkernels.so", "", 0)
    assert (axpy["entries"], axpy["mean_trips"]) == (CALLS, LENGTH)
    assert f"libkernels.so+{axpy['address']}" in sonde("report", "--view", "loops").stdout


def test_counts_follow_the_filters(sonde, compiler):
    rows = count(sonde, compiler("loops/kernels.c"), CALLS)
    assert "Iterations are the machine code's" in sonde("report", "--view", "loops").stdout
    chosen = [row for row in sonde.view("loops", "--function", "scale_row")["rows"]
              if row["instructions"]]
    assert {row["holder"] for row in chosen} == {"scale"}
    assert [row["iterations"] for row in scale_nest(chosen)] == [
        row["iterations"] for row in scale_nest(rows)]
    flat = loops_of(sonde.view("loops", "--no-inline")["rows"], "scale")
    assert {(row["name"], row["depth"]) for row in flat} == {("scale", 0), ("scale", 1)}
    assert not any("flops" in row for row in sonde.view("loops", "--time", "0:100")["rows"])


@pytest.fixture(scope="module")
def sampled(compiler, tmp_path_factory):
    sonde = Sonde(tmp_path_factory.mktemp("sampled"))
    sonde.program = compiler("loops/kernels.c", "-O3")
    sonde.record(sonde.program, 30000)
    return sonde


def test_sampled_times_add_up(sampled):
    rows = sampled.view("loops")["rows"]
    functions = {row["name"]: row for row in sampled.view("functions", "--no-inline")["rows"]}
    outer, inner = scale_nest(rows)
    assert outer["total_samples"] == outer["self_samples"] + inner["total_samples"]
    assert 0.9 < outer["total_samples"] / functions["scale"]["total_samples"] <= 1
    assert loops_of(rows, "main")[0]["total_samples"] >= sum(
        functions[name]["total_samples"] for name in ("scale", "dispatch"))
    assert (inner["vector_percent"], inner["vector_bits"], inner["vector_source"]) == (
        100, 128, "estimate")
    assert "iterations" not in inner
    text = sampled("report", "--view", "loops", "--format", "csv").stdout
    assert [row["loop"] for row in csv.DictReader(io.StringIO(text))] == [
        row["loop"] or "" for row in rows]


def test_a_loop_has_one_identity_in_every_run(sonde, sampled):
    counted = scale_nest(count(sonde, sampled.program, CALLS))
    assert [row["loop"] for row in counted] == [
        row["loop"] for row in scale_nest(sampled.view("loops")["rows"])]


def test_code_that_is_not_stored_is_a_row(sonde, sampled):
    sonde.record(sampled.program, 10000, flags=["--no-source"])
    row, = sonde.view("loops")["rows"]
    assert (row["name"], row["vector_percent"]) == ("[code not stored]", None)
    assert row["self_percent"] > 50
    assert "--no-source" in sonde("report", "--view", "loops").stdout
