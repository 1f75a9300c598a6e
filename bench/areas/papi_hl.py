"""a PAPI_hl region pair, beside the system's libpapi"""

import shlex
from collections.abc import Iterator

from benchlib.figures import Figure
from benchlib.runner import ROOT, Bench, RunFailed, medians

SOURCE = ROOT / "bench" / "papi_hl_cost.c"
TITLE = "region pair, four events / libpapi's"


def measure(bench: Bench) -> Iterator[Figure]:
    flags = bench.run("env", f"PKG_CONFIG_PATH={bench.build}/lib/pkgconfig",
                      "pkg-config", "--cflags", "--libs", "sonde-papi", "sonde-sde").output
    bench.run("cc", "-O2", SOURCE, *shlex.split(flags), "-o", "pair-sonde")
    try:
        bench.run("cc", "-O2", SOURCE, "-lpapi", "-lsde", "-o", "pair-papi")
    except RunFailed:
        yield Figure(TITLE, None, remark="needs libpapi-dev")
        return
    runs = bench.interleave(["sonde", "papi"], lambda name: bench.run(f"./pair-{name}"))
    cost = medians(runs, lambda run: run.number(r"^([\d.]+)$"))
    yield Figure(TITLE, cost["sonde"] / cost["papi"], at_most=0.25,
                 remark=f"{cost['sonde']:.0f} ns against {cost['papi']:.0f} ns")
