"""what recording adds to a free lock, a short read or write, and a buffered stdio call"""

from collections.abc import Iterator
from statistics import median

from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import Bench

CALLS = {"alone": ("lock and unlock, one thread", 5), "mutex": ("lock and unlock", 5),
         "rwlock": ("read lock and unlock", 5), "read": ("short read", 60),
         "write": ("short write", 60), "fputc": ("fputc", None), "fprintf": ("fprintf", None)}


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.program("wait_cost")
    runs = bench.interleave(
        [False, True],
        lambda records: Sonde(bench, "sonde").record(program) if records else bench.run(program))
    for call, (title, most) in CALLS.items():
        bare, recorded = (median(run.number(rf"^{call} ([\d.]+)") for run in runs[records])
                          for records in (False, True))
        yield Figure(title, recorded - bare, "ns", at_most=most, remark=f"bare {bare:.1f} ns")
