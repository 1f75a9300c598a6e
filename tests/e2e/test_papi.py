"""PAPI's low-level interface, through programs built as users build them."""

import os
import random
import subprocess

import pytest

from harness import package_flags, run
from papi_model import (ECNFLCT, EINVAL, EISRUN, EMISC, ENOCMP, ENOEVNT, ENOEVST,
                        ENOINIT, ENOSUPP, ENOTRUN, FORCE_SW, KERNEL_EVENTS, MISSING, OK,
                        OWN_EVENTS, Anything, Model)

A, B, _ = OWN_EVENTS
CLOCK, FAULTS = KERNEL_EVENTS
NEW = "init; create -1"
FILLED = f"{NEW}; add 0 {A}"
RUNS = f"{FILLED}; start"
COUNTED = f"{FILLED}; bump 0 - 100; start; bump 0 - 5"

# Calls that succeed, then one more, and its result and values.
RULES = [
    ("init", [7 << 24]),
    ("init 1", [EINVAL]),
    ("initialized", [0]),
    ("init; init; initialized", [1]),
    ("create -1", [ENOINIT]),
    ("init; create 0", [EINVAL]),
    (NEW, [OK, 0]),
    *((f"init; {call} 3 {A}", [ENOEVST]) for call in ("add", "start", "read", "state", "destroy")),
    (f"{NEW}; destroy; start", [ENOEVST]),
    (f"{RUNS}; shutdown; init; read", [ENOEVST]),
    (f"{RUNS}; shutdown; {RUNS}", [OK]),
    *((f"{NEW}; {call}", [ENOCMP]) for call in ("start", "stop", "read", "multiplex")),
    (f"{NEW}; assign 0 perf_event; start", [EINVAL]),
    (f"{FILLED}; add 0 {CLOCK}", [EINVAL]),
    (f"{NEW}; assign 0 sde; assign 0 sde", [EINVAL]),
    (f"{FILLED}; remove 0 {B}", [EINVAL]),
    (f"{RUNS}; start", [EISRUN]),
    (f"{RUNS}; create -1; add 1 {B}; start 1", [EISRUN]),
    (f"{RUNS}; create -1; add 1 {CLOCK}; start 1", [OK]),
    *((f"{RUNS}; {call} 0 {A} 5", [EISRUN])
      for call in ("add", "remove", "overflow", "cleanup", "destroy", "unregister")),
    (f"{FILLED}; stop", [ENOTRUN]),
    (f"{FILLED}; add 0 {A}", [ECNFLCT]),
    (f"{NEW}; add 0 {MISSING}", [ENOEVNT]),
    (f"init; code 0 {MISSING}", [OK, 0x8000001f - 2**32]),
    ("init; code 0 papi_tot_cyc", [OK, 0x8000003b - 2**32]),
    ("init; code 0 PAPI_TOT_CYCLES", [ENOEVNT]),
    (f"{NEW}; add 0 perf_event:::{CLOCK}", [OK]),
    (f"{FILLED}; destroy", [EINVAL]),
    (f"{FILLED}; cleanup; destroy", [OK, -1]),
    (f"{NEW}; add_all 0 {CLOCK},{FAULTS},{MISSING}", [2]),
    (f"{NEW}; add_all 0 {MISSING},{CLOCK}", [ENOEVNT]),
    (f"{NEW}; add_all 0 {A},{B}; remove_all 0 {B},{A}; size", [0]),
    (f"{COUNTED}; read; read", [OK, 5]),
    (f"{COUNTED}; accum 0 - 30", [OK, 35]),
    (f"{COUNTED}; accum; bump 0 - 2; read", [OK, 2]),
    (f"{COUNTED}; stop_to_null; bump 0 - 2; read", [OK, 5]),
    (f"{COUNTED}; stop; start; read", [OK, 0]),
    (f"{NEW}; add 0 {FAULTS}; start; write 0 - 500; stop", [OK, pytest.approx(510, abs=10)]),
    ("thread_init", [ENOINIT]),
    ("init; thread_init; thread_init; initialized", [5]),
    ("init; unregister; unregister", [EMISC]),
    (f"{FILLED}; overflow 0 {B} 5", [ENOEVNT]),
    (f"{FILLED}; overflow 0 {A} -1", [EINVAL]),
    (f"{FILLED}; overflow_to_null 0 {A} 5", [EINVAL]),
    (f"{FILLED}; add 0 {B}; overflow 0 {A} 5; overflow 0 {B} 5 {FORCE_SW}", [ECNFLCT]),
    (f"{FILLED}; overflow 0 {A} 5; state", [OK, 0x11]),
    (f"{FILLED}; overflow 0 {A} 5; overflow_to_null 0 {A} 0; state", [OK, 0x01]),
    (f"{NEW}; assign 0 perf_event; multiplex; add 0 {CLOCK}; start; state", [OK, 0x42]),
    (f"{NEW}; add 0 PAPI_TOT_CYC; start; stop", [OK, Anything()]),
    (f"{FILLED}; attach", [ENOSUPP]),
    ("init; granularity 8", [ENOSUPP]),
    (f"disable 0 sde; {FILLED}", [ENOEVNT]),
    *((f"has_text {code}", [int(-27 <= code <= 0)]) for code in (1, 0, -27, -28)),
]


@pytest.fixture
def script(compiler):
    program = compiler("papi/script.c", *package_flags("sonde-sde"), package="sonde-papi")
    return lambda lines, **options: run([program], input=lines.replace("; ", "\n"), **options)


