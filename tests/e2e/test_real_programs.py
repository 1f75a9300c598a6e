"""On Debian's own programs, sonde and `perf record --call-graph dwarf` find the same hot spots.

Both watch the same run, so that only their sampling differs. These programs are stripped, and
perf names no function that is not exported; readelf's list of unwind-table entries does that.
"""

import bisect
import functools
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from corpus import CORPUS
from corpus.process import PATH
from corpus.workload import Command
from harness import Sonde, run
from profiles import Profile, sampling_error

pytestmark = pytest.mark.accuracy

TOP = 5
# Only libc and the entry point lie beyond these.
ROOTS = {"__libc_start_call_main", "start_thread"}
# A prime, so that the two samplers do not fall into step.
PERF_HZ = 1499
PERF_RECORD = ["perf", "record", "--quiet", "--no-buildid", "--no-buildid-cache", "--no-bpf-event",
               "-e", "task-clock", "-F", PERF_HZ, "--call-graph", "dwarf", "-o", "perf.data"]
PERF_FRAME = re.compile(r"^\s+([0-9a-f]+) (.+) \((/.+)\)$", re.MULTILINE)

PYTHON_WORK = """
import json, re
for turn in range(40):
    table = {str(i): [i * i % 7, i / 3] for i in range(10000)}
    text = json.dumps(table)
    assert len(re.findall(r'"\\d+"', text)) == len(json.loads(text))
    print(sum(i * i % 11 for i in range(200000)))
"""


class Interpreter(Command):
    """The corpus's Python spends its time in numpy."""

    name = "python3"
    needs = ["python3"]

    def command(self):
        return ["python3", "-c", PYTHON_WORK]


@functools.cache
def code_layout(path):
    """The loaded segments as (offset, address), and the unwind-table entries' first addresses."""
    headers = run(["readelf", "--wide", "--program-headers", path]).stdout
    frames = run(["readelf", "--debug-dump=frames,no-follow-links", path]).stdout
    return ([(int(offset, 16), int(address, 16))
             for offset, address in re.findall(r"LOAD +(\w+) (\w+)", headers)],
            sorted(int(start, 16) for start in re.findall(r" FDE .* pc=(\w+)\.\.", frames)))


def function_name(offset, symbol, path):
    if symbol != "[unknown]":
        return symbol
    segments, starts = code_layout(path)
    if not starts:  # a stray frame in a library of data
        return f"{Path(path).name}+{offset:#x}"
    segment_offset, segment_address = max(s for s in segments if s[0] <= offset)
    address = offset - segment_offset + segment_address
    return f"{Path(path).name}+{starts[bisect.bisect(starts, address) - 1]:#x}"


def entry_names(command_name):
    """What the program's entry point is called, with and without its symbol."""
    path = Path(shutil.which(command_name, path=PATH)).resolve()
    address = re.search(r"Entry point address: +(\w+)", run(["readelf", "-h", path]).stdout)[1]
    return {"_start", f"{path.name}+{address}"}


def perf_stacks(folder, command_name):
    """Each sample's frames outside the kernel, from the leaf, as (object, function)."""
    text = run(["perf", "script", "--no-inline", "-F", "comm,ip,sym,dso"], cwd=folder).stdout
    stacks = [[(Path(path).name, function_name(int(offset, 16), symbol, path))
               for offset, symbol, path in PERF_FRAME.findall(sample) if os.path.isfile(path)]
              for sample in text.split("\n\n") if sample.split()[:1] == [command_name]]
    return [stack for stack in stacks if stack]


def sonde_shares(profile, column, hot_object):
    shares = Counter()
    for row in profile.rows:
        if row["object"].startswith(hot_object):
            shares[row["name"]] += row[column] / profile.cpu_s
    return shares


def perf_shares(stacks, hot_object):
    counts = Counter(name for stack in stacks for where, name in set(stack)
                     if where.startswith(hot_object))
    return Counter({name: count / len(stacks) for name, count in counts.items()})


def top(shares):
    return [name for name, _ in shares.most_common(TOP)]


# LAMMPS runs long enough that loading its many libraries stays under 2% of the time.
@pytest.mark.parametrize("program, size, hot_object", [
    (Interpreter, 1, "python3"), (CORPUS["zstd"], 3, "zstd"), (CORPUS["lammps"], 8, "liblammps")],
    ids=["python3", "zstd", "lmp"])
@pytest.mark.usefixtures("needs_perf")
def test_top_functions_agree_with_perf(public, program, size, hot_object):
    if missing := program.missing() + ([] if shutil.which("perf") else ["perf"]):
        pytest.skip(f"{missing[0]} is not installed")
    if os.geteuid() != 0 and int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 1:
        pytest.skip("perf may not sample this user's kernel time, which sonde's shares include")

    workload = program(public, size)
    place = workload.new_place()
    sonde = Sonde(place.folder)
    recorders = [*PERF_RECORD, "--", sonde.path, "record", "-o", "run.sonde", "--"]
    outcome = workload.run(place, recorders)
    assert outcome.status == 0, outcome.errors
    profile = Profile(sonde)
    profile.check_adds_up()
    stacks = perf_stacks(sonde.folder, workload.command()[0])
    samples = 1 / (1 / len(stacks) + 1 / profile.summary["samples"])

    def slack(ours, theirs):
        return 0.01 + sampling_error(min((ours + theirs) / 2, 1), samples)

    # Other objects may have debug info, with which sonde names inlined functions and perf does not.
    own = sonde_shares(profile, "self_cpu_s", hot_object)
    total = sonde_shares(profile, "total_cpu_s", hot_object)
    perf_own = perf_shares([stack[:1] for stack in stacks], hot_object)
    perf_total = perf_shares(stacks, hot_object)
    assert perf_own.total() > 0.5
    for name in top(own) + top(perf_own):
        ours, theirs = own[name], perf_own[name]
        assert ours == pytest.approx(theirs, abs=slack(ours, theirs)), name

    # In some runs perf stops at a stack's first frame in libc. Any function may lie beyond that.
    cut = sum(ROOTS.isdisjoint(name for _, name in stack) for stack in stacks) / len(stacks)
    for name in set(total | perf_total) - entry_names(workload.command()[0]):
        ours, theirs = total[name], perf_total[name]
        if max(ours, theirs) > 0.05:
            assert -slack(ours, theirs) <= ours - theirs <= cut + slack(ours, theirs), name
