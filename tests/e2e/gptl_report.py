"""Reads GPTL's reports by position, as its users' scripts do."""

import re
from typing import NamedTuple


class Row(NamedTuple):
    mark: str
    level: int
    name: str
    cells: dict


def cells_of(line, headings):
    """Takes a blank and eight characters for each heading; returns the rest too."""
    start = len(line) - 9 * len(headings)
    cells = [line[at:at + 9] for at in range(start, len(line), 9)]
    assert all(re.fullmatch(r" +\S+", cell) for cell in cells), line
    return line[:start].rstrip(), {heading: 0 if cell.strip() == "-" else float(cell)
                                   for heading, cell in zip(headings, cells)}


def threads_of(text):
    """The rows of each thread index."""
    threads = {}
    for index, heading, body in re.findall(
            r"^Stats for thread (\d+):\n( .*)\n((?:[*! ] .*\n)*)(?:Overhead sum = .*\n)?"
            r"Total calls  = ", text, re.MULTILINE):
        rows = threads[int(index)] = []
        assert len({len(line) for line in body.splitlines()}) <= 1, body
        for line in body.splitlines():
            label, cells = cells_of(line[2:], heading.split())
            rows.append(Row(line[0], (len(label) - len(label.lstrip())) // 2, label.lstrip(),
                            cells))
    assert len(threads) == len(re.findall(r"^Stats for thread", text, re.MULTILINE))
    return threads


def by_timer(text):
    """The cells of the section on threads, by "000 NAME" or "SUM NAME"."""
    section = text.split("Same stats sorted by timer for threaded regions:\n")[1].splitlines()
    first, *headings = section[0].split()
    assert first == "Thd"
    return dict(cells_of(line, headings) for line in section if re.match(r"(\d{3}|SUM) ", line))


def outline_of(text):
    return [f"{row.mark} {'  ' * row.level}{row.name}" for row in threads_of(text)[0]]


def summary_of(text):
    """The rows of a summary by name, or None for one that is not printed. An extreme is a tuple of
    value, rank and perhaps thread; a cell with no value is None."""
    def split(line):
        return re.findall(r"(\S+)(?: \((.*?)\))?", line)

    def number(word):
        return None if word == "-" else float(word)

    heading, *lines = text[text.index("\nname ") + 1:].splitlines()
    headings, rows = [word for word, _ in split(heading)[1:]], {}
    for line in lines:
        (name, _), *cells = split(line)
        rows[name] = None
        if "NOT PRINTED:" not in line:
            assert len(line) == len(heading) and len(cells) == len(headings), line
            rows[name] = {
                key: tuple(map(number, [value, *place.split()])) if place else number(value)
                for key, (value, place) in zip(headings, cells)}
    return rows
