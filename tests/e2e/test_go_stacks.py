"""Stacks through Go's code, which has tables of its own and no .eh_frame."""

import os
import shutil

import pytest
from pytest import approx

from harness import PROGRAMS, run
from jobs import seconds_in

GO = shutil.which("go", path=os.environ["PATH"] + ":/usr/lib/go-1.19/bin")


@pytest.mark.skipif(not GO, reason="needs go")
def test_goroutines_reach_their_roots(sonde):
    run([GO, "build", "-o", "goroutines", PROGRAMS / "goroutines.go"], cwd=sonde.folder,
        env={**os.environ, "GOCACHE": str(sonde.folder / "cache"), "CGO_ENABLED": "1"})
    sonde.record("./goroutines")
    for function in "main.direct", "main.descend", "main.throughC":
        assert seconds_in(sonde, function) == approx(0.1, abs=0.025), function
    assert seconds_in(sonde, "[callers unknown]") < 0.02
