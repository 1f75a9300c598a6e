"""Every mode at once, at ten times the default rate, around each of the awkward programs.

Each seed is one round, and chooses the MPI, the launch, the trigger, the events and the raw cap.
`scripts/stress` runs many rounds."""

import json
import shlex
from dataclasses import dataclass

import pytest
from pytest import approx

from harness import PROGRAMS, package_flags, run
from jobs import raw_place_fixture  # noqa: F401
from mpis import MPIS, Mpi
from seeds import HASTE, chance_fixture  # noqa: F401

WRAPPED = ["main", "pthread_create", "nanosleep", "clock_gettime"]
EVENTS = "page-faults,context-switches,cycles,read-bytes,peak-memory,sde:::stress::steps"
EXACT_EVENTS = "flops,instructions"
VIEWS = ["lines", "calltree", "findings", "waits", "io", "heaptree", "traffic", "processes"]
EXPORTS = ["html", "perfetto", "pprof", "folded"]

# A rank leaves its output and status in files, so the launcher sees nothing amiss.
# MPI's own handlers of a crash would print addresses. UCX's hook on madvise takes a spin lock, on
# which thousands of threads that end together can spin for minutes.
RANK = ('ulimit -c 0; export UCX_HANDLE_ERRORS=none UCX_MEM_EVENTS=no OMPI_MCA_opal_signal=; '
        'name=$0.${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}; '
        '(exec "$@" >$name.out 2>$name.err); echo $? >$name.status')


@dataclass
class Case:
    source: str
    arguments: tuple = ()
    mpi: str = "around"  # "before" where main never returns, or closes MPI's descriptors
    haste: int = HASTE
    same_stderr: bool = True


