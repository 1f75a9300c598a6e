"""The manual pages, read by man, groff and mandoc; and the docs, set against the real options."""

import os
import re
import shlex

import pytest

from command_line import COMMANDS, examples_of, help_of, options_of
from harness import ROOT, run

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAG = r"(?<![\w-])--[a-z][\w-]*"

# Flags of other programs that the docs name outside those programs' command lines.
FOREIGN_FLAGS = {"--force", "--keep", "--mirror", "--no-eh-frame-hdr", "--sparse"}


def man(public, page):
    # Like a user's: man finds the pages beside the folders of PATH.
    done = run(["man", "--warnings=w", page], env={
        "PATH": f"{public}/tree/bin:{os.defpath}", "MANWIDTH": "80", "LC_ALL": "C.UTF-8"})
    assert not done.stderr
    return done.stdout


def test_pages_are_clean_roff(public):
    pages = sorted((public / "tree/share/man/man1").iterdir())
    assert {page.stem for page in pages} == {"sonde", *(f"sonde-{name}" for name in COMMANDS)}
    # The pages have no date, so that builds repeat.
    lint = run(["mandoc", "-Tlint", "-Wwarning", *pages], status=None).stdout
    assert [line for line in lint.splitlines() if "missing date" not in line] == []
    names = run(["lexgrog", *pages]).stdout
    assert '"sonde-record - run a program and say where its time went"' in names


def test_pages_say_all_that_help_says(public):
    whole = "".join(man(public, "sonde").lower().split())
    for command in COMMANDS:
        page = man(public, f"sonde-{command}")
        assert set(examples_of(command)) <= {line.strip() for line in page.splitlines()}
        own = "".join(page.lower().split())
        for line in help_of(command).lower().removeprefix("usage:").splitlines():
            words = "".join(line.split()).removesuffix(":")
            assert words in whole and words in own, line


def test_the_main_page_and_the_docs_list_the_same_statuses(public):
    section = re.search(r"^EXIT STATUS$(.*?)^[A-Z]", man(public, "sonde"), re.M | re.S)[1]
    docs = (ROOT / "docs/command-line.md").read_text()
    assert (set(re.findall(r"^ +(\d+)  ", section, re.M))
            == set(re.findall(r"^\| (\d+) \|", docs, re.M))
            == {"0", "1", "2", "3", "4", "125", "126", "127"})


@pytest.mark.parametrize("command", COMMANDS)
def test_the_docs_name_every_flag(command):
    texts = (page.read_text() for page in DOCS)
    pages = [text for text in texts if re.search(rf"(sonde |`){command}\b", text)]
    named = {flag for text in pages for flag in re.findall(FLAG, text)}
    assert {option.name for option in options_of(command)[:-1]} - named == set()


def peers_flags():
    sources = [ROOT / "src/tool/rocprof/flags.c", ROOT / "src/tool/gprofng/collect_flags.c"]
    return {flag for source in sources for flag in re.findall(FLAG, source.read_text())}


def without_foreign_lines(text):
    """Leaves out code such as `cmake --install`, which starts with another program's name."""
    def judge(code):
        first = (code.split() or ["-"])[0]
        is_ours = first[0] in "-[" or first in COMMANDS or re.search(r"(^|[ /])sonde [a-z]", code)
        return code.split(" -- ")[0] if is_ours else ""

    text = re.sub(r"^```.*?\n(.*?)^```", lambda block: "\n".join(map(judge, block[1].splitlines())),
                  text, flags=re.M | re.S)
    return re.sub(r"`([^`]+)`", lambda span: f" {judge(span[1])} ", text)


def test_the_docs_name_no_flag_that_does_not_exist():
    own = {option.name for command in COMMANDS for option in options_of(command)}
    known = own | {"--version"} | FOREIGN_FLAGS
    unknown = []
    for page in DOCS:
        of_peers = peers_flags() if page.stem in ("gprofng", "rocprof-sys") else set()
        named = re.findall(FLAG, without_foreign_lines(page.read_text()))
        unknown += [(page.name, flag) for flag in named if flag not in known | of_peers]
    assert unknown == []


def test_command_lines_in_the_docs_use_their_own_commands_flags():
    own = [command for command in COMMANDS if not command.startswith(("rocprof", "gprofng"))]
    pattern = re.compile(rf"(?<![\w.-])sonde ({'|'.join(own)}) ([^`#|&;)\n]*)")
    lines = [line for page in DOCS for line in pattern.findall(page.read_text())]
    assert len(lines) > 50
    wrong = []
    for command, rest in lines:
        flags = {flag for option in options_of(command) for flag in option[:2]}
        rest = re.sub(r"'[^']*'|(^| )-- .*", "", rest)
        wrong += [shlex.join([command, flag])
                  for flag in re.findall(r"(?:^|[ [])(--[\w-]+|-[a-zA-Z])", rest)
                  if flag not in flags]
    assert wrong == []
