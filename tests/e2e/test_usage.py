"""Help, bad options and exit statuses, for every command."""

import re

import pytest

from harness import ROOT

COMMANDS = re.findall(r"^COMMAND\((\S+)\)",
                      (ROOT / "src/tool/cli/commands.def").read_text().replace("_", "-"),
                      re.MULTILINE)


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
    wraps_program = " -- " in sonde(command, "--help").stdout.splitlines()[0]
    done = sonde(command, "--no-such-\x1b[2J", status=125 if wraps_program else 2)
    assert "unknown option '--no-such-\\x1b[2J'" in done.stderr and not done.stdout
    assert f"sonde {command} --help" in done.stderr


@pytest.mark.parametrize("arguments, words", [
    (["reprot"], "did you mean 'report'?"),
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
