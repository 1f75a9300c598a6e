"""A measured figure with its target, and how it is printed."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    what: str
    value: float | None  # None: not measured, and `remark` says why
    unit: str = "x"
    at_most: float | None = None
    at_least: float | None = None
    remark: str = ""

    def missed(self) -> bool:
        if self.value is None:
            return False
        return (self.at_most is not None and self.value > self.at_most
                or self.at_least is not None and self.value < self.at_least)


def number(value: float) -> str:
    return f"{value:.{3 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}"


def print_heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def print_figure(figure: Figure) -> None:
    bounds = ((">=", figure.at_least), ("<=", figure.at_most))
    target = " ".join(f"{sign} {bound:.4g}" for sign, bound in bounds if bound is not None)
    if figure.value is None:
        value, unit, verdict = "-", "", "SKIPPED"
    else:
        value, unit = number(figure.value), figure.unit
        verdict = "MISSED" if figure.missed() else "met" if target else ""
    line = f"  {figure.what:<46}{value:>8} {unit:<3} {target:<10}{verdict:<8}{figure.remark}"
    print(line.rstrip(), flush=True)


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"Linux {platform.release()}, {'root' if os.geteuid() == 0 else 'not root'}, "
            f"load {os.getloadavg()[0]:.2f}")
