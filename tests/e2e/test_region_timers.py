"""Region timers in a program that is only linked with libsonde."""

import itertools
import os
import random
import re
import statistics
from collections import Counter

import pytest

from harness import BUILD, PROGRAMS, ROOT, package_flags, run
from region_model import Model
from users import install

NAMES = ["a", "b", "solve", "region_0042", "region_0043", "a_name_of_more_than_sixteen_bytes"]
CLOCKS = pytest.mark.parametrize("clock", ["auto", "monotonic"])


def random_steps(seed):
    """Mostly well nested and repetitive, as programs are; the seed sets how often it slips."""
    chance, model, steps = random.Random(seed), Model(), []
    slips = [0, 0.05, 0.2, 0.5][seed % 4]
    names = chance.sample(NAMES, chance.randint(2, len(NAMES)))
    for now in range(150):
        if chance.random() < slips:
            step = chance.choice("eeeb"), chance.choice([*names, *names, "", "null", "never"])
        elif chance.random() < len(model.stack) / 8:
            step = "e", model.stack[-1].path[-1]
        else:
            step = "b", chance.choice(names)
        model.step(*step, now)
        steps.append(step)
    return steps


def bounds(spans, moments):
    """The least and greatest sum that the program's own readings of the clock allow."""
    factors = Counter()
    for span in spans:
        factors.update(span)
    low, high = (sum(pick(factor * time for time in moments[at]) for at, factor in factors.items())
                 for pick in (min, max))
    slack = 0.2e-6 * len(factors) + 0.001 * abs(high)
    return low - slack, high + slack


def check_region(row, calls, own_spans, moments):
    ended = [bounds([call.span()], moments) for call in calls if call.has_ended]
    assert [int(word) for word in row[:3]] == [len(calls), 0, len(calls) - len(ended)]
    expected = [bounds([call.span() for call in calls], moments),
                [max(0, bound) for bound in bounds(own_spans, moments)]]
    if ended:
        lows, highs = zip(*ended)
        spread, doubt = statistics.pstdev(lows), max(high - low for low, high in ended)
        expected += [(pick(lows), pick(highs)) for pick in (statistics.mean, min, max)]
        expected.append((spread - doubt, spread + doubt))
    for word, (low, high) in itertools.zip_longest(row[3:], expected, fillvalue=(0, 0)):
        assert low <= float(word) <= high, (calls[0].path, row, expected)


def check_tree(rows, model, moments):
    path, found = (), {}
    for _, _, name, depth, *figures in rows:
        path = (*path[:int(depth) - 1], name)
        found[path] = figures
    assert len(found) == len(rows) and set(found) == {call.path for call in model.calls}
    for path, figures in found.items():
        check_region(figures, model.at(path), model.own_spans(path), moments)


@CLOCKS
def test_trees_match_a_naive_model(compiler, clock):
    scripts = [random_steps(seed) for seed in range(80)]
    text = "\n".join("".join(f"{verb} {name}\n" for verb, name in steps) for steps in scripts)
    done = run([compiler("regions/replay.c", package="sonde")], input=text,
               env={**os.environ, "SONDE_CLOCK": clock})
    lines = [line.split() for line in done.stdout.splitlines()]
    calls = (line for line in lines if line[0] == "call")
    trees = itertools.groupby((line for line in lines if line[0] == "region"), lambda row: row[1])

    slips = set()
    for steps, (_, rows) in zip(scripts, trees, strict=True):
        model, logged = Model(), list(itertools.islice(calls, len(steps) + 1))
        assert [int(line[1]) for line in logged[:-1]] == [
            model.step(*step, now) for now, step in enumerate(steps)]
        model.end_thread(len(steps))
        origin = float(logged[0][2])
        check_tree(list(rows), model, [[float(word) - origin for word in line[2:]]
                                       for line in logged])
        slips |= model.slips
    assert len({text for _, text in slips}) == 4
    assert sorted(done.stderr.splitlines()) == sorted(
        f'sonde: region "{name}" {text}' for name, text in slips)


@pytest.fixture
def cases(compiler):
    return compiler("regions/cases.c", package="sonde")


@CLOCKS
@pytest.mark.parametrize("case", ["many_names", "many_levels", "long_names", "threads", "with_fork",
                                  "with_bare_fork", "memory", "no_traces", "arguments",
                                  "near_names"])
