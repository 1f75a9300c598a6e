"""ingest and report of a generated stream"""

import shutil
from collections.abc import Iterator
from typing import NamedTuple

from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import Bench, RunFailed, medians

MILLION = 1_000_000


class Trial(NamedTuple):
    wall_s: float
    peak_mb: float
    result_bytes: int


def trial(bench: Bench, samples: int) -> Trial:
    sonde, raw = Sonde(bench, "sonde"), bench.folder / "raw"
    shutil.rmtree(raw, ignore_errors=True)
    sonde.result.unlink(missing_ok=True)
    bench.run(bench.program("make_stream"), raw, samples)
    steps = [bench.run(sonde.path, "recover", raw, "-o", sonde.result), sonde.report()]
    if (found := sonde.samples()) < 0.99 * samples:
        raise RunFailed(f"the result has {found} of {samples} samples")
    return Trial(sum(step.wall_s for step in steps), max(step.peak_mb for step in steps),
                 sonde.result_bytes())


def measure(bench: Bench) -> Iterator[Figure]:
    small, large = MILLION, 10 * MILLION
    trials = bench.interleave([small, large], lambda samples: trial(bench, samples))
    wall_s = medians(trials, lambda one: one.wall_s)
    peak_mb = medians(trials, lambda one: one.peak_mb)
    size = medians(trials, lambda one: one.result_bytes)

    yield Figure("a million samples: time", wall_s[small], "s", at_most=2)
    yield Figure("a million samples: peak memory", peak_mb[small], "MB", at_most=200)
    for what, values, unit, most in ("time", wall_s, "s", 20), ("peak memory", peak_mb, "MB", 2000):
        yield Figure(f"ten million samples: {what}", values[large], unit, at_most=most,
                     remark=f"{values[large] / values[small]:.1f} times that of a million")
    yield Figure("each further sample in the result", (size[large] - size[small]) / (large - small),
                 "B", at_most=16)
