"""time that --heap adds to a malloc and free"""

from collections.abc import Iterator

from benchlib.figures import Figure
from benchlib.runner import Bench, Word, medians


def added(bench: Bench, threads: int) -> Figure:
    record: list[Word] = [bench.build / "bin" / "sonde", "record", "-q", "--heap", "-o",
                          "heap.sonde", "--"]
    runs = bench.interleave([False, True], lambda is_recorded: bench.run(
        *(record if is_recorded else []), bench.program("heap_cost"), threads))
    pair_ns = medians(runs, lambda run: run.number(r"^pair ([\d.]+)"))
    return Figure(f"added to a pair, {threads} thread{'s' * (threads > 1)}",
                  pair_ns[True] - pair_ns[False], "ns", at_most=150,
                  remark=f"{pair_ns[False]:.0f} ns bare")


def measure(bench: Bench) -> Iterator[Figure]:
    for threads in (1, 2):
        yield added(bench, threads)
