"""The MPI wrappers: exact calls, bytes and traffic, and programs that must not notice them."""

import re
import shutil
from collections import Counter

import pytest

from harness import PROGRAMS, run
from mpis import Mpi

MESSAGES = 8 * 200, 8 * 4 * sum(range(200))  # of each rank in completions(): count and bytes

# By caller and call: (calls, bytes), summed over the three ranks of traffic.c.
EXPECTED = {
    "main": {"Init_thread": (3, 0), "Finalize": (3, 0)},
    "short_receive": {"Send": (1, 40), "Ssend": (1, 12), "Recv": (2, 52), "Barrier": (3, 0)},
    "nobody": {"Sendrecv": (3, 0), "Irecv": (6, 0), "Cancel": (3, 0), "Waitall": (3, 0)},
    "persistent": {"Send_init": (3, 0), "Recv_init": (3, 0), "Startall": (15, 15 * 2 * 24),
                   "Waitall": (15, 0), "Wait": (3, 0), "Request_free": (6, 0)},
    "subgroups": {"Comm_split": (6, 0), "Send": (2, 300), "Mprobe": (2, 0), "Mrecv": (2, 300),
                  "Comm_free": (6, 0)},
    "between_groups": {"Comm_split": (3, 0), "Intercomm_create": (3, 0), "Send": (1, 7),
                       "Recv": (1, 7), "Bcast": (3, 40), "Alltoall": (3, 16)},
    "collectives": {"Allreduce": (3, 48), "Allgatherv": (3, 24), "Alltoall": (3, 72),
                    "Gather": (3, 60), "Scatterv": (3, 24 + 4 + 12), "Reduce_scatter": (3, 72),
                    "Ibcast": (3, 108), "Wait": (3, 0)},
    "one_sided": {"Win_allocate": (3, 0), "Win_fence": (6, 0), "Put": (1, 12), "Get": (1, 44),
                  "Win_free": (3, 0)},
    "files": {"File_open": (3, 0), "File_write_at_all": (3, 120), "File_sync": (3, 0),
              "Barrier": (3, 0), "File_read_at": (3, 60), "File_close": (3, 0),
              "File_set_atomicity": (3, 0)},
}
NO_TAIL_CALLS = "-fno-optimize-sibling-calls"


def calls_by_caller(sonde):
    callers = {}
    for row in sonde.view("mpi")["rows"]:
        calls = callers.setdefault(row["caller"], {})
        name = row["call"].removeprefix("MPI_")
        count, size = calls.get(name, (0, 0))
        calls[name] = (count + row["calls"], size + row["message_bytes"])
    return callers


def traffic(sonde):
    return {(row["sender"], row["receiver"]): (row["messages"], row["message_bytes"])
            for row in sonde.view("traffic")["rows"]}


def subject(mpi, *flags, **options):
    return mpi.compile("pmpi/traffic.c", NO_TAIL_CALLS, "-w", *flags, **options)


def test_calls_bytes_and_traffic_are_exact(sonde, mpi):
    sonde.record(*mpi.launcher(3), subject(mpi))
    callers = calls_by_caller(sonde)
    completions = callers.pop("completions")
    assert callers == EXPECTED
    count, size = MESSAGES
    assert completions["Isend"] == completions["Irecv"] == (3 * count, 3 * size)
    assert completions["Wait"] == completions["Waitany"] == (600, 0)
    count, size = count + 5, size + 5 * 24
    assert traffic(sonde) == {
        (0, 1): (count + 1, size + 100), (0, 2): (3, 52 + 200), (2, 0): (count, size),
        (1, 2): (count + 2, size + 7 + 44), (2, 1): (1, 12)}
    assert sum(row["mpi_cpu_s"] for row in sonde.view("ranks")["rows"]) > 0
    programs = Counter(row["name"] for row in sonde.view("processes")["rows"])
    assert programs["traffic"] == 3


