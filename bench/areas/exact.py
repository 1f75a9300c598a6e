"""slowdown under the counting translator, beside Valgrind with no tool"""

import statistics
from collections.abc import Iterator

from benchlib.figures import Figure
from benchlib.runner import Bench, RunFailed, Word, paired_ratio

TARGETS = {"inner-product": 1.05, "matrix-product": 1.05, "dgemm": 1.05, "axpy": 1.2,
           "stencil": 1.2, "libm": 1.5, "qsort": 1.5, "fib": 1.8}
# Valgrind takes minutes over a dgemm.
PATIENCE_S = 10
VALGRIND: list[Word] = ["timeout", PATIENCE_S, "valgrind", "-q", "--tool=none"]
SCRIPT = """
import json, re, time
counts = {}
for i in range(600000):
    text = json.dumps({"n": i, "word": f"w{i % 977}"})
    word = re.search(r"w\\d+", text)[0]
    counts[word] = counts.get(word, 0) + sum(k * k for k in range(20))
print(f"{time.process_time():.6f} s")
"""


def seconds(bench: Bench, command: list[Word]) -> float:
    return bench.run(*command).number(r"^([\d.]+) s$")


def slowdown(bench: Bench, what: str, bare: list[Word], counted: list[Word],
             at_most: float, turns: int) -> Figure:
    commands = {"bare": bare, "counted": counted}
    try:
        times = bench.interleave(commands, lambda name: seconds(bench, commands[name]), turns)
    except RunFailed as failure:
        if "not installed" not in str(failure):
            raise
        return Figure(what, None, remark="OpenBLAS is not installed")
    bare_s = statistics.median(times["bare"])
    try:
        peer = f"{seconds(bench, [*VALGRIND, *bare]) / bare_s:.1f} x"
    except RunFailed as failure:
        peer = f"took over {PATIENCE_S} s" if "ended with 124" in str(failure) else "did not run"
    return Figure(what, paired_ratio(times["counted"], times["bare"]), at_most=at_most,
                  remark=f"bare {bare_s:.2f} s; Valgrind {peer}")


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.program("exact_work")
    for work, at_most in TARGETS.items():
        yield slowdown(bench, work, [program, work], [program, work, "counted"], at_most, 5)
    python: list[Word] = ["/usr/bin/python3", "-c", SCRIPT]
    count: list[Word] = [bench.build / "bin" / "sonde", "count", "-o", "bench.sonde", "--"]
    yield slowdown(bench, "a Python script, under sonde count", python, count + python, 2.2, 1)
    pairs = [bench.run(program, "pairs").number(r"(\d+) ns") for _ in range(bench.rounds)]
    yield Figure("start, stop and read after 100,000 blocks", statistics.median(pairs), "ns",
                 at_most=1000)
    calibrate = bench.build / "examples" / "calibrate"
    times = [bench.run(calibrate).wall_s for _ in range(bench.rounds)]
    yield Figure("the whole calibration", statistics.median(times), "s", at_most=10)
