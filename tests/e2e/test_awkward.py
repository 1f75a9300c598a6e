"""Awkward programs behave as they do bare, and give their known profiles. Each call of their
function `work` takes WORK_S of CPU time."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

from harness import run
from profiles import Profile
from stored import Stored

pytestmark = pytest.mark.accuracy

WORK_S = 0.08
BLOCKED = "[lost: signal blocked]"


def check_work(profile, seconds, works=1):
    assert seconds == approx(works * WORK_S, abs=profile.edge_error(works) if works else 0)


@pytest.fixture
def record(sonde, compiler, request):
    """Runs a case bare and recorded, compares the two, and checks the time in `work`."""

    def record_case(source, case="", works=1, build=(), driver=None, flags=(), **options):
        program = compiler(f"awkward/{source}", "-Wl,-z,now", *build, driver=driver)
        command = [program, *case.split()]
        with ThreadPoolExecutor() as pool:
            bare = pool.submit(run, command, cwd=sonde.folder, timeout=20, **options)
            # Two runs of an ordinary user share one limit on queued signals.
            if request.node.get_closest_marker("alone"):
                bare.result()
            recorded = sonde.record(*command, flags=["-q", *flags], timeout=20, **options)
        assert recorded.stdout.split("\n") == bare.result().stdout.split("\n")
        own_lines = [line for line in recorded.stderr.splitlines() if not line.startswith("sonde:")]
        profile = Profile(sonde)
        if "not_recorded" not in profile.notes:
            assert own_lines == bare.result().stderr.splitlines()
        if works is not None:
            check_work(profile, profile.total("work"), works)
        assert sum(row["self_cpu_s"] for row in profile.rows) == approx(profile.cpu_s, rel=0.001)
        return profile

    return record_case


@pytest.mark.parametrize("case", [
    "huge_frame", "variable_frame", "in_handler", "in_masked_handler",
    "beside_alternate_stack 4096", "beside_alternate_stack 8192", "on_alternate_stack 262144",
    "overflow 8192", "overflow 262144"])
def test_whole_stacks(record, case):
    record("stacks.c", case).check_path("main", case.split()[0], "work")


def check_work_without_callers(profile, works):
    """While the signal is blocked only a perf event can see the thread, and not its stack."""
    if "perf" in profile.summary["triggers"]:
        check_work(profile, profile.own("work"), works)
    else:
        check_work(profile, profile.own(BLOCKED, "[not sampled]"), works)


def test_no_sample_overflows_a_small_alternate_stack(record):
    check_work_without_callers(record("stacks.c", "on_alternate_stack 32768", works=None), 1)


def test_no_unwind_table(record):
    build = ["-g0", "-fno-asynchronous-unwind-tables"]
    record("stacks.c", "plain", build=build).check_path("main", "plain", "work")


def test_generated_code(record):
    profile = record("stacks.c", "generated", works=0)
    check_work(profile, profile.own("[generated code]"))


def test_very_deep_stack_is_cut_and_throttled(record):
    profile = record("stacks.c", "very_deep")
    profile.check_path("main", "[frames omitted]", "descend", "work")
    assert "cut_stacks" in profile.notes
    with Stored(profile.sonde.folder / profile.file) as stored:
        depth_of = {-1: 0}
        for number, stack in enumerate(stored.records("stored_stacks")):
            depth_of[number] = depth_of[stack["parent"]] + 1
        depths = [depth_of[sample["stack"]] for sample in stored.records("stored_samples")]
    whole_walks, inner_walks = depths.count(8192), depths.count(512 + 1 + 4095)
    assert 0 < whole_walks < inner_walks


@pytest.mark.parametrize("trigger", ["auto", "timer"])
def test_both_ends_of_a_very_deep_stack_change(record, trigger):
    profile = record("stacks.c", "very_deep_phases", works=3, flags=["--trigger", trigger])
    for name in ("first_leaf", "second_leaf", "other_root"):
        check_work(profile, profile.total(name))
    profile.check_path("main", "other_root", "[frames omitted]", "third_leaf")


@pytest.mark.alone
@pytest.mark.parametrize("depth", [8000, 20000])
def test_deep_stack_in_both_modes_on_the_tick(record, depth):
    profile = record("stacks.c", f"deep_in_both_modes {depth}", works=None,
                     flags=["--trigger", "timer"])
    profile.check_adds_up()
    check_work(profile, profile.total("work"), 8)


def test_low_rate(record):
    profile = record("own_sigurg.c", "inherited", works=None, flags=["-F", "10"])
    assert profile.summary["samples"] <= 8
    assert profile.own("work", "[too short to sample]") > 2 * WORK_S


def test_high_rate(record):
    summary = record("starts.c", "by_execv", flags=["-F", "10000"]).summary
    if "perf" not in summary["triggers"]:
        pytest.skip("needs perf events")
    assert summary["samples"] > 1000 * WORK_S


@pytest.mark.parametrize("case, works", [
    ("handled", 1), ("awaited", 1), ("suspended", 1), ("out_of_band", 1), ("inherited", 4),
    ("raw_unblock", 1)])
def test_own_sigurg(record, case, works):
    record("own_sigurg.c", case, works)


@pytest.mark.parametrize("case", [
    "random_calls 1", "random_calls 2", "random_calls 3", "bad_numbers", "through_shell", "paused",
    "never_lost", "descriptor_for_all", "wait_under_raw_mask", "own_perf_events_disabled",
    "stack_flags", "wait_ended_by_two"])
def test_rules_of_signals(record, case):
    record("signal_rules.c", case)


@pytest.mark.parametrize("case", [
    *(f"ended_by_signal_to_process {call}{way}" for way in ("", " raw")
      for call in ("sigsuspend", "ppoll", "pselect", "epoll_pwait", "epoll_pwait2")),
    "ended_by_signal_to_process sigpause", "ended_by_queued_signals sigsuspend",
    "lets_in_ignored ppoll", "lets_in_ignored pselect",
    "lets_in_ignored ppoll raw", "lets_in_ignored pselect raw", "has_no_mask_or_a_bad_one ppoll",
    "has_no_mask_or_a_bad_one pselect raw", "cancelled ppoll"])
def test_waits_under_a_mask(record, case):
    if "epoll_pwait2" in case and [*map(int, os.uname().release.split(".")[:2])] < [5, 11]:
        pytest.skip("needs Linux 5.11")
    record("masked_waits.c", case)


def test_no_tick_changes_the_count_of_waits_under_a_mask(sonde, compiler):
    program, waits = compiler("awkward/masked_waits.c"), 100003
    sonde("count", "-q", "-o", "run.sonde", "--", program, "counted", "sigsuspend")
    counts = {row["name"]: row["instructions"] for row in sonde.view()["rows"]}
    assert counts["sigsuspend"] >= waits and counts["sigsuspend"] % waits == 0
    assert counts.get("pthread_setcanceltype", 0) == 0


def test_samples_go_on_in_and_after_a_handler_that_jumps_out_of_a_wait(record):
    profile = record("masked_waits.c", "left_by_a_jump sigsuspend", works=2)
    profile.check_path("main", "left_by_a_jump", "work")


def test_a_wait_under_a_mask_keeps_its_kernel_time(record):
    profile = record("masked_waits.c", "polls_many_files", works=0)
    assert profile.own("ppoll") > profile.total("polls_many_files") / 2 > 0.1


def test_the_largest_sample_fits_any_alternate_stack(record):
    record("signal_rules.c", "stacks_of_all_sizes", flags=["-e", "rss,page-faults,cycles"])


@pytest.mark.parametrize("case", [
    "all_handled", "all_handled_raw", "all_reset_raw", "all_blocked_raw", "all_masked_in_handler",
    "full_queue", "default_actions_kill", "after_cancellations", "jump_off_a_small_stack",
    "tiny_stack_set_raw", "alignment_checked"])
def test_every_signal(record, case):
    record("every_signal.c", case).check_path("main", "work")


@pytest.mark.parametrize("case", ["all_blocked_inline", "exec_while_blocked_inline"])
def test_signals_blocked_behind_libc(record, case):
    check_work_without_callers(record("every_signal.c", case, works=None), 1)


def test_a_tick_is_not_charged_to_the_programs_own_handler(record):
    profile = record("every_signal.c", "own_timer_on_every_tick", works=0)
    assert profile.total("count") <= profile.edge_error(1)
    assert profile.total("read_zeros") > WORK_S / 2


def test_no_tick_interrupts_a_wait_on_a_ring(record, compiler):
    if not run([compiler("awkward/every_signal.c", "-Wl,-z,now"), "waits_on_a_ring"]).stdout:
        pytest.skip("needs io_uring")
    record("every_signal.c", "waits_on_a_ring", works=0)


def test_stacks_return_with_the_signal(record):
    profile = record("every_signal.c", "all_blocked_inline_for_a_while", works=None)
    check_work(profile, profile.total("main"))
    check_work(profile, profile.own("work", BLOCKED, "[not sampled]"), 2)


@pytest.mark.alone
def test_blocked_signals_do_not_fill_the_queue(record):
    profile = record("every_signal.c", "all_blocked_inline_for_long", works=None)
    assert profile.own("work") < WORK_S / 2
    check_work(profile, profile.own("work", BLOCKED, "[not sampled]"), 3)
    assert "signal_blocked" in profile.notes


@pytest.mark.parametrize("case, flags", [
    ("lowest_descriptor", []), ("lowest_descriptor", ["--trace", "--heap"]),
    ("lowest_descriptor", ["-e", "rss,page-faults"]),
    pytest.param("lowest_descriptor", ["-e", "cpu-migrations"],
                 marks=pytest.mark.skipif(os.geteuid() != 0, reason="needs root")),
    ("many_threads_in_little_space", []), ("many_threads_in_little_data", []),
    pytest.param("many_threads_and_timers", [], marks=pytest.mark.alone)])
def test_the_programs_resources(record, case, flags):
    record("resources.c", case, flags=flags)


@pytest.mark.parametrize("case", [
    "c11_thread", "cloned_thread", "cloned_process", "notification", "main_exits_first",
    "cancelled", "failed_create", "slow_fork", "fork_without_handlers", "fork_in_thread",
    "daemonized"])
def test_threads_and_forks(record, case):
    record("tasks.c", case)


def test_threads_keep_their_time_when_the_process_exits_unseen(record, sonde):
    record("tasks.c", "exits_behind_libc", works=None, flags=["--trigger", "timer"])
    times = [row["cpu_s"] for row in sonde.view("threads")["rows"] if row["tid"]]
    assert len(times) == 9 and min(times) >= 0.001


def test_cxx_and_openmp_threads(record):
    assert record("runtimes.cpp", works=3, build=["-fopenmp"]).summary["threads"] == 3


def test_unrecorded_work_is_no_start_up(record):
    profile = record("tasks.c", "exec_after_raw_fork", works=0)
    assert profile.own("[processes not recorded]") > profile.own("[program start-up]")


def test_a_killed_childs_work_is_no_exit(record):
    assert record("tasks.c", "killed_children", works=0).own("[program exit]") < WORK_S / 10


def test_a_reaped_orphan_counts_once(record):
    assert record("tasks.c", "reaped_orphan").cpu_s < 1.5 * WORK_S


def test_raw_fork_is_a_remainder(record):
    profile = record("tasks.c", "raw_fork", works=0)
    check_work(profile, profile.own("[program exit, or not recorded]"))


@pytest.mark.parametrize("case", [
    "by_execl", "by_execlp", "by_execle", "by_execvp", "by_execve", "by_execvpe", "by_execveat",
    "by_fexecve", "by_posix_spawnp", "by_system", "by_popen", "failed_exec"])
def test_started_programs_inherit_the_same(record, case):
    record("starts.c", case, env={"PATH": os.defpath, "QUOTE": "it's"})


@pytest.mark.parametrize("case", ["by_execv", "by_system", "by_popen"])
def test_own_preload_and_options_are_kept(record, case):
    record("starts.c", case, env={"LD_PRELOAD": "libm.so.6", "A": "b",
                                  "ASAN_OPTIONS": "verify_asan_link_order=0:log_path='a b'"})


@pytest.mark.parametrize("case", ["little_address_space", "locked_memory"])
def test_memory_limits(record, case):
    record("confined.c", case)


def test_samples_that_no_address_space_is_left_for_are_reported(record):
    """They are kept until the chunk that is mapped is full, which may be at once."""
    profile = record("confined.c", "no_address_space", works=None)
    check_work(profile, profile.total("work", "[lost: no space]"), 2)
    assert profile.total("work") > WORK_S - profile.edge_error(1)
    assert ("no_space" in profile.notes) == (profile.own("[lost: no space]") > 0)


@pytest.mark.parametrize("case", [
    "no_file_size", "no_descriptors",
    pytest.param("other_root", marks=pytest.mark.skipif(os.geteuid() != 0, reason="needs root"))])
def test_forked_child_needs_no_file(record, case):
    assert record("confined.c", case, works=2).summary["dropped"] == {}


@pytest.mark.parametrize("case", [
    "filter_kills_prctl", "strict_mode", "no_counter", "filter_fails_sigreturn",
    pytest.param("other_user", marks=pytest.mark.skipif(os.geteuid() != 0, reason="needs root"))])
def test_what_cannot_be_recorded_is_reported(record, case):
    profile = record("confined.c", case, works=2 if case == "other_user" else 1)
    assert "not_recorded" in profile.notes
    assert profile.own("[processes not recorded]") > 0


def test_seccomp_filter_that_spares_sonde(record):
    assert record("confined.c", "filter_spares_sonde", works=3).summary["dropped"] == {}


def test_seccomp_filter_that_kills_for_perf(record):
    record("confined.c", "filter_kills_perf", works=3)


@pytest.mark.parametrize("sanitizer", ["address", "thread", "undefined"])
@pytest.mark.parametrize("driver", ["gcc", "clang"])
def test_sanitizer_builds(record, compiler, driver, sanitizer):
    build = [f"-fsanitize={sanitizer}"]
    if not shutil.which(driver):
        pytest.skip(f"needs {driver}")
    try:
        run([compiler("awkward/confined.c", "-Wl,-z,now", *build, driver=driver), "no_case"], 2)
    except AssertionError:
        pytest.skip(f"{driver}'s {sanitizer} sanitizer does not work here")
    record("confined.c", "threads_and_children", works=3, build=build, driver=driver)


def test_nested_record(sonde, compiler):
    program = compiler("awkward/stacks.c", "-Wl,-z,now")
    sonde.record(sonde.path, "record", "-o", "inner.sonde", "--", program, "plain")
    Profile(sonde, "inner.sonde").check_stretches(1, work=WORK_S)
    outer = Profile(sonde)
    assert outer.total("work") == 0 and outer.cpu_s > WORK_S
