"""sonde count, on programs whose counts are known."""

import json
import os
import signal

import pytest

from harness import ROOT, run


@pytest.fixture(scope="module")
def work(compiler):
    return compiler("exact_work.c")


def count(sonde, *command, flags=(), **options):
    return sonde("count", "-o", "run.sonde", *flags, "--", *command, **options)


def functions(sonde, *flags):
    return {row["name"]: row for row in sonde.view("functions", *flags)["rows"]}


def complaints(summary):
    return " ".join(note["text"] for note in summary["notes"] if note["kind"] != "perturbed")


def query(sonde, sql):
    shell = run(["sqlite3", "-json", "-readonly", "run.sonde", sql], cwd=sonde.folder)
    return json.loads(shell.stdout)


def test_assembly_has_its_known_counts(user, work):
    count(user, user.take(work), "alone")
    rows = functions(user)
    add = {"instructions": 3002, "flops": 1000, "flops_double_scalar": 1000, "loads": 1,
           "stores": 0, "accessed_bytes": 8, "taken_branches": 999, "untaken_branches": 1}
    assert {key: rows["add"][key] for key in add} == add
    assert [rows["fill"][key] for key in ("instructions", "stores", "stored_bytes")] == [
        3, 777, 777]
    assert not any(row["object"].startswith("libsonde") and row["instructions"]
                   for row in rows.values())


def test_every_view_agrees_on_a_matrix_product(sonde, compiler):
    m, n, r = 301, 203, 50
    program = compiler(ROOT / "examples" / "mxv-pthreads.c", "-lm")
    screen = count(sonde, program, "-m", m, "-n", n, "-r", r, "-t", 2).stderr
    flops = 2 * m * n * r
    view = sonde.view("functions")
    totals = view["summary"]["counts"]

    assert (view["rows"][0]["name"], view["rows"][0]["flops"]) == ("mxv_core", flops)
    assert view["summary"]["counts_complete"] is True
    assert [view["sources"][key] for key in ("flops", "self_cpu_s")] == ["exact", "perturbed"]
    assert f"{flops:,}" in screen and f"{totals['instructions']:,} instructions" in screen
    assert max(map(len, screen.splitlines())) <= 80
    assert {row["event"]: row["value"] for row in sonde.view("counters")["rows"]} == totals
    for rows in (view["rows"], sonde.view("lines")["rows"],
                 sonde.view("functions", "--no-inline")["rows"],
                 query(sonde, "SELECT * FROM function_counts"),
                 query(sonde, "SELECT * FROM line_counts")):
        assert {key: sum(row[key] for row in rows) for key in totals} == totals
    assert query(sonde, "SELECT counts_complete FROM run") == [{"counts_complete": 1}]

    workers = [row for row in sonde.view("threads")["rows"] if row["tid"] != row["pid"]]
    assert sorted(row["flops"] for row in workers) == [2 * 150 * n * r, 2 * 151 * n * r]
    assert functions(sonde, "--thread", workers[0]["tid"])["mxv_core"]["flops"] == (
        workers[0]["flops"])

    for flags in [], ["--disasm"]:
        listing = json.loads(sonde("annotate", "mxv_core", "--format", "json", *flags).stdout)
        assert sum(row["flops"] for row in listing["rows"]) == flops
        assert sum(row["instructions"] for row in listing["rows"]) == (
            view["rows"][0]["instructions"])
        assert listing["sources"]["self_cpu_s"] == "perturbed"
    line, = [line for line in sonde("annotate", "mxv_core").stdout.splitlines() if "sum +=" in line]
    assert f"{flops:,}" in line


def test_filters_that_counts_cannot_follow_show_none(sonde, work):
    count(sonde, work, 100000000)
    view = sonde.view("functions", "--time", "0.001:")
    assert "counts" not in view["summary"] and "flops" not in view["sources"]
    rows = functions(sonde, "--function", "add")
    assert rows["add"]["flops"] == 100000000 and rows["main"]["instructions"] is None


def test_dgemm_in_two_threads(sonde, compiler):
    n = 960
    count(sonde, compiler("exact_dgemm.c", "-l:libopenblas.so.0"), n,
          env={**os.environ, "OPENBLAS_NUM_THREADS": "2"})
    view = sonde.view("threads")
    assert view["summary"]["counts"]["flops_double"] == pytest.approx(2 * n**3, rel=0.01)
    busy = [row for row in view["rows"] if (row["flops"] or 0) > n**3 / 2]
    assert len(busy) == min(2, len(os.sched_getaffinity(0)))