@pytest.fixture
def work(user, compiler, public):
    program = user.take(compiler("papi/work.c", *package_flags("sonde-papi", public / "tree")))
    return lambda name: user.bare(program, name).stdout


def numbers(text):
    return [int(word) for word in text.split()]


def test_state_rules(script):
    for lines, expected in RULES:
        *earlier, last = map(numbers, script(lines).stdout.splitlines())
        assert last == expected, lines
        assert all(answer[0] >= 0 for answer in earlier), lines


def random_call(chance):
    weights = {"create": 1, "destroy": 1, "cleanup": 1, "assign": 1, "add": 6, "remove": 2,
               "multiplex": 1, "overflow": 2, "state": 1, "start": 4, "stop": 3, "read": 3,
               "reset": 1, "accum": 2, "bump": 8}
    call, = chance.choices(list(weights), list(weights.values()))
    handle = chance.choice([-1, 0] if call == "create" else [0, 1, 2])
    events = ["sde", "perf_event"] if call == "assign" else [*OWN_EVENTS, *KERNEL_EVENTS, MISSING]
    number = chance.choice([-1, 0, 10**9] if call == "overflow" else range(100))
    return call, handle, chance.choice(events), number, chance.choice([0, FORCE_SW])


@pytest.mark.parametrize("seed", range(5))
def test_random_calls_agree_with_the_model(script, seed):
    chance, model = random.Random(seed), Model()
    calls = [random_call(chance) for _ in range(3000)]
    lines = ["init", *(" ".join(map(str, call)) for call in calls)]
    answers = script("\n".join(lines)).stdout.splitlines()[1:]
    for index, (call, answer) in enumerate(zip(calls, answers, strict=True)):
        assert numbers(answer) == model.answer(*call), lines[max(0, index - 20):index + 2]


def test_errors_name_their_cause(script):
    said = script(f"{NEW}; add 0 page-fault; perror 0 adding").stderr
    assert said.startswith("adding: ") and "page-fault:" in said and "page-faults" in said
    assert MISSING in script(f"{NEW}; debug 1; add 0 {MISSING}").stderr
    assert script("init; debug 2; start 4; init", status=-ENOEVST).stdout.count("\n") == 2


def test_each_thread_counts_itself(work):
    turns, threads, *faults = numbers(work("threads"))
    assert (turns, threads) == (40000, 5)
    assert sorted(faults) == pytest.approx([1010, 2010, 3010, 4010], abs=10)


def test_a_child_counts_itself(work):
    assert numbers(work("fork")) == pytest.approx([3030, 1030], abs=30)


@pytest.mark.accuracy
@pytest.mark.parametrize("kind", ["overflow", "polled-overflow"])
def test_handler_runs_at_each_threshold(work, kind):
    nanoseconds, overflows, strays = numbers(work(kind))
    assert nanoseconds >= 200e6
    assert 0.5 * nanoseconds / 20e6 <= overflows <= nanoseconds / 20e6
    assert strays == 0


@pytest.mark.parametrize("how", ["handle", "block", "ignore", "reset", "cancel"])
@pytest.mark.parametrize("event", ["page-faults", "flops"])
def test_overflow_leaves_the_program_its_signals_and_its_exec(sonde, compiler, event, how):
    command = [compiler("papi/own_signals.c", package="sonde-papi"), how, event]
    has_perf = run([compiler("perf_opens.c")], status=None).returncode == 0
    for done in run(command), sonde.record(*command, flags=["-q"]):
        calls, strays = numbers(done.stdout)
        assert strays == 0
        # The program's other work makes fewer than 200 faults. One poll makes up for many.
        assert (20 if has_perf and event == "page-faults" else 1) <= calls <= 22


@pytest.mark.parametrize("kind", ["presets", "natives"])
def test_listed_events_really_count(work, kind):
    rows = [line.split("\t") for line in work(kind).splitlines()]
    for name, listed, queried, counts, note in rows:
        assert listed == queried == counts, name
        assert note.startswith("source: " if counts == "1" else f"{name}: ")
    counting = {row[0] for row in rows if row[1] == "1"}
    if kind == "presets":
        assert len(rows) == 108 and "PAPI_TOT_CYC" in counting
    else:
        assert len(rows) == len(counting) and "page-faults" in counting


def test_clocks_memory_and_layout(compiler):
    said = run([compiler("papi/work.c", package="sonde-papi"), "facts"]).stdout
    real, cpu, peak, cpus, is_in_text, *sizes = numbers(said)
    assert cpu < 50_000 < 100_000 <= real < 60_000_000
    assert peak == pytest.approx(10 * os.sysconf("SC_PAGE_SIZE"), rel=0.1)
    assert (cpus, is_in_text, sizes) == (os.cpu_count(), 1, [6680, 2272])


def test_memory_is_known_after_the_first_thread_has_ended(compiler):
    assert int(run([compiler("papi/orphan.c", package="sonde-papi")]).stdout) > 100


@pytest.mark.accuracy
@pytest.mark.parametrize("library", ["sonde", "system"])
def test_a_papi_program_records(sonde, compiler, library):
    if library == "sonde":
        program, work = compiler("papi/work.c", package="sonde-papi"), "overflow"
    elif subprocess.call(["pkg-config", "--exists", "papi"]) == 0:
        program, work = compiler("papi/work.c", "-lpapi"), "spin"
    else:
        pytest.skip("needs libpapi-dev")
    sonde.record(program, work)
    assert "spin" in sonde("report", "run.sonde", "--view", "functions").stdout
