"""rocprofiler-systems' command lines, settings and files, ROCTx and the older user API."""

import json
import os
import re
from collections import Counter

import pytest

from harness import BUILD, package_flags, run
from perfetto import Trace
from profiles import Profile

COLUMNS = "LABEL,COUNT,DEPTH,METRIC,UNITS,SUM,MEAN,MIN,MAX,VAR,STDDEV,% SELF".split(",")
PLAIN_NAMES = {"OUTPUT_PATH": "out", "TIME_OUTPUT": "off", "USE_PID": "off"}
SAMPLED = ["sampling_cpu_clock", "sampling_percent", "sampling_wall_clock"]


def environment(folder, **settings):
    kept = {name: value for name, value in os.environ.items() if "ROCPROFSYS_" not in name}
    return {**kept, "HOME": str(folder),
            **{f"ROCPROFSYS_{name}": value for name, value in settings.items()}}


@pytest.fixture
def launch(sonde):
    """Runs rocprof-sys-run into out/, with file names that have no time or pid."""
    def launch(*words, status=0, command="rocprof-sys-run", prefix=(), **settings):
        return sonde(command, *words, status=status, prefix=prefix,
                     env=environment(sonde.folder, **{**PLAIN_NAMES, **settings}))
    return launch


@pytest.fixture
def out(sonde):
    return sonde.folder / "out"


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def settings_in(folder):
    metadata = json.loads((folder / "metadata.json").read_text())["rocprofiler-systems"]["metadata"]
    return {name.removeprefix("ROCPROFSYS_"): setting["value"]
            for name, setting in metadata["settings"].items()}


def table(path):
    """The rows of a text profile, which must agree with the JSON beside it."""
    lines = [line for line in path.read_text().splitlines() if not line.startswith("|-")][1:]
    head, *rows = [[cell.strip() for cell in line[1:-1].rsplit("|", 11)] for line in lines]
    assert head == COLUMNS
    rows = [dict(zip(COLUMNS, row)) for row in rows]
    [metric] = json.loads(path.with_suffix(".json").read_text())["timemory"].values()
    assert len(metric["ranks"][0]["graph"]) == len(rows)
    for row, node in zip(rows, metric["ranks"][0]["graph"]):
        row["name"] = re.fullmatch(r"(?:\|\d+)+>>> +(?:\|_)?([^|]+)", row["LABEL"])[1]
        assert (int(row["COUNT"]), int(row["DEPTH"])) == (node["entry"]["laps"], node["depth"])
        assert float(row["SUM"]) == pytest.approx(node["entry"]["repr_data"], abs=1e-6)
        assert float(row["MIN"]) <= float(row["MEAN"]) <= float(row["MAX"])
    return rows


def self_times(rows):
    times = Counter()
    for row in rows:
        times[row["name"]] += float(row["SUM"]) * float(row["% SELF"]) / 100
    return times


@pytest.fixture
def annotated(compiler):
    return compiler("roctx.c", *package_flags("sonde-rocprof-sys-user"), package="sonde-roctx")


@pytest.fixture
def recipe(sonde):
    """The folder that the thread-limit recipe makes, typed as it is for rocprofiler-systems."""
    (sonde.folder / "thread-limit").symlink_to(BUILD / "examples" / "thread-limit")
    script = 'eval "$("$0" env)"; rocprof-sys-run -- ./thread-limit 30 4 500'
    done = run(["sh", "-c", script, sonde.path], cwd=sonde.folder, env=environment(
        sonde.folder, TRACE="true", PROFILE="true", USE_SAMPLING="ON", SAMPLING_FREQ="50"))
    assert "in each of 500 threads" in done.stdout and "not supported" not in done.stderr
    [folder] = (sonde.folder / "rocprofsys-thread-limit-output").iterdir()
    return folder


