"""GPTL's C interface: its answers, its errors and its reports."""

import os
import random
import re
from collections import Counter

import pytest
from pytest import approx

from gptl_report import by_timer, outline_of, threads_of
from harness import run

OPTIONS = dict(wall=1, cpu=2, abort_on_error=3, overhead=4, depthlimit=5, verbose=6, narrowprint=7,
               percent=9, dopr_preamble=12, dopr_multparent=14, dopr_collision=15, print_method=16,
               dopr_memusage=27, tablesize=50, maxthreads=51, mem_growth=53)


class Script:
    """Runs calls that are separated by semicolons; +a and -a start and stop the timer a."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder

    def __call__(self, calls, status=0, prefix=(), **options):
        lines = [f"setoption {OPTIONS[name]} {value}" for name, value in options.items()]
        lines += [re.sub(r"^-", "stop ", re.sub(r"^\+", "start ", call.strip()))
                  for call in calls.split(";")]
        self.done = run([*prefix, self.program], status, input="\n".join(lines) + "\n",
                        cwd=self.folder)
        answers = [line.split()[1:] for line in self.done.stdout.splitlines() if line[0] == "="]
        self.values = [answer[1:] for answer in answers[len(options):]]
        assert all(answer == ["0"] for answer in answers[:len(options)])
        return [int(answer[0]) for answer in answers[len(options):]]

    def numbers(self, line=-1):
        return [float(value) for value in self.values[line]]

    def report(self, calls, **options):
        assert set(self(f"initialize; {calls}; pr 0", **options)) == {0}
        return (self.folder / "timing.000000").read_text()


@pytest.fixture
def script(compiler, tmp_path):
    return Script(compiler("gptl/script.c", package="sonde-gptl"), tmp_path)


@pytest.mark.parametrize("calls, cause", [
    *[(call, "GPTLinitialize has not") for call in (
        "+a", "-a", "start_handle a", "stop_handle a", "startstop_val a 1", "query a", "pr 0",
        "pr_file f", "get_count a", "get_wallclock a", "get_nregions", "reset", "reset_timer a",
        "stamp", "finalize", "initialize; finalize; +a")],
    ("initialize; initialize", "already"),
    ("initialize; setoption 1 1", "before GPTLinitialize"),
    ("initialize; setutr 2", "before GPTLinitialize"),
    ("setoption 8 1", "no option 8"), ("setoption 99 1", "no option 99"), ("setutr 0", "no clock"),
    ("setoption 50 1", "GPTLtablesize"), ("setoption 51 0", "GPTLmaxthreads"),
    ("setoption 53 101", "GPTLmem_growth"), ("setoption 16 5", "GPTLprint_method"),
    ("initialize; -a", '"a" is not running'),
    ("initialize; +a; -a; -a", '"a" is not running'),
    ("initialize; -a%0ab", r'"a\nb" is not running'),
    ("initialize; +a; reset; -a", "not running"),
    ("initialize; +a; reset_timer a; -a", "not running"),
    ("initialize; init_handle a; start_handle b", 'does not belong to "b"'),
    ("initialize; +b; start_handle a; stop_handle b", 'does not belong to "b"'),
    ("initialize; +a; stop_handle a", "handle 0"),
    (f"initialize; +{'x' * 63}; +{'x' * 64}", "the limit is 63"),
    ("initialize;" + "".join(f"+n{i};" for i in range(127)) + "+last", "the limit is 127"),
    ("initialize; +NULL", "null or empty"), ("initialize; start", "null or empty"),
    ("initialize; +a; -NULL", "null or empty"), ("initialize; start_handle NULL", "null or empty"),
    ("initialize; query NULL", "null pointer"), ("initialize; pr_file NULL", "null pointer"),
    ("initialize; startstop_val a -1", "cannot last"),
    ("initialize; startstop_val a nan", "cannot last"),
    ("initialize; query a", 'no timer "a"'), ("initialize; reset_timer a", 'timer "a"'),
    ("initialize; +a; -a; get_count a 1", "thread 1 has no"),
    ("initialize; +a; -a; finalize; initialize; get_count a", "has no timer"),
    ("initialize; +a; get_regionname 1 9", "no timer 1"),
    ("setoption 1 0; initialize; +a; -a; get_wallclock a", "GPTLwall is off"),
], ids=lambda text: text[:40])
def test_error(script, calls, cause):
    *before, last, count = script(calls + "; num_errors")
    assert (set(before) - {0}, last, count) == (set(), -1, 1)
    line, = script.done.stderr.splitlines()
    assert line.startswith("GPTL error:") and cause in line


def test_ten_errors_are_printed_and_all_counted(script):
    assert script("initialize;" + "-a;" * 25 + "num_errors")[-1] == 25
    assert script.done.stderr.count("GPTL error:") == 10


def test_abort_on_error(script):
    assert script("initialize; -a; +b", status=255, abort_on_error=1, narrowprint=1) == [0]
    assert script.done.stderr.startswith("GPTL error:")


def test_disabled_calls_do_nothing(script):
    assert set(script("disable; +a; -b; initialize; +a; -b; start_handle a; stop_handle b;"
                      "startstop_val c 1; enable; +d; get_nregions")) == {0}
    assert script.numbers() == [1]


def test_finalize_writes_nothing_and_forgets_options(script):
    assert set(script("initialize; +a; finalize; initialize; +a; +b; -b; get_count b",
                      depthlimit=1)) == {0}
    assert script.numbers() == [1] and not list(script.folder.iterdir())


def test_known_times(script):
    script("initialize; stamp; +a; sleep 0.03; +a; burn 0.06; -a; -a; stamp; query a", cpu=1)
    count, running, wall, usr, sys = script.numbers()
    assert (count, running) == (2, 0)
    assert 0.089 < wall < script.numbers(-2)[0] - script.numbers(1)[0] + 1e-4
    assert usr + sys == approx(0.06, abs=0.01) and usr > sys


def test_given_times_and_percentages(script):
    text = script.report("startstop_val whole 8; startstop_val b 1.5; startstop_val b 0.004;"
                         "startstop_val b 0.496; get_wallclock_latest b", percent=1, cpu=1)
    assert script.numbers(-2) == approx([0.496], rel=1e-3)
    cells = threads_of(text)[0][1].cells
    assert list(cells) == ("Called Recurse usr sys usr+sys Wall max min %_of_whol selfOH "
                           "parentOH").split()
    assert list(cells.values())[:9] == approx([3, 0, 0, 0, 0, 2, 1.5, 0.004, 25], rel=1e-3)
    assert " 4.00e-03 " in text and "\nTotal calls  = 4\n" in text


def test_given_times_stay_as_given_when_the_clock_is_measured_again(script):
    text = script.report("startstop_val a 3000; startstop_val b 3000; sleep 0.05;"
                         "startstop_val b 6000; get_wallclock_latest a")
    assert script.numbers(-2) == approx([3000], abs=1e-4)
    a, b = ([row.cells[key] for key in ("Wall", "max", "min")] for row in threads_of(text)[0])
    assert (a, b) == ([3000] * 3, [9000, 6000, 3000])
    script("initialize; startstop_val c 3000; +c; -c; get_wallclock_latest c; sleep 0.05;"
           "get_wallclock c")
    assert script.numbers()[0] - script.numbers(-3)[0] == approx(3000, abs=1e-3)


@pytest.mark.parametrize("clock", range(1, 8))
def test_clocks(script, clock):
    assert set(script(f"setutr {clock}; initialize; +a; sleep 0.002; -a; query a")) == {0}
    count, _, wall, _, _ = script.numbers()
    assert count == 1 and (wall == 0 if clock == 7 else wall > 0.0019)


def test_region_names(script):
    script("initialize; +zeta; +b; -b; -zeta; +b; get_regionname 0 9; get_regionname 0 2;"
           "get_regionname 1 9; get_nregions")
    assert script.values[-4:] == [["zeta"], ["ze########"], ["b"], ["2"]]


PARENTS = "+a; +c; -c; -a; +b; +c; -c; +c; +d; -d; -c; -b; +e; +c; -c; -e"


@pytest.mark.parametrize("method, rows", [
    (1, "  a|*   c|      d|  b|  e"), (2, "  a|  b|  e|*   c|      d"),
    (3, "  a|  b|*   c|      d|  e"), (4, "  a|*   c|      d|  b|*   c|      d|  e|*   c|      d")])
def test_tree_methods(script, method, rows):
    text = script.report(PARENTS, print_method=method)
    assert outline_of(text) == rows.split("|")
    parents = text.split("Multiple parent info for thread 0:\n")[1].splitlines()[2:6]
    assert [line.rstrip() for line in parents] == [
        "       1 a", "       2 b", "       1 e", "       4   c"]


def test_crossed_timers_keep_their_times_in_a_flat_report(script):
    text = script.report(f"{PARENTS}; +x; +y; -x; sleep 0.02; -y")
    assert outline_of(text) == [f"  {name}" for name in "acbdexy"]
    assert threads_of(text)[0][-1].cells["Wall"] >= 0.02 and "Multiple parent" not in text
    assert script.done.stderr.startswith('GPTL warning: GPTLstop: "y" was still running when "x"')


def left_running(failures):
    """Of 6 rounds, some leave "open" running. Each good call takes 10 ms, and holds "parse"."""
    good = "+open; +parse; burn 0.01; -parse; -open; +compute; sleep 0.005; -compute"
    return ";".join("+open; +parse; -parse" if round in failures else good for round in range(6))


@pytest.mark.parametrize("failures", [{0}, {2}, {0, 1, 3}, {1, 5}], ids=str)
@pytest.mark.parametrize("steps", [1, 2])
def test_a_timer_that_is_left_running_and_started_again(script, failures, steps):
    text = script.report(";".join([f"+total; {left_running(failures)}; -total"] * steps), cpu=1)
    assert outline_of(text) == ["  total", "!   open", "      parse", "    compute"]
    total, opened, _, compute = (row.cells for row in threads_of(text)[0])
    good = steps * (6 - len(failures))
    assert (opened["Called"], opened["Recurse"], compute["Called"]) == (good, 0, good)
    assert 0.0099 * good < opened["Wall"] < total["Wall"] - compute["Wall"] + 0.002
    assert opened["usr+sys"] == approx(0.01 * good, rel=0.2)
    assert script.done.stderr.startswith('GPTL warning: GPTLstop: "open" was still running')


def test_a_timer_that_is_left_running_with_none_around_it(script):
    text = script.report(left_running({0}))
    assert outline_of(text) == ["! open", "    parse", "  compute"]
    assert threads_of(text)[0][0].cells["Wall"] > 0.049 and '"open" was left' in script.done.stderr


def test_a_recording_has_the_siblings_of_a_timer_that_was_left_running(script, sonde):
    script(f"initialize; +total; {left_running({0})}; -total".replace("sleep 0.005", "burn 0.02"),
           prefix=[sonde.path, "record", "-q", "-o", "run.sonde", "--"])
    rows = {"/".join(row["path"]): row for row in sonde.view("regions")["rows"]}
    assert {path: row["calls"] for path, row in rows.items()} == {
        "total": 1, "total/open": 6, "total/open/parse": 6, "total/compute": 5}
    wall = {path: row["total_wall_s"] for path, row in rows.items()}
    assert 0.0499 < wall["total/open"] <= wall["total"] - wall["total/compute"]
    assert rows["total/compute"]["total_cpu_s"] == approx(0.1, abs=0.04)


def test_awkward_names_keep_to_one_row(script):
    text = script.report("+a%0aStats%20for%20thread%209:; +%1b[2J; +%c3%a9\"; +%ff", percent=1)
    assert outline_of(text) == [
        r"! a\nStats for thread 9:", r"!   \x1b[2J", '!     é"', "!       ÿ"]


def test_options_leave_parts_out(script):
    text = script.report(PARENTS, wall=0, dopr_preamble=0, dopr_multparent=0, dopr_collision=1)
    assert list(threads_of(text)[0][0].cells) == ["Called", "Recurse"]
    assert not re.search("Overhead|Multiple|A row", text) and "5 timers on 7 call paths" in text
    assert threads_of(script.report("reset")) == {0: []}


@pytest.mark.parametrize("call", ["pr -1", "pr 1000000", "pr_file stderr", "pr_file no/such",
                                  "pr_file /dev/full"])
def test_report_falls_back_to_stderr(script, call):
    assert set(script(f"initialize; +a; -a; {call}")) == {0}
    assert outline_of(script.done.stderr) == ["  a"] and not list(script.folder.iterdir())


def test_memory(script):
    assert set(script("get_procsiz; initialize; +a; grow 40; -a; +b; grow 1; -b; get_procsiz;"
                      "get_memusage; print_memusage here; print_rusage there",
                      dopr_memusage=1, mem_growth=50)) == {0}
    assert script.numbers(8)[1] - script.numbers(0)[1] == approx(41, abs=4)
    assert script.numbers(9)[0] == approx(script.numbers(8)[1], abs=1)
    assert re.findall(r"(.*) RSS grew to +[\d.]+ MB", script.done.stderr) == ["Begin a", "End a"]
    assert re.search(r"here rss=4\d\.(?s:.*)there usr=", script.done.stdout)


class Model:
    """GPTL's rules, for calls that are nested rightly or are stray stops."""

    def __init__(self, limit):
        self.limit, self.open, self.order = limit, [], []
        self.called, self.recursed = Counter(), Counter()

    def start(self, name):
        timed = [name for name, kind in self.open if kind == "timed"]
        skipping = self.open and self.open[-1][1] == "skipped"
        kind = ("recursive" if name in timed and not skipping else
                "skipped" if len(timed) >= self.limit else "timed")
        self.open.append((name, kind))
        if kind == "timed" and name not in self.order:
            self.order.append(name)

    def stop(self):
        name, kind = self.open.pop()
        self.called[name] += kind != "skipped"
        self.recursed[name] += kind == "recursive"
        return name

    def step(self, chance):
        """Returns a call and its result."""
        name, action, running = chance.choice("abcdefg"), chance.random(), dict(self.open)
        if action < 0.45:
            self.start(name)
            return f"+{name}", 0
        if action < 0.9 and self.open:
            return f"-{self.stop()}", 0
        if action > 0.995:
            self.open, self.called, self.recursed = [], Counter(), Counter()
            return "reset", 0
        if name not in running and all(kind != "skipped" for _, kind in self.open):
            return f"-{name}", -1
        return f"get_count {name}", 0 if name in self.order else -1


