"""The example programs work, and their profiles are the ones that they promise."""

import pytest

from harness import BUILD, ROOT, run
from profiles import Profile

MXV = BUILD / "examples" / "mxv-pthreads"
THREAD_LIMIT = BUILD / "examples" / "thread-limit"


def test_mxv_passes_its_check():
    done = run([MXV, "-m", 1000, "-n", 1500, "-t", 2, "-r", 2])
    assert done.stdout == "mxv: error check passed - rows = 1000 columns = 1500 threads = 2\n"


def test_mxv_gives_spare_rows_to_the_first_threads():
    done = run([MXV, "-m", 8, "-n", 5, "-t", 3, "-v"])
    assert [line for line in done.stdout.splitlines() if " has rows " in line] == [
        "mxv: thread 0 has rows 0 to 2", "mxv: thread 1 has rows 3 to 5",
        "mxv: thread 2 has rows 6 to 7"]


def test_mxv_starts_no_more_threads_than_rows():
    assert run([MXV, "-m", 3, "-n", 5, "-t", 9]).stdout.endswith("threads = 3\n")


@pytest.mark.parametrize("command, complaints", [
    ([MXV, "-m", "0", "-n", "x", "-z", "-t"],
     ["-m needs", "-n needs", "-z is unknown", "-t needs"]),
    ([THREAD_LIMIT, "94", "0", "x", "y"], ["N needs", "CONCURRENCY needs", "TOTAL needs", "'y'"]),
], ids=["mxv-pthreads", "thread-limit"])
def test_all_bad_arguments_are_reported_at_once(command, complaints):
    done = run(command, status=2)
    assert [complaint for complaint in complaints if complaint not in done.stderr] == []


def test_thread_limit_starts_8000_threads_by_default():
    assert "fibonacci(10) = 55 in each of 8000 threads" in run([THREAD_LIMIT, 10, 7]).stdout


def test_mxv_profile_points_at_the_inner_loop(sonde):
    done = sonde.record(MXV, "-m", 400, "-n", 2000, "-r", 1500, "-t", 2)
    assert done.stdout == "mxv: error check passed - rows = 400 columns = 2000 threads = 2\n"
    assert "mxv_core" in done.stderr

    profile = Profile(sonde)
    profile.check_adds_up()
    profile.check_path("driver_mxv", "mxv_core")
    assert profile.own("mxv_core") > 0.9 * profile.cpu_s
    assert profile.summary["threads"] == 3

    source = (ROOT / "examples" / "mxv-pthreads.c").read_text().splitlines()
    body = 1 + [line.strip() for line in source].index("sum += row[j] * vector[j];")
    in_loop = sum(row["self_cpu_s"] for row in sonde.view("lines")["rows"]
                  if row["name"] == "mxv_core" and row["line"] in (body - 1, body))
    assert in_loop > 0.9 * profile.own("mxv_core")


def test_thread_limit_profile_has_every_thread(sonde):
    done = sonde.record(THREAD_LIMIT, 30, 4, 500)
    assert done.stdout.startswith("fibonacci(30) = 832040 in each of 500 threads, 4 at a time\n")

    profile = Profile(sonde)
    profile.check_adds_up()
    assert profile.own("fibonacci") > 0.8 * profile.cpu_s
    assert profile.summary["threads"] == 501
