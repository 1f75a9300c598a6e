"""time taken from a program that is sampled under 35 frames, against its bare run"""

from collections.abc import Iterator
from typing import NamedTuple

from benchlib.figures import Figure
from benchlib.profilers import Perf, Profiler, Sonde, peers, working
from benchlib.runner import Bench, Word, medians

SECONDS = 2


class Trial(NamedTuple):
    kept: float  # the share of its time that the program had for itself
    hz: float


def trial(bench: Bench, profiler: Profiler | None) -> Trial:
    command: list[Word] = [bench.program("clock_gaps"), SECONDS]
    run = profiler.record(*command) if profiler else bench.run(*command)
    return Trial(1 - run.number(r"^lost (\S+)"), profiler.samples() / SECONDS if profiler else 0)


def measure(bench: Bench) -> Iterator[Figure]:
    default = Sonde(bench, "sonde, default rate")
    fast = Sonde(bench, "sonde, 1000 Hz", ("-F", 1000))
    timer = Sonde(bench, "sonde, timer trigger", ("--trigger", "timer"))
    others, skipped = working([Perf(bench, "perf, no stacks", ("-F", 1000)), *peers(bench)])
    profilers = [default, fast, timer, *others]
    targets: dict[Profiler, float] = {default: 1.025, fast: 1.04}

    trials = bench.interleave([None, *profilers], lambda profiler: trial(bench, profiler))
    kept, hz = medians(trials, lambda one: one.kept), medians(trials, lambda one: one.hz)
    for profiler in profilers:
        yield Figure(profiler.name, kept[None] / kept[profiler], at_most=targets.get(profiler),
                     remark=f"{hz[profiler]:.0f} samples a second")
    yield from skipped

    if any(isinstance(peer, Perf) for peer in others):
        default.record(bench.program("clock_gaps"), SECONDS)
        yield Figure("sonde's default rate", default.summary("achieved_hz"), "Hz", at_least=500)
    else:
        yield Figure("sonde's default rate", None, remark="the target holds where perf opens")