@pytest.mark.parametrize("seed", range(24))
def test_random_calls_match_a_model(script, seed):
    chance, model = random.Random(seed), Model([2, 4, 999][seed % 3])
    calls, results = zip(*(model.step(chance) for _ in range(1500)))
    method = 1 + seed % 4
    # A report straight from a timer that has only just recursed would take it for one left running.
    assert script(f"initialize; {';'.join(calls)}; +report; pr 7", depthlimit=model.limit,
                  print_method=method) == [0, *results, 0, 0]
    rows = [row for row in threads_of((script.folder / "timing.000007").read_text())[0]
            if row.name != "report"]
    running = {name for name, kind in model.open if kind == "timed"}
    assert {(row.name, row.cells["Called"], row.cells["Recurse"], row.mark == "!")
            for row in rows} == {(name, model.called[name], model.recursed[name], name in running)
                                 for name in model.order}
    assert method == 4 or len(rows) == len(model.order)


def run_scene(compiler, folder, scene, *flags):
    done = run([compiler("gptl/threads.c", *flags, package="sonde-gptl"), scene], cwd=folder,
               env={**os.environ, "OMP_MAX_ACTIVE_LEVELS": "2", "OMP_NUM_THREADS": "4"})
    return done.stdout, (folder / "timing.000000").read_text()


