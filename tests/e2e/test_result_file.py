"""A recorded result, read by the plain sqlite3 shell as its manual page describes."""

import json
import os
import re
import shutil

import pytest

from harness import ROOT, run
from promised import sample

MANUAL = ROOT / "docs" / "result-file.md"


def query(sonde, sql):
    shell = run(["sqlite3", "-json", "-readonly", "run.sonde", sql], cwd=sonde.folder)
    return json.loads(shell.stdout)


def test_sql_agrees_with_the_report_and_the_manual(sonde, compiler):
    sonde.record(compiler("annotated.c"))
    report = sonde.view("functions")
    for key in "self_cpu_s", "total_cpu_s":
        stored = query(sonde, f"SELECT name, object, {key} FROM functions")
        assert {(row["name"], row["object"]): row[key] for row in stored if row[key]} == (
            pytest.approx({(row["name"], row["object"] or ""): row[key]
                           for row in report["rows"] if row[key]}))
    stored, = query(sonde, "SELECT * FROM run")
    for key in "wall_s", "cpu_s", "attributed_cpu_s", "samples", "asked_hz", "exit_status":
        assert stored[key] == pytest.approx(report["summary"][key])
    heaviest, = query(sonde, "SELECT stack FROM stacks ORDER BY cpu_s DESC LIMIT 1")
    assert heaviest["stack"].endswith(";main;work")

    manual = MANUAL.read_text().split("## Query it as JSON")[0]
    documented = {view: re.findall(r"`(\w+)`", columns) for view, columns
                  in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", manual, re.M)}
    measures = (ROOT / "src" / "common" / "isa" / "measures.def").read_text()
    for view in "function_counts", "line_counts":
        documented[view] += re.findall(r'^MEASURE\(\w+, "(\w+)"', measures, re.M)
    assert documented == {
        view["name"]: [column["name"] for column
                       in query(sonde, f"PRAGMA table_info({view['name']})")]
        for view in query(sonde, "SELECT name FROM sqlite_schema WHERE type = 'view'")}


def examples(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL.read_text(), re.M | re.S)


def test_the_manuals_queries_answer_their_questions():
    answers = {"Who calls": ("threads", "work"), "Which locks": ("threads", "turn|step|step|"),
               "How long did": ("threads", 'step/solve "x"|2|'),
               "How long was": ("job", "1|MPI_Recv|"), "Which lines": ("team", "|777"),
               "How many bytes": ("counted", "relax|102400|")}
    queries = "".join(examples("sql")).split("-- ")[1:]
    for text, (start, (name, answer)) in zip(queries, answers.items(), strict=True):
        assert text.startswith(start)
        assert answer in run(["sqlite3", "-readonly", sample(name)], input=f"-- {text}").stdout


def test_the_manuals_commands_run(sonde):
    if not shutil.which("jq"):
        pytest.skip("jq is not installed")
    shutil.copyfile(sample("threads"), sonde.folder / "run.sonde")
    table, lines = (run(["bash", "-euo", "pipefail", "-c", script], cwd=sonde.folder,
                        env={"PATH": f"{sonde.path.parent}:{os.environ['PATH']}"}).stdout
                    for script in examples("sh"))
    assert "relax" in table and "/subject.c:" in lines and 0 < float(lines.split()[-1]) <= 1
