"""Each program behaves as it does bare and gives the profile that its first comment states,
whoever records it."""

import resource
import signal

import pytest
from pytest import approx

from profiles import Profile


def one_worker(test):
    """The users of one program share a worker, and so its build and its bare run."""
    return pytest.mark.xdist_group(test.__name__)(test)


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@pytest.fixture(scope="session")
def bare_runs():
    return {}


@pytest.fixture
def record(user, compiler, bare_runs):
    """Records a program, and checks what must hold for all of them."""

    def record_program(source, *arguments, status=0, same_stderr=True):
        command = [user.take(compiler(source)), *arguments]
        key = (source, *(getattr(word, "name", word) for word in arguments))
        if key not in bare_runs:
            bare_runs[key] = user.bare(*command, status=status)
        before = children_cpu_s()
        recorded = user.record(*command, flags=["-q"], status=status)
        with_sonde_s = children_cpu_s() - before

        assert recorded.stdout == bare_runs[key].stdout
        assert not same_stderr or recorded.stderr == bare_runs[key].stderr
        profile = Profile(user)
        profile.stdout, profile.stderr = recorded.stdout, recorded.stderr
        assert profile.cpu_s <= with_sonde_s + 0.001
        profile.check_adds_up()
        if user.kind == "without_perf":
            assert profile.summary["triggers"] == ["timer"]
        elif user.may_use_perf():
            assert "perf" in profile.summary["triggers"]
        return profile

    return record_program


@one_worker
@pytest.mark.accuracy
def test_known_split(record):
    profile = record("known_split.c")
    running_s = profile.cpu_s - profile.own("[program start-up]", "[program exit]")
    assert running_s == approx(1, abs=0.01)
    profile.check_stretches(5, burn_60=0.6, burn_30=0.3, burn_10=0.1)
    profile.check_stretches(1, main=1)
    assert profile.own("burn_60", "burn_30", "burn_10") > 0.9
    assert profile.own("caller_a", "caller_b", "caller_c", "main") < 0.01
    profile.check_path("main", "caller_a", "burn_60")
    profile.check_path("main", "caller_b", "burn_30")
    profile.check_path("main", "caller_c", "burn_10")
    assert profile.summary["dropped"] == {}
    if "perf" in profile.summary["triggers"]:
        assert profile.summary["achieved_hz"] == approx(profile.summary["asked_hz"], rel=0.1)


@one_worker
@pytest.mark.accuracy
def test_blocked_signals(record):
    profile = record("blocked_signals.c")
    profile.check_stretches(1, masked_work=0.8, open_work=0.4)
    assert profile.summary["threads"] == 3


@one_worker
@pytest.mark.accuracy
def test_closes_fds(record):
    record("closes_fds.c").check_stretches(1, before_close=0.5, after_close=0.5)


@one_worker
@pytest.mark.accuracy
def test_coroutines(record):
    profile = record("coroutines.c")
    profile.check_interleaved(coroutine_work=0.3, jump_work=0.3)
    profile.check_path("coroutine_body", "coroutine_work")
    profile.check_path("main", "jump_work")


@one_worker
def test_deep_recursion(record):
    profile = record("deep_recursion.c")
    profile.check_stretches(1, bottom_work=1, descend=1, main=1)
    profile.check_path("main", "descend", "bottom_work")


@one_worker
def test_dlopen_churn(record):
    profile = record("dlopen_churn.c")
    loops = ["load_loop", "list_loop", "alloc_loop"]
    assert profile.total(*loops) > 0.95 * profile.cpu_s
    assert all(profile.total(loop) > 0 for loop in loops)


@one_worker
@pytest.mark.accuracy
def test_eintr(record):
    profile = record("eintr.c", "tell", same_stderr=False)
    assert "nanosleep 0, poll 0, epoll_wait 0, select 0" in profile.stdout
    profile.check_interleaved(burst=float(profile.stderr))
    assert profile.hottest() == "burst"


