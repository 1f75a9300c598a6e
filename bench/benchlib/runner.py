"""Runs and times commands, taking turns between those that are compared."""

import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
Word = str | int | float | Path
Key = TypeVar("Key")
Result = TypeVar("Result")


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Run:
    output: str
    wall_s: float
    peak_mb: float

    def number(self, pattern: str) -> float:
        """The number in the pattern's first group."""
        found = re.search(pattern, self.output, re.MULTILINE)
        if not found:
            raise RunFailed(f"no match for {pattern!r} in {self.output[:200]!r}")
        return float(found[1])


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path  # empty at first; commands run in it
    rounds: int
    programs: tuple[str, ...] = ()  # those chosen from the corpus, if not all

    def program(self, name: str) -> Path:
        return self.build / "bench" / name

    def run(self, *command: Word) -> Run:
        words = [str(word) for word in command]
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            try:
                child = subprocess.Popen(words, cwd=self.folder, stdin=subprocess.DEVNULL,
                                         stdout=output, stderr=errors)
            except OSError as error:
                raise RunFailed(f"cannot run {words[0]}: {error.strerror}") from error
            _, status, usage = os.wait4(child.pid, 0)
            wall_s = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            if child.returncode != 0:
                said = " ".join(errors.read(200).decode(errors="replace").split())
                raise RunFailed(f"{shlex.join(words)} ended with {child.returncode}: {said}")
            return Run(output.read().decode(errors="replace"), wall_s, usage.ru_maxrss * 1024 / 1e6)

    def interleave(self, keys: Iterable[Key], trial: Callable[[Key], Result],
                   turns: int = 1) -> dict[Key, list[Result]]:
        """Trials of each key by turns, so that a drift of the machine meets all alike. Short or
        noisy work asks for several turns a round."""
        results: dict[Key, list[Result]] = {key: [] for key in keys}
        order = list(results)
        for _ in range(self.rounds * turns):
            for key in order:
                results[key].append(trial(key))
            order.append(order.pop(0))
        return results


def medians(results: Mapping[Key, list[Result]],
            value: Callable[[Result], float]) -> dict[Key, float]:
    return {key: statistics.median(map(value, trials)) for key, trials in results.items()}


def paired_ratio(values: Iterable[float], bases: Iterable[float]) -> float:
    """The median over turns, each against its own neighbour in time."""
    return statistics.median(value / base for value, base in zip(values, bases, strict=True))
