"""Builds and starts programs under Open MPI and MPICH, on this host alone."""

import os
import shutil
import uuid

import pytest

from harness import PROGRAMS, run

MPIS = ["openmpi", "mpich"]
DRIVERS = {".c": "mpicc", ".cpp": "mpicxx", ".f": "mpif90", ".f90": "mpif90", ".F90": "mpif90"}

# Shared memory and loopback only; any number of ranks on few cores; root may run them.
SETTINGS = {
    "openmpi": {
        "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMPI_MCA_mpi_yield_when_idle": "1", "OMPI_MCA_plm": "isolated",
        "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_osc": "sm,pt2pt",
        "OMPI_MCA_btl_vader_single_copy_mechanism": "none", "OMPI_MCA_oob_tcp_if_include": "lo",
    },
    "mpich": {"UCX_TLS": "self,posix", "UCX_LOG_LEVEL": "error", "HYDRA_LAUNCHER": "fork"},
}
OPTIONS = {"openmpi": [], "mpich": ["-hosts", "127.0.0.1", "-localhost", "127.0.0.1"]}


def own_session():
    """Open MPI's jobs otherwise make and remove one shared folder, and fail if two do so at once.
    The path is short because sockets go below it."""
    return {"OMPI_MCA_orte_top_session_dir": f"/tmp/sonde-tests-ompi-{uuid.uuid4().hex[:12]}"}


class Mpi:
    """One MPI. Making it skips the test if that MPI is not installed."""

    def __init__(self, name, compiler):
        if not shutil.which(f"mpicc.{name}") or not shutil.which(f"mpirun.{name}"):
            pytest.skip(f"{name} is not installed")
        self.name = name
        self.compiler = compiler

    def compile(self, source, *flags, **options):
        """Like the `compiler` fixture, with this MPI's compiler for the source's language."""
        driver = f"{DRIVERS[(PROGRAMS / source).suffix]}.{self.name}"
        return self.compiler(source, *flags, driver=driver, **options)

    def settings(self):
        return {**SETTINGS[self.name], **own_session()}

    def launcher(self, ranks):
        """The words that start `ranks` copies of the command that follows them."""
        settings = [f"{name}={value}" for name, value in self.settings().items()]
        return ["env", *settings, f"mpirun.{self.name}", *OPTIONS[self.name], "-n", str(ranks)]

    def environment(self):
        """For a program that is started without the launcher, as one rank."""
        return {**os.environ, **self.settings(), "OMPI_MCA_ess_singleton_isolated": "1"}

    def run(self, ranks, *command, **options):
        return run([*self.launcher(ranks), *command], **options)
