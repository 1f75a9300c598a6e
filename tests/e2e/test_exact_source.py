"""Exact counts through PAPI, GPTL, sonde.h and `sonde record -e`, and the calibrate example."""

import json
import os

import pytest

from harness import ROOT, package_flags, run
from users import User

EXACT = {**os.environ, "SONDE_COUNTER_SOURCE": "exact"}
EACH_ROUND = {
    "PAPI_TOT_INS": 7, "PAPI_FP_OPS": 5, "PAPI_SP_OPS": 4, "PAPI_DP_OPS": 1, "PAPI_FP_INS": 2,
    "PAPI_FMA_INS": 0, "PAPI_VEC_INS": 1, "PAPI_VEC_SP": 1, "PAPI_VEC_DP": 0, "PAPI_LD_INS": 1,
    "PAPI_SR_INS": 1, "PAPI_LST_INS": 2, "PAPI_BR_INS": 2, "PAPI_BR_CN": 1, "PAPI_BR_UCN": 1,
    "PAPI_BR_TKN": 1, "PAPI_BR_NTK": 0, "jumps": 1, "calls": 0, "returns": 0,
    "indirect-branches": 0, "loaded-bytes": 8, "stored-bytes": 4, "flops-half": 0, "flops-x87": 0,
    "flops-single-scalar": 0, "flops-single-128": 4, "flops-single-256": 0, "flops-single-512": 0,
    "flops-double-scalar": 1, "flops-double-128": 0, "flops-double-256": 0, "flops-double-512": 0,
}


@pytest.fixture(scope="module")
def program(compiler):
    flags = [flag for name in ("sonde", "sonde-papi", "sonde-gptl", "sonde-sde")
             for flag in package_flags(name)]
    # Lazy binding would be the program's own work, and counted.
    return compiler("exact_source_x86_64.c", "-Wl,-z,now", *flags)


@pytest.fixture
def case(program, tmp_path):
    return lambda *words, **more: run([program, *words], env={**EXACT, **more}, cwd=tmp_path)


def numbers(done):
    return [int(word) for word in done.stdout.split()]


def test_every_event_counts_a_known_loop(case):
    counted = numbers(case("rounds", ",".join(EACH_ROUND)))
    assert dict(zip(EACH_ROUND, counted)) == {name: 1000 * n for name, n in EACH_ROUND.items()}


@pytest.mark.parametrize("recorded", [False, True])
def test_own_instructions_are_never_counted(case, sonde, program, recorded):
    words = ["own-code", "returns,PAPI_BR_CN,PAPI_FP_OPS,calls,PAPI_TOT_INS"]
    counted = numbers(sonde.record(program, *words, flags=["-e", "loads"], env=EXACT) if recorded
                      else case(*words))
    assert counted[:4] == [0, 0, 0, 1] and counted[4] < 8
    assert counted[5:9] == [0, 0, 0, 11] and counted[9] < 80


def test_libc_is_not_counted_after_it_has_called_sonde_back(case):
    assert numbers(case("own-callbacks", "PAPI_BR_CN")) == [0]


@pytest.mark.parametrize("recorded", [False, True])
def test_a_child_counts_though_the_loaders_lock_was_held_at_the_fork(sonde, compiler, recorded):
    flags = [flag for name in ("sonde", "sonde-papi", "sonde-sde") for flag in package_flags(name)]
    program = compiler("exact/loader_held.c", "-D_GNU_SOURCE", "-DWITH_PAPI", *flags)
    done = sonde.record(program, flags=["-e", "flops"]) if recorded else run([program], env=EXACT)
    assert done.stdout == "1000\n"


def test_a_child_that_cannot_load_the_plugin_says_so(compiler):
    program = compiler("exact/loader_held.c", "-D_GNU_SOURCE", package="sonde")
    assert "forked while" in run([program], env=EXACT).stdout


def test_lists_nest_and_threads_count_apart(case):
    assert case("nested", "flops").stdout == "No such process"


def test_rates_gptl_and_the_high_level(case, tmp_path):
    done = case("interfaces", PAPI_EVENTS="PAPI_SP_OPS")
    assert numbers(done) == [0, 500, 20]
    [file] = (tmp_path / "papi_hl_output").iterdir()
    assert json.loads(file.read_text())["threads"]["0"]["regions"]["0"]["PAPI_SP_OPS"] == "12"


def test_overflow_names_the_programs_code_and_changes_no_count(case):
    case("overflow", "PAPI_FP_OPS")


def test_an_open_set_translates_nothing(case):
    case("only-open", "PAPI_FP_OPS,PAPI_TOT_INS")


