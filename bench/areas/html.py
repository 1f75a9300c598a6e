"""exporting and opening the page of a result with 100,000 distinct stacks"""

import sys
from collections.abc import Iterator
from statistics import median

from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import ROOT, Bench

SAMPLES = 1_000_000
TIMER = ROOT / "tests" / "e2e" / "browser.py"


def measure(bench: Bench) -> Iterator[Figure]:
    sonde, raw, page = Sonde(bench, "sonde"), bench.folder / "raw", bench.folder / "page.html"
    bench.run(bench.program("make_stream"), raw, SAMPLES)
    bench.run(sonde.path, "recover", raw, "-o", sonde.result)
    exports = [bench.run(sonde.path, "export", sonde.result, "-o", page)
               for _ in range(bench.rounds)]
    yield Figure("export", median(run.wall_s for run in exports), "s")
    yield Figure("the page's size", page.stat().st_size / 1e6, "MB")
    for what, tab in ("the overview", "overview"), ("the flame graph", "flame"):
        opens = [bench.run(sys.executable, TIMER, page, tab) for _ in range(bench.rounds)]
        yield Figure(f"opening on {what}", median(run.number(r"^([\d.]+) s") for run in opens),
                     "s", at_most=2)
