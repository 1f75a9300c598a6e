"""the cost of --trace: a region pair, 8000 short threads, and the export of ten million events"""

from collections.abc import Iterator

from areas import regions
from benchlib.figures import Figure
from benchlib.profilers import Sonde
from benchlib.runner import ROOT, Bench, medians

MILLION = 1_000_000


def measure_pair(bench: Bench, sonde: Sonde) -> Iterator[Figure]:
    program = regions.build(bench, "sonde")
    runs = [sonde.record(program, 1) for _ in range(bench.rounds)]
    for case in "scope", "name":
        yield Figure(f"traced {regions.CASES['sonde'][case][0]} / two rdtsc",
                     regions.cost(runs, case), at_most=2)


def measure_threads(bench: Bench, sonde: Sonde) -> Iterator[Figure]:
    program = bench.program("short_threads")
    runs = bench.interleave([False, True], lambda is_traced: (
        sonde.record(program) if is_traced else bench.run(program)))
    wall_s = medians(runs, lambda run: run.wall_s)
    yield Figure("8000 short threads, traced / bare", wall_s[True] / wall_s[False], at_most=1.25)


def measure_export(bench: Bench, sonde: Sonde) -> Iterator[Figure]:
    program, output = bench.folder / "slices", bench.folder / "out.pftrace"
    bench.run("cc", "-O2", "-pthread", ROOT / "tests/programs/trace/slices.c", "-o", program,
              *regions.flags_of(bench, "sonde"))
    small, large = MILLION, 10 * MILLION
    size, wall_s, peak_mb, report_s = {}, {}, {}, {}
    for pairs in small, large:
        sonde.record(program, "pairs", pairs // 3)
        size[pairs] = sonde.result_bytes()
        report_s[pairs] = sonde.report().wall_s
        run = bench.run(sonde.path, "export", sonde.result, "-o", output)
        wall_s[pairs], peak_mb[pairs] = run.wall_s, run.peak_mb
        output.unlink()
    yield Figure("each further pair in the result", (size[large] - size[small]) / (large - small),
                 "B", at_most=8)
    yield Figure("export of ten million pairs", wall_s[large], "s", at_most=10)
    yield Figure("  its peak memory / that for a million", peak_mb[large] / peak_mb[small],
                 at_most=1.25, remark=f"{peak_mb[large]:.0f} MB")
    yield Figure("report of ten million pairs", report_s[large] * 1000, "ms")


def measure(bench: Bench) -> Iterator[Figure]:
    sonde = Sonde(bench, "sonde", ("--trace",))
    for part in measure_pair, measure_threads, measure_export:
        yield from part(bench, sonde)
