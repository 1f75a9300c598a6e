"""time added to an MPI call, and the slowdown of LAMMPS on two ranks"""

import shutil
from collections.abc import Iterator
from statistics import median

from benchlib.figures import Figure
from benchlib.mpis import LAUNCHERS
from benchlib.runner import ROOT, Bench, Run, Word, paired_ratio

MELT = """units lj
lattice fcc 0.8442
region box block 0 16 0 16 0 16
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 1
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
run 200
"""


def both_ways(bench: Bench, mpi: str, ranks: int, *command: Word) -> tuple[list[Run], list[Run]]:
    """The bare runs, and the recorded ones."""
    launch: list[Word] = [*LAUNCHERS[mpi].split(), "-n", ranks]
    record: list[Word] = [bench.build / "bin" / "sonde", "record", "-q", "-o", "mpi.sonde", "--"]
    runs = bench.interleave([False, True], lambda is_recorded: bench.run(
        *launch, *(record if is_recorded else []), *command), turns=3)
    return runs[False], runs[True]


def numbers(runs: list[Run], label: str) -> list[float]:
    return [run.number(rf"^{label} ([\d.]+)") for run in runs]


def middle(runs: list[Run], label: str) -> float:
    return median(numbers(runs, label))


def measure(bench: Bench) -> Iterator[Figure]:
    for mpi in LAUNCHERS:
        if not shutil.which(f"mpicc.{mpi}"):
            yield Figure(f"{mpi}: added to a call", None, remark="it is not installed")
            continue
        bench.run(f"mpicc.{mpi}", "-O2", ROOT / "bench" / "mpi" / "call_cost.c", "-o", mpi)
        bare, recorded = both_ways(bench, mpi, 1, f"./{mpi}")
        for case in ("exchange", "allreduce"):
            yield Figure(f"{mpi}: added to a call, {case}",
                         middle(recorded, case) - middle(bare, case), "ns", at_most=100,
                         remark=f"{middle(bare, case):.0f} ns bare")

    if not shutil.which("lmp"):
        yield Figure("LAMMPS's loop time", None, remark="needs lammps")
        return
    (bench.folder / "in.melt").write_text(MELT)
    bare, recorded = both_ways(bench, "openmpi", 2, "lmp", "-in", "in.melt", "-log", "none")
    yield Figure("LAMMPS's loop time",
                 paired_ratio(numbers(recorded, "Loop time of"), numbers(bare, "Loop time of")),
                 at_most=1.03)