@pytest.mark.parametrize("scene, flags, weights, rounds", [
    ("posix", [], [1, 2, 3, 4], 4), ("posix", ["-fopenmp"], [1, 2, 3, 4], 4),
    ("team", ["-fopenmp"], [1, 2, 3, 4], 4), ("nested", ["-fopenmp"], [3, 6, 9, 12], 12),
    ("two-teams", ["-fopenmp"], [1, 4, 6, 8, 1], 8)])
def test_threads(compiler, tmp_path, scene, flags, weights, rounds):
    printed, text = run_scene(compiler, tmp_path, scene, *flags)
    assert [rows[-1].cells["Wall"] for rows in threads_of(text).values()] == approx(weights, 1e-3)
    assert [float(word) for word in printed.split()] == approx(
        [max(weights), max(weights) - sum(weights) / len(weights)], 1e-3)
    cells = by_timer(text)
    assert cells["SUM loop"]["Called"] == 20000 * rounds and "SUM main" not in cells
    assert cells["SUM weight"]["Wall"] == approx(sum(weights), 1e-3)
    assert cells["001 weight"]["Wall"] == approx(weights[1], 1e-3)
    assert "\nOVERHEAD.001 " in text and "\nOVERHEAD.SUM " in text


def test_thread_limits(compiler, tmp_path):
    printed, text = run_scene(compiler, tmp_path, "limited")
    assert printed.splitlines()[:2] == ["0 -1 -1", "-1 -1 -1"]
    assert [rows[0].mark for rows in threads_of(text).values()] == [" ", "!"]


def test_forked_child_reports_its_own_time(compiler, tmp_path):
    _, parent = run_scene(compiler, tmp_path, "fork")
    for text, weight in (parent, 1), ((tmp_path / "timing.000001").read_text(), 5):
        rows = threads_of(text)[0]
        assert [row.cells["Called"] for row in rows] == [1, 20000, 1]
        assert rows[-1].cells["Wall"] == approx(weight, 1e-3)


def test_recording_keeps_the_timers_through_reset_and_finalize(script, sonde):
    script("initialize; +outer; +inner; burn 0.05; -inner; -outer; reset; +outer; -outer; pr 0;"
           "finalize", prefix=[sonde.path, "record", "-o", "run.sonde", "--"])
    rows = threads_of((script.folder / "timing.000000").read_text())[0]
    assert [row.cells["Called"] for row in rows] == [1, 0]
    outer, inner = sonde.view("regions")["rows"]
    assert [(row["path"], row["calls"]) for row in (outer, inner)] == [
        (["outer"], 2), (["outer", "inner"], 1)]
    assert outer["total_wall_s"] >= inner["total_wall_s"] > 0.049
