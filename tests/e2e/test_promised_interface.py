"""A program compiled against one version must run with every later one."""

import pytest

from harness import BUILD, run
from interface import HEADERS, exported, header_flags, libraries, read_list
from promised import PROMISES

SYMBOLS = read_list(PROMISES / "symbols.txt")
FACTS = read_list(PROMISES / "headers.txt")


def test_every_public_library_is_listed():
    assert set(libraries()) == set(SYMBOLS)


@pytest.mark.parametrize("name", SYMBOLS)
def test_library_exports_exactly_what_is_listed(name):
    """A new symbol is a new promise: tests/promises/list-interface adds it."""
    file = (BUILD / name).resolve()
    assert set(exported(file)) == {line for other, lines in SYMBOLS.items() for line in lines
                                   if (BUILD / other).resolve() == file}


def assertion(fact):
    name, _, kind = fact.partition(" is ")
    condition = f"__builtin_types_compatible_p(__typeof__({name}), {kind})" if kind else fact
    return f'_Static_assert({condition.replace("== ", "== (long long)")}, "{fact}");\n'


def check(header, facts):
    return run(["gcc", "-fsyntax-only", *header_flags(header), "-xc", "-"], status=None,
               input="".join(map(assertion, facts)))


@pytest.mark.parametrize("header", HEADERS)
def test_header_keeps_its_constants_layouts_and_types(header):
    done = check(header, FACTS[header])
    assert FACTS[header] and done.returncode == 0, done.stderr


@pytest.mark.parametrize("fact", ["SONDE_LEVEL == 2", "sonde_begin is int (int)", "GONE == 0"])
def test_a_broken_promise_is_noticed(fact):
    assert check("sonde.h", [fact]).returncode == 1
