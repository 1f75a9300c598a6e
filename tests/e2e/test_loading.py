"""Code that reaches libc without meeting the preload: RTLD_DEEPBIND, dlmopen, pointers from dlsym,
and glibc's own threads."""

import pytest
from pytest import approx

from harness import run
from profiles import Profile

LIBRARY = ("-shared", "-fPIC", "-fno-builtin")
# Each function below is all that its thread does, so only the start and end of a thread blur it.
WITHIN_S = 0.02


def build_host(compiler, *flags):
    def finding(library):
        return f"-Wl,--enable-new-dtags,-rpath,$ORIGIN/../{library.parent.name}"

    dependency = compiler("loading/dependency.c", *LIBRARY, *flags, name="libdependency.so")
    plugin = compiler("loading/plugin.c", *LIBRARY, *flags, f"-L{dependency.parent}",
                      "-ldependency", finding(dependency), name="libplugin.so")
    return compiler("loading/host.c", "-rdynamic", "-fno-builtin", finding(plugin))


@pytest.fixture
def host(compiler):
    return build_host(compiler)


@pytest.fixture
def hasty_host(compiler):
    return build_host(compiler, "-DHASTE=50")


@pytest.fixture(params=["deep", "apart"])
def how(request):
    return request.param


def heap_of(sonde, name):
    """The function's allocations, leaks and leaked bytes."""
    rows = [row for row in sonde.view("heap")["rows"] if row["name"] == name]
    return [sum(row[key] for row in rows) for key in ("allocations", "leaks", "leaked_bytes")]


def calls_of(sonde, call):
    return sum(row["calls"] for row in sonde.view("waits")["rows"] if row["call"] == call)


@pytest.mark.parametrize("mode", [["record"], ["record", "--heap"], ["count"]], ids=" ".join)
@pytest.mark.parametrize("how, names", [("plain", "host host dependency"),
                                        ("deep", "plugin plugin dependency"),
                                        ("apart", "plugin plugin dependency")])
def test_the_program_binds_and_behaves_as_before(sonde, hasty_host, mode, how, names):
    command = [hasty_host, how, "bind_names", "start_thread", "allocate", "wait_and_write",
               "cancel", "notify", "execute"]
    bare = run(command, cwd=sonde.folder)
    done = sonde(*mode, "-q", "-o", "run.sonde", "--", *command)
    assert done.stdout == bare.stdout == f"{names}\nset\nset\n"
    assert "absent.so" in bare.stderr and done.stderr.startswith(bare.stderr)


def test_threads_and_children_are_sampled(sonde, host, how):
    sonde.record(host, how, "start_thread", "cancel", "notify", "execute")
    profile = Profile(sonde)
    profile.check_seconds(WITHIN_S, early_thread=0.05, plugin_thread=0.1, after_cancel=0.1,
                          plugin_notified=0.1, in_child=0.1)
    assert [row["name"] for row in sonde.view("processes")["rows"]].count("printenv") == 2
    assert "unseen_calls" not in profile.notes


def test_allocations_waits_and_io_are_seen(sonde, hasty_host, how):
    sonde.record(hasty_host, how, "allocate", "wait_and_write",
                 *(["hand_over"] if how == "deep" else []), flags=["--heap"])
    assert heap_of(sonde, "allocate") == [102, 100, 1000000]
    assert heap_of(sonde, "construct")[2] - 777 in range(512)  # the thread's table of TLS
    assert heap_of(sonde, "hand_over") == [50 if how == "deep" else 0, 0, 0]
    assert calls_of(sonde, "usleep") == 3
    assert sum(row["bytes"] for row in sonde.view("io")["rows"]
               if row["path"].endswith("written")) == 12000


def test_every_namespace_that_the_loader_allows(sonde, hasty_host):
    count = int(run([hasty_host, "apart", "fill"]).stdout)
    assert count > 8
    assert int(sonde.record(hasty_host, "apart", "fill", flags=["--heap"]).stdout) == count
    assert heap_of(sonde, "allocate") == [102 * count, 100 * count, 1000000 * count]


def test_a_library_that_is_loaded_again_and_again(sonde, hasty_host, how):
    sonde.record(hasty_host, how, "reload", flags=["--heap"])
    assert heap_of(sonde, "allocate") == [2040, 2000, 20000000]


def test_deep_binding_past_another_allocator_is_named(sonde, compiler, hasty_host):
    allocator = compiler("heap/allocator.c", *LIBRARY)
    sonde.record("env", f"LD_PRELOAD={allocator}", hasty_host, "deep", "bind_names",
                 flags=["--heap"])
    assert "unseen_calls" in Profile(sonde).notes


@pytest.mark.parametrize("scope", ["handle", "next"])
def test_pointers_from_dlsym(sonde, compiler, scope):
    if scope == "next":
        library = compiler("loading/pointers.c", *LIBRARY, "-DLIBRARY")
        done = sonde.record("env", f"LD_PRELOAD={library}", "true", flags=["--heap"])
        assert done.stdout == "wrapped\n"
    else:
        sonde.record(compiler("loading/pointers.c", "-fno-builtin"), flags=["--heap"])
    Profile(sonde).check_seconds(WITHIN_S, found_thread=0.1)
    assert sorted((row["allocated_bytes"], row["leaks"]) for row in sonde.view("heap")["rows"]
                  if row["allocated_bytes"] in (99, 4321)) == [(99, 0), (4321, 1)]
    assert calls_of(sonde, "usleep") == 1


def test_glibcs_own_threads(sonde, compiler):
    sonde.record(compiler("loading/libc_threads.c"))
    profile = Profile(sonde)
    profile.check_seconds(WITHIN_S, on_message=0.05, on_read=0.05, on_address=0.05)
    timers = [row["name"] for row in profile.rows if row["name"].startswith("on_timer_")]
    assert len(timers) > 12 and profile.total(*timers) == approx(0.2, abs=2 * WITHIN_S)
    assert profile.total("pread", "pread64", "read") > 0


def test_threads_of_an_inline_clone(sonde, compiler):
    """They join once main has had its second tick, and they have had one of their own. On a
    crowded core they may get some slices ahead of main."""
    sonde.record(compiler("loading/raw_threads.c", "-fno-stack-protector"))
    profile = Profile(sonde)
    for name in "first_raw", "second_raw":
        assert 0.2 < profile.total(name) < 0.3 + WITHIN_S
    assert sum(row["self_cpu_s"] for row in profile.rows) == approx(profile.cpu_s, rel=0.001)


@pytest.mark.parametrize("flags", [[], ["--heap"]], ids=["plain", "heap"])
@pytest.mark.parametrize("is_apart", [False, True])
def test_dladdr_answers_as_it_does_bare(sonde, compiler, flags, is_apart):
    command = [compiler("loading/addresses.c")]
    if is_apart:
        command.append(compiler("loading/addresses.c", *LIBRARY, "-DLIBRARY"))
    bare = run(command).stdout
    assert bare.count("libc.so.6") == 60
    assert sonde.record(*command, flags=flags).stdout == bare
