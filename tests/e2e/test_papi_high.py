"""PAPI's regions, rates and Fortran calls, and GPTL's events, on counts that are known."""

import json
import os
import random
import re

import pytest
from pytest import approx

from gptl_programs import first_table
from harness import BUILD, PROGRAMS, ROOT, package_flags, run

EINVAL, ENOEVNT, EMISC = -1, -7, -14


class Script:
    def __init__(self, program, folder):
        self.program, self.folder = program, folder

    def __call__(self, steps, **variables):
        """The result of each call; `lines` has the numbers that follow too."""
        done = run([self.program, *(steps.split() if isinstance(steps, str) else steps)],
                   cwd=self.folder, env={"PATH": os.defpath, **variables})
        self.errors = done.stderr
        self.lines = [[float(word) for word in line.split()] for line in done.stdout.splitlines()]
        return [line[0] for line in self.lines]

    def report(self, file="papi_hl_output/rank_000000.json"):
        return json.loads((self.folder / file).read_bytes())

    def regions(self, thread="0"):
        return list(self.report()["threads"][thread]["regions"].values())


@pytest.fixture
def script(compiler, tmp_path):
    return Script(compiler("papi_high/script.c", PROGRAMS / "papi_high" / "stand_in.c", "-rdynamic",
                           f"-I{ROOT}/src", "-Wl,--no-as-needed", *package_flags("sonde-gptl"),
                           *package_flags("sonde"), package="sonde-papi"), tmp_path)


def test_regions_match_a_model(script):
    chance, steps, expected, stack, work = random.Random(4), [], [], [], 0
    while len(steps) < 3000 or stack:
        if len(steps) < 3000 and (not stack or chance.random() < 0.5):
            name, amount = chance.choice("abc"), chance.randrange(1000)
            expected.append([name, str(stack[-1] if stack else -1), work])
            stack.append(len(expected) - 1)
            steps += [f"+{name}", f"w{amount}"]
            work += amount
        else:
            region = expected[stack.pop()]
            region[2:] = [str(6 * (work - region[2])), str(12 * work)]
            steps.append(f"-{region[0]}")
    assert set(script(steps, PAPI_EVENTS=" papi_tot_ins ,, Papi_Fp_Ops = Instant")) == {0}
    assert [[region[key] for key in ("name", "parent_region_id", "PAPI_TOT_INS", "PAPI_FP_OPS")]
            for region in script.regions()] == expected
    assert script.report()["event_definitions"]["PAPI_FP_OPS"] == {
        "component": "perf_event", "type": "instant", "source": "exact"}


def test_a_child_that_ends_first_leaves_the_parent_its_file(script):
    assert set(script("+parent -parent k +both -both")) == {0}
    assert [region["name"] for region in script.regions()] == ["parent", "both"]
    assert len(list((script.folder / "papi_hl_output").iterdir())) == 2


def test_reports_have_a_decimal_point_in_any_locale(compiler, tmp_path):
    (tmp_path / "comma.def").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    run(["localedef", "-c", "-i", "comma.def", "./comma"], None, cwd=tmp_path)
    program = compiler("papi_high/locale.c", *package_flags("sonde-sde"),
                       *package_flags("sonde-gptl"), package="sonde-papi")
    done = run([program], cwd=tmp_path, env={"LOCPATH": str(tmp_path), "LC_NUMERIC": "comma",
                                             "PAPI_EVENTS": "sde:::lib::real"})
    assert done.stdout == "1,5\n"
    assert Script(program, tmp_path).regions()[0]["sde:::lib::real"] == "1.5"
    assert " 1.500 " in (tmp_path / "timing.000000").read_text()


def test_reads_stops_and_threads(script):
    assert script("s +a -a s t +b w1 ?b w2 ?b s w3 -b") == [ENOEVNT, 0, 0, 0] + 2 * [
        0, 0, 0, EMISC, 0]
    for thread in "01":
        assert script.regions(thread)[-1]["PAPI_TOT_CYC"] == {
            "region_value": "24", "read_1": "4", "read_2": "12"}


def test_any_name_gives_valid_json(script):
    names = ['"\\', "a\n\t\x1b", "größe😀", "", "x" * 5000]
    script([sign + name for name in [*names, "\udcff"] for sign in "+-"])
    assert [region["name"] for region in script.regions()] == [*names, "ÿ"]


def test_unknown_event_is_named_and_not_replaced(script):
    assert script("+a -a", PAPI_EVENTS="PAPI_TOT_CYX") == [0, 0]
    assert re.search("PAPI_TOT_CYX.*PAPI_TOT_CYC", script.errors)
    assert list(script.regions()[0]) == ["name", "parent_region_id", "cycles", "real_time_nsec"]


