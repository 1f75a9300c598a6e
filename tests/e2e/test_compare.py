"""sonde diff and sonde compare."""

import csv
import html
import json
import math
import re
import signal
import subprocess
import time

import pytest

from harness import Sonde
from profiles import Profile


@pytest.fixture(scope="module")
def old(compiler):
    return compiler("changed.c", name="old")


@pytest.fixture(scope="module")
def new(compiler):
    """The same code under another name, at other addresses."""
    return compiler("changed.c", "-falign-functions=4096", name="new")


@pytest.fixture(scope="module")
def results(tmp_path_factory, compiler, old, new):
    sonde = Sonde(tmp_path_factory.mktemp("results"))
    for name, amount in ("before", 300000), ("after", 40000):
        program = compiler("changed.c", "-DREGIONS", "-DUNTOUCHED=300000", name=name,
                           package="sonde")
        sonde.record(program, amount, output=f"{name}.sonde")
    for name, program, amount in ("a", old, 100), ("b", new, 200), ("c", new, 300):
        sonde("count", "-q", "-o", f"{name}.sonde", "--", program, amount)
    return sonde


def as_json(sonde, *arguments, **options):
    return json.loads(sonde(*arguments, "--format", "json", **options).stdout)


def by_name(rows):
    return {row["name"]: row for row in rows}


@pytest.mark.accuracy
def test_the_edited_function_comes_first(results):
    diff = as_json(results, "diff", "before.sonde", "after.sonde")
    first = diff["rows"][0]
    assert (first["name"], first["verdict"]) == ("edited", "faster")
    assert first["object"] == "before -> after"
    errors_s = [Profile(results, f"{name}.sonde").stretch_error(1) for name in ("before", "after")]
    assert first["change_s"] == pytest.approx(-0.26, abs=math.hypot(*errors_s))
    assert by_name(diff["rows"])["untouched"]["verdict"] in ("noise", "same")


def test_both_sides_agree_with_their_reports(results):
    diff = as_json(results, "diff", "before.sonde", "after.sonde")
    for side, file in ("a", "before.sonde"), ("b", "after.sonde"):
        functions = by_name(results.view(file=file)["rows"])
        for name in "edited", "untouched", "main":
            assert by_name(diff["rows"])[name][f"{side}_total_s"] == functions[name]["total_cpu_s"]
        regions = by_name(results.view("regions", file=file)["rows"])
        assert {row["name"]: row[f"{side}_self_s"] for row in diff["regions"]} == {
            name: regions[name]["self_wall_s"] for name in ("steady", "moved")}
    assert sum(row["change_s"] for row in diff["rows"]) == pytest.approx(
        diff["summary"]["change_s"])


def test_text_and_csv(results):
    text = results("diff", "before.sonde", "after.sonde").stdout
    assert "edited" in text and "moved" in text
    table = results("diff", "before.sonde", "after.sonde", "--view", "regions", "--format", "csv")
    assert {row["path"] for row in csv.DictReader(table.stdout.splitlines())} == {"steady", "moved"}
    assert "No function stands out" in results("diff", "after.sonde", "after.sonde").stdout


def test_the_flame_graph(results):
    assert not results("diff", "before.sonde", "after.sonde", "-o", "change.html").stdout
    assert (results.folder / "change.html").read_text().lower().startswith("<!doctype html")


def test_counts_compare_exactly(results):
    rows = by_name(as_json(results, "diff", "b.sonde", "c.sonde")["rows"])
    assert {name for name, row in rows.items() if row["change"]} == {"edited"}
    assert rows["edited"]["change"] % 100000 == 0 and rows["edited"]["verdict"] == "more"
    rebuilt = by_name(as_json(results, "diff", "a.sonde", "b.sonde")["rows"])
    assert rebuilt["edited"]["change"] == rows["edited"]["change"]
    assert rebuilt["untouched"]["verdict"] == "same"


