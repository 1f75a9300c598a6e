"""sonde export as pprof, read by the real pprof, and as folded stacks."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from harness import Sonde, run

GO = shutil.which("go", path="/usr/lib/go-1.19/bin") or shutil.which("go")


def pprof(sonde, *flags):
    if not GO:
        pytest.skip("go is not installed")
    sonde("export", "run.sonde", "-o", "run.pprof")
    done = run([GO, "tool", "pprof", *flags, sonde.folder / "run.pprof"])
    assert not done.stderr
    return done.stdout


def top(sonde, metric, unit, *flags):
    """Each function's own and total value."""
    text = pprof(sonde, "-top", "-nodefraction=0", f"-sample_index={metric}", f"-unit={unit}",
                 *flags)
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.+?)(?: \(\S*inline\))?$", text,
                      re.MULTILINE)
    return {name: (int(own), int(total)) for own, total, name in rows}


def own_sum(rows):
    return sum(own for own, _ in rows.values())


def folded(sonde, *flags):
    sonde("export", "run.sonde", "-o", "run.folded", *flags)
    lines = [line.rsplit(" ", 1) for line in (sonde.folder / "run.folded").read_text().splitlines()]
    stacks = {tuple(stack.split(";")): int(value) for stack, value in lines}
    assert len(stacks) == len(lines)
    return stacks


def by_leaf(stacks):
    leaves = Counter()
    for stack, value in stacks.items():
        leaves[stack[-1]] += value
    return leaves


@pytest.fixture(scope="module")
def program(compiler):
    return compiler("exported.c")


@pytest.fixture(scope="module")
def recorded(program, tmp_path_factory):
    sonde = Sonde(tmp_path_factory.mktemp("exports"))
    sonde.record(program, flags=["--heap"])
    return sonde


def test_cpu_time_matches_the_report(recorded):
    view, rows = recorded.view(), top(recorded, "cpu", "ns")
    leaves = by_leaf(folded(recorded))
    assert own_sum(rows) == sum(leaves.values()) == approx(view["summary"]["cpu_s"] * 1e9, abs=1e3)
    for row in view["rows"]:
        own, total = rows.get(row["name"], (0, 0))  # pprof omits samples with no weight
        assert own == leaves[row["name"]] == approx(row["self_cpu_s"] * 1e9, abs=1e3)
        assert total == approx(row["total_cpu_s"] * 1e9, abs=1e3)
    assert own_sum(top(recorded, "samples", "count")) == view["summary"]["samples"]


def test_wall_time_matches_the_report(recorded):
    rows, stacks = top(recorded, "wall", "ns"), folded(recorded, "--metric", "wall")
    tree = recorded.view("calltree", "--metric", "wall")["rows"]
    reported = sum(row["total_wall_s"] for row in tree if row["depth"] == 0)
    assert own_sum(rows) == sum(stacks.values()) == approx(reported * 1e9, abs=1e5)
    assert rows["[sleep]"][0] == by_leaf(stacks)["[sleep]"] > 25e6


def test_heap(recorded):
    for metric, unit, value in [("alloc_objects", "count", 2), ("alloc_space", "B", 4000),
                                ("inuse_objects", "count", 1), ("inuse_space", "B", 1000)]:
        assert top(recorded, metric, unit)["allocate"][0] == value
        assert by_leaf(folded(recorded, "--metric", metric))["allocate"] == value


def test_inlining_lines_and_mappings(recorded, program):
    stacks = folded(recorded)
    assert max(stacks, key=stacks.get)[-2:] == ("work", "spin")
    raw = pprof(recorded, "-raw")
    assert re.search(r"M=\d+ spin \S+exported\.c:1[12] .*\n +work \S+exported\.c:28 ", raw)
    build_id, = re.findall(r"Build ID: (\w+)", run(["readelf", "-n", program]).stdout)
    assert re.search(rf"Mappings\n.* {program} {build_id} \[FN\]\[FL\]\[LN\]\[IN\]", raw)


def test_threads_and_their_odd_names(recorded):
    assert "thread:[#a;b c\\nÿ 12]" in pprof(recorded, "-raw")
    stacks = folded(recorded, "--by-thread")
    thread = max(stacks, key=stacks.get)[0]
    tid, = re.fullmatch(r"_a:b c\\nÿ 12-\d+/(\d+)", thread).groups()
    assert own_sum(top(recorded, "cpu", "ns", f"-tagfocus=tid=^{tid}$")) == sum(
        value for stack, value in stacks.items() if stack[0] == thread)


def test_odd_function_names(sonde, compiler):
    program = Path(shutil.copy(compiler("exported.c", "-g0"), sonde.folder))
    program.write_bytes(program.read_bytes().replace(b"\0work\0", b"\0;\n 1\0"))
    sonde.record(program)
    assert by_leaf(folded(sonde))[":\\n_1"] == top(sonde, "cpu", "ns")[";\\n 1"][0] > 0


def test_ranks(sonde, program):
    launch = "for rank in 0 1; do SONDE_JOB_ID=a PMI_SIZE=2 PMI_RANK=$rank \"$@\" & done; wait"
    sonde.record(program, prefix=["sh", "-c", launch, "sh"])
    stacks = folded(sonde, "--by-thread")
    for rank in 0, 1:
        assert own_sum(top(sonde, "cpu", "ns", f"-tagfocus=rank=^{rank}$")) == sum(
            value for stack, value in stacks.items() if stack[0] == f"[rank {rank}]") > 0


def test_exact_counts(sonde, program):
    sonde("count", "-o", "run.sonde", "--", program)
    assert "Type: instructions" in pprof(sonde, "-top")
    assert top(sonde, "flops", "count")["spin"][0] == 30_000_000
    assert own_sum(top(sonde, "instructions", "count")) == sum(folded(sonde).values()) == sum(
        row["instructions"] or 0 for row in sonde.view()["rows"])


def test_a_metric_that_is_lacking(recorded):
    done = recorded("export", "-o", "no.folded", "--metric", "flops", status=1)
    assert "no metric 'flops'; it has samples, cpu, wall, alloc_objects" in done.stderr
    assert not (recorded.folder / "no.folded").exists()
    assert "for folded" in recorded("export", "-o", "no.pprof", "--by-thread", status=2).stderr
