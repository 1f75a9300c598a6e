"""10,000 execs of /bin/true against the bare run, and the wait from their end to a report"""

import time
from collections.abc import Iterator
from typing import NamedTuple

from benchlib.figures import Figure, number
from benchlib.profilers import Perf, Profiler, Sonde, working
from benchlib.runner import Bench, medians, paired_ratio

EXECS = 10_000


class Trial(NamedTuple):
    own_s: float
    report_s: float


def trial(bench: Bench, way: str, profiler: Profiler | None) -> Trial:
    command = bench.program("short_execs"), way, EXECS
    run = profiler.record(*command) if profiler else bench.run(*command)
    if isinstance(profiler, Perf):
        profiler.report("--no-inline")
    return Trial(run.number(r"([\d.]+) s"), time.monotonic() - run.number(r"until ([\d.]+)"))


def measure(bench: Bench) -> Iterator[Figure]:
    sonde = Sonde(bench, "sonde")
    perfs, skipped = working([Perf(bench, "perf", ("-F", 500, "--call-graph", "dwarf"))])
    yield from skipped
    for way, title in ("spawn", "posix_spawn"), ("fork", "fork and exec"):
        trials = bench.interleave([None, sonde, *perfs], lambda who: trial(bench, way, who))
        own = {who: [one.own_s for one in some] for who, some in trials.items()}
        bare_us = medians(trials, lambda one: one.own_s)[None] / EXECS * 1e6
        report = medians(trials, lambda one: one.report_s)

        yield Figure(f"{title}: time", paired_ratio(own[sonde], own[None]), at_most=1.25,
                     remark=", ".join([f"bare {number(bare_us)} us each", *(
                         f"perf {paired_ratio(own[perf], own[None]):.3f}" for perf in perfs)]))
        for perf in perfs:
            yield Figure(f"{title}: report / perf's", report[sonde] / report[perf], at_most=0.5,
                         remark=f"{number(report[sonde])} s against {number(report[perf])} s")