@pytest.mark.parametrize("arguments, status, words", [
    (["diff", "a.sonde", "after.sonde"], 1, "A holds exact counts and B holds sampled time"),
    (["diff", "after.sonde", "after.sonde", "--metric", "flops"], 1, "sonde count"),
    (["diff", "a.sonde", "absent.sonde"], 1, "absent.sonde"),
    (["diff", "a.sonde", "b.sonde", "-o", "a.html"], 1, "no call stacks"),
    (["diff", "a.sonde", "b.sonde", "--format", "html"], 2, "-o OUT"),
    (["diff", "after.sonde", "before.sonde", "--format", "html", "-o", "./after.sonde"], 1,
     "one of the results"),
    (["diff", "a.sonde"], 2, "two results"),
    (["compare", "true"], 2, "two commands"),
    (["compare", "true", " "], 2, "command B is empty"),
    (["compare", "true", "true", "--threshold", "nan"], 2, "not 'nan'"),
    (["compare", "true", "echo broken >&2; exit 3"], 1, "status 3. It said:\nbroken"),
    (["compare", "kill -KILL $$", "true"], 1, "ended by signal 9"),
    (["compare", "true", "./absent"], 1, "./absent"),
    (["compare", "true", "mkdir once"], 1, "no verdict: command B"),
])
def test_bad_input_gives_no_verdict(results, arguments, status, words):
    done = results(*arguments, status=status)
    assert words in done.stderr and not done.stdout


@pytest.mark.accuracy
def test_a_slowdown_fails_the_gate_and_is_named(sonde, old, new):
    report = as_json(sonde, "compare", f"{old} 1", f"{new} 40000", "--metric", "cpu",
                     "--budget", "20", status=3)
    summary = report["summary"]
    assert 1.05 < summary["ratio_low"] <= summary["ratio"] <= summary["ratio_high"]
    assert (report["rows"][0]["name"], report["rows"][0]["verdict"]) == ("edited", "slower")
    assert not list(sonde.folder.iterdir())


# Runs 0 to 15 are the warm-up and the 7 pairs that a verdict needs. With a budget of 0 there is one
# timed pair and one profiled pair. There `edited` grows by 104 ms, which is over three standard
# deviations (81 ms) even if all its samples are ticks.
@pytest.mark.parametrize("budget, step, amount, verdict", [
    ("0", 5, 40, "noise"), ("0", 5, 240, "slower"), ("60", 17, 40, "noise")])
def test_a_drifting_machine_changes_no_function(sonde, compiler, budget, step, amount, verdict):
    program = compiler("drifting.c")
    rows = as_json(sonde, "compare", f"{program} {step} 40", f"{program} {step} {amount}",
                   "--metric", "cpu", "--budget", budget, "--threshold", "400", status=None)["rows"]
    assert {row["name"]: row["verdict"] for row in rows if row["name"] in ("edited", "untouched")
            } == {"untouched": "noise", "edited": verdict}, rows


def test_the_default_metric_sees_sleep(sonde):
    assert "B is slower" in sonde("compare", "true", "sleep 0.05", "--no-functions",
                                  status=3).stdout
    assert "B is not slower" in sonde("compare", "sleep 0.05", "true", "--no-functions").stdout


def test_children_are_timed_by_the_wall_clock(sonde, old):
    line = f"{old} 5000; true"
    summary = as_json(sonde, "compare", line, line, "--budget", "0", "--no-functions",
                      status=4)["summary"]
    assert (summary["metric"], summary["verdict"]) == ("wall", "undecided")
    assert summary["pairs"] == 1 and summary["ratio_high"] is None


@pytest.mark.parametrize("threshold, status", [("1", 3), ("4%", 0)])
def test_instructions_decide_a_small_change(sonde, old, threshold, status):
    report = as_json(sonde, "compare", f"{old} 1000", f"{old} 1050", "--metric", "instructions",
                     "--threshold", threshold, status=status)
    assert 1.02 < report["summary"]["ratio"] < 1.025
    assert report["rows"][0]["name"] == "edited"


def test_names_stay_text_in_markdown(sonde, old):
    line = f"{old} 1 '`a` | <b>\\|[c](d) @e'"
    page = sonde("compare", line, f"{old} 1000", "--metric", "instructions", "--format", "markdown",
                 status=3).stdout
    code = re.search(r"- A: <code>([\w &#;]*)</code>", page)[1]
    assert html.unescape(code) == line
    assert "| `edited` |" in page
    assert len({row.count("|") for row in page.splitlines() if row.startswith("|")}) == 1


def test_an_interrupt_gives_no_verdict(sonde):
    with subprocess.Popen([sonde.path, "compare", ": > started; exec sleep 60", "true"],
                          cwd=sonde.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as process:
        while not (sonde.folder / "started").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.communicate(timeout=30) == ("", "sonde: no verdict: interrupted\n")
    assert process.returncode == -signal.SIGINT
