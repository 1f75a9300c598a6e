"""the sampler's own work, without the interrupt and the signal"""

from collections.abc import Iterator

from benchlib.figures import Figure
from benchlib.runner import Bench, medians

FIRST_NUMBER = r"(\d+(?:\.\d+)?) ns"


def measure(bench: Bench) -> Iterator[Figure]:
    runs = bench.interleave(["handler_cost", "unwind_walk"],
                            lambda name: bench.run(bench.program(name)))
    ns = medians(runs, lambda run: run.number(FIRST_NUMBER))
    yield Figure("a sample of 35 frames", ns["handler_cost"], "ns", at_most=2000)
    yield Figure("unwinding, a frame", ns["unwind_walk"], "ns")
