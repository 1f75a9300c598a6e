"""PAPI_read of four software-defined events, beside the system's libpapi"""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchlib.figures import Figure
from benchlib.runner import ROOT, Bench

TITLE = "read four events / PAPI's"


def measure(bench: Bench) -> Iterator[Figure]:
    if not Path("/usr/include/sde_lib.h").exists():
        yield Figure(TITLE, None, remark="needs libpapi-dev")
        return
    programs = {"sonde": bench.build / "bench" / "sde_cost", "papi": bench.folder / "papi_cost"}
    bench.run("cc", "-O2", ROOT / "bench" / "sde_cost.c", "-lpapi", "-lsde", "-o", programs["papi"])
    runs = bench.interleave(programs, lambda name: bench.run(programs[name]))
    ours, theirs = (median(run.number(r"^read ([\d.]+)") for run in runs[name])
                    for name in programs)
    yield Figure(TITLE, ours / theirs, at_most=0.5, remark=f"{ours:.1f} ns against {theirs:.1f}")
