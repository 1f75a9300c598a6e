"""The measured roofs, beside OpenBLAS's dgemm with its best kernel and a plain triad"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from benchlib.figures import Figure
from benchlib.runner import Bench, RunFailed

# OpenBLAS falls back to a slow kernel on a CPU that it does not know, so each is asked for in turn.
CORE_TYPES = {"SkylakeX": "avx512vl", "Haswell": "avx2", "Zen": "avx2", "Nehalem": "sse4_2"}
RATE = r"^([\d.]+)$"


def against_dgemm(bench: Bench, threads: int, peak: float) -> Figure:
    title = f"double peak / dgemm, threads: {threads}"
    flags = Path("/proc/cpuinfo").read_text().split()
    try:
        rate, core = max(
            (bench.run("env", f"OPENBLAS_CORETYPE={core}", f"OPENBLAS_NUM_THREADS={threads}",
                       bench.program("roof_rivals"), "dgemm").number(RATE), core)
            for core, flag in CORE_TYPES.items() if flag in flags)
    except RunFailed as error:
        return Figure(title, None, remark=str(error))
    return Figure(title, peak / rate, at_least=1,
                  remark=f"{peak:.1f} GFLOP/s against {rate:.1f} ({core})")


def measure(bench: Bench) -> Iterator[Figure]:
    sonde = bench.build / "bin" / "sonde"
    run = bench.run("env", f"XDG_CACHE_HOME={bench.folder}", sonde, "roofline", "--measure", "-o",
                    "roofs.sonde", "true")
    yield Figure("measure the roofs", run.wall_s, unit="s", at_most=3)
    report = bench.run(sonde, "report", "roofs.sonde", "--view", "roofs", "--format", "json")
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        roofs = [row for row in json.loads(report.output)["rows"] if row["threads"] == threads]
        yield against_dgemm(bench, threads,
                            max(row["gflop_per_s"] for row in roofs if row["kind"] == "double"))
        memory, = (row["gbyte_per_s"] for row in roofs if row["kind"] == "memory")
        triad = bench.run(bench.program("roof_rivals"), "triad", threads).number(RATE)
        yield Figure(f"memory roof / triad, threads: {threads}", memory / triad, at_least=1,
                     remark=f"{memory:.1f} GB/s against {triad:.1f}")
