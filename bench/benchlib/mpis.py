"""How each MPI starts ranks: on this host alone, and as many as are asked for."""

LAUNCHERS = {
    "openmpi": "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 "
               "--mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1",
    "mpich": "env UCX_TLS=self,posix mpirun.mpich -launcher fork -hosts 127.0.0.1 "
             "-localhost 127.0.0.1",
}
