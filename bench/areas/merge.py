"""merging a job's parts: thousands of generated ones, and 32 real ranks"""

import contextlib
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from benchlib.figures import Figure
from benchlib.mpis import LAUNCHERS
from benchlib.profilers import Sonde
from benchlib.runner import ROOT, Bench, Run, RunFailed, medians

SMALL, LARGE, REAL = 1024, 4096, 32


def check_ranks(result: Path, ranks: int) -> None:
    with contextlib.closing(sqlite3.connect(result)) as database:
        found, = database.execute("SELECT count(DISTINCT rank) FROM stored_processes").fetchone()
    if found != ranks:
        raise RunFailed(f"the result has {found} of {ranks} ranks")


def merge(bench: Bench, sonde: Sonde, ranks: int) -> tuple[Run, Run]:
    sonde.result.unlink(missing_ok=True)
    merging = bench.run(sonde.path, "merge", "-q", ranks, "-o", sonde.result)
    check_ranks(sonde.result, ranks)
    return merging, bench.run(sonde.path, "report", sonde.result)


def generated(bench: Bench, sonde: Sonde) -> Iterator[Figure]:
    for ranks in SMALL, LARGE:
        (bench.folder / str(ranks)).mkdir()
        bench.run(bench.program("make_parts"), ranks, ranks)
    trials = bench.interleave([SMALL, LARGE], lambda ranks: merge(bench, sonde, ranks))
    wall_s = medians(trials, lambda one: one[0].wall_s)
    peak_mb = medians(trials, lambda one: one[0].peak_mb)

    for what, values, unit, most in ("time", wall_s, "s", 30), ("peak memory", peak_mb, "MB", 1000):
        yield Figure(f"{LARGE} parts: {what}", values[LARGE], unit, at_most=most,
                     remark=f"{values[LARGE] / values[SMALL]:.1f} times that of {SMALL}")
    yield Figure(f"{LARGE} ranks: first screen", medians(trials, lambda one: one[1].wall_s)[LARGE],
                 "s", at_most=1)


def measure(bench: Bench) -> Iterator[Figure]:
    sonde = Sonde(bench, "sonde")

    yield from generated(bench, sonde)
    for mpi, launcher in LAUNCHERS.items():
        if not shutil.which(f"mpicc.{mpi}"):
            raise RunFailed(f"{mpi} is not installed")
        bench.run(f"mpicc.{mpi}", "-O2", "-g", ROOT / "tests/programs/mpi/launched.c", "-o", mpi)
        job = bench.run(*launcher.split(), "-n", REAL, sonde.path, "record", "-o", sonde.result,
                        f"./{mpi}")
        check_ranks(sonde.result, REAL)
        yield Figure(f"{REAL} ranks of {mpi}, oversubscribed: launch to result", job.wall_s, "s")
