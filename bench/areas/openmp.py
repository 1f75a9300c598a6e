"""what recording adds to an empty parallel region and to a barrier, on two threads"""

from collections.abc import Iterator
from statistics import median

from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import ROOT, Bench

COMPILERS = {"libgomp": "gcc", "libomp": "clang"}


def measure(bench: Bench) -> Iterator[Figure]:
    for runtime, compiler in COMPILERS.items():
        program = bench.folder / runtime
        bench.run(compiler, "-O2", "-fopenmp", ROOT / "bench/openmp/team_cost.c", "-o", program)
        runs = bench.interleave([False, True], lambda records: (
            Sonde(bench, "sonde").record(program) if records else bench.run(program)), turns=3)
        for case in "region", "barrier":
            bare, recorded = (median(run.number(rf"^{case} (\d+)") for run in runs[records])
                              for records in (False, True))
            yield Figure(f"{runtime}: added to a {case}", recorded - bare, "ns",
                         remark=f"bare {bare:.0f} ns")