# The same for the two ranks of corners.c.
CORNERS = {
    "main": {"Init": (2, 0), "Finalize": (2, 0)},
    "one_of_three_fails": {"Send": (3, 12 + 40 + 20), "Irecv": (3, 12 + 20), "Comm_dup": (2, 0)},
    "grid_edges": {"Cart_create": (2, 0), "Neighbor_alltoall": (2, 2 * 12),
                   "Neighbor_alltoallv": (2, 8 + 4), "Neighbor_alltoallw": (2, 2 + 4)},
    "rooted_between_groups": {"Intercomm_create": (2, 0), "Gatherv": (2, 48), "Scatter": (2, 16)},
    "buffered_again": {"Bsend_init": (1, 0), "Start": (3, 3 << 20), "Wait": (3, 0),
                       "Barrier": (2, 0), "Recv": (3, 3 << 20), "Request_free": (1, 0),
                       "Buffer_detach": (1, 0)},
    "inactive": {"Recv_init": (2, 0), "Start": (2, 56), "Send": (2, 56), "Waitall": (4, 0),
                 "Waitany": (2, 0), "Testsome": (2, 0), "Request_get_status": (2, 0),
                 "Request_free": (2, 0)},
    "huge_type": {"Bcast": (2, 2 * (5 << 30))},
    "freed_early": {"Comm_dup": (2, 0), "Irecv": (2, 48), "Isend": (2, 48), "Comm_free": (2, 0),
                    "Waitall": (2, 0)},
    "split_files": {"File_open": (2, 0), "File_write_at_all_begin": (2, 40),
                    "File_write_at_all_end": (2, 0), "File_sync": (2, 0), "Barrier": (2, 0),
                    "File_read_at_all_begin": (4, 0), "File_read_at_all_end": (4, 24),
                    "File_close": (2, 0)},
}
MPI_4 = {
    "large_counts": {"Irecv_c": (2, 80), "Send_c": (2, 80), "Wait": (2, 0),
                     "Bcast_c": (2, 2 * (3 << 30)), "Alltoallv_c": (2, 12 + 20),
                     "Iallreduce_c": (2, 16), "Waitall": (2, 0)},
    "exchanges": {"Isendrecv": (2, 2 * 48), "Isendrecv_replace_c": (2, 2 * 16), "Wait": (4, 0)},
    "persistent_collectives": {"Allreduce_init": (2, 0), "Bcast_init_c": (2, 0),
                               "Barrier_init": (2, 0), "Startall": (6, 6 * (8 + 20)),
                               "Waitall": (6, 0), "Request_free": (6, 0)},
    "partitions": {"Psend_init": (1, 0), "Precv_init": (1, 0), "Start": (4, 4 * 96),
                   "Pready": (2, 0), "Pready_range": (2, 0), "Wait": (4, 0),
                   "Request_free": (2, 0)},
}


def corners(mpi):
    return mpi.compile("pmpi/corners.c", NO_TAIL_CALLS, "-w")


def test_corners_of_the_standard(sonde, mpi):
    sonde.record(*mpi.launcher(2), corners(mpi))
    callers = calls_by_caller(sonde)
    assert callers["one_of_three_fails"].pop("Waitall")[1] == 0
    there, back = (3 + 3 + 1 + 1, 72 + (3 << 20) + 28 + 24), (2, 28 + 24)
    has_mpi_4 = mpi.name == "mpich"
    if has_mpi_4:
        there, back = (there[0] + 5, there[1] + 72 + 192), (back[0] + 3, back[1] + 72)
    assert callers == CORNERS | (MPI_4 if has_mpi_4 else {})
    assert traffic(sonde) == {(0, 1): there, (1, 0): back}


