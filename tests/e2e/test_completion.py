"""The installed completions, in real shells: the line that one press of Tab leaves."""

import os
import pty
import select
import shutil
import subprocess
import time

import pytest

from command_line import (COMMANDS, at_work_fixture, example_files_fixture,  # noqa: F401
                          options_of)
from harness import run

# What is typed, and what the last word becomes.
CASES = [
    ("sonde ann", "annotate"),
    ("sonde help doc", "doctor"),
    ("sonde --vers", "--version"),
    ("sonde report --vi", "--view"),
    ("sonde report --view callt", "calltree"),
    ("sonde report --view=callt", "--view=calltree"),
    ("sonde report --time 1:2 --format=js", "--format=json"),
    ("sonde export --format per", "perfetto"),
    ("sonde report be", "before.sonde"),
    ("sonde report tw", r"two\ words.sonde"),
    ("sonde diff before.sonde af", "after.sonde"),
    ("sonde export -o inp", "input.dat"),
    ("sonde export --output=inp", "--output=input.dat"),
    ("sonde record -qo inp", "input.dat"),
    ("sonde annotate run.sonde rela", "relax"),
    ("sonde report --function rela", "relax"),
    ("sonde annotate odd.sonde grid::r", r"grid::relax\<\$x\>"),
    ("sonde record -e context-sw", "context-switches"),
    ("sonde record -e page-faults,context-sw", "page-faults,context-switches"),
    ("sonde env gpr", "gprofng"),
    ("sonde record -- a-program-to", "a-program-to-run"),
    ("sonde record -F 100 a-program-to", "a-program-to-run"),
    ("sonde record --trigger=timer -- sonde doc", "doctor"),
    ("sonde count -- a-program-to-run inp", "input.dat"),
    ("sonde record -- a-program-to-run --trig", "--trig"),
    ("sonde gprofng col", "collect"),
    ("sonde gprofng collect app -p hi a-program-to", "a-program-to-run"),
    ("sonde gprofng display text -callt", "-calltree"),
    ("sonde rocprof-sys-run -S --flat", "--flat-profile"),
]

# Ctrl-T prints the line between marks, and clears it.
START_UP = {
    "bash": r"""
        source /usr/share/bash-completion/bash_completion
        bind -x '"\C-t": printf "<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='
        PS1=ready
    """,
    "zsh": r"""
        fpath=($SHARE/zsh/site-functions $fpath)
        autoload -U compinit && compinit -u -D
        show() { print -r -- "<<$BUFFER>>"; BUFFER= }
        zle -N show && bindkey -e && bindkey '^T' show
        PS1=ready
    """,
}


@pytest.fixture
def place(at_work, public):
    """The options that start a shell among the files of CASES."""
    folder, share = at_work.folder, public / "tree" / "share"
    for name in ("two words", "odd"):
        shutil.copy(folder / "run.sonde", folder / f"{name}.sonde")
    run(["objcopy", "--strip-debug", "--redefine-sym", "relax=grid::relax<$x>", "solver", "odd"],
        cwd=folder)
    at_work.record("./odd", output="odd.sonde")
    for name in ("before.txt", "run.sonde"):
        (folder / name).touch()
    (folder / "home").mkdir()
    shutil.copy("/bin/true", folder / "home" / "a-program-to-run")
    return {"cwd": folder, "env": {
        "PATH": f"{public}/tree/bin:{folder}/home:{os.defpath}", "HOME": str(folder / "home"),
        "XDG_DATA_DIRS": str(share), "SHARE": str(share), "TERM": "dumb", "LC_ALL": "C.UTF-8"}}


def read_until(terminal, mark):
    text, deadline = b"", time.monotonic() + 60
    while mark not in text:
        assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], text
        text += os.read(terminal, 4096)
    return text.decode()


@pytest.mark.parametrize("shell", START_UP)
def test_tab_in_a_terminal(place, shell):
    (place["cwd"] / "home" / f".{shell}rc").write_text(START_UP[shell])
    terminal, far_end = pty.openpty()
    process = subprocess.Popen(["setsid", "--ctty", shell, "-i"], stdin=far_end, stdout=far_end,
                               stderr=far_end, **place)
    try:
        read_until(terminal, b"ready")
        lines = []
        for typed, _ in CASES:
            os.write(terminal, f"{typed}\t\x14".encode())
            lines.append(read_until(terminal, b">>\r\n").split("<<")[1].split(">>\r")[0].strip())
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(far_end)
    assert lines == [f"{typed.rsplit(' ', 1)[0]} {word}" for typed, word in CASES]


def test_fish(place):
    script = "for line in $argv; complete --do-complete=$line; echo END; end"
    done = run(["fish", "-c", script, *(typed for typed, _ in CASES)], **place)
    assert not done.stderr
    for (typed, word), offered in zip(CASES, done.stdout.split("END\n")[:-1], strict=True):
        words = [line.split("\t")[0] for line in offered.splitlines()]
        assert words == ([] if typed.endswith(word) else [word.replace("\\", "")]), typed


def test_every_command_and_option_is_offered(sonde):
    def offered(*words):
        return [line.split("\t")[0] for line in sonde("__complete", *words).stdout.splitlines()[1:]]

    assert offered("") == [*COMMANDS, "help"]
    for command in set(COMMANDS) - {"gprofng"}:
        assert offered(command, "-") == [option.name for option in options_of(command)]
    assert offered("annotate", "absent.sonde", "") == offered("nothing", "") == []
