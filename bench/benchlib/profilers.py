"""sonde and its peers behind one interface. Each keeps one result, in the bench's folder."""

import json
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from benchlib.figures import Figure
from benchlib.runner import Bench, Run, RunFailed, Word


@dataclass(frozen=True)
class Profiler(ABC):
    bench: Bench
    name: str
    flags: tuple[Word, ...] = ()

    @property
    @abstractmethod
    def result(self) -> Path:
        ...

    @abstractmethod
    def recorder(self) -> list[Word]:
        """The words that go before the measured command."""

    @abstractmethod
    def report(self) -> Run:
        """Prints the table of functions."""

    @abstractmethod
    def samples(self) -> int:
        ...

    def record(self, *command: Word) -> Run:
        # Replacing an old result would be charged to whoever happens to follow a large one.
        shutil.rmtree(self.result, ignore_errors=True)
        self.result.unlink(missing_ok=True)
        return self.bench.run(*self.recorder(), *command)

    def result_bytes(self) -> int:
        files = self.result.rglob("*") if self.result.is_dir() else [self.result]
        return sum(file.stat().st_size for file in files if file.is_file())


class Sonde(Profiler):
    @property
    def result(self) -> Path:
        return self.bench.folder / "bench.sonde"

    @property
    def path(self) -> Path:
        return self.bench.build / "bin" / "sonde"

    def recorder(self) -> list[Word]:
        return [self.path, "record", "-o", self.result, *self.flags, "--"]

    def report(self, *flags: Word) -> Run:
        return self.bench.run(self.path, "report", self.result, *flags)

    def summary(self, key: str) -> float:
        view = json.loads(self.report("--format", "json", "--limit", 1).output)
        return float(view["summary"][key])

    def samples(self) -> int:
        return int(self.summary("samples"))


class Perf(Profiler):
    @property
    def result(self) -> Path:
        return self.bench.folder / "perf.data"

    def recorder(self) -> list[Word]:
        # The software clock is the event that every machine has; the cache is in the user's home.
        return ["perf", "--buildid-dir", self.bench.folder / "build-ids", "record", "-z",
                "--no-bpf-event", "-e", "task-clock", "-o", self.result, *self.flags, "--"]

    def report(self, *flags: Word) -> Run:
        return self.bench.run("perf", "report", "-i", self.result, "--stdio", *flags)

    def samples(self) -> int:
        return int(self.report("--stats").number(r"SAMPLE events:\s+(\d+)"))


class Gprofng(Profiler):
    @property
    def result(self) -> Path:
        return self.bench.folder / "bench.er"

    def recorder(self) -> list[Word]:
        return ["gprofng", "collect", "app", "-O", self.result, *self.flags]

    def report(self) -> Run:
        return self.bench.run("gprofng", "display", "text", "-functions", self.result)

    def samples(self) -> int:
        """It shows no count, but charges one interval to each sample."""
        header = self.bench.run("gprofng", "display", "text", "-header", self.result)
        interval_us = header.number(r"interval = (\d+) microsec")
        return round(self.report().number(r"^\s*([\d.]+)\s.*<Total>") * 1e6 / interval_us)


def peers(bench: Bench, hz: int = 1000) -> list[Profiler]:
    """The peers, set to take whole stacks at this rate."""
    return [Perf(bench, "perf, dwarf stacks", ("-F", hz, "--call-graph", "dwarf")),
            Gprofng(bench, "gprofng", ("-p", 1000 / hz))]


def working(candidates: list[Profiler]) -> tuple[list[Profiler], list[Figure]]:
    """The peers that run here, now with warm caches, and a skipped figure for each other one."""
    usable, skipped = [], []
    for peer in candidates:
        try:
            peer.record(peer.bench.program("clock_gaps"), 0.05)
            usable.append(peer)
        except RunFailed as failure:
            skipped.append(Figure(peer.name, None, remark=str(failure)))
    return usable, skipped
