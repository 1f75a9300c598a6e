"""One result for a whole job, however it is launched and however it ends."""

import contextlib
import os
import shlex
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import run

MISSING = 2  # of enum rank_state


@pytest.fixture(autouse=True)
def raw(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("raw")
    monkeypatch.setenv("SONDE_TMPDIR", str(folder))
    return folder


@pytest.fixture
def app(mpi):
    return mpi.compile("mpi/launched.c")


def query(file, sql):
    with contextlib.closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def recorded_ranks(file):
    return [n for n, in query(file, f"SELECT number FROM stored_ranks WHERE state != {MISSING} "
                                    "ORDER BY 1")]


def commands(file):
    return query(file, "SELECT r.number, p.command FROM stored_processes p "
                       "JOIN stored_ranks r ON r.id = p.rank ORDER BY 1")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def step(rank, size, number=0):
    """The environment that srun gives a task."""
    return {**os.environ, "SLURM_JOB_ID": "41", "SLURM_STEP_ID": str(number),
            "SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": str(size)}


def together(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def srun(sonde, size, *words, number=0):
    return together(*(lambda rank=rank: sonde(*words, env=step(rank, size, number))
                      for rank in range(size)))


def test_inside_mpirun_gives_one_result_and_one_screen(sonde, mpi, app, raw):
    done = mpi.run(3, sonde.path, "record", "--", app, cwd=sonde.folder)
    assert names(sonde.folder) == ["launched.sonde"] and names(raw) == []
    assert recorded_ranks(sonde.folder / "launched.sonde") == [0, 1, 2]
    assert done.stdout.count("ready") == 3
    assert done.stderr.splitlines().count(done.stderr.strip().splitlines()[0]) == 1
    assert "launched.sonde" in done.stderr
    rows = sonde.view(file="launched.sonde")["rows"]
    assert [row["name"] for row in rows].count("work") == 1
    assert "clock()" in sonde("annotate", "work").stdout


def test_around_mpirun_places_ranks_and_their_children(sonde, mpi, app):
    sonde.record(*mpi.launcher(2), app, "child")
    placed = commands(sonde.folder / "run.sonde")
    assert [rank for rank, command in placed if command == "/bin/sleep ..."] == [0, 1]
    assert not any("mpirun" in command for _, command in placed)
    assert query(sonde.folder / "run.sonde", "SELECT DISTINCT host FROM stored_ranks") == [
        (os.uname().nodename,)]


def test_around_a_launcher_says_how_to_get_other_hosts(sonde):
    done = sonde.record("env", "PMI_RANK=1", "PMI_SIZE=4", "true")
    assert recorded_ranks(sonde.folder / "run.sonde") == [1]
    assert "mpirun -n 4 sonde record" in " ".join(done.stderr.split())


def test_jobs_in_one_folder_never_mix(sonde, mpi):
    def job(word):
        mpi.run(2, sonde.path, "record", "-q", "sh", "-c", "sleep 0.2", word, cwd=sonde.folder)

    together(lambda: job("a"), lambda: job("b"))
    job("c")
    assert names(sonde.folder) == ["sh.2.sonde", "sh.3.sonde", "sh.sonde"]
    found = [sorted({(rank, command[-1]) for rank, command in commands(file) if "-c" in command})
             for file in sonde.folder.iterdir()]
    assert sorted(found) == [[(0, word), (1, word)] for word in "abc"]


def test_a_script_records_programs_in_turn(sonde, mpi):
    line = 'for p in true echo pwd; do "$0" record -q /bin/$p; done'
    mpi.run(3, "sh", "-c", line, sonde.path, cwd=sonde.folder)
    assert names(sonde.folder) == ["echo.sonde", "pwd.sonde", "true.sonde"]
    for file in sonde.folder.iterdir():
        assert commands(file) == [(rank, f"/bin/{file.stem}") for rank in range(3)]


def test_a_failing_rank_lets_the_others_save(sonde, mpi, app):
    mpi.run(3, sonde.path, "record", "-q", app, "fail", cwd=sonde.folder, status=3)
    assert names(sonde.folder) == ["launched.sonde"]
    assert recorded_ranks(sonde.folder / "launched.sonde") == [0, 1, 2]
    assert query(sonde.folder / "launched.sonde", "SELECT exit_status FROM run") == [(3,)]


@pytest.mark.parametrize("action", ["abort", "kill", "hang"])
def test_report_opens_after_a_violent_end(sonde, mpi, app, raw, action):
    words = [*mpi.launcher(2), sonde.path, "record", "-o", "run.sonde", "--", app, action]
    with subprocess.Popen(words, cwd=sonde.folder, stdout=subprocess.PIPE, text=True,
                          stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        if action == "hang":
            assert "ready" in job.stdout.readline() and "ready" in job.stdout.readline()
            job.terminate()
        job.communicate(timeout=50)
    assert "work" in [row["name"] for row in sonde.view()["rows"]]
    assert recorded_ranks(sonde.folder / "run.sonde") == [0, 1]
    assert names(sonde.folder) == ["run.sonde"] and names(raw) == []


def test_counts_of_ranks_add_up(sonde, compiler):
    def instructions(file):
        return query(sonde.folder / file, "SELECT sum(instructions) FROM function_counts")[0][0]

    sonde("count", "-q", "-o", "one.sonde", "/bin/true", env=step(0, 1))
    srun(sonde, 3, "count", "-q", "-o", "all.sonde", "/bin/true")
    assert instructions("all.sonde") == pytest.approx(3 * instructions("one.sonde"), rel=0.02)


def test_refusals_come_before_the_program(sonde):
    assert "one rank of a job" in sonde("roofline", "touch", "x", env=step(0, 2), status=125).stderr
    nameless = {**os.environ, "PMI_RANK": "0", "PMI_SIZE": "2"}
    assert "SONDE_JOB_ID" in sonde("record", "touch", "x", env=nameless, status=125).stderr
    sonde("record", "./absent", env=step(0, 2), status=127)
    assert names(sonde.folder) == []


def test_batch_scripts_and_lone_ranks_record_as_usual(sonde):
    batch = {**os.environ, "SLURM_JOB_ID": "41", "SLURM_PROCID": "0", "SLURM_NTASKS": "8"}
    for environment in batch, step(0, 1):
        sonde.record("true", env=environment)
        assert names(sonde.folder) == ["run.sonde"]
        assert recorded_ranks(sonde.folder / "run.sonde") == []


def kill_rank(sonde, rank, size):
    """Runs a rank that SIGKILL ends together with its sonde."""
    sonde.record("sh", "-c", "kill -KILL 0", env=step(rank, size), status=-signal.SIGKILL,
                 start_new_session=True)


def test_a_lost_rank_is_named(sonde, raw, tmp_path_factory):
    sonde.record("true", env=step(1, 3))
    kill_rank(sonde, 2, 3)
    next(raw.iterdir()).rename(tmp_path_factory.mktemp("gone") / "raw")
    assert "raw data is gone" in " ".join(sonde("report").stdout.split())
    assert sonde.view()["summary"]["missing_ranks"] == [0, 2]
    assert recorded_ranks(sonde.folder / "run.sonde") == [1]
    assert query(sonde.folder / "run.sonde",
                 f"SELECT number, host FROM stored_ranks WHERE state = {MISSING}") == [
        (2, os.uname().nodename)]


def test_a_dead_job_does_not_replace_a_newer_result(sonde):
    kill_rank(sonde, 0, 2)
    time.sleep(0.05)  # file times are coarse
    srun(sonde, 2, "record", "-q", "-o", "run.sonde", "true", number=1)
    assert "true" in sonde("report").stdout.splitlines()[0]
    assert names(sonde.folder) == ["run.2.sonde", "run.sonde"]
    assert recorded_ranks(sonde.folder / "run.sonde") == [0, 1]


def test_report_leaves_a_running_job_alone(sonde):
    words = [sonde.path, "record", "-q", "sh", "-c", "echo; read line; true"]
    with subprocess.Popen(words, cwd=sonde.folder, env=step(0, 2), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        sonde("record", "true", env=step(1, 2))
        assert "still running" in sonde("report", status=1).stderr
    assert names(sonde.folder) == ["sh.sonde"]
    assert recorded_ranks(sonde.folder / "sh.sonde") == [0, 1]


def test_merge_joins_and_refuses(sonde):
    for name, size, number in ("a", 2, 0), ("b", 2, 1), ("c", 3, 2):
        together(*(lambda r=rank: sonde.record("true", output=f"{name}{r}.sonde",
                                               env=step(r, size, number)) for rank in range(size)))
    sonde.record("true", output="plain.sonde")
    sonde.record("true", output="again.sonde")
    sonde.record("pwd", output="other.sonde")
    sonde("merge", "a1.sonde", "a0.sonde", "-o", "a.sonde")
    assert recorded_ranks(sonde.folder / "a.sonde") == [0, 1]
    assert "sum of 2" in sonde("merge", "plain.sonde", "again.sonde", "-o", "sum.sonde").stderr
    for first, second, why in [("a", "a1", "rank 1 is in both"), ("a0", "b1", "different jobs"),
                               ("a0", "c1", "job of 3 ranks"), ("a0", "plain", "is not"),
                               ("sum", "again", "same run"), ("plain", "other", "a run of 'pwd'"),
                               ("a0", "absent", "cannot open")]:
        done = sonde("merge", f"{first}.sonde", f"{second}.sonde", "-o", "out.sonde", status=1)
        assert why in done.stderr
    assert not (sonde.folder / "out.sonde").exists()


# Runs in a network namespace of its own, as host "near". Host "far" is a second one, at the other
# end of a veth pair, with its monotonic clock ahead; ./remote stands in for ssh.
TWO_HOSTS = """
set -e
hostname near
ip link set lo up
mkdir near far
mkfifo up
unshare --net --uts sh -c 'hostname far; ip link set lo up; echo >up; exec sleep 100' &
far=$!
trap 'kill $far' EXIT
read line <up
ip link add wire type veth peer name wire netns $far
ip address add 10.9.0.1/24 dev wire
ip link set wire up
nsenter -t $far --net sh -c 'ip address add 10.9.0.2/24 dev wire; ip link set wire up'
cat >remote <<END
#!/bin/sh
while [ "\\${1#-}" != "\\$1" ]; do shift; done
shift
exec nsenter -t $far --net --uts unshare --time --monotonic 5000 --fork \\\\
    env TMPDIR=$PWD/far sh -c "\\$*"
END
chmod +x remote
export TMPDIR=$PWD/near
"""
ACROSS = {
    "openmpi": "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none "
               "--mca plm_rsh_agent $PWD/remote --mca pml ob1 --mca btl self,tcp "
               "--mca btl_tcp_if_include wire --mca oob_tcp_if_include wire "
               "--mca mpi_yield_when_idle 1 --host 10.9.0.1,10.9.0.2 -n 2",
    "mpich": "env UCX_TLS=self,posix mpirun.mpich -launcher ssh -launcher-exec $PWD/remote "
             "-iface wire -hosts 10.9.0.1,10.9.0.2 -n 2",
}


def on_two_hosts(sonde, lines):
    private = ["unshare", "--user", "--map-root-user", "--net", "--uts"]
    trial = run([*private, "--time", "--fork", "sh", "-c",
                 "ip link add one type veth peer name two"], status=None)
    if trial.returncode:
        pytest.skip(f"no namespaces with a veth pair: {trial.stderr.strip()}")
    return run([*private, "sh", "-c", TWO_HOSTS + lines], cwd=sonde.folder, timeout=60)


def test_two_hosts_share_one_clock(sonde, mpi, app):
    rank = shlex.join(["sh", "-c", 'SONDE_TMPDIR=$OLD/$(hostname) exec "$@"', "rank",
                       str(sonde.path), "record", "-o", "run.sonde", str(app)])
    on_two_hosts(sonde, f"{ACROSS[mpi.name]} env OLD=$PWD {rank}")
    file = sonde.folder / "run.sonde"
    assert [row["state"] for row in sonde.view("ranks")["rows"]] == ["finished"] * 2
    assert query(file, "SELECT number, host, clock_offset_ns / 1e9 FROM stored_ranks") == [
        (0, "near", 0), (1, "far", pytest.approx(5000, abs=0.25))]
    (last_start, first_end, wall), = query(
        file, "SELECT max(start_ns), min(end_ns), (SELECT wall_ns FROM stored_run) "
              "FROM stored_processes")
    assert last_start < first_end <= wall < 60e9


def test_a_rank_killed_on_another_host_is_added_from_there(sonde):
    job = "env -u SONDE_TMPDIR SONDE_JOB_ID=x PMI_SIZE=3"
    done = on_two_hosts(sonde, f"""
        {job} PMI_RANK=1 {sonde.path} record true
        ./remote far "{job} PMI_RANK=2 setsid -w {sonde.path} record sh -c 'kill -KILL 0'" || true
        {sonde.path} report
        cp true.sonde early
        ./remote far {sonde.path} report >late""")
    assert "on each such host" in " ".join(done.stdout.split())
    assert recorded_ranks(sonde.folder / "early") == [1]
    assert recorded_ranks(sonde.folder / "true.sonde") == [1, 2]
    assert [path.name for path in sonde.folder.glob("*sonde*")] == ["true.sonde"]
