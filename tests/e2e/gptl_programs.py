"""Builds programs against sonde's GPTL as users do, and reads their reports."""

import os
import re
import shlex

from harness import BUILD, run


def gptl_flags():
    paths = {**os.environ, "PKG_CONFIG_PATH": str(BUILD / "lib" / "pkgconfig")}
    return shlex.split(run(["pkg-config", "--cflags", "--libs", "sonde-gptl"], env=paths).stdout)


def first_table(folder):
    """The headings of thread 0 in timing.000000, and (level, first word) for each row."""
    text = (folder / "timing.000000").read_text()
    table = re.search(r"Stats for thread 0:\n(.*?)\n+(Overhead sum|Total calls)", text, re.S)
    heading, *rows = table[1].split("\n")
    shape = [(len(row[2:]) - len(row[2:].lstrip()), row[2:].split()[0]) for row in rows]
    return heading.split(), [((indent - shape[0][0]) // 2, name) for indent, name in shape]
