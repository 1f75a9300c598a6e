"""what each finding's remedy saves, over the finding's bound"""

import json
import os
from collections.abc import Iterator
from statistics import median

from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import ROOT, Bench, Word

SOURCES = ROOT / "tests" / "programs" / "findings"
# A bound is of one run and the saving is of others, so they differ by the runs' spread too.
SPREAD = 1.03
MODES = {
    "threads": {"sleep": "lock_across_sleep", "contended": "contended_lock",
                "turns": "contended_lock", "tight": "contended_lock",
                "spin_lock": "contended_lock", "uneven": "thread_imbalance",
                "serial": "serial_part", "serial_pool": "serial_part"},
    "memory": {"churn": "page_faults"},
    "openmp": {"critical": "contended_lock", "serial": "serial_part",
               "uneven": "openmp_imbalance"},
}


def pinned(cpus: int) -> list[Word]:
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cpus]))]


def judge(bench: Bench, name: str, kind: str, faulty: list[Word], fixed: list[Word],
          cpus: int = 2) -> Figure:
    sonde = Sonde(bench, "sonde")

    def trial(what: str) -> float:
        if what != "bound":
            return bench.run(*([*pinned(cpus), *faulty] if what == "faulty"
                               else [*pinned(2), *fixed])).wall_s
        bench.run(*pinned(cpus), *sonde.recorder(), *faulty)
        rows = json.loads(sonde.report("--view", "findings", "--format", "json").output)["rows"]
        return float(max((row["saving_s"] for row in rows if row["kind"] == kind), default=0))

    trials = bench.interleave(["bound", "faulty", "fixed"], trial)
    bound, before, after = (median(values) for values in trials.values())
    return Figure(f"{name}: {kind}", (before - after) / bound if bound else float("inf"),
                  at_most=SPREAD,
                  remark=f"saved {1000 * (before - after):.0f} ms of at most {1000 * bound:.0f}")


def measure(bench: Bench) -> Iterator[Figure]:
    for name, modes in MODES.items():
        program = bench.folder / name
        bench.run("gcc", "-O2", "-g", "-fopenmp", SOURCES / f"{name}.c", "-o", program)
        for mode, kind in modes.items():
            yield judge(bench, f"{name} {mode}", kind, [program, mode], [program, mode, "fixed"])
    brief: list[Word] = [bench.folder / "threads", "brief"]
    yield judge(bench, "200 threads on one CPU", "oversubscription", brief, brief, cpus=1)
    python: list[Word] = ["/usr/bin/python3", SOURCES / "interpreter.py", "threads"]
    yield judge(bench, "Python's threads", "contended_lock", python, [*python, "fixed"])
