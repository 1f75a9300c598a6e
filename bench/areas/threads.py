"""the whole command around 8000 threads of 200 us, against the bare run"""

from collections.abc import Iterator

from benchlib.figures import Figure
from benchlib.profilers import Sonde, peers, working
from benchlib.runner import Bench, medians


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.program("short_threads")
    others, skipped = working(peers(bench))
    profilers = [Sonde(bench, "sonde"),
                 Sonde(bench, "sonde, timer trigger", ("--trigger", "timer")), *others]
    runs = bench.interleave(
        [None, *profilers],
        lambda profiler: profiler.record(program) if profiler else bench.run(program))
    wall_s = medians(runs, lambda run: run.wall_s)

    yield Figure("bare", wall_s[None], "s")
    for profiler in profilers:
        yield Figure(profiler.name, wall_s[profiler] / wall_s[None],
                     at_most=1.15 if isinstance(profiler, Sonde) else None)
    yield from skipped
