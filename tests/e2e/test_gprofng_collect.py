"""gprofng's front end: its commands, collect app and the experiment's directory."""

import os
import re
import signal
import sqlite3
from contextlib import closing

import pytest

from harness import BUILD, ROOT, run

MXV = BUILD / "examples" / "mxv-pthreads"
RESULT = "run.er/result.sonde"


def collect(sonde, *arguments, **options):
    return sonde("gprofng", "collect", "app", *arguments, **options)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_version_and_other_commands(sonde):
    assert re.fullmatch(r"gprofng \(sonde [\d.]+\)\n", sonde("gprofng", "--version").stdout)
    assert collect(sonde, "--help").stdout == sonde("gprofng", "--help").stdout
    assert "page-faults" in collect(sonde, "-h").stdout
    for words in ["archive"], ["display", "html"], ["collect"]:
        line, = sonde("gprofng", *words, status=1).stderr.splitlines()
        assert f"'gprofng {' '.join(words)}' is not supported" in line
    assert "no program" in collect(sonde, "-p", "on", status=1).stderr
    assert not files(sonde.folder)


def test_default_names_output_and_status(sonde):
    for number in 1, 2:
        done = collect(sonde, "sh", "-c", "echo out; exit 7", status=7)
        assert re.fullmatch(rf"Creating experiment directory test\.{number}\.er "
                            r"\(Process ID: \d+\) \.\.\.\nout\n", done.stdout)
        assert not done.stderr
        assert list(files(sonde.folder / f"test.{number}.er")) == ["result.sonde"]
    collect(sonde, "sh", "-c", "kill $$", status=-signal.SIGTERM)


def test_an_experiment_outlives_failed_runs(sonde):
    folder = sonde.folder / "run.er"
    collect(sonde, "-o", "run.er", "./absent", status=127)
    assert not folder.exists()
    collect(sonde, "-o", "run.er", "-C", "one", "-C", "two", "true")
    first = files(folder)
    assert first["notes"] == b"one\ntwo\n"
    assert "already exists" in collect(sonde, "-o", "run.er", "true", status=1).stderr
    collect(sonde, "-O", "run.er", "./absent", status=127)
    assert files(folder) == first
    (folder / "mine").write_text("kept")
    for _ in range(2):
        assert "earlier.sonde" in collect(sonde, "-O", "run.er/", "false", status=1).stderr
        assert files(folder)["earlier.sonde"] == first["result.sonde"]
    collect(sonde, "-O", "run.er", "true")
    assert set(files(folder)) == {"result.sonde", "mine"}
    assert files(folder)["result.sonde"] != first["result.sonde"]


@pytest.mark.parametrize("file, words", [("run.er/thesis", "not an experiment"),
                                         ("run.er", "not an experiment"),
                                         ("run.er/log.xml", "gprofng itself")])
def test_what_is_no_experiment_is_left_alone(sonde, file, words):
    path = sonde.folder / file
    path.parent.mkdir(exist_ok=True)
    path.write_text("kept")
    assert words in collect(sonde, "-O", "run.er", "touch", "ran", status=1).stderr
    assert files(path.parent) == {path.name: b"kept"} and not (sonde.folder / "ran").exists()


@pytest.mark.parametrize("flags, words", [
    ("-o run", "ends in .er"), ("-O no/run.er", "cannot create"), ("-p nan", "not 'nan'"),
    ("-p -1", "not '-1'"), ("-t 3-2", "not '3-2'"), ("-t 1h", "not '1h'"), ("-H yes", "on|off"),
    ("-a all", "usedsrc"), ("-z", "unknown option"), ("-n", "not supported"),
    ("-y USR1", "not supported")])
def test_a_refused_flag_runs_nothing(sonde, flags, words):
    line, = collect(sonde, *flags.split(), "touch", "ran", status=1).stderr.splitlines()
    assert words in line and not files(sonde.folder)


@pytest.mark.parametrize("value, hz", [("on", 100), ("lo", 10), ("hi", 1000), ("2.5", 400),
                                       ("1250u", 800), ("5000", 1)])
def test_interval(sonde, value, hz):
    collect(sonde, "-O", "run.er", "-p", value, "true")
    with closing(sqlite3.connect(sonde.folder / RESULT)) as database:
        assert database.execute("SELECT asked_hz FROM run").fetchall() == [(hz,)]


@pytest.mark.parametrize("flags, is_sampled", [("-p off", False), ("-t 5m-0", False),
                                               ("-t 5m", True)])
def test_when_it_samples(sonde, flags, is_sampled):
    collect(sonde, "-O", "run.er", *flags.split(), MXV, "-m", 500, "-n", 1500)
    names = {row["name"] for row in sonde.view(file=RESULT)["rows"]}
    assert ("mxv_core" in names, "[paused]" in names) == (is_sampled, not is_sampled)


def test_common_and_rare_flags(sonde):
    flags = "-H on -s 30 -i on -a usedsrc -F off -S on -h page-faults,hi --verbose"
    done = collect(sonde, "-O", "run.er", *flags.split(), MXV, "-m", 100, "-n", 100)
    assert [line.split()[1] for line in done.stderr.splitlines()] == ["-F", "-S", "-h", "--verbose"]
    assert sum(row["allocated_bytes"] for row in sonde.view("heap", file=RESULT)["rows"]) >= 80000
    assert "page-faults" in sonde("report", RESULT, "--view", "counters").stdout


def test_ranks_share_an_experiment(sonde):
    launch = "for rank in 0 1; do SONDE_JOB_ID=a PMI_SIZE=2 PMI_RANK=$rank \"$@\" & done; wait"
    done = collect(sonde, "true", prefix=["sh", "-c", launch, "sh"])
    assert done.stdout.count("Creating") == 1 and not done.stderr
    assert [path.name for path in sonde.folder.iterdir()] == ["test.1.er"]
    rows = sonde.view("processes", file="test.1.er/result.sonde")["rows"]
    assert [row["command"] for row in rows].count("true") == 2


@pytest.mark.accuracy
def test_the_example_script_runs_unchanged(sonde):
    (sonde.folder / MXV.name).symlink_to(MXV)
    script = ROOT / "examples" / "profile-mxv-pthreads.sh"
    done = run(["sh", "-c", 'eval "$("$0" env)" && "$1"', sonde.path, script], cwd=sonde.folder)
    assert os.path.samefile(done.stdout.splitlines()[0], sonde.path)
    assert done.stderr == "Print limit set to 5\n"
    assert "mxv: error check passed - rows = 4000 columns = 2000 threads = 2" in done.stdout
    assert done.stdout.count("Functions sorted by metric: Exclusive Total CPU Time") == 2
    shares = re.findall(r"^ *[\d.]+ +([\d.]+) +[\d.]+ +[\d.]+ +mxv_core$", done.stdout,
                        re.MULTILINE)
    assert len(shares) == 2 and float(shares[0]) > 80
    assert re.search(r"^## +[\d.]+ +\d+\. ", done.stdout, re.MULTILINE)
    assert re.search(r"^## +[\d.]+ +\[ *\d+\] +[0-9a-f]+: ", done.stdout, re.MULTILINE)
