"""sonde roofline. The roofs come from a prepared cache, far above any real rate, so that a loop's
intensity alone decides its limit."""

import os
import re
import resource
import signal
import subprocess
import time
import zlib
from pathlib import Path

import pytest

from harness import BUILD, run

SWEEPS = 600_000
CPUS = sorted(os.sched_getaffinity(0))
TERA = 10 ** 12
# For one thread. Two have 1.5 times the memory's bandwidth, and twice all else.
ROOFS = {("double", 0): 2, ("double", 128): 4, ("single", 0): 2, ("single", 128): 8,
         ("L1", 128): 16, ("L2", 128): 8, ("memory", 128): 1}


@pytest.fixture(autouse=True)
def cache(sonde, monkeypatch):
    """The prepared cache file, for a test that is kept to one or two neighbouring CPUs."""
    cpus = [cpu for cpu in CPUS if cpu <= CPUS[0] + 1]
    facts = dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M))
    model = re.sub("[^A-Za-z0-9]+", "-",
                   f"{facts['model name']} family {facts['cpu family']} model {facts['model']}")
    version = sonde("--version").stdout.split()[1]
    file = sonde.folder / "cache" / "sonde" / f"roofs-{version}-{model}-cpus-{cpus[0]}-{cpus[-1]}"
    text = "".join(
        f"{kind} {bits} {threads} {int(rate * TERA * scale)} 0 prepared\n"
        for threads in (1, 2) for (kind, bits), rate in ROOFS.items()
        for scale in [1.5 if (kind, threads) == ("memory", 2) else threads])
    file.parent.mkdir(parents=True)
    file.write_text(f"{text}crc32 {zlib.crc32(text.encode()):08x}\n")
    monkeypatch.setenv("XDG_CACHE_HOME", str(sonde.folder / "cache"))
    os.sched_setaffinity(0, cpus)
    yield file
    os.sched_setaffinity(0, CPUS)


@pytest.fixture
def kernels(compiler):
    return compiler("roofline.c", "-O1")


def roofline(sonde, *command, flags=(), **options):
    return sonde("roofline", "-o", "run.sonde", *flags, "--", *command, **options)


def hottest_loops(report):
    return {row["name"]: row for row in reversed(report["rows"])}


def warning(sonde):
    notes = sonde.view("roofline")["summary"]["notes"]
    return "".join(note["text"] for note in notes if note["kind"] == "different_work")


def test_known_kernels(sonde, kernels):
    screen = roofline(sonde, kernels, SWEEPS, "axpy", "triad", "horner", "mix").stderr
    report = sonde.view("roofline")
    loops = hottest_loops(report)
    for name in "axpy", "triad":
        loop = loops[name]
        assert (loop["flops"], loop["accessed_bytes"]) == (2000 * SWEEPS, 24000 * SWEEPS)
        assert (loop["bytes_per_flop"], loop["bound"], loop["limit"]) == (12, "bandwidth", "memory")
        assert loop["gflop_per_s"] == pytest.approx(loop["flops"] / loop["self_cpu_s"] / 1e9)
        assert loop["percent_of_limit"] == pytest.approx(
            100 * loop["gflop_per_s"] / (1000 / 12), abs=0.001)
    horner = loops["horner"]
    assert (horner["bytes_per_flop"], horner["bound"], horner["limit"]) == (
        0.25, "compute", "single")
    assert (horner["limit_gflop_per_s"], horner["peak_gflop_per_s"]) == pytest.approx((2000, 8000))
    assert (loops["mix"]["bound"], loops["mix"]["gflop_per_s"]) == ("no_flops", None)
    assert [roof["kernel"] for roof in report["roofs"]] == ["prepared"] * 2 * len(ROOFS)
    assert report["sources"]["self_cpu_s"] == "sampled"
    assert not warning(sonde)
    assert "not DRAM traffic" in " ".join(screen.split()) and "single scalar" in screen
    assert max(map(len, screen.splitlines())) <= 80
    assert "no filters" in sonde("report", "--view", "roofline", "--time", "0:0.1").stdout


def test_threads_share_the_roof_of_all_cpus(sonde):
    roofline(sonde, BUILD / "examples" / "mxv-pthreads", "-m", 200, "-n", 1000, "-r", 4000, "-t", 2)
    loop = hottest_loops(sonde.view("roofline"))["mxv_core"]
    assert loop["flops"] == 2 * 200 * 1000 * 4000
    assert loop["bytes_per_flop"] == 8
    assert 1 <= loop["threads"] <= 2
    assert loop["limit_gflop_per_s"] == pytest.approx(1000 * min(loop["threads"], 1.5) / 8)
    assert loop["gflop_per_s"] == pytest.approx(
        loop["flops"] * loop["threads"] / loop["self_cpu_s"] / 1e9)
    assert not warning(sonde)


