"""bytes that each further sample adds to the result, between runs of 1 s and 4 s at 1000 Hz"""

from collections.abc import Iterator

from benchlib.figures import Figure
from benchlib.profilers import Profiler, Sonde, peers, working
from benchlib.runner import Bench, Word

# An interpreter keeps meeting new stacks, which a loop does not.
PYTHON_WORK = """
import json, sys, time
while time.process_time() < float(sys.argv[1]):
    json.loads(json.dumps({str(i): [i * i % 7, i / 3] for i in range(10000)}))
"""


def bytes_a_sample(profiler: Profiler, command: list[Word]) -> float | None:
    points = []
    for seconds in 1, 4:
        profiler.record(*command, seconds)
        points.append((profiler.result_bytes(), profiler.samples()))
    (first_bytes, first_samples), (last_bytes, last_samples) = points
    more_samples = last_samples - first_samples
    return (last_bytes - first_bytes) / more_samples if more_samples > 0 else None


def measure(bench: Bench) -> Iterator[Figure]:
    workloads: dict[str, list[Word]] = {
        "a loop": [bench.program("clock_gaps")], "python3": ["/usr/bin/python3", "-c", PYTHON_WORK]}
    others, skipped = working(peers(bench))
    # Sizes do not drift with the machine, so one round is enough.
    for workload, command in workloads.items():
        ours = bytes_a_sample(Sonde(bench, "sonde", ("-F", 1000)), command)
        yield Figure(f"{workload}: sonde", ours, "B", at_most=16)
        for peer in others:
            what, theirs = f"{workload}: sonde / {peer.name}", bytes_a_sample(peer, command)
            if ours is None or not theirs:
                yield Figure(what, None, remark="the longer run added nothing")
            else:
                yield Figure(what, ours / theirs, remark=f"{theirs:.0f} B")
    yield from skipped
