"""Help, bad options and exit statuses, for every command."""

import os
import re
import shlex
import signal
import subprocess

import pytest

from command_line import (COMMANDS, at_work_fixture, example_files_fixture,  # noqa: F401
                          examples_of, options_of, usage_status)
from harness import run
from jobs import raw_place_fixture  # noqa: F401

# These take long, or need a cluster, a killed run or a library, so they are only parsed.
NOT_RUN = re.compile(r"sonde (roofline|compare|doctor|recover($| /))|mpirun|job\.sonde|\.so$|csh")


def test_the_overview_lists_every_command(sonde):
    overview = sonde("--help").stdout
    assert re.findall(r"^  (\S+)", overview, re.MULTILINE) == COMMANDS
    assert max(map(len, overview.splitlines())) <= 80
    assert sonde("help").stdout == sonde("-h").stdout == sonde(status=2).stderr == overview


def test_version(sonde):
    assert re.fullmatch(r"sonde \d+\.\d+\.\d+\n", sonde("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_and_has_no_side_effect(sonde, command):
    done = sonde(command, "--help")
    assert done.stdout.startswith(f"Usage: sonde {command} ") and not done.stderr
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert sonde("help", command).stdout == done.stdout
    assert not list(sonde.folder.iterdir())


@pytest.mark.parametrize("command", COMMANDS)
def test_an_unknown_option_is_a_usage_error(sonde, command):
    done = sonde(command, "--no-such-\x1b[2J", status=usage_status(command))
    assert "unknown option '--no-such-\\x1b[2J'" in done.stderr and not done.stdout
    assert f"sonde {command} --help" in done.stderr


@pytest.mark.parametrize("arguments, words", [
    (["reprot"], "did you mean 'report'?"),
    (["run", "./a.out"], "did you mean 'record'?"),
    (["--verison"], "unknown option '--verison'; did you mean '--version'?"),
    (["-o", "a.sonde", "record"], "options come after the command's name"),
    (["a.sonde"], "sonde report FILE"),
    (["report", "calltree"], "did you mean --view calltree?"),
    (["report", "--view", "caltree"], "did you mean 'calltree'?"),
    (["report", "--json"], "did you mean --format json?"),
    (["export", "-output", "a.html"], "did you mean --output?"),
    (["export", "-o", "--by-thread"], "--output needs a value"),
    (["annotate", "-ax", "main"], "unknown option '-ax'"),
    (["annotate", "-a=1", "main"], "--all takes no value"),
    (["report", "--function", "a", "--function=b"], "--function can be given only once"),
    (["merge", "a.sonde", "-o", "-"], "-o takes a file"),
    (["recover", "-o", "-"], "-o takes a file"),
    (["env", "gptk"], "gprofng, gptl"),
    (["./a.out"], "sonde record -- PROGRAM"),
    (["help", "nothing"], "unknown command 'nothing'"),
    (["report", "--veiw", "lines"], "did you mean --view?"),
    (["report", "--view"], "--view needs a value"),
    (["report", "--view=pie"], "--view takes functions, lines, "),
    (["report", "--format", "xml"], "text, json or csv, not 'xml'"),
    (["report", "--no-inline=yes"], "--no-inline takes no value"),
    (["report", "a.sonde", "b.sonde"], "one result"),
    *((["report", "--limit", limit], f"not '{limit}'")
      for limit in ["-1", "", "3x", "1.5", "9" * 30]),
    *((["report", "--time", time], "--time takes FROM:TO")
      for time in ["", "1", "a:b", "1:2:3", "1x:", "1.2.3:", "nan:", "0x1:", "9" * 30 + ":"]),
    *((["report", "--time", time], "does not end after it starts")
      for time in ["2:1", ":0", "1:1000ms"]),
])
def test_a_usage_error_names_its_cause(sonde, arguments, words):
    done = sonde(*arguments, status=2)
    assert words in done.stderr and not done.stdout


def test_a_missing_or_foreign_result_is_a_failure(sonde):
    assert "sonde record" in sonde("report", status=1).stderr
    assert "absent.sonde" in sonde("report", "absent.sonde", status=1).stderr
    (sonde.folder / "-notes.sonde").write_text("not a result\n")
    done = sonde("report", "--format", "json", "--", "-notes.sonde", status=1)
    assert "-notes.sonde" in done.stderr and not done.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_examples_run_or_at_least_parse(at_work, raw_place, command):
    environment = {**os.environ, "PATH": f"{at_work.path.parent}:{os.environ['PATH']}"}
    examples = examples_of(command)
    assert any(f"sonde {command}" in example for example in examples)
    for example in examples:
        if NOT_RUN.search(example):
            # All options are read and their values checked before --help is obeyed.
            words = shlex.split(re.search(r"\bsonde (.*?)( -- | > |`|$)", example)[1])
            assert at_work(*words, "--help").stdout.startswith("Usage: ")
        else:
            run(["bash", "-o", "pipefail", "-c", example], cwd=at_work.folder, env=environment)


def test_a_letter_means_the_same_in_all_of_sondes_own_commands():
    options = {option[:2] for command in COMMANDS if not command.startswith("rocprof")
               for option in options_of(command)}
    letters = [letter for letter, _ in options if letter]
    assert len(letters) == len(set(letters))
    assert len(options) == len({name for _, name in options})


def test_every_spelling_of_an_option_is_the_same(at_work):
    def report(*flags):
        return at_work("report", *flags).stdout

    usual = report("run.sonde", "--format", "csv", "--limit", "1")
    assert len(usual.splitlines()) == 2
    for flags in (["--limit=1"], ["-n", "1"], ["-n1"], ["-n=1"], ["-n", "9", "-n", "1"]):
        assert report("--format=CSV", *flags, "run.sonde") == usual
    assert not at_work("record", "-qo", "joined.sonde", "true").stderr
    assert (at_work.folder / "joined.sonde").exists()


def test_a_mistyped_column_gets_a_suggestion(at_work):
    assert "did you mean 'name'?" in at_work("report", "--sort", "nmae", status=2).stderr


PRINTERS = ["--help", "--version", "help report", "report --help", "report --format json",
            "report --view summary", "annotate relax", "diff before.sonde after.sonde", "env",
            "events", "export --format folded -o -", "export --format html -o -", "recover --list",
            "diff before.sonde after.sonde --format html -o -",
            "compare true true --budget 0 --no-functions",
            "gprofng display text -functions run.sonde"]


def print_to(sonde, line, output):
    return subprocess.run([sonde.path, *line.split()], cwd=sonde.folder, stdout=output,
                          stderr=subprocess.PIPE, encoding="utf-8", timeout=120)


@pytest.mark.parametrize("line", PRINTERS)
def test_output_that_is_lost_is_never_a_success(at_work, line):
    with open("/dev/full", "w") as full:
        done = print_to(at_work, line, full)
    assert done.returncode == 1 and "No space left on device" in done.stderr

    reader, writer = os.pipe()
    os.close(reader)
    done = print_to(at_work, line, writer)
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE and "pipe" not in done.stderr


def test_a_dash_is_standard_output(at_work):
    printed = at_work("export", "run.sonde", "--format", "folded", "-o", "-").stdout
    at_work("export", "run.sonde", "-o", "run.folded")
    assert printed == (at_work.folder / "run.folded").read_text() != ""
    assert "-o takes a file" in at_work("record", "-o", "-", "true", status=125).stderr
    assert not (at_work.folder / "-").exists()


@pytest.mark.parametrize("line, status", [
    *((f"{command} -o input.dat -- ./solver ./input.dat", 125)
      for command in ("record", "count", "roofline")),
    ("record -o input.dat -- ./solver < input.dat", 125),
    ("record -o solver -- ./solver", 125),
    ("merge before.sonde after.sonde -o after.sonde", 1),
    ("merge . -o run.sonde", 1),
    ("export run.sonde --format html -o run.sonde", 1),
    ("export --format html -o after.sonde before.sonde", 1),
    ("diff before.sonde after.sonde --format html -o after.sonde", 1),
    ("diff before.sonde after.sonde --format html -o run.sonde", 1),
    ("gprofng display text -outfile run.sonde -functions run.sonde", 1),
])
def test_no_output_replaces_an_input(at_work, line, status):
    def contents():
        return {file.name: file.read_bytes() for file in at_work.folder.iterdir()}

    before = contents()
    done = run(["sh", "-c", f'"$0" {line}', at_work.path], cwd=at_work.folder, status=status)
    assert "cannot write" in done.stderr
    assert contents() == before


def test_recover_does_not_save_into_the_folder_that_it_deletes(at_work, raw_place):
    at_work.record("sh", "-c", "kill -KILL $PPID", status=-signal.SIGKILL)
    folder, = raw_place.glob("sonde-raw-*")
    done = at_work("recover", folder, "-o", folder / "a.sonde", status=1)
    assert "would be deleted" in done.stderr and not (folder / "a.sonde").exists()


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_a_gprofng_script_may_have_any_line_ends(at_work, ending):
    def display(ending):
        (at_work.folder / "script").write_bytes(ending.join(
            ["# a comment", "", "limit 1", "nonsense", "functions"]).encode())
        done = at_work("gprofng", "display", "text", "-script", "script", "run.sonde", status=1)
        assert "<Total>" in done.stdout and "line 4" in done.stderr
        return done.stdout

    assert display(ending) == display("\n")