def test_few_samples_give_no_rate(sonde, kernels):
    """About 8 samples on any machine: with none the loop has no row, and with 25 it has a rate."""
    before_s = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    run([kernels, SWEEPS, "axpy"])
    sweep_s = (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before_s) / SWEEPS
    roofline(sonde, kernels, round(0.08 / sweep_s), "axpy", flags=["-F", 100])
    loop = hottest_loops(sonde.view("roofline"))["axpy"]
    assert (loop["bytes_per_flop"], loop["bound"], loop["gflop_per_s"]) == (12, "few_samples", None)


def test_a_higher_rate_is_taken_and_warned_of(sonde, kernels):
    screen = roofline(sonde, kernels, SWEEPS // 10, "axpy", flags=["-F", "4000"]).stderr
    assert sonde.view("roofline")["summary"]["asked_hz"] == 4000
    assert "Sampling at 4000 Hz slows a loop" in " ".join(screen.split())
    assert "Next     sonde report run.sonde --view roofline\n" in screen


def test_loops_without_lines_are_told_apart(sonde, compiler):
    screen = roofline(sonde, compiler("roofline.c", "-O1", "-g0"), SWEEPS // 10, "axpy").stderr
    assert re.search(r"axpy +\S+\+0x[0-9a-f]+\n", screen), screen
    assert re.search(r"^Self time +Share +Instructions", sonde("report").stdout, re.M)


def test_different_code_is_warned_of_even_when_quiet(sonde, kernels):
    said = roofline(sonde, kernels, SWEEPS, "@marker", flags=["-q"]).stderr
    assert "axpy was hot, then never ran" in warning(sonde)
    assert warning(sonde) in said
    assert hottest_loops(sonde.view("roofline"))["axpy"]["bound"] == "not_counted"


@pytest.mark.parametrize("second_time, sign", [
    ("exit 3", "exit status 0, then exit status 3"),
    ("/bin/true; /bin/true", "programs run: 1, then"),
])
def test_different_outline_is_warned_of(sonde, second_time, sign):
    roofline(sonde, "sh", "-c", f"if [ -e marker ]; then {second_time}; fi; : > marker")
    assert sign in warning(sonde)


@pytest.mark.parametrize("kind", ["pipe", "file"])
def test_both_runs_read_the_input_and_one_is_heard(sonde, kind):
    text = "".join(f"{number}\n" for number in range(30_000))
    (sonde.folder / "input").write_text(text)
    with open(sonde.folder / "input") as file:
        done = roofline(sonde, "tee", "-a", "seen", flags=["-q", "--allow-writes"],
                        **({"input": text} if kind == "pipe" else {"stdin": file}))
    assert (done.stdout, done.stderr) == (text, "")
    assert (sonde.folder / "seen").read_text() == 2 * text


def test_unread_input_stays_in_a_pipe_that_never_ends(sonde):
    reader, writer = os.pipe()
    os.write(writer, b"first\nsecond\n")
    roofline(sonde, "sh", "-c", "read line; echo $line >> seen", stdin=reader,
             flags=["--allow-writes"])
    os.close(writer)
    with open(reader) as rest:
        assert rest.read() == "second\n"
    assert (sonde.folder / "seen").read_text() == "first\nfirst\n"


@pytest.mark.parametrize("flags, runs", [([], 1), (["--ignore-failure"], 2)])
def test_failing_command(sonde, flags, runs):
    done = roofline(sonde, "sh", "-c", "echo >> runs; exit 7", flags=[*flags, "--allow-writes"],
                    status=7)
    assert (sonde.folder / "runs").read_text() == "\n" * runs
    assert ("no roofline" in done.stderr) == (runs == 1)
    assert sonde.view()["summary"]["exit_status"] == 7
    assert "not found" in roofline(sonde, "no-such-program", status=127).stderr


def tree_of(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes()
            for path in folder.rglob("*")}


def names_in(folder):
    return {name for name in tree_of(folder) if not name.startswith("cache")}


CHANGES = """set -e
echo x >> ledger; echo y >&3; cat in > out || :; rm -f in
echo $$ > fresh; mv fresh atomic; test -s atomic
mv -f rotated rotated.old; echo new > rotated
rm -r made; mkdir made; ln -s ../ledger made/link; echo z >> made/link
ln -f ledger alias; echo w >> alias; truncate -s +1 sparse; sed -i s/x/xx/ ledger
mkdir scratch.$$; echo 7 > scratch.$$/n; test $(cat scratch.$$/n) = 7
if [ -e marker ]; then echo litter > scratch.$$/litter; else rm -r scratch.$$; : > marker; fi
echo same > atomic"""


def test_the_second_run_changes_no_file(sonde):
    for name in "bare", "twice":
        (sonde.folder / name / "made").mkdir(parents=True)
        for file in "in", "rotated":
            (sonde.folder / name / file).write_text("data\n")
    run(["sh", "-c", f"cd bare; exec 3>> log; {CHANGES}"], cwd=sonde.folder)
    roofline(sonde, "sh", "-c", f"cd twice; {CHANGES}",
             prefix=["sh", "-c", 'exec "$@" 3>> twice/log', "sh"])
    assert tree_of(sonde.folder / "twice") == tree_of(sonde.folder / "bare")
    summary = sonde.view("roofs")["summary"]
    assert sonde.view("roofs")["rows"] and "exit status" not in str(summary["notes"])


READS_BACK = """set -e
echo starting > status; grep -q starting status; echo ready > status; grep -q ready status
test $(stat -c %s status) = 6; : > status; test ! -s status
echo moved > fresh; mv fresh status; grep -q moved status
mv status aside; test ! -e status; test ! -r status; grep -q moved aside; rm aside
if cat status; then exit 1; fi
mkdir new; echo $$ > new/pid; rm -rf out; mv new out; test $(cat out/pid) = $$
echo done > status"""


def test_the_second_run_reads_back_what_it_wrote(sonde):
    roofline(sonde, "sh", "-c", READS_BACK)
    view = sonde.view("roofs")
    assert view["rows"] and "exit status" not in str(view["summary"]["notes"])
    assert names_in(sonde.folder) == {"status", "out", "out/pid", "run.sonde"}
    assert (sonde.folder / "status").read_text() == "done\n"


def test_the_second_run_leaves_no_folder_and_no_attribute(sonde):
    kept = sonde.folder / "kept"
    kept.write_text("data")
    before = kept.stat()
    roofline(sonde, "sh", "-c", """set -e; if [ -e once ]; then
             mkdir -p work/a; echo x > work/a/f; mv work done; echo y >> done/a/f
             chmod 400 kept; chmod 500 /dev/fd/3 3< kept; touch -c -d 2001-01-01 kept
             chown $(id -u) kept; fi; : > once""")
    assert "exit status" not in str(sonde.view("roofs")["summary"]["notes"])
    assert names_in(sonde.folder) == {"kept", "once", "run.sonde"}
    assert kept.stat().st_ctime_ns == before.st_ctime_ns


def test_no_second_run_where_files_cannot_be_guarded(sonde, compiler):
    said = roofline(sonde, "sh", "-c", "echo >> runs",
                    prefix=[compiler("without_perf.c", "-DREFUSED=SYS_seccomp")]).stderr
    assert "--allow-writes" in said and (sonde.folder / "runs").read_text() == "\n"


def test_interrupted_count_keeps_the_timed_run(sonde):
    script = "if [ -e marker ]; then echo > started; exec sleep 60; fi; : > marker"
    with subprocess.Popen([sonde.path, "roofline", "-o", "run.sonde", "sh", "-c", script],
                          cwd=sonde.folder, stderr=subprocess.PIPE, text=True) as job:
        while job.poll() is None and not (sonde.folder / "started").exists():
            time.sleep(0.01)
        job.terminate()
        assert "the counted run was interrupted" in job.communicate(timeout=30)[1]
    assert job.returncode == -signal.SIGTERM
    report = sonde.view("roofline")
    assert (report["summary"]["exit_status"], report["rows"]) == (0, [])


def test_damaged_cache_is_measured_again(sonde, cache):
    assert "prepared" in sonde("roofline", "--machine").stdout
    damaged = cache.read_text().replace("2000", "3000", 1)
    cache.write_text(damaged)
    assert "measuring" in roofline(sonde, "true").stderr
    report = sonde.view("roofs")
    assert {"double", "single", "L1", "L2", "memory"} <= {row["kind"] for row in report["rows"]}
    assert {row["threads"] for row in report["rows"]} == {1, len(os.sched_getaffinity(0))}
    assert all(row["gflop_per_s"] or row["gbyte_per_s"] for row in report["rows"])
    was_busy = any(note["kind"] == "busy_machine" for note in report["summary"]["notes"])
    assert (cache.read_text() == damaged) == was_busy
    if not was_busy:
        assert sonde("roofline", "--machine").stderr == ""


def test_busy_machine_is_not_cached(sonde, cache):
    prepared = cache.read_text()
    os.sched_setaffinity(0, CPUS[:1])
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as rival:
        try:
            shown = sonde("roofline", "--machine", "--measure").stdout
        finally:
            rival.kill()
    assert "too busy" in shown and "prepared" not in shown
    assert [file.read_text() for file in cache.parent.iterdir()] == [prepared]
