"""Other people's programs behave as they do bare, in every mode, and their time is explained."""

import functools
import shutil

import pytest

from corpus import CORPUS
from harness import Sonde
from profiles import Profile

EVENTS = "page-faults,context-switches"
RECORD = ["record", "-q"]
MODES = {
    "record": RECORD,
    "timer": [*RECORD, "--trigger", "timer"],
    "trace": [*RECORD, "--trace"],
    "heap": [*RECORD, "--heap"],
    "events": [*RECORD, "-e", EVENTS],
    "all as an ordinary user": [*RECORD, "--trace", "--heap", "-e", EVENTS],
    "rocprof-sys": ["rocprof-sys-run", "-v", "-1", "--trace", "--profile", "--sample"],
    "count": ["count", "-q"],
}

# Ticks can miss some 20 ms of the kernel's work for a short process, or for Go's monitor thread,
# which is then unplaced. At size 1 that would be over 5% of these programs' time.
RECORDED_SIZES = {"git": 3, "make": 3, "go": 3}

PROGRAMS = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in CORPUS]


@pytest.fixture(scope="module")
def prepared(public):
    """Gives a program's workload, and the outcome of its bare run."""
    @functools.cache
    def prepare(name, size):
        if missing := CORPUS[name].missing():
            pytest.skip(f"{missing[0]} is not installed")
        workload = CORPUS[name](public, size=size)
        bare = workload.run(workload.new_place())
        assert bare.status == 0 and bare.output, bare.errors
        return workload, bare
    return prepare


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", PROGRAMS)
def test_program(prepared, public, name, mode):
    workload, bare = prepared(name, RECORDED_SIZES.get(name, 1) if mode == "record" else 1)
    place = workload.new_place(ordinary="ordinary" in mode)
    outcome = workload.run(place, [public / "tree/bin/sonde", *MODES[mode], "--"])
    assert outcome.status == bare.status, outcome.errors
    assert outcome.output == bare.output
    assert outcome.errors == bare.errors

    sonde = Sonde(place.folder)
    [result] = place.folder.rglob("*.sonde")
    result.rename(place.folder / "run.sonde")
    if mode == "count":
        check_counted(sonde)
    else:
        check_recorded(Profile(sonde), mode)
    shutil.rmtree(place.folder)


def check_counted(sonde):
    # A tenth of a second at the least, so far more than this.
    assert sum(row["instructions"] for row in sonde.view()["rows"]) > 1e7


def check_recorded(profile, mode):
    assert profile.summary["dropped"] == {}
    assert profile.own(*(row["name"] for row in profile.rows)) == pytest.approx(profile.cpu_s)
    if mode == "record":
        unplaced = {row["name"]: row["self_other_s"] for row in profile.rows if row["self_other_s"]}
        assert profile.summary["attributed_cpu_s"] >= 0.95 * profile.cpu_s, unplaced
