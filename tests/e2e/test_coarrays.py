"""The MPI calls of Fortran's coarrays are placed at the statements that caused them."""

import pytest

from harness import PROGRAMS
from mpis import Mpi
from profiles import without_functions

SOURCE = "mpi/coarrays.f90"
ARCHIVE = "/usr/lib/x86_64-linux-gnu/open-coarrays/openmpi/lib/libcaf_openmpi.a"


def line_of(comment):
    lines = (PROGRAMS / SOURCE).read_text().splitlines()
    return next(i + 1 for i, line in enumerate(lines) if line.endswith(f"! {comment}"))


@pytest.mark.parametrize("library", ["-lcaf_openmpi", ARCHIVE], ids=["shared", "static"])
def test_waits_and_transfers_are_at_the_users_lines(sonde, compiler, library):
    mpi = Mpi("openmpi", compiler)
    screen = sonde.record(*mpi.launcher(2), mpi.compile(SOURCE, "-fcoarray=lib", library)).stderr
    rows = sonde.view("mpi")["rows"]
    assert {row["file"] for row in rows} == {str(PROGRAMS / SOURCE)}
    at = {(row["call"], row["line"]): row for row in rows}
    assert at["MPI_Barrier", line_of("the wait")]["calls"] == 20
    assert at["MPI_Barrier", line_of("the brief wait")]["calls"] == 10
    assert at["MPI_Put", line_of("the put")]["message_bytes"] == 20 * 800
    assert f"(coarrays.f90:{line_of('the wait')})" in screen
    assert "_gfortran_caf" not in without_functions(screen)
