"""start-up, ingest and report around a run of 1 s"""

from collections.abc import Iterator

from benchlib.figures import Figure
from benchlib.profilers import Perf, Profiler, Sonde, peers, working
from benchlib.runner import Bench, medians

SECONDS = 1


def added_ms(profiler: Profiler) -> float:
    # The program watches the wall clock, so all beyond its second is the profiler's.
    recording = profiler.record(profiler.bench.program("clock_gaps"), SECONDS)
    return 1e3 * (recording.wall_s + profiler.report().wall_s - SECONDS)


def measure(bench: Bench) -> Iterator[Figure]:
    sonde = Sonde(bench, "sonde")
    others, skipped = working([Perf(bench, "perf, no stacks", ("-F", 1000)), *peers(bench)])
    ms = medians(bench.interleave([sonde, *others], added_ms), float)

    yield Figure(sonde.name, ms[sonde], "ms")
    for peer in others:
        yield Figure(f"sonde / {peer.name}", ms[sonde] / ms[peer],
                     at_most=1 / 3 if isinstance(peer, Perf) else 1, remark=f"{ms[peer]:.0f} ms")
    yield from skipped
