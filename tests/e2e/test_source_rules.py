"""The rules of docs/developing.md that can be read off the sources and their object files."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run

FILE_LINES, FUNCTION_LINES = 600, 60
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'""", re.S)


def code_below(*folders):
    """The text of each source file, without comments and literals but with all its lines."""
    return {path: COMMENT_OR_LITERAL.sub(lambda cut: " " + "\n" * cut[0].count("\n"),
                                         path.read_text())
            for folder in folders for path in (ROOT / folder).rglob("*")
            if path.suffix in (".c", ".h", ".S", ".def", ".cpp", ".hpp")}


@pytest.fixture(scope="module")
def sources():
    return code_below("src")


@pytest.fixture(scope="module")
def mentions(sources):
    """For each name, how often each file of the product or of the unit tests has it."""
    found = defaultdict(Counter)
    for path, text in {**sources, **code_below("include", "tests/unit")}.items():
        for name, count in Counter(re.findall(r"[A-Za-z_]\w*", text)).items():
            found[name][path] = count
    return found


def is_test(path):
    return path.is_relative_to(ROOT / "tests")


def test_files_are_short(sources):
    assert [str(path) for path, text in sources.items() if text.count("\n") >= FILE_LINES] == []


def test_functions_are_short(sources):
    """A body is known by its braces, which clang-format puts in the first column."""
    bodies = [(path, body) for path, text in sources.items()
              for body in re.finditer(r"^\{\n.*?^\}\n", text, re.M | re.S)]
    assert bodies
    assert [f"{path}:{len(body.string[:body.start()].splitlines())}" for path, body in bodies
            if body[0].count("\n") >= FUNCTION_LINES] == []


def test_every_macro_and_inline_function_is_used(sources, mentions):
    """The compiler says the same of other static functions."""
    pattern = r"^#\s*define (?!SONDE_\w+_H$)(\w+)|^static inline [^;{(]*?(\w+)\("
    names = {macro or function for text in sources.values()
             for macro, function in re.findall(pattern, text, re.M)}
    pasted = tuple(start for text in sources.values() for start in re.findall(r"\b(\w+_)##", text))
    assert "VEC_PUSH" in names and "hash_bytes" in names
    assert sorted(name for name in names if not name.startswith(pasted) and sum(
        count for path, count in mentions[name].items() if not is_test(path)) < 2) == []


def symbol_rows(files, *flags):
    """The file, name, kind and value of each symbol."""
    lines = run(["nm", "--portability", "--print-file-name", *flags, *files]).stdout.splitlines()
    for file, row in (line.rsplit(": ", 1) for line in lines if ": " in line):
        name, kind, value, *_ = *row.split(), None
        yield file, name, kind, value


def object_symbols():
    """The rows of all object files that were built from src/, each with its source as the file."""
    source_of = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        built = Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
        if built.exists() and not is_test(Path(entry["file"])):
            source_of[str(built)] = Path(entry["file"]).resolve()
    return [(source_of[file], *rest) for file, *rest in symbol_rows(source_of, "--extern-only")]


def public_names():
    libraries = {path.resolve() for path in (BUILD / "lib").rglob("*.so*")}
    return {name.split("@")[0] for _, name, _, _ in symbol_rows(libraries, "-D", "--defined-only")
            if not name.startswith("sonde__")}


def test_every_function_is_static_or_used_by_another_file(sources, mentions):
    rows = object_symbols()
    used = {name for _, name, kind, _ in rows if kind in "Uw"} | public_names() | {"main"}
    versioned = {(path, value) for path, name, _, value in rows if "@" in name}
    functions = {(path, name.removeprefix("sonde__"), name) for path, name, kind, value in rows
                 if kind == "T" and path in sources and (path, value) not in versioned}

    def has_other_user(home, name):
        """Such as a part that was not built. A test counts only if the product calls it too."""
        return any(path != home and path.suffix != ".h"
                   and (mentions[name][home] > 1 or not is_test(path)) for path in mentions[name])

    assert "map_find" in {name for _, name, _ in functions}
    assert sorted(f"{home}: {name}" for home, name, symbol in functions
                  if symbol not in used and not has_other_user(home, name)) == []


def test_every_environment_variable_is_in_the_manual(sources):
    manual = "".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    names = {name for path in sources
             for name in re.findall(r'"(SONDE_[A-Z_]*[A-Z])[="]', path.read_text())}
    assert "SONDE_CLOCK" in names
    assert sorted(name for name in names if name not in manual) == []
