"""Runs the unit or end-to-end tests of a build, and adds each case's outcome to a tally.

usage: run_tests.py TALLY unit|e2e BUILD [PYTEST_ARGUMENT]...
"""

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


def plain_name(case: Case) -> str:
    """Without the group that xdist appends."""
    return re.sub(r"@\w+$", "", case.name)


def judge_alone(build: Path, cases: list[Case]) -> list[Case]:
    """Runs the failed accuracy tests again with no other test beside them: a thread that shares
    its core meets few of the scheduler's ticks, which is the machine's fault and not sonde's."""
    failed = [plain_name(case) for case in cases if case.outcome == "failed" and "::" in case.name]
    if not failed:
        return cases
    print("Any accuracy tests among those that failed now run alone.", flush=True)
    _, again = run_pytest(build, ["-m", "accuracy", *(
        "tests/e2e/" + name.replace("::", ".py::", 1) for name in failed)])
    verdicts = {case.name: case for case in again if case.outcome == "passed"}
    for name in verdicts:
        print(f"passed only when run alone: {name}")
    return [verdicts.get(plain_name(case), case) for case in cases]


def run_e2e(build: Path, arguments: list[str]) -> list[Case]:
    status, cases = run_pytest(build, [f"--numprocesses={WORKERS}", "--dist=loadgroup", *arguments])
    if status != 0 and all(case.outcome != "failed" for case in cases):
        cases.append(Case("failed", "pytest", f"ended with status {status}"))
    return judge_alone(build, cases)


def main(tally: str, kind: str, build: str, *arguments: str) -> int:
    cases = run_unit(Path(build)) if kind == "unit" else run_e2e(Path(build), list(arguments))
    with open(tally, "a", encoding="utf-8") as file:
        for case in cases:
            text = f"{case.name} ({case.reason.strip()})" if case.reason else case.name
            file.write(f"{case.outcome}\t{' '.join(text.split())}\n")
    return any(case.outcome == "failed" for case in cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
