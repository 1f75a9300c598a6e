"""Runs the unit or end-to-end tests of a build, and adds each case's outcome to a tally.

usage: run_tests.py TALLY unit|e2e BUILD [PYTEST_ARGUMENT]...
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
WORKERS = min(len(os.sched_getaffinity(0)), 8)
UNIT_TIMEOUT_S = 300
NO_TESTS_STATUS = 5
SUBUNIT_OUTCOMES = {"success": "passed", "failure": "failed", "error": "failed", "skip": "skipped"}
SUBUNIT_CASE = re.compile(
    r"^test: (?P<name>[^\n]+)\n(?P<said>.*?)(?P<word>success|failure|error|skip): (?P=name)",
    re.MULTILINE | re.DOTALL)


class Case(NamedTuple):
    outcome: str  # passed, failed or skipped
    name: str
    reason: str = ""


def run_unit_program(program: Path) -> list[Case]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            ["timeout", "--kill-after=5", str(UNIT_TIMEOUT_S), program], cwd=folder,
            env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "SUBUNIT"}, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    cases = []
    for found in SUBUNIT_CASE.finditer(done.stdout):
        outcome = SUBUNIT_OUTCOMES[found["word"]]
        # skip_because() prints the reason.
        reason = (found["said"] or "no reason given") if outcome == "skipped" else ""
        cases.append(Case(outcome, f"{program.name}::{found['name']}", reason))

    # A crash, a leak found at exit or an early exit fails no case, but is a failure.
    started = len(re.findall(r"^test: ", done.stdout, re.MULTILINE))
    ended_well = done.returncode == 0 and 0 < started <= len(cases)
    if not ended_well and all(case.outcome != "failed" for case in cases):
        cases.append(Case("failed", program.name,
                          f"ended with status {done.returncode} after {len(cases)} cases"))
    failed = any(case.outcome == "failed" for case in cases)
    print(f"{done.stdout if failed else ''}{program.name}: {len(cases)} cases, "
          f"{'FAILED' if failed else 'ok'}\n", end="", flush=True)
    return cases


def run_unit(build: Path) -> list[Case]:
    # Found by their sources, since an old build folder may hold programs that are gone.
    sources = sorted((ROOT / "tests" / "unit").glob("test_*.c"))
    programs = [build / "tests" / "unit" / source.stem for source in sources]
    with ThreadPoolExecutor(WORKERS) as pool:
        return [case for cases in pool.map(run_unit_program, programs) for case in cases]


def junit_case(element: ElementTree.Element) -> Case:
    module = element.get("classname", "").removeprefix("tests.e2e.")
    name = f"{module}::{element.get('name')}"
    if element.find("failure") is not None or element.find("error") is not None:
        return Case("failed", name)
    if (skip := element.find("skipped")) is not None:
        return Case("skipped", name, skip.get("message", ""))
    return Case("passed", name)


def run_pytest(build: Path, arguments: list[str]) -> tuple[int, list[Case]]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "junit.xml"
        status = subprocess.run(
            [sys.executable, "-m", "pytest", "--quiet", f"--junitxml={report}", *arguments],
            cwd=ROOT, env={**os.environ, "SONDE_BUILD": str(build)}).returncode
        elements = ElementTree.parse(report).iter("testcase") if report.exists() else ()
    return status, [junit_case(element) for element in elements]


def run_e2e(build: Path, arguments: list[str]) -> list[Case]:
    """Runs most tests side by side, and then those marked `alone`, one at a time."""
    # pytest obeys only the last -m, so the caller's has to become part of ours.
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("-m", dest="marks")
    chosen, others = parser.parse_known_args(arguments)
    also = f" and ({chosen.marks})" if chosen.marks else ""
    cases: list[Case] = []
    for phase in (["-m", f"not alone{also}", f"--numprocesses={WORKERS}", "--dist=loadgroup"],
                  ["-m", f"alone{also}"]):
        status, found = run_pytest(build, [*phase, *others])
        if status not in (0, NO_TESTS_STATUS) and all(case.outcome != "failed" for case in found):
            found.append(Case("failed", "pytest", f"ended with status {status}"))
        cases += found
    return cases or [Case("failed", "pytest", "no test was selected")]


def main(tally: str, kind: str, build: str, *arguments: str) -> int:
    cases = run_unit(Path(build)) if kind == "unit" else run_e2e(Path(build), list(arguments))
    with open(tally, "a", encoding="utf-8") as file:
        for case in cases:
            text = f"{case.name} ({case.reason.strip()})" if case.reason else case.name
            file.write(f"{case.outcome}\t{' '.join(text.split())}\n")
    return any(case.outcome == "failed" for case in cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