def test_events_keep_their_names_and_times_agree(script):
    script("+a -a", PAPI_EVENTS="perf::TASK-CLOCK,cycles,Page-Faults")
    report, region = script.report(), script.regions()[0]
    assert list(report["event_definitions"]) == ["perf::TASK-CLOCK", "PAPI_TOT_CYC", "page-faults"]
    assert 0.1 < int(region["cycles"]) / int(region["real_time_nsec"]) < 10


def test_unbalanced_regions_leave_no_file(script, tmp_path):
    assert script("-a +a +b -a -b") == [EMISC, 0, 0, EMISC, 0]
    assert '"a" never ended' in script.errors
    assert script("+a -a", PAPI_EVENTS="none") == [0, 0]
    assert not list(tmp_path.iterdir())


def test_no_report_is_lost(script, tmp_path):
    for rank in "010":
        script("+a -a", PMI_RANK=rank, PAPI_OUTPUT_DIRECTORY="x/y")
    assert [len(list(path.iterdir())) for path in sorted(tmp_path.glob("x/y/*"))] == [1, 2]
    script("+a -a k +b -b")
    assert sorted(len(script.report(path)["threads"]["0"]["regions"])
                  for path in tmp_path.glob("papi_hl_output/*")) == [1, 2]
    script("+a -a", PAPI_OUTPUT_DIRECTORY="/dev/null")
    assert "cannot write" in script.errors and '"name":"a"' in script.errors


def test_regions_appear_in_a_recording(script, sonde):
    sonde.record(script.program, *"+outer +inner -inner +inner -inner -outer".split())
    assert [(row["name"], row["calls"]) for row in sonde.view("regions")["rows"]
            if row["name"] in ("outer", "inner")] == [("outer", 1), ("inner", 2)]


def test_rates_cover_the_time_since_the_previous_call(script):
    assert script("S Fx Ix F w5 F w1 F I w2 I E w1 E S") == [ENOEVNT, ENOEVNT, EINVAL] + 8 * [0]
    lines = script.lines[3:]
    assert [line[1] for line in lines] == [0, 60, 12, 0, 12, 0, 12, 0]
    assert lines[1][2] == approx(60e-6 / lines[1][3], rel=1e-3)
    assert (lines[4][2], lines[6][2], lines[6][4]) == (1.5, 3, 4)


@pytest.mark.parametrize("ratio, value", dict(IPC=1.5, CI=4, FPC=3, FPI=2, LSTPI=0.5).items())
def test_gptl_ratio(script, ratio, value):
    assert set(script(f"ogptl_{ratio} i (a w7 )a vGPTL_{ratio}")) == {0}
    assert script.lines[-1][1] == value


def test_gptl_counts_each_thread_and_reports_them(script, tmp_path):
    assert script("o o oGPTL_IPC i t (a w1 (b w2 )b )a w9 (a w1 )a qa p")[:3] == [0, -1, 0]
    assert script.lines[-2] == script.lines[-10] == [0, 0, 16, 24, 0]
    assert first_table(tmp_path)[0][-3:] == ["TOT_CYC", "e6_/_sec", "IPC"]
    text = (tmp_path / "timing.000000").read_text()
    assert re.search(r"^SUM a .* 32 +\S+ 1.50e\+00$", text, re.M) and "(exact)" in text


def test_gptl_gives_no_count_that_is_not_whole(script):
    assert script("o i (a b )a b qa (b w1 )b qb f oGPTL_IPX i qb") == [
        0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, -1]
    assert script.lines[7][2] == 4 and re.search("GPTL_IPX.*GPTL_IPC", script.errors)


@pytest.mark.parametrize("form", [77, 90, 0])
def test_fortran(compiler, tmp_path, form):
    if not (BUILD / "include" / "sonde" / "gptl" / "gptl.mod").exists():
        pytest.skip("sonde was built without a Fortran compiler")
    (tmp_path / "gptlnl").write_text("&gptlnl eventlist='papi_tot_cyc' multiplex=T persec=F /")
    run([compiler("papi_high/calls.F90", f"-DFORM={form}", *package_flags("sonde-gptl"),
                  driver="gfortran", package="sonde-papi")], cwd=tmp_path)
    assert [region["name"] for region in Script(None, tmp_path).regions()] == ["sum"]


def test_fortran_calls_have_four_spellings():
    table = run(["nm", "-D", "--defined-only", BUILD / "lib/sonde/papi/libpapi.so"]).stdout
    names = set(re.findall(r"(?i)papif_\w+", table))
    plain = {name.lower().rstrip("_") for name in names}
    assert len(plain) > 60
    assert names == {form for name in plain for form in (name, f"{name}_", f"{name}__",
                                                         name.upper())}


def test_counter_query_example():
    said = run([BUILD / "examples" / "counter-query"]).stdout
    assert 1 <= int(re.fullmatch(r"sum = 499999500000 .* in (\d+) cycles\n", said)[1]) <= 10**8
