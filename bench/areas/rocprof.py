"""8000 short threads under rocprof-sys-run with trace, profile and sampling on"""

import shutil
from collections.abc import Iterator

from benchlib.figures import Figure
from benchlib.runner import Bench, Word, paired_ratio

SETTINGS = ("ROCPROFSYS_TRACE=true", "ROCPROFSYS_PROFILE=true", "ROCPROFSYS_USE_SAMPLING=ON",
            "ROCPROFSYS_SAMPLING_FREQ=50", "ROCPROFSYS_OUTPUT_PATH=outputs")


def measure_program(bench: Bench, name: str, *command: Word) -> Figure:
    def trial(is_profiled: bool) -> float:
        if not is_profiled:
            return bench.run(*command).wall_s
        run = bench.run("env", *SETTINGS, bench.build / "bin" / "sonde", "rocprof-sys-run", "--",
                        *command)
        shutil.rmtree(bench.folder / "outputs")
        return run.wall_s

    wall_s = bench.interleave([False, True], trial)
    return Figure(name, paired_ratio(wall_s[True], wall_s[False]), at_most=1.2,
                  remark=f"whole command; bare {min(wall_s[False]):.2f} s")


def measure(bench: Bench) -> Iterator[Figure]:
    yield measure_program(bench, "threads of 200 us, then main", bench.program("short_threads"))
    example = bench.build / "examples" / "thread-limit"
    yield measure_program(bench, "thread-limit 25 4 8000", example, 25, 4, 8000)