@pytest.mark.accuracy
def test_thread_limit_recipe(recipe):
    assert re.fullmatch(r"\d{4}-\d\d-\d\d_\d\d\.\d\d", recipe.name)
    [pid] = {re.search(r"-(\d+)\.", name)[1] for name in files(recipe)}
    assert [name.replace(f"-{pid}", "") for name in files(recipe)] == [
        "metadata.json", "perfetto-trace.proto",
        *(f"{name}.{kind}" for name in SAMPLED for kind in ("json", "txt")),
        "thread-limit.sonde", "wall_clock.json", "wall_clock.txt"]
    assert len(table(recipe / f"wall_clock-{pid}.txt")) == 501
    times = self_times(table(recipe / f"sampling_cpu_clock-{pid}.txt"))
    assert times.most_common(1)[0][0] == "fibonacci"
    with Trace(recipe / f"perfetto-trace-{pid}.proto") as trace:
        assert trace.problems() == {}
        assert trace.value("select count(*) from thread where tid > 0") == 501


def test_annotations_need_no_launcher(annotated):
    assert run([annotated]).stderr == ""


def test_ranges_and_marks_in_the_profile_and_the_trace(launch, annotated, out):
    launch("-PT", "--", annotated)
    rows = table(out / "wall_clock.txt")
    assert sorted((row["name"], int(row["DEPTH"]), int(row["COUNT"])) for row in rows) == sorted([
        ("roctx", 0, 1), ("outer", 1, 1), (r"a\x7cb\n", 2, 3), ("start_thread", 0, 1),
        ("other", 1, 1), *(("deep", depth, 1) for depth in range(1, 41))])
    with Trace(out / "perfetto-trace.proto") as trace:
        assert trace.problems() == {}
        counts = dict(trace.query("select name, count(*) from slice group by name"))
        assert [counts[name] for name in ("outer", "mark", "span", "other", "deep")] == [
            1, 1, 1, 1, 40]
        assert not [name for name in counts if name.startswith("hidden")]
        assert trace.value("select dur from slice where name = 'span'") >= 60e6
        assert trace.value("select count(*) from thread where name = 'helper'") == 1


@pytest.mark.accuracy
def test_paused_time_is_one_row_and_in_no_function(sonde, launch, annotated, out):
    launch("-F", "-f", 1000, "--", annotated, command="rocprof-sys-sample")
    times = self_times(table(out / "sampling_cpu_clock.txt"))
    assert [times["shown"], times["other_shown"]] == pytest.approx([0.06] * 2, abs=0.025)
    assert times["hidden"] == times["[paused]"] == 0
    (out / "roctx.sonde").rename(sonde.folder / "run.sonde")
    assert Profile(sonde).own("[paused]") == pytest.approx(0.12, abs=0.03)
    [deep] = [row for row in table(out / "wall_clock.txt") if row["name"] == "deep"]
    assert deep["COUNT"] == "40" and deep["SUM"] == deep["MAX"]
    shares = self_times(table(out / "sampling_percent.txt"))
    assert sum(shares.values()) == pytest.approx(200, abs=2)


@pytest.mark.accuracy
@pytest.mark.parametrize("flags, sampled, ranges", [
    (["-w", "0.65", "-d", "0.1"], {"middle"}, {"middle"}),
    (["--sampling-duration=0.35", "--trace-wait", "1.1"], {"early"}, {"late"}),
])
def test_delays_and_durations(launch, compiler, out, flags, sampled, ranges):
    launch("-SP", *flags, "--", compiler("phases.c", package="sonde-roctx"))
    for name, expected in ("sampling_cpu_clock", sampled), ("wall_clock", ranges):
        names = {row["name"] for row in table(out / f"{name}.txt")}
        assert names & {"early", "middle", "late"} == expected


def test_wall_time_has_waits_and_cpu_time_has_none(launch, out):
    launch("-FS", "--", "sleep", "0.3")
    wall, cpu = (self_times(table(out / f"sampling_{kind}_clock.txt")) for kind in ("wall", "cpu"))
    [(name, seconds)] = wall.most_common(1)
    assert "sleep" in name and seconds > 0.25 > sum(cpu.values())
    [life] = table(out / "wall_clock.txt")
    assert sum(wall.values()) == pytest.approx(float(life["SUM"]), rel=0.1)