def test_a_job_that_has_only_a_session(sonde, compiler):
    mpi = Mpi("mpich", compiler)
    sonde.record(*mpi.launcher(2), corners(mpi), "session")
    assert [row["state"] for row in sonde.view("ranks")["rows"]] == ["finished"] * 2
    assert calls_by_caller(sonde) == {"session_alone": {
        "Session_init": (2, 0), "Comm_create_from_group": (2, 0), "Send": (1, 36), "Recv": (1, 36),
        "Comm_free": (2, 0), "Session_finalize": (2, 0)}}
    assert traffic(sonde) == {(1, 0): (1, 36)}


def test_a_spawned_job_is_timed_but_has_no_traffic(sonde, compiler):
    mpi = Mpi("openmpi", compiler)
    loopback = "--mca btl self,tcp --mca btl_tcp_if_include lo".split()  # jobs share no memory
    done = sonde.record(*mpi.launcher(1), *loopback, corners(mpi), "spawn")
    assert "Several MPI jobs" in " ".join(done.stderr.split())
    assert calls_by_caller(sonde)["spawn"] == {
        "Comm_spawn": (1, 0), "Sendrecv": (2, 16), "Comm_disconnect": (2, 0)}
    assert traffic(sonde) == {}


def test_large_counts_from_fortran(sonde, compiler):
    mpi = Mpi("mpich", compiler)
    sonde.record(mpi.compile("pmpi/large.f90"), env=mpi.environment())
    assert list(calls_by_caller(sonde).values()) == [{
        "Init": (1, 0), "Bcast_c": (1, 28), "Finalize": (1, 0)}]


@pytest.mark.parametrize("binding", ["INCLUDE", "MODULE", "F08"])
def test_fortran_calls_count_once_at_their_own_site(sonde, mpi, binding):
    program = mpi.compile("pmpi/bindings.F90", f"-D{binding}", "-fallow-argument-mismatch", "-w")
    sonde.record(*mpi.launcher(2), program)
    assert list(calls_by_caller(sonde).values()) == [{
        "Init": (2, 0), "Irecv": (6, 240), "Isend": (6, 240), "Waitall": (8, 0),
        "Sendrecv": (2, 32), "Allgather": (2, 40), "File_open": (2, 0), "File_close": (2, 0),
        "Finalize": (2, 0)}]
    assert traffic(sonde) == {(0, 1): (4, 128), (1, 0): (4, 128)}
    assert (sonde.folder / "named").exists()


THREADS = {"Irecv": (8000, 80000), "Isend": (8000, 80000), "Waitall": (8000, 0)}


def test_threads_call_at_once(sonde, mpi):
    sonde.record(subject(mpi), "threads", env=mpi.environment())
    assert calls_by_caller(sonde)["exchange"] == THREADS
    assert traffic(sonde) == {(0, 0): (8000, 80000)}


@pytest.mark.parametrize("is_shared", [False, True], ids=["in_program", "in_library"])
def test_program_keeps_its_own_wrappers(sonde, mpi, is_shared):
    tool = (mpi.compile("pmpi/own_wrappers.c", "-shared", "-fPIC") if is_shared
            else PROGRAMS / "pmpi/own_wrappers.c")
    done = sonde.record(subject(mpi, tool), "threads", env=mpi.environment())
    assert int(done.stdout.split()[0]) > 0
    sends = [calls["Isend"] for calls in calls_by_caller(sonde).values() if "Isend" in calls]
    assert sends == [THREADS["Isend"]]


def test_call_that_never_returns_is_timed(sonde, mpi):
    # A rank that yields as it waits gets no CPU time on a busy machine, and so shows no life.
    sonde.record(*mpi.launcher(2), "env", "OMPI_MCA_mpi_yield_when_idle=0", subject(mpi), "killed",
                 status=None)
    receive, = (row for row in sonde.view("mpi")["rows"] if row["call"] == "MPI_Recv")
    assert receive["calls"] == 1
    assert 0.1 < receive["wall_s"] < sonde.view("mpi")["summary"]["wall_s"]


def test_program_without_mpi_sees_none(sonde, mpi, compiler):
    assert sonde.record(*mpi.launcher(1), compiler("pmpi/loader.c")).stdout == "no MPI\n"


