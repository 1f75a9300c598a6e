"""Fixtures for the tests that run sonde as a user would."""

import os
import tempfile
from pathlib import Path

import pytest

from harness import Compiler, Sonde, run
from mpis import MPIS, Mpi
from users import USERS, User, install

pytest.register_assert_rewrite("profiles")


@pytest.fixture
def sonde(tmp_path):
    """The sonde command, run in an empty folder."""
    return Sonde(tmp_path)


@pytest.fixture(scope="session")
def compiler(tmp_path_factory):
    return Compiler(tmp_path_factory.mktemp("programs"))


@pytest.fixture
def needs_perf(compiler):
    if run([compiler("perf_opens.c")], status=None).returncode != 0:
        pytest.skip("perf_event_open is refused here")


@pytest.fixture(scope="session")
def public():
    """A folder that anyone may enter, with sonde installed in tree/."""
    # Not under TMPDIR, which may be private.
    with tempfile.TemporaryDirectory(prefix="sonde-tests-", dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        install(folder / "tree")
        yield folder


@pytest.fixture(params=USERS)
def user(request, public, compiler):
    """Like `sonde`, but runs the test as root, as an ordinary user and with perf refused."""
    return User(request.param, public, compiler)


@pytest.fixture(params=MPIS, scope="session")
def mpi(request, compiler):
    """Runs the test under each MPI: `mpi.compile(SOURCE)`, `mpi.run(RANKS, CMD...)`."""
    return Mpi(request.param, compiler)


@pytest.fixture(autouse=True)
def silent_input_for_mpi(request):
    """MPICH's mpirun dies of SIGPIPE if a job ends while it passes on the end of its input."""
    if "mpi" not in request.fixturenames:
        yield
        return
    usual, (reader, writer) = os.dup(0), os.pipe()
    os.dup2(reader, 0)
    yield
    os.dup2(usual, 0)
    for descriptor in usual, reader, writer:
        os.close(descriptor)
