"""Who waits for whom in real MPI jobs with planted imbalances."""

import re
import shutil
import statistics

import pytest
from pytest import approx

from mpis import Mpi

UNEVEN_MELT = """
units lj
atom_style atomic
processors 2 1 1
lattice fcc 0.8442
region box block 0 28 0 10 0 10
region filled block 0 16 0 10 0 10
create_box 1 box
create_atoms 1 region filled
mass 1 1.0
velocity all create 1.0 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
run 300
"""


def finding(screen):
    return " ".join(screen.split("\nCommand ")[0].split())


def record(sonde, mpi, mode, steps, milliseconds):
    """Returns the first screen, and the ranks' useful and whole times by their own clocks."""
    done = sonde.record(*mpi.launcher(len(milliseconds)), mpi.compile("mpi/imbalance.c"), mode,
                        steps, *milliseconds)
    useful, wall = zip(*(map(int, pair) for pair in re.findall(r"times (\d+) (\d+)", done.stdout)))
    assert len(useful) == len(milliseconds)
    return done.stderr, useful, wall


def field(screen, label):
    found = re.search(rf"^{label} +(.*(?:\n {{9}}.*)*)", screen, re.M)
    return found and " ".join(found[1].split())


@pytest.mark.accuracy
@pytest.mark.parametrize("mode, milliseconds, balance, late", [
    ("sleep", (100, 400, 100), 0.5, "Rank 1 "), ("relay", (200, 200), 1, None)])
def test_planted_efficiencies(sonde, mpi, mode, milliseconds, balance, late):
    screen, useful, wall = record(sonde, mpi, mode, 3, milliseconds)
    summary = sonde.view("ranks")["summary"]
    assert summary["ranks"] == len(milliseconds) and summary["missing_ranks"] == []
    assert summary["load_balance"] == approx(balance, abs=0.03)
    # A busy machine slows MPI itself, so the run time is not planted.
    assert summary["communication_efficiency"] == approx(max(useful) / max(wall), abs=0.03)
    assert summary["parallel_efficiency"] == approx(statistics.mean(useful) / max(wall), abs=0.03)
    assert f"load balance {summary['load_balance']:.2f}" in screen
    if late:
        assert re.search(late + "is late.* sleeps", finding(screen))
    else:
        assert "is late" not in finding(screen) and not field(screen, "Waiting")
        assert [list(row.values()) for row in sonde.view("traffic")["rows"]] == [[0, 1, 3, 12]]


@pytest.mark.accuracy
def test_the_first_screen_names_the_late_function_and_the_waiting_call(sonde, mpi):
    screen, _, _ = record(sonde, mpi, "burn", 2, (20, 200))
    assert re.search(r"Rank 1 is late.* in refine, called by work\. ", finding(screen))
    assert re.match(r"rank 0 waits .* in MPI_Allreduce, called by meet \(imbalance.c:\d+\)$",
                    field(screen, "Waiting"))
    assert re.search(r"Function \(outside MPI\).*\n.* refine\b", screen)
    assert "of 2 processes" in field(screen, "Time")
    assert max(len(line) for line in screen.splitlines()) <= 80

    refine, = (row for row in sonde.view("functions")["rows"] if row["name"] == "refine")
    assert (refine["min_total_cpu_rank"], refine["max_total_cpu_rank"]) == (0, 1)
    alone, = sonde.view("ranks", "--rank", "1")["rows"]
    assert alone["rank"] == 1 and alone["useful_s"] >= 0.4
    assert "last rank, which is 1" in sonde("report", "--rank", "2", status=1).stderr


@pytest.mark.accuracy
def test_lammps_agrees_with_its_own_timing_table(sonde, compiler):
    if not shutil.which("lmp"):
        pytest.skip("lmp is not installed")
    (sonde.folder / "in.melt").write_text(UNEVEN_MELT)
    done = sonde.record(*Mpi("openmpi", compiler).launcher(2), "lmp", "-in", "in.melt",
                        "-log", "none")
    loop_s = float(re.search(r"Loop time of (\S+)", done.stdout)[1])
    least, _, greatest = map(float, re.search(r"^Comm +\|(.*?)\|(.*?)\|(.*?)\|", done.stdout,
                                              re.M).groups())
    assert re.search(r"Rank 0 is late.* in LAMMPS_NS::PairLJCut::compute", finding(done.stderr))
    assert re.match(r"rank 1 waits .* in MPI_(Send|Wait), called by LAMMPS_NS::CommBrick::",
                    field(done.stderr, "Waiting"))
    # Its table leaves out the set-up, and counts the packing of messages as communication.
    view = sonde.view("ranks")
    slack_s = view["summary"]["mpi_run_s"] - loop_s + 0.05 * loop_s
    assert [row["mpi_s"] for row in view["rows"]] == approx([least, greatest], abs=slack_s)