def test_mpi_that_is_loaded_late(sonde, mpi, compiler):
    command = [compiler("pmpi/loader.c"), subject(mpi, "-shared", "-fPIC"), "threads"]
    other = "mpich" if mpi.name == "openmpi" else "openmpi"
    done = sonde.record(*command, env={**mpi.environment(), "SONDE_MPI": other})
    assert "SONDE_MPI" in done.stderr
    sonde.record(*command, env={**mpi.environment(), "SONDE_MPI": mpi.name})
    assert calls_by_caller(sonde)["exchange"] == THREADS


def test_functions_from_the_librarys_own_handle(sonde, mpi):
    """As Julia and ctypes take them."""
    soname = re.search(r"libmpi\w*\.so\.\d+", run(["ldd", subject(mpi)]).stdout)[0]
    sonde.record(*mpi.launcher(1), "/usr/bin/python3", "-c", f"""
import ctypes
mpi = ctypes.CDLL("{soname}")
world = (ctypes.byref(ctypes.c_int.in_dll(mpi, "ompi_mpi_comm_world"))
         if "{mpi.name}" == "openmpi" else 0x44000000)
assert mpi.MPI_Init(None, None) == 0 and not hasattr(mpi, "MPI_Absent")
assert [mpi.MPI_Barrier(world) for _ in range(7)] == [0] * 7
mpi.MPI_Finalize()""")
    rows = sonde.view("mpi")["rows"]
    assert [row["calls"] for row in rows if row["call"] == "MPI_Barrier"] == [7]


def test_python_script_under_a_launcher(sonde, mpi):
    script = sonde.folder / "script"
    script.write_text(f"""#!/usr/bin/python3 -B
import ctypes, sys
print(sys.argv[1:])
words = (ctypes.c_char_p * 3)(b"", b"threads")
ctypes.CDLL("{subject(mpi, "-shared", "-fPIC")}").main(2, words)
""")
    script.chmod(0o755)
    assert sonde.record(*mpi.launcher(1), script, "a b").stdout == "['a b']\n"
    assert calls_by_caller(sonde)["exchange"] == THREADS


def test_unknown_mpi_runs_with_a_note(sonde, compiler):
    library = sonde.folder / "libmpi.so.99"
    run(["gcc", "-shared", "-fPIC", "-xc", "-", "-o", library], input="int MPI_Init() {return 0;}")
    done = sonde.record(compiler("pmpi/loader.c", "-Wl,--no-as-needed", library))
    assert done.stdout == "MPI\n"
    assert "not built for its MPI" in " ".join(done.stderr.split())


def test_counting_leaves_mpi_alone(sonde, mpi):
    sonde("count", "-o", "run.sonde", "--", subject(mpi), "empty", env=mpi.environment())
    assert any(row["name"] == "main" and row["instructions"] > 0 for row in sonde.view()["rows"])


HPCC_INPUT = ["", "", "HPL.out", 8, 1, 64, 1, 16, 0, 1, 1, 2, 16.0, 1, 2, 1, 4, 1, 2, 1, 1, 1, 1,
              1, 1, 2, 64, 0, 0, 1, 8, "#", 0, 64, 0, 16]


@pytest.mark.accuracy
def test_hpcc_passes_its_own_checks(sonde, compiler):
    mpi = Mpi("openmpi", compiler)
    if not shutil.which("hpcc"):
        pytest.skip("hpcc is not installed")
    (sonde.folder / "hpccinf.txt").write_text("".join(f"{line} \n" for line in HPCC_INPUT))
    sonde.record(*mpi.launcher(2), "hpcc")
    report = (sonde.folder / "hpccoutf.txt").read_text()
    assert "Success=1" in report and "FAILED" not in report
    assert sonde.view("mpi")["summary"]["ranks"] == 2
    assert set(traffic(sonde)) >= {(0, 1), (1, 0)}