@pytest.mark.parametrize("flags, settings, expected", [
    ([], {}, ["perfetto-trace.proto"]),
    (["-P"], {}, ["wall_clock.json", "wall_clock.txt"]),
    ([], {"USE_PERFETTO": "No", "JSON_OUTPUT": "f"}, ["wall_clock.txt"]),
    (["--trace=false", "--profile", "off"], {"TRACE": "1"}, []),
    (["-S", "realtime", "--profile-format", "json"], {},
     [f"{name}.json" for name in [*SAMPLED, "wall_clock"]]),
    (["--output-format", "pftrace,text"], {}, ["perfetto-trace.pftrace", "wall_clock.txt"]),
    (["--preset=profile-only", "--profile-format", "console"], {}, []),
    (["--trace-file", "sub/t.proto"], {}, ["sub/t.proto"]),
])
def test_which_files_are_written(launch, out, flags, settings, expected):
    done = launch(*flags, "--", "true", **settings)
    assert files(out) == sorted([*expected, "metadata.json", "true.sonde"])
    assert ("% SELF" in done.stdout) == ("console" in flags)


def test_paths_are_expanded(sonde, launch):
    launch("-P", "-o", "%tag%/%argt%/5%", "%rank%of%size%-%job%-%env{ROCPROFSYS_USE_PID}%-%no%-",
           "--", "/bin/echo", "../a b", "c", prefix=["env", "SLURM_JOB_ID=7"])
    assert "echo/echo_.._a_b_c/5%/0of1-7-off-%no%-wall_clock.txt" in files(sonde.folder)


def test_the_program_keeps_its_arguments_and_status(sonde, launch):
    launch("--", "no-such-program", status=127)
    assert not list(sonde.folder.iterdir())
    done = launch("-v", "-1", "-P", "sh", "-c", 'echo "$@"; exit 3', "-", "-T", status=3)
    assert (done.stdout, done.stderr) == ("-T\n", "")


def test_each_rank_has_its_files_and_the_job_one_result(launch, mpi, out):
    launch("-PT", "--", "true", prefix=mpi.launcher(2))
    assert files(out) == [
        "metadata-0.json", "metadata-1.json", "perfetto-trace-0.proto", "true.sonde",
        "wall_clock-0.json", "wall_clock-0.txt", "wall_clock-1.json", "wall_clock-1.txt"]
    assert table(out / "wall_clock-1.txt")[0]["LABEL"] == "|1|0>>> true"


def test_ranks_that_start_at_different_times_share_a_folder(launch, mpi, out):
    one_is_late = ["sh", "-c", '[ "${OMPI_COMM_WORLD_RANK-$PMI_RANK}" = 0 ] && sleep 1; "$@"', "sh"]
    launch("--", "true", prefix=[*mpi.launcher(2), *one_is_late], TIME_OUTPUT="on",
           TIME_FORMAT="%s")
    [folder] = out.iterdir()
    assert files(folder) == ["metadata-0.json", "metadata-1.json", "perfetto-trace-0.proto",
                             "true.sonde"]


def test_each_unsupported_setting_gets_one_line(sonde, launch):
    (sonde.folder / ".rocprof-sys.cfg").write_text("ROCPROFSYS_USE_AMD_SMI = ON\n")
    done = launch("-v", -1, "-PD", "--gpus", 0, 1, "-E", "all", "--", "true", USE_AMD_SMI="ON",
                  TIMEMORY_COMPONENTS="wall_clock, peak_rss")
    assert done.stderr.splitlines() == [
        f"sonde: {what} is not supported, and is ignored"
        for what in ["-D", "--gpus", "-E", "ROCPROFSYS_USE_AMD_SMI", "the component peak_rss"]]


CONFIG = """# Sampling
$ON = True
ROCPROFSYS_PROFILE = $ON
ROCPROFSYS_SAMPLING_FREQ = 50
ROCPROFSYS_TEXT_OUTPUT = oFF
ROCPROFSYS_OUTPUT_PREFIX = run#1/
"""


