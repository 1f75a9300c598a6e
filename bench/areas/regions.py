"""a region's start and stop, as a multiple of two bare rdtsc"""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import ROOT, Bench, Run, paired_ratio

# Each case of bench/region_cost.c, with its title and its target.
Cases = dict[str, tuple[str, float | None]]
CASES: dict[str, Cases] = {
    "sonde": {"scope": ("SONDE_SCOPE", 1.25),
              "name": ("sonde_begin, sonde_end", 1.6),
              "turn": ("sonde, 1000 names in turn", 2.2),
              "random": ("sonde, 1000 names at random", None)},
    "sonde-gptl": {"name": ("GPTLstart, GPTLstop", 1.7),
                   "turn": ("GPTL, 1000 names in turn", 2.2),
                   "random": ("GPTL, 1000 names at random", None)},
}
NOISE = 1.05  # two equal costs may differ by this much


def flags_of(bench: Bench, package: str) -> list[str]:
    return shlex.split(bench.run("env", f"PKG_CONFIG_PATH={bench.build}/lib/pkgconfig",
                                 "pkg-config", "--cflags", "--libs", package).output)


def build(bench: Bench, package: str) -> Path:
    """Builds the program as a user would."""
    program = bench.folder / f"cost-{package}"
    bench.run("cc", "-O2", "-pthread", *(["-DWITH_GPTL"] if package == "sonde-gptl" else []),
              ROOT / "bench" / "region_cost.c", *flags_of(bench, package), "-o", program)
    return program


def costs(runs: list[Run], case: str) -> list[float]:
    return [run.number(rf"^{case} ([\d.]+)") for run in runs]


def cost(runs: list[Run], case: str) -> float:
    return median(costs(runs, case))


def measure_program(bench: Bench, program: Path, cases: Cases) -> Iterator[Figure]:
    sonde = Sonde(bench, "sonde")
    trials: dict[str, Callable[[], Run]] = {
        "linked": lambda: bench.run(program, 1),
        "two": lambda: bench.run(program, 2),
        # Processes share nothing, so they show what a busy neighbour alone costs on this machine.
        "apart": lambda: bench.run(program, 2, "processes"),
        "recorded": lambda: sonde.record(program, 1),
    }
    runs = bench.interleave(trials, lambda way: trials[way](), turns=3)
    for case, (title, target) in cases.items():
        linked = cost(runs["linked"], case)
        yield Figure(title, linked, at_most=target,
                     remark=f"{linked * cost(runs['linked'], 'bare_ns'):.0f} ns")
        yield Figure("  under sonde record", cost(runs["recorded"], case), at_most=target)
        if len(os.sched_getaffinity(0)) < 2:
            yield Figure("  each of two threads / one", None, remark="needs two cores")
        else:
            two, one, apart = (costs(runs[way], case) for way in ("two", "linked", "apart"))
            yield Figure("  each of two threads / one", paired_ratio(two, one),
                         at_most=NOISE if target else None,
                         remark=f"each of two processes: {paired_ratio(apart, one):.3f} x")


def measure(bench: Bench) -> Iterator[Figure]:
    for package, cases in CASES.items():
        yield from measure_program(bench, build(bench, package), cases)
