"""the verdicts of sonde compare on a machine that is kept busy"""

import json
import multiprocessing
import os
import random
import shlex
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from benchlib.figures import Figure
from benchlib.runner import Bench, RunFailed

COMPARISONS = 20
STEPS = 20000
BUDGET_S = 15


def disturb(seed: int) -> None:
    """Copies memory in bursts of random length."""
    chance = random.Random(seed)
    block = bytearray(8 << 20)
    while True:
        end = time.monotonic() + chance.uniform(0.01, 0.3)
        while time.monotonic() < end:
            bytes(block)
        time.sleep(chance.uniform(0, 0.1))


@contextmanager
def busy_machine() -> Iterator[None]:
    rivals = [multiprocessing.Process(target=disturb, args=(seed,), daemon=True)
              for seed in range(len(os.sched_getaffinity(0)) + 1)]
    for rival in rivals:
        rival.start()
    try:
        yield
    finally:
        for rival in rivals:
            rival.terminate()
            rival.join()


def compare(bench: Bench, steps: int) -> tuple[str, float]:
    """The verdict, and the seconds that it took."""
    lines = [shlex.join([str(bench.program("steady_work")), str(n)]) for n in (STEPS, steps)]
    done = subprocess.run([str(bench.build / "bin" / "sonde"), "compare", *lines, "--no-functions",
                           "--budget", str(BUDGET_S), "--format", "json"],
                          capture_output=True, text=True, cwd=bench.folder)
    if not done.stdout:
        raise RunFailed(done.stderr)
    summary = json.loads(done.stdout)["summary"]
    return summary["verdict"], summary["elapsed_s"]


def measure(bench: Bench) -> Iterator[Figure]:
    for what, steps, at_most, at_least in [("false alarms", STEPS, 1, None),
                                           ("10% slowdowns found", STEPS * 11 // 10, None, 19)]:
        with busy_machine():
            verdicts, seconds = zip(*(compare(bench, steps) for _ in range(COMPARISONS)))
        yield Figure(f"{what} in {COMPARISONS}", verdicts.count("slower"), "", at_most, at_least,
                     f"{verdicts.count('undecided')} undecided; median {median(seconds):.1f} s")