@pytest.mark.parametrize("text", [
    CONFIG, CONFIG.replace("\n", "\r\n"), CONFIG.replace("\n", "\r"), "\ufeff" + CONFIG,
    CONFIG.rstrip(), CONFIG.replace(" = ", "="), CONFIG.replace(" ", " \t\u00a0"),
    CONFIG.replace("\n", "  # why\n\n  "), re.sub(r"(ROC.*) = (.*)", r'export \1="\2"', CONFIG),
], ids=["plain", "crlf", "cr", "bom", "unended", "tight", "blanks", "comments", "shell"])
def test_config_files_as_people_save_them(sonde, launch, out, text):
    (sonde.folder / "my.cfg").write_bytes(text.encode())
    launch("-c", "my.cfg", "--", "true")
    found = settings_in(out / "run#1")
    assert [found[name] for name in ("PROFILE", "TRACE", "SAMPLING_FREQ", "TEXT_OUTPUT")] == [
        True, False, 50, False]


def test_flags_beat_variables_and_those_beat_files(sonde, launch, out):
    (sonde.folder / "my.cfg").write_text("".join(
        f"ROCPROFSYS_{name} = 1\n" for name in ("SAMPLING_FREQ", "TRACE_DELAY", "TRACE_DURATION")))
    launch("-Pf3", "--", "true", CONFIG_FILE="my.cfg", SAMPLING_FREQ="2", TRACE_DELAY="2")
    found = settings_in(out)
    assert [found[name] for name in ("SAMPLING_FREQ", "TRACE_DELAY", "TRACE_DURATION",
                                     "SAMPLING_DELAY")] == [3, 2, 1, 0]
    assert sonde.view(file="out/true.sonde")["summary"]["asked_hz"] == 3


@pytest.mark.parametrize("line, words", [
    ("ROCPROFSYS_TRACE = maybe", "ROCPROFSYS_TRACE takes on or off, not 'maybe'"),
    ("ROCPROFSYS_TRACE =", "not ''"),
    ("ROCPROFSYS_SAMPLING_FREQ = 0", "a rate from 1"),
    ("ROCPROFSYS_SAMPLING_DELAY = 0,5", "not '0,5'"),
    ("ROCPROFSYS_SAMPLING_DELAY = nan", "not 'nan'"),
    ("ROCPROFSYS_TRACE = $NOT", "$NOT is not defined"),
    ("ROCPROFSYS_OUTPUT_PATH = \"out", "quotes"),
    ("TRACE: on", "expected ROCPROFSYS_NAME = value"),
])
def test_a_bad_line_is_named(sonde, launch, line, words):
    (sonde.folder / "my.cfg").write_bytes(f"# first\r\n\r\n{line}\r\n".encode())
    done = launch("-c", "my.cfg", "--", "touch", "ran", status=125)
    assert done.stderr.startswith("sonde: my.cfg:3: ") and words in done.stderr
    assert files(sonde.folder) == ["my.cfg"]


@pytest.mark.parametrize("flags, settings, words", [
    (["-c", "absent.cfg"], {}, "cannot read the config file absent.cfg"),
    (["-f"], {}, "-f needs a value"),
    (["-w", "-1"], {}, "-w takes seconds"),
    (["-S", "often"], {}, "cputime or realtime"),
    (["-f", 5, 6], {}, "'6' belongs to no option"),
    (["-o", "/dev/null/out"], {}, "cannot make the folder /dev/null/out"),
    (["-C", "no-such-event"], {}, "no-such-event"),
    ([], {"PROFILE": "ja"}, "ROCPROFSYS_PROFILE takes on or off, not 'ja'"),
])
def test_a_bad_request_runs_nothing(sonde, launch, flags, settings, words):
    assert words in launch(*flags, "--", "touch", "ran", status=125, **settings).stderr
    assert not list(sonde.folder.iterdir())