def test_estimated_cycles_say_when_they_are_perturbed(case):
    done = case("label", "PAPI_FP_OPS", SONDE_COUNTER_SOURCE="estimate")
    assert done.stdout.split() == ["estimate", "perturbed"]


def test_an_incomplete_count_is_an_error_with_its_cause(case):
    assert case("take-gs", "PAPI_FP_OPS").stderr.count("uses the %gs register") == 2


def test_a_recorded_incomplete_count_is_marked(sonde, program):
    assert "uses the %gs register" in " ".join(
        sonde.record(program, "take-gs", flags=["-e", "flops"]).stderr.split())
    [row] = sonde.view("counters")["rows"]
    assert row["incomplete"] or row["value"] is None


def test_record_counts_threads_children_and_regions(sonde, program):
    sonde.record(program, "family", program, flags=["-e", "flops,task-clock"], env=EXACT)
    outer = 40000000 + 3 * 1000 + 4 * 10
    flops, clock = sonde.view("counters")["rows"]
    assert (flops["value"], flops["incomplete"]) == (5 * (outer + 200 + 30 + 7), False)
    assert (flops["source"], clock["source"]) == ("exact", "perturbed")
    regions = sonde.view("regions")
    assert [row["flops"] for row in regions["rows"] if row["flops"]] == [5 * outer, 5 * 40]
    assert regions["sources"]["total_wall_s"] == "perturbed"
    functions = sonde.view()
    assert functions["sources"]["self_percent"] == "perturbed"
    sampled = {row["name"] for row in functions["rows"]}
    assert {"work", "main"} <= sampled and "[generated code]" not in sampled


@pytest.mark.parametrize("way, is_whole", [
    ("timer", True), ("vfork", True), ("writable-libc", True), ("raw-thread", False),
    ("raw-fork", False)])
def test_work_that_passes_the_wrappers_is_counted_or_marked(sonde, compiler, way, is_whole):
    sonde.record(compiler("exact/side_doors_x86_64.c", "-D_GNU_SOURCE"), way,
                 flags=["-e", "flops"], prefix=["timeout", "-sKILL", "60"])
    [row] = sonde.view("counters")["rows"]
    assert (row["value"], row["incomplete"]) == ((1000, False) if is_whole else (0, True))


def test_a_counted_program_keeps_its_environment_name_and_children(sonde):
    script = "env | sort; sed --no-such-flag 2>&1; exec printenv PATH"
    counted = sonde.record("sh", "-c", script, flags=["-e", "flops"])
    assert counted.stdout == run(["sh", "-c", script], cwd=sonde.folder).stdout
    assert not sonde.view("counters")["rows"][0]["incomplete"]


def test_ended_threads_give_their_counters_back(sonde, program):
    assert numbers(sonde.record(program, "many-threads", flags=["-e", "flops"]))[0] < 200
    assert sonde.view("counters")["rows"][0]["value"] == 101 * 55


def test_a_plain_recording_is_not_perturbed(sonde, program):
    sonde.record(program, "only-open", "PAPI_FP_OPS")
    assert "perturbed" not in sonde.view()["sources"].values()


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O3", "-O3 -march=native"])
def test_calibrate_differs_by_0_on_every_row(public, compiler, flags):
    user = User("ordinary", public, compiler)
    program = user.take(compiler(ROOT / "examples" / "calibrate.c", *flags.split(),
                                 *package_flags("sonde-papi", public / "tree")))
    sizes = [*range(1, 101), *range(150, 501, 50)]
    # Unoptimised, the matrix products would take most of this file's time.
    kernels, powers = ("-iv", [1, 2]) if flags == "-O0" else ("-ivm", [1, 2, 3])
    for precision in ([], ["-d"]):
        done = user.bare(user.take(compiler("without_perf.c")), program, kernels, *precision)
        rows = [line.split() for line in done.stdout.splitlines() if line[:8].strip().isdigit()]
        assert rows == [[str(n), str(2 * n**power), str(2 * n**power), "0", "0.0000"]
                        for power in powers for n in sizes]


def test_calibrate_fails_for_a_wrong_count_or_event(compiler):
    program = compiler(ROOT / "examples" / "calibrate.c", package="sonde-papi")
    assert "failure\n" in run([program, "-i", "-e", "PAPI_DP_OPS"], status=1).stdout
    assert "failure\n" in run([program, "-if", "-e", "PAPI_DP_OPS"]).stdout
    assert "PAPI_FP_OPS?" in run([program, "-e", "PAPI_FP_OPZ"], status=1).stderr
    assert "usage" in run([program, "-x"], status=2).stderr
