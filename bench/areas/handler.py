"""the sampler's own work, without the interrupt and the signal"""

from collections.abc import Iterator
from statistics import median

from benchlib.figures import Figure
from benchlib.runner import Bench, Run


def ns_a_frame(run: Run, unwinder: str) -> float:
    return run.number(rf"^{unwinder} +\d\d frames.* ([\d.]+) ns a frame")


def measure(bench: Bench) -> Iterator[Figure]:
    runs = bench.interleave(["handler_cost", "unwind_walk"],
                            lambda name: bench.run(bench.program(name)))
    handler_ns = median(run.number(r"([\d.]+) ns") for run in runs["handler_cost"])
    yield Figure("a sample of 35 frames", handler_ns, "ns", at_most=2000)

    ours, glibc = (median(ns_a_frame(run, unwinder) for run in runs["unwind_walk"])
                   for unwinder in ("sonde", "backtrace"))
    yield Figure("unwinding, a frame", ours, "ns")
    yield Figure("sonde / glibc's backtrace()", ours / glibc, remark=f"{glibc:.0f} ns")
