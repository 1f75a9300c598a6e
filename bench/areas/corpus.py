"""real programs: their own time against the bare run, and the wait from their end to a report"""

import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchlib.figures import Figure, number
from benchlib.profilers import Perf, Profiler, Sonde, working
from benchlib.runner import Bench, RunFailed, paired_ratio
from corpus import CORPUS
from corpus.process import WorkloadFailed
from corpus.workload import Workload

SIZE = 4
# Without --no-inline, perf starts addr2line for each library and takes many times as long.
PERF_REPORT = ["perf", "report", "--stdio", "--no-inline"]


@dataclass(frozen=True)
class Trial:
    own_s: float  # of a server: for one request
    report_s: float  # from the program's end until its profile has been printed
    output: str


def trial(workload: Workload, tree: Path, profiler: Profiler | None) -> Trial:
    place = workload.new_place()
    if profiler:
        profiler = replace(profiler, bench=replace(profiler.bench, build=tree, folder=place.folder))
    if isinstance(profiler, Perf) and place.account:
        # An ordinary user may see neither the kernel's time nor its frames.
        profiler = replace(profiler, flags=(*profiler.flags, "--all-user", "--user-callchains"))
    recorder = profiler.recorder() if profiler else []
    outcome = workload.run(place, [*recorder, tree / "stopwatch", "times"])
    if outcome.status != 0:
        raise WorkloadFailed(f"ended with {outcome.status}: {outcome.errors[-300:]}")
    began, ended = map(float, (place.folder / "times").read_text().split())
    report_s = outcome.ended - ended
    if isinstance(profiler, Perf):
        start = time.monotonic()
        place.run(*PERF_REPORT, "-i", profiler.result)
        report_s += time.monotonic() - start
    shutil.rmtree(place.folder)
    return Trial(outcome.request_s or ended - began, report_s, outcome.output)


def duration(seconds: float) -> str:
    return f"{number(seconds * 1e6)} us" if seconds < 1e-3 else f"{number(seconds * 1e3)} ms"


def measure_program(bench: Bench, workload: Workload, tree: Path,
                    perf: Profiler | None) -> Iterator[Figure]:
    sonde = Sonde(bench, "sonde")
    trials = bench.interleave([None, sonde, perf] if perf else [None, sonde],
                              lambda profiler: trial(workload, tree, profiler))
    if len({one.output for some in trials.values() for one in some}) != 1:
        raise WorkloadFailed("its output differs between runs")
    own = {who: [one.own_s for one in some] for who, some in trials.items()}
    report = {who: statistics.median(one.report_s for one in some) for who, some in trials.items()}

    perfs = paired_ratio(own[perf], own[None])
    yield Figure(f"{workload.name}: time", paired_ratio(own[sonde], own[None]),
                 at_most=max(1.03, perfs), remark=f"bare {duration(statistics.median(own[None]))}"
                 + (f", perf {perfs:.3f}" if perf else ""))
    if perf:
        yield Figure(f"{workload.name}: report / perf's", report[sonde] / report[perf],
                     at_most=0.5,
                     remark=f"{duration(report[sonde])} against {duration(report[perf])}")


def measure(bench: Bench) -> Iterator[Figure]:
    usable, skipped = working([Perf(bench, "perf", ("-F", 500, "--call-graph", "dwarf"))])
    yield from skipped
    # PostgreSQL runs as an ordinary user, who may have no access to the build or to TMPDIR.
    with tempfile.TemporaryDirectory(prefix="sonde-bench-", dir="/tmp") as folder:
        public, tree = Path(folder), Path(folder, "tree")
        bench.run("cmake", "--install", bench.build, "--prefix", tree)
        shutil.copy(bench.program("stopwatch"), tree)
        bench.run("chmod", "-R", "a+rX", public)
        for name in bench.programs or CORPUS:
            if missing := CORPUS[name].missing():
                yield Figure(name, None, remark=f"{missing[0]} is not installed")
                continue
            try:
                yield from measure_program(bench, CORPUS[name](public, SIZE), tree,
                                           usable[0] if usable else None)
            except WorkloadFailed as failure:
                raise RunFailed(f"{name}: {failure}") from failure
