"""What sonde's --help says of its commands, and what a user of the examples has at hand."""

import functools
import re
import shutil
from typing import NamedTuple

import pytest

from harness import BUILD, ROOT, Sonde, run

COMMANDS = re.findall(r"^COMMAND\((\S+)\)",
                      (ROOT / "src/tool/cli/commands.def").read_text().replace("_", "-"),
                      re.MULTILINE)


class Option(NamedTuple):
    letter: str
    name: str
    value: str


@functools.cache
def help_of(command):
    return run([BUILD / "bin" / "sonde", command, "--help"]).stdout


def options_of(command):
    rows = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)((?: [A-Z[][A-Z:.[\]]*)*)(?:  |$)",
                      help_of(command), re.MULTILINE)
    assert rows[-1] == ("-h", "--help", "")
    return [Option(letter, name, value.strip()) for letter, name, value in rows]


def examples_of(command):
    return re.findall(r"^  ([^#\n].*)", help_of(command).split("\nExamples:\n")[1], re.MULTILINE)


def wraps_program(command):
    return " -- " in help_of(command).splitlines()[0]


def usage_status(command):
    return 125 if wraps_program(command) else 2


@pytest.fixture(name="example_files", scope="session")
def example_files_fixture(tmp_path_factory, compiler):
    sonde = Sonde(tmp_path_factory.mktemp("examples"))
    shutil.copy(compiler("usage/solver.c", package="sonde"), sonde.folder)
    (sonde.folder / "input.dat").write_text("2\n1\n")
    for name in ("before", "after", "run"):
        sonde.record("./solver", output=f"{name}.sonde")
    return sonde.folder


@pytest.fixture(name="at_work")
def at_work_fixture(sonde, example_files):
    """`sonde`, in a folder with solver, input.dat, before.sonde, after.sonde and run.sonde."""
    shutil.copytree(example_files, sonde.folder, dirs_exist_ok=True)
    return sonde
