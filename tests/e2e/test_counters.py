"""The counter calls of sonde.h, on work whose counts are known."""

import os
import shutil

import pytest

from harness import BUILD, ROOT, run

EVENTS = ("task-clock,page-faults,minor-faults,major-faults,context-switches,voluntary-switches,"
          "user-time,system-time,read-bytes,written-bytes,resident-memory,peak-memory")
PAGES, SLEEPS, READ, WRITTEN, BURN_NS = 2000, 20, 3000, 409600, 40e6


@pytest.fixture(scope="module")
def program(compiler):
    return compiler("counters/cases.c", package="sonde")


@pytest.fixture
def count(user, program, public):
    """Runs a case as each kind of user."""
    copy = user.take(program)

    def count_case(case, events, *settings, **options):
        return user.bare("env", f"LD_LIBRARY_PATH={public}/tree/lib", *settings, copy, case, events,
                         **options).stdout
    return count_case


def rows(output):
    return [(name, source, int(value)) for name, source, value in map(str.split,
                                                                      output.splitlines())]


def values(output):
    return {name: value for name, _, value in rows(output)}


@pytest.mark.parametrize("case", ["work", "other-reads"])
def test_known_work_counts_the_same_for_every_user(count, case):
    output = count(case, EVENTS)
    got = values(output)
    assert list(got) == EVENTS.split(",")
    assert {source for _, source, _ in rows(output)} == {"kernel"}
    assert PAGES <= got["page-faults"] <= PAGES + 50
    assert abs(got["minor-faults"] + got["major-faults"] - got["page-faults"]) <= 5
    assert SLEEPS / 2 <= got["voluntary-switches"] <= SLEEPS + 10
    assert got["context-switches"] >= SLEEPS / 2
    assert (got["read-bytes"], got["written-bytes"]) == (READ, WRITTEN)
    assert 0.9 * BURN_NS <= got["task-clock"] <= 5 * BURN_NS
    rounding = 20e6 if case == "other-reads" else 1e6
    assert BURN_NS - rounding <= got["user-time"] + got["system-time"] <= 2 * BURN_NS
    assert PAGES * 4096 <= got["resident-memory"] <= got["peak-memory"] <= 3 * PAGES * 4096


@pytest.mark.parametrize("case", ["other-works", "reset"])
def test_work_of_another_thread_or_before_a_reset_is_left_out(count, case):
    got = values(count(case, EVENTS))
    assert got["page-faults"] < 50
    assert got["task-clock"] < BURN_NS / 2
    assert (got["read-bytes"], got["written-bytes"]) == (0, 0)
    assert got["resident-memory"] >= PAGES * 4096


def test_parent_and_child_count_apart(count):
    faults = [value for name, _, value in rows(count("fork", EVENTS)) if name == "page-faults"]
    assert len(faults) == 2
    assert all(PAGES <= value <= PAGES + 100 for value in faults)


def test_cycles_are_a_labelled_estimate_when_asked_or_needed(count):
    output = count("work", "PAPI_TOT_CYC,task-clock", "SONDE_COUNTER_SOURCE=estimate")
    assert rows(output)[0][:2] == ("cycles", "estimate")
    assert 0.3 < values(output)["cycles"] / BURN_NS < 10


@pytest.mark.parametrize("events", [EVENTS, "cpu-migrations,perf::PAGE-FAULTS:u,perf::CPU-CLOCK"],
                         ids=["usage", "perf"])
def test_kernel_events_take_no_descriptor(program, events):
    if run([program, "work", events], status=None).returncode == 3:
        pytest.skip("perf is refused")
    run([program, "no-descriptors", events])


def test_migrations_are_counted(program):
    if len(os.sched_getaffinity(0)) < 2 or run([program, "work", "cpu-migrations"],
                                               status=None).returncode == 3:
        pytest.skip("needs two CPUs, and perf in kernel mode")
    assert values(run([program, "moves", "cpu-migrations"]).stdout) == {"cpu-migrations": 1000}


def test_case_spaces_and_other_spellings_do_not_matter(count):
    output = count("work", " Page-Faults ,, CS,\tperf::TASK-CLOCK , r s s,")
    assert list(values(output)) == ["page-faults", "context-switches", "task-clock",
                                    "resident-memory"]


@pytest.mark.parametrize("events, message", [
    ("cs,page-fautls", "ENOENT page-fautls: no such event; did you mean page-faults?"),
    ("PAPI_TOT_CYK", "ENOENT PAPI_TOT_CYK: no such event; did you mean PAPI_TOT_CYC?"),
    ("zzzzqqqq", "ENOENT zzzzqqqq: no such event; `sonde events` lists them"),
    ("cs,context-switches", "EEXIST context-switches: it is given twice"),
    (" , ", "EINVAL the list names no event"),
    ("x" * 300, "the name is too long"),
    ("perf::PAGE-FAULTS:nonsense", "ENOENT perf::PAGE-FAULTS:nonsense: invalid event attribute"),
    ("perf::CONTEXT-SWITCHES:u", "only in kernel mode"),
], ids=range(8))
def test_bad_list_is_explained(program, events, message):
    assert message in run([program, "work", events], status=3).stdout


def test_native_name_with_a_mode(count, user):
    if not user.may_use_perf():
        assert "EPERM" in count("work", "perf::PAGE-FAULTS:u", status=3)
        return
    [(_, source, faults)] = rows(count("work", "perf::PAGE-FAULTS:u"))
    assert source == "kernel" and PAGES / 2 <= faults <= PAGES / 2 + 50


def test_a_bad_setting_is_explained(count):
    assert "choose from hardware, exact" in count("work", "cs", "SONDE_COUNTER_SOURCE=x", status=3)


def test_plugin_is_loaded_only_when_needed_and_can_be_preferred(program, compiler, tmp_path):
    (tmp_path / "sonde").mkdir()
    shutil.copy(BUILD / "lib" / "libsonde.so.1", tmp_path)
    shutil.copy(compiler("counters/plugin.c", "-shared", "-fPIC", f"-I{ROOT}/src"),
                tmp_path / "sonde" / "libsonde-exact.so")
    setting = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path), "SONDE_COUNTER_SOURCE": "exact"}
    assert run([program, "work", "page-faults"], env=setting).stderr == ""
    done = run([program, "work", "PAPI_FP_OPS,page-faults,cycles"], env=setting)
    assert done.stderr == "loaded\n"
    assert rows(done.stdout)[::2] == [("flops", "exact", 42), ("cycles", "exact", 42)]