def test_case(cases, tmp_path, case, clock):
    run([cases, case], cwd=tmp_path, env={**os.environ, "SONDE_CLOCK": clock})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("case", ["long_names", "threads", "with_fork", "with_bare_fork"])
def test_program_sees_the_same_figures_when_recorded(cases, sonde, case):
    sonde.record(cases, case)


def test_a_fork_during_the_first_call_leaves_the_child_free(compiler):
    run([compiler("regions/fork_in_set_up.c", package="sonde")])


def test_limit_on_named_slips_is_told(cases):
    lines = run([cases, "many_slips"]).stderr.splitlines()
    assert len(lines) == 201 and "further slips" in lines[-1]


def test_printed_tree(cases):
    done = run([cases, "print"])
    empty, thread, heading, *rows = done.stdout.splitlines()
    odd_name = r'a "b"\n\x1b[2J%s'
    assert empty == "No regions were timed." and re.fullmatch(r"Thread \d+", thread)
    assert [row[heading.index("Region"):] for row in rows] == [
        "main [open]", "  größe", f"    {odd_name} [2 unended]"]
    assert [row.split()[0] for row in rows] == ["1", "2", "2"]
    assert all(float(row.split()[1]) >= 0.00199 for row in rows)
    assert done.stderr.count("\n") == 1 and odd_name in done.stderr


@pytest.mark.parametrize("driver, flags", [
    ("gcc", ["-std=gnu99"]), ("clang", []), ("g++", ["-std=c++11"]), ("clang++", [])])
def test_scope_ends_however_it_is_left(compiler, driver, flags):
    strict = ["-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror", "-Wno-deprecated"]
    run([compiler("regions/scopes.c", *strict, *flags, driver=driver, package="sonde")])


@pytest.mark.parametrize("driver", ["gcc", "clang"])
def test_scope_has_no_functions_to_instrument(driver):
    """Their timers would cross the scope's own."""
    code = run([driver, "-finstrument-functions", "-S", "-o-", "-xc", "-", f"-I{ROOT}/include"],
               input='#include <sonde.h>\nvoid f(void) { SONDE_SCOPE("f"); }').stdout
    assert code.count("__cyg_profile_func_enter@PLT") == 1 and "sonde_scope_end" in code


@pytest.mark.parametrize("source", [[], ["include/sonde.f90"]], ids=["mod", "source"])
def test_fortran_module_of_a_moved_tree(tmp_path, source):
    install(tmp_path / "installed")
    tree = (tmp_path / "installed").rename(tmp_path / "moved tree")
    run(["gfortran", "-std=f2008", "-Wall", "-Werror", *(tree / path for path in source),
         PROGRAMS / "regions/module.f90", *package_flags("sonde", tree)], cwd=tmp_path)
    assert str(BUILD) not in run(["ldd", tmp_path / "a.out"]).stdout
    printed = run([tmp_path / "a.out"], cwd=tmp_path).stdout
    assert re.search(r"^ +1 .*  outer\n +3 .*    inner step\n", printed, re.MULTILINE)
    assert (tmp_path / "regions.txt").read_text().count("\n") == 4


def test_reading_beside_writers_has_no_data_race(compiler):
    """The timers themselves are instrumented; the rest of the runtime comes from the library."""
    sources = ROOT / "src"
    program = compiler(
        "regions/readers.c", "-fsanitize=thread", "-O1", "-D_GNU_SOURCE", f"-I{sources}",
        *sorted((sources / "runtime/regions").glob("*.c")),
        *(sources / f"runtime/core/{name}.c" for name in ("clock", "kernel_file", "ticks")),
        *(sources / f"common/stream/{name}.c" for name in ("lane", "mapping", "run", "writer")),
        *(sources / f"runtime/trace/{name}.c" for name in ("regions", "trace", "writer")),
        sources / "common/base/plain.c", "-lm", package="sonde")
    for clock in ("auto", "monotonic"):
        # ThreadSanitizer cannot place its shadow under every randomised layout.
        done = run(["setarch", "-R", program], env={**os.environ, "SONDE_CLOCK": clock})
        assert "ThreadSanitizer" not in done.stderr