def test_forks_spawns_and_execs(sonde, work):
    count(sonde, work, "family")
    view = sonde.view("threads")
    assert view["summary"]["counts_complete"], complaints(view["summary"])
    assert sorted(row["flops"] for row in view["rows"] if row["tid"]) == [
        10, 100, 1000, 100000, 1000000, 10010001]


def test_thousands_of_threads(sonde, work):
    count(sonde, work, "threads")
    assert sorted(row["flops"] for row in sonde.view("threads")["rows"] if row["tid"]) == list(
        range(2001))
    assert (sonde.folder / "run.sonde").stat().st_size < 1_500_000


def test_signals_change_no_count(sonde, work):
    calls = int(count(sonde, work, "interrupted").stdout)
    add = functions(sonde)["add"]
    assert [add[key] for key in ("instructions", "flops", "taken_branches")] == [
        3002 * calls, 1000 * calls, 999 * calls]


def test_generated_code_that_changes(sonde, work):
    count(sonde, work, "generated")
    row = functions(sonde)["[generated code]"]
    assert [row[key] for key in ("instructions", "flops_double", "flops_single")] == [50, 10, 40]


@pytest.mark.parametrize("case, status, words", [
    ("killed", -signal.SIGKILL, ["exact_work", "killed"]),
    ("uses_gs", 0, ["%gs", "read_gs", "exact_work+0x"]),
    ("cloned", 0, ["direct fork or clone"]),
])
def test_a_lacking_part_is_never_called_whole(sonde, work, case, status, words):
    done = count(sonde, work, case, flags=["-q"], status=status)
    view = sonde.view("counters")
    assert "incomplete" in done.stderr and "INCOMPLETE" in sonde("report").stdout
    assert view["summary"]["counts_complete"] is False
    assert view["summary"]["counts"]["flops"] == 5
    assert all(row["incomplete"] for row in view["rows"])
    assert [word for word in words if word not in complaints(view["summary"])] == []


def test_a_program_with_its_own_zydis_runs_unharmed(sonde, compiler):
    count(sonde, compiler("packaged/own_libraries.c", "-rdynamic"))
    summary = sonde.view()["summary"]
    assert summary["counts_complete"] is False and "another Zydis" in complaints(summary)


def test_a_static_child_makes_the_counts_incomplete(sonde, compiler):
    count(sonde, "sh", "-c", '"$0" 7; true', compiler("exact_work.c", "-static"))
    summary = sonde.view()["summary"]
    assert summary["counts_complete"] is False and "statically" in complaints(summary)


def lines_counted(sonde, folder, *command):
    """The counts of each line, with raw data in `folder`."""
    (sonde.folder / folder).mkdir(exist_ok=True)
    # The variable itself must be alike, since the program sees it.
    link = sonde.folder / "raw"
    link.unlink(missing_ok=True)
    link.symlink_to(folder)
    count(sonde, *command, flags=["-q"],
          env={"HOME": "/", "PATH": os.defpath, "SONDE_TMPDIR": str(link)})
    view = sonde.view("lines")
    return [(row["name"], row["line"], *(row[key] for key in view["summary"]["counts"]))
            for row in view["rows"] if row["instructions"]]


def test_the_same_run_gives_the_same_counts(sonde):
    if run(["setarch", "-R", "true"], status=None).returncode != 0:
        pytest.skip("address randomisation cannot be turned off here")
    command = ["ls", "-R", ROOT / "include"]
    first = lines_counted(sonde, "a", *command)
    assert len(first) > 50
    for folder in "a", "bb", "c" * 21, "d" * 70:
        assert lines_counted(sonde, folder, *command) == first


def test_own_code_counts_alike_at_random_addresses(sonde, work):
    def own_rows():
        count(sonde, "setarch", "x86_64", work, "alone", flags=["-q"])
        return [(name, row["instructions"], row["accessed_bytes"])
                for name, row in functions(sonde).items() if row["object"] == "exact_work"]

    first = own_rows()
    assert len(first) > 3 and [own_rows(), own_rows()] == [first, first]


def test_the_program_keeps_its_output_and_status(sonde):
    done = count(sonde, "sh", "-c", "env | grep -c SONDE_RAW; exit 3", flags=["-q"], status=3)
    assert (done.stdout, done.stderr) == ("0\n", "")
    assert "no program to run" in sonde("count", status=125).stderr