@pytest.mark.accuracy
def test_wakings(sonde, compiler, needs_perf):
    unmet_s, napping_s = map(float, sonde.record(compiler("wakings.c")).stdout.split())
    profile = Profile(sonde)
    waking_s = profile.own("[waking up]")
    # Time that a hypervisor takes hides some, and the last period's worth has no sample.
    assert unmet_s / 2 - 0.002 <= waking_s <= napping_s, profile.describe()
    assert profile.total("nap") >= waking_s - 0.0025


@one_worker
@pytest.mark.accuracy
def test_exceptions(record):
    profile = record("exceptions.cpp")
    assert profile.total("throw_loop") > 0.95 * profile.cpu_s
    assert profile.in_object("libgcc_s") > 0.5 * profile.cpu_s


@one_worker
def test_fork_exec(record):
    profile = record("fork_exec.c")
    roles = ["parent", "fork", "grandchild", "vfork", "spawn", "system", "empty_env", "last_exec"]
    profile.check_stretches(1, **{f"in_{role}": 0.15 for role in roles})


@one_worker
@pytest.mark.accuracy
def test_kernel_time(record):
    profile = record("kernel_time.c", "1")
    # A tenth of in_faults is in user mode.
    error_s = profile.stretch_error(1, by_ticks=True, user_share=0.1)
    profile.check_seconds(error_s, in_user=0.5, in_syscall=0.5, in_faults=0.5)


@one_worker
@pytest.mark.accuracy
@pytest.mark.parametrize("how, status", [
    ("SIGKILL", -signal.SIGKILL), ("SIGSEGV", -signal.SIGSEGV), ("abort", -signal.SIGABRT),
    ("_exit", 3)], ids=str)
def test_killed(record, how, status):
    record("killed.c", how, status=status).check_stretches(1, last_work=1)


@one_worker
@pytest.mark.accuracy
def test_live_threads(record):
    profile = record("live_threads.c")
    profile.check_interleaved(live_work=1)
    assert profile.summary["threads"] == 4001


@one_worker
@pytest.mark.accuracy
def test_lock_wait(record):
    profile = record("lock_wait.c")
    assert profile.total("hold_lock") > 0.95 * profile.cpu_s
    assert profile.total("wait_for_lock", "wait_in_sleep") < 0.01
    assert profile.summary["wall_s"] >= 1


@one_worker
@pytest.mark.accuracy
def test_own_sigprof(record):
    # Its stderr has the number of ticks, which varies.
    profile = record("own_sigprof.c", same_stderr=False)
    profile.check_stretches(1, with_own_timer=0.5, after_own_timer=0.5)


@one_worker
@pytest.mark.accuracy
def test_periodic(record):
    profile = record("periodic.c", "tell", same_stderr=False)
    if "perf" in profile.summary["triggers"]:
        first_s = float(profile.stderr)
        profile.check_interleaved(first_quarter=first_s, other_quarters=1 - first_s)
    else:
        # The timer fires on the kernel's tick, in step with this program. Ticks fall just after
        # whole milliseconds, which is also when main reads its clock.
        assert "timer_trigger" in profile.notes
        profile.check_stretches(1, main=1)


@one_worker
def test_plugin_reuse(record, user, compiler):
    plugins = [
        user.take(compiler("plugin_reuse.c", "-shared", "-fPIC", f"-DPLUGIN_{letter}",
                           name=f"plugin_{letter}.so"))
        for letter in "AB"]
    profile = record("plugin_reuse.c", *plugins)
    assert "reused in 2 of 2" in profile.stderr
    profile.check_stretches(2, alpha_work=0.7, bravo_work=0.3)
    profile.check_path("main", "run_plugin", "plugin_run", "alpha_work")
    profile.check_path("main", "run_plugin", "plugin_run", "bravo_work")


@one_worker
@pytest.mark.accuracy
def test_short_threads(record):
    profile = record("short_threads.c", same_stderr=False)
    burned_s = float(profile.stderr)
    # Before it, main is mostly in the kernel.
    profile.check_stretches(1, by_ticks=True, main_work=burned_s)
    profile.check_interleaved(short_work=burned_s)
    assert profile.summary["threads"] == 8001
