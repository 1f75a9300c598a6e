"""what recording adds to a free lock, a short read or write, a loop of opens, and stdio"""

from collections.abc import Iterator
from statistics import median

from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import Bench, paired_ratio

ADDED_NS = {"alone": ("lock and unlock, one thread", 5), "mutex": ("lock and unlock", 5),
            "rwlock": ("read lock and unlock", 5), "read": ("short read", 30),
            "write": ("short write", 30)}
RATIOS = {"open": ("open, pread and close", 1.05), "fputc": ("fputc", 1.03),
          "fprintf": ("fprintf", 1.03)}


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.program("wait_cost")
    runs = bench.interleave(
        [False, True],
        lambda records: Sonde(bench, "sonde").record(program) if records else bench.run(program))
    for call, (title, most) in [*ADDED_NS.items(), *RATIOS.items()]:
        bare, recorded = ([run.number(rf"^{call} ([\d.]+)") for run in runs[records]]
                          for records in (False, True))
        remark = f"bare {median(bare):.1f} ns"
        if call in RATIOS:
            yield Figure(title, paired_ratio(recorded, bare), at_most=most, remark=remark)
        else:
            yield Figure(title, median(recorded) - median(bare), "ns", at_most=most, remark=remark)
