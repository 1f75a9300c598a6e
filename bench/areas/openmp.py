"""the slowdown of an empty parallel region and of a barrier, on two threads"""

from collections.abc import Iterator
from statistics import median

from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import ROOT, Bench, paired_ratio

COMPILERS = {"libgomp": "gcc", "libomp": "clang"}
# A host moves its virtual CPUs, which changes the time between them by more than sonde adds. So the
# runs are short and many, and each is set against its neighbour.
TURNS = 20


def measure(bench: Bench) -> Iterator[Figure]:
    for runtime, compiler in COMPILERS.items():
        program = bench.folder / runtime
        bench.run(compiler, "-O2", "-fopenmp", ROOT / "bench/openmp/team_cost.c", "-o", program)
        # Unbound, both threads may spend much of so short a run on one CPU.
        command = "env", "OMP_PROC_BIND=true", program
        runs = bench.interleave([False, True], lambda records: (
            Sonde(bench, "sonde").record(*command) if records else bench.run(*command)),
            turns=TURNS)
        for case, most in ("region", 1.10), ("barrier", None):
            bare, recorded = ([run.number(rf"^{case} (\d+)") for run in runs[records]]
                              for records in (False, True))
            yield Figure(f"{runtime}: an empty {case}", paired_ratio(recorded, bare), at_most=most,
                         remark=f"bare {median(bare):.0f} ns")
