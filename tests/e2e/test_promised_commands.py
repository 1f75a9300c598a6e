"""The command line only grows: all that tests/promises/command-line.txt lists is still there, and
all that is there is listed."""

import re

from command_line import COMMANDS, options_of, usage_status
from harness import BUILD, ROOT

LIST = ROOT / "tests/promises/command-line.txt"
PROMISED = [line for line in LIST.read_text().splitlines() if line and not line.startswith("#")]

# Read by sonde, but defined by the system, a launcher or another library; or private to sonde.
NOT_OURS = {"HOME", "PATH", "SLURM_JOB_ID", "OMP_TOOL_LIBRARIES", "SONDE_RAW", "SONDE_PRIVATE_",
            "SONDE_VERSION"}


def source(path):
    return (ROOT / "src/tool" / path).read_text()


def promised(kind):
    return [line.split()[1:] for line in PROMISED if line.split()[0] == kind]


def own_lines(sonde):
    for command in COMMANDS:
        yield f"command {command}"
        for option in options_of(command) if not command.startswith(("rocprof", "gprofng")) else []:
            value = " VALUE" if option.value else ""
            yield from (f"option {command} {flag}{value}" for flag in option[:2] if flag)
            # Only an option with a fixed list names it when it refuses a value.
            refusal = sonde(command, f"{option.name}=?", "--help", status=None).stderr
            for listed in re.findall(r" takes (.*), not '\?'", refusal):
                yield from (f"choice {command} {option.name} {choice}"
                            for choice in re.split(", | or ", listed))


def peers_lines():
    flags = source("rocprof/flags.c").split("static const struct flag flags[]")[1].split("};")[0]
    for flag in " ".join(re.findall(r'"(.*?)"', flags)).split():
        yield f"rocprof-sys-flag {flag}"
    for name in re.findall(r"^SETTING\((\w+)", source("rocprof/settings.def"), re.M):
        yield f"variable ROCPROFSYS_{name}"
    for flag in re.findall(r'^    \{"(-\w)"', source("gprofng/collect_flags.c"), re.M):
        yield f"gprofng-collect-flag {flag}"
    for name in re.findall(r'^(?:COMMAND|ALIAS)\("(.*?)"', source("gprofng/commands.def"), re.M):
        yield f"gprofng-display-command {name}"


def variables():
    pattern = r'(?:getenv|is_switched_on|place_named_by)\("(\w+)"|"(SONDE_[A-Z_]+)["=]'
    return {first or second for file in (ROOT / "src").rglob("*.[ch]")
            for first, second in re.findall(pattern, file.read_text())} - NOT_OURS


def present(sonde):
    return [*own_lines(sonde), *peers_lines(),
            *(f"variable {name}" for name in sorted(variables()))]


def test_the_list_is_what_there_is(sonde):
    lines = present(sonde)
    assert [line for line in PROMISED if line not in lines] == [], "a promise is broken"
    assert [line for line in lines if line not in PROMISED] == [], f"add these to {LIST}"


def test_promised_options_are_accepted(sonde):
    for command, in promised("command"):
        values = {flag: value for name, flag, value in promised("choice") if name == command}
        longs = {option.letter: option.name for option in options_of(command)}
        words = [word for name, *choice in promised("choice") if name == command for word in choice]
        for name, flag, *takes_value in promised("option"):
            if name == command:
                words += [flag, values.get(longs.get(flag, flag), "1")][:1 + len(takes_value)]
        assert sonde(command, *words, "--help").stdout.startswith(f"Usage: sonde {command} ")
        sonde(command, *words, "--not-promised", "--help", status=usage_status(command))


def test_promised_flags_of_peers_are_known(sonde):
    # With no value and no program, nothing is run.
    for flag, in promised("rocprof-sys-flag"):
        for command in ("rocprof-sys-run", "rocprof-sys-sample"):
            assert "unknown option" not in sonde(command, flag, status=None).stderr
    for flag, in promised("gprofng-collect-flag"):
        assert "unknown option" not in sonde("gprofng", "collect", "app", flag, status=None).stderr
    listed = sonde("gprofng", "display", "text", "-help").stdout.split()
    assert [name for name, in promised("gprofng-display-command") if name not in listed] == []


def test_the_manual_and_the_docs_list_every_variable():
    page = (BUILD / "share/man/man1/sonde.1").read_text()
    section = page.split(".SH ENVIRONMENT")[1].split(".SH")[0]
    docs = (ROOT / "docs/command-line.md").read_text().split("## Environment")[1].split("##")[0]
    expected = variables() | {"ROCPROFSYS_"}
    assert set(re.findall(r"^\.TP\n\.BI? (\w+)", section, re.M)) == expected
    assert {name for cell in re.findall(r"^\| (`.*?) \|", docs, re.M)
            for name in re.findall(r"[A-Z_]+", cell)} == expected