CASES = {
    "blocked_signals": Case("blocked_signals.c"),
    "closes_fds": Case("closes_fds.c", mpi="before"),
    "coroutines": Case("coroutines.c"),
    "deep_recursion": Case("deep_recursion.c"),
    "dlopen_churn": Case("dlopen_churn.c"),
    "eintr": Case("eintr.c"),
    "exceptions": Case("exceptions.cpp"),
    "fork_exec": Case("fork_exec.c", mpi="before"),
    "kernel_time": Case("kernel_time.c"),
    "killed": Case("killed.c", mpi="before"),
    "known_split": Case("known_split.c"),
    "live_threads": Case("live_threads.c"),
    "lock_wait": Case("lock_wait.c"),
    "own_sigprof": Case("own_sigprof.c", haste=1, same_stderr=False),
    "periodic": Case("periodic.c"),
    "plugin_reuse": Case("plugin_reuse.c", same_stderr=False),
    "short_threads": Case("short_threads.c", (8000 // HASTE,), same_stderr=False),
}


def build(mpi, case):
    wrapper = mpi.compile("stress/every_mode.c", "-c", *package_flags("sonde"), name="wrapper.o")
    return mpi.compile(case.source, wrapper, *(f"-Wl,--wrap={name}" for name in WRAPPED),
                       "-rdynamic", package="sonde")


def arguments_for(name, compiler, chance):
    if name == "killed":
        return [chance.choice(["SIGKILL", "SIGSEGV", "abort", "_exit"])]
    if name == "plugin_reuse":
        return [compiler("plugin_reuse.c", "-shared", "-fPIC", f"-DPLUGIN_{letter}",
                         "-Wl,--wrap=clock_gettime", name=f"plugin_{letter}.so")
                for letter in "AB"]
    return list(CASES[name].arguments)


def outcome(stem, case):
    kinds = ["status", "out", *(["err"] if case.same_stderr else [])]
    return [stem.with_name(f"{stem.name}.{kind}").read_text() for kind in kinds]


@pytest.fixture(scope="session")
def bare(tmp_path_factory):
    """What a command does without sonde, or MPI."""
    known = {}

    def outcome_of(command, case):
        key = (case.source, *command[1:])
        if key not in known:
            folder = tmp_path_factory.mktemp("bare")
            run(["env", f"STRESS_HASTE={case.haste}", "sh", "-c", RANK, "bare", *command],
                cwd=folder)
            known[key] = outcome(folder / "bare.0", case)
        return known[key]

    return outcome_of


def check_adds_up(sonde):
    functions, threads = sonde.view("functions"), sonde.view("threads")
    summary = functions["summary"]
    assert sum(row["self_cpu_s"] for row in functions["rows"]) == approx(summary["cpu_s"], rel=1e-3)
    assert sum(row["percent"] for row in threads["rows"]) == approx(100, abs=0.5)
    assert 0 < summary["attributed_cpu_s"] <= 1.02 * summary["cpu_s"]
    parts = ["user_wall_s", "kernel_wall_s", "spinning_s", "blocked_s", "queued_s"]
    assert sum(summary[part] for part in parts) == approx(summary["thread_wall_s"], rel=1e-3)
    return summary


def row_of(view, **wanted):
    (row,) = [row for row in view["rows"] if wanted.items() <= row.items()]
    return row


def check_known_answers(sonde, ranks, is_exact):
    """Those that tests/programs/stress/every_mode.c states."""
    known = row_of(sonde.view("regions", "--rank", "0"), name="known")
    assert (known["calls"], known["sde:::stress::steps"]) == (1, 7)
    assert not is_exact or known["flops"] == 1000
    leak = row_of(sonde.view("heap"), name="known_work")
    assert (leak["leaks"], leak["leaked_bytes"]) == (ranks, 12345 * ranks)
    calls = row_of(sonde.view("mpi"), call="MPI_Allreduce", caller="known_traffic")
    assert (calls["calls"], calls["message_bytes"]) == (5 * ranks, 20 * ranks)
    row_of(sonde.view("counters"), event="cycles")


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=pytest.mark.xdist_group(f"stress_{name}")) for name in CASES])
def test_every_mode_together(sonde, compiler, bare, raw_place, chance, name):
    case, mpi = CASES[name], Mpi(chance.choice(MPIS), compiler)
    command = [build(mpi, case), *arguments_for(name, compiler, chance)]
    ranks, is_inside = chance.choice([1, 1, 1, 2]), chance.random() < 0.85
    is_exact, is_capped = chance.random() < 0.5, chance.random() < 0.15
    record = [*chance.choice([[], [], [compiler("without_perf.c")]]), sonde.path, "record", "-q",
              "-o", "run.sonde", "-F", "5000", "--heap", "--trace", "-e", EVENTS,
              *(["-e", EXACT_EVENTS] if is_exact else []),
              *(["--max-raw", "1M"] if is_capped else []), "--"]
    rank = ["sh", "-c", RANK, "rank"]
    words = ["env", f"STRESS_HASTE={case.haste}", f"STRESS_MPI={case.mpi}",
             *([*mpi.launcher(ranks), *rank, *record] if is_inside
               else [*record, *mpi.launcher(ranks), *rank]), *command]
    print(shlex.join(map(str, words)))
    run(words, cwd=sonde.folder, timeout=180)

    for number in range(ranks):
        assert outcome(sonde.folder / f"rank.{number}", case) == bare(command, case)
    assert not list(raw_place.iterdir())
    assert [path.name for path in sonde.folder.glob("[!r]*")] == []
    summary = check_adds_up(sonde)
    assert is_capped or not {"no_space", "totals"} & set(summary["dropped"])
    if not is_capped:
        assert summary["ranks"] == ranks
        check_known_answers(sonde, ranks, is_exact)
    json.loads(sonde("report", "run.sonde", "--format", "json", "--limit", "20",
                     "--view", chance.choice(VIEWS)).stdout)
    for kind in EXPORTS:
        sonde("export", "run.sonde", "--format", kind, "-o", f"run.{kind}")
        assert (sonde.folder / f"run.{kind}").stat().st_size > 0


def test_no_program_of_test_programs_is_left_out():
    listed = (PROGRAMS.parent / "e2e" / "test_programs.py").read_text()
    sources = {path.name for path in PROGRAMS.iterdir() if f'record("{path.name}"' in listed}
    assert sources == {case.source for case in CASES.values()}
