"""Kills the program, or sonde, at random moments. No result is ever half written, lost or wrong,
and nothing stays behind that sonde does not name. `scripts/stress` runs many rounds."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from jobs import PATIENCE_S, children_of, raw_place_fixture, usual_signals  # noqa: F401
from seeds import chance_fixture  # noqa: F401
from test_jobs import names, recorded_ranks, step

SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]
MODES = ["-q", "--no-source", "-F", "5000", "--heap", "--trace", "-e", "page-faults"]
STEPS, KILLS = 2000, 4
MAY_NOT_TRACE = 77


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # it cannot work in a traced process


@pytest.fixture
def steps(compiler):
    return compiler("stress/steps.c", package="sonde")


@pytest.fixture
def logs(tmp_path_factory):
    return tmp_path_factory.mktemp("logs")


@pytest.fixture
def strike(sonde, compiler, chance):
    """Runs sonde, and returns once all that it started has ended. The first run only counts its
    system calls; the others get a signal before a random one, and return that signal."""
    kind, calls = chance.choice(["all", "changes", "changes"]), []

    def run_struck(*arguments, **options):
        number, whom = chance.choice(SIGNALS), chance.choice(["process", "group"])
        moment = chance.randint(1, calls[0]) if calls else 0
        print(number.name, whom, kind, moment, "of", calls)
        done = sonde(*arguments, **options, status=None, prefix=[
            compiler("stress/signal_at.c"), int(number), whom, kind, moment])
        if done.returncode == MAY_NOT_TRACE:
            pytest.skip("ptrace is refused")
        assert done.returncode in (0, 128 + number if moment else 0), done.stderr
        if not calls:
            calls.append(int(done.stderr.split()[-1]))
        return number if moment else None

    return run_struck


def counted_steps(sonde, file, *flags):
    """By the regions, the heap and the I/O."""
    def total(view, key, **wanted):
        return sum(row[key] or 0 for row in sonde.view(view, *flags, file=file)["rows"]
                   if wanted.items() <= row.items())

    return [total("regions", "calls", name="step"), total("heap", "leaks", name="step"),
            total("io", "bytes", kind="write", caller="step")]


def check_steps(sonde, file, log, *flags):
    taken = log.stat().st_size if log.exists() else 0
    assert counted_steps(sonde, file, *flags) == pytest.approx([taken] * 3, abs=1)


def take_results(sonde):
    """Each, in turn. Only SIGKILL between two calls of a save leaves a draft, and a whole one."""
    for file in sorted(sonde.folder.iterdir()):
        assert file.suffix in (".sonde", ".pftrace") or file.match(".sonde-*.part")
        yield file
        file.unlink()


def recover_all(sonde, raw_place):
    listing = sonde("recover", "--list").stdout
    assert all(str(folder) in listing for folder in raw_place.iterdir())
    for _ in range(listing.count(" abandoned ")):
        sonde("recover", "-q", "--no-source")
    assert "unreadable" not in listing
    sonde("recover", "--discard")
    assert names(raw_place) == []


@pytest.mark.parametrize("number", SIGNALS[1:], ids=lambda number: number.name)
def test_program(sonde, steps, logs, raw_place, chance, number):
    log = logs / "log"
    words = [sonde.path, "record", "-o", "run.sonde", *MODES,
             *chance.choice([[], ["-e", "instructions"]]), "--", steps, log, "1000000000"]
    with subprocess.Popen(words, cwd=sonde.folder, preexec_fn=usual_signals) as process:
        deadline = time.monotonic() + PATIENCE_S
        while not log.exists():
            assert time.monotonic() < deadline
            time.sleep(0.002)
        (program,) = [pid for pid in children_of(process.pid)
                      if os.readlink(f"/proc/{pid}/exe") == str(steps)]
        time.sleep(chance.uniform(0, 0.1))
        os.kill(program, number)
    assert process.returncode == -number
    check_steps(sonde, "run.sonde", log)
    assert names(sonde.folder) == ["run.sonde"] and names(raw_place) == []


@pytest.mark.parametrize("output", [[], ["-o", "steps.sonde"]], ids=["fresh", "replacing"])
def test_record(sonde, steps, logs, raw_place, strike, output):
    sonde.record("true", output=logs / "earlier")
    earlier = (logs / "earlier").read_bytes()
    for turn in range(KILLS + 1):
        log = logs / str(turn)
        (sonde.folder / "steps.sonde").write_bytes(earlier)
        number = strike("record", *output, *MODES, "--", steps, log, STEPS)
        if number != signal.SIGKILL:
            assert names(raw_place) == []
        recover_all(sonde, raw_place)
        assert output or (sonde.folder / "steps.sonde").read_bytes() == earlier
        assert (sonde.folder / "steps.sonde").exists()
        saved = [check_steps(sonde, file, log) for file in take_results(sonde)
                 if file.read_bytes() != earlier]
        assert saved or not log.exists()


def test_recover(sonde, steps, logs, raw_place, strike):
    for _ in range(KILLS + 1):
        sonde.record(steps, logs / "log", STEPS, flags=MODES, output="/dev/full", status=125)
        strike("recover", "-q", "--no-source")
        recover_all(sonde, raw_place)
        assert [check_steps(sonde, file, logs / "log") for file in take_results(sonde)]


@pytest.mark.parametrize("command", ["merge", "export"])
def test_writing_over_a_file(sonde, steps, logs, strike, command):
    for name in "ab":
        sonde.record(steps, logs / "log", STEPS, flags=MODES, output=logs / name)
    words = ["merge", logs / "a", logs / "b", "-q"] if command == "merge" else [
        "export", logs / "a", "--format", "perfetto"]
    output = sonde.folder / ("out.sonde" if command == "merge" else "out.pftrace")
    sonde(*words, "-o", output)
    whole = output.read_bytes()
    earlier = whole[:200]
    assert command == "export" or counted_steps(sonde, output) == [2 * STEPS] * 3
    for _ in range(2 * KILLS + 1):
        output.write_bytes(earlier)
        number = strike(*words, "-o", output)
        assert names(sonde.folder) == [output.name] or number == signal.SIGKILL
        assert output.exists()
        assert {file.read_bytes() for file in take_results(sonde)} <= {whole, earlier}


@pytest.mark.parametrize("remedy", ["report", "recover"])
def test_rank_of_a_job(sonde, steps, logs, raw_place, strike, chance, remedy):
    victim = chance.randrange(2)
    for turn in range(KILLS):
        def run_rank(rank):
            return (strike if rank == victim else sonde)(
                "record", *MODES, "--", steps, logs / f"{turn}.{rank}", STEPS,
                env=step(rank, 2, turn))

        with ThreadPoolExecutor() as pool:
            list(pool.map(run_rank, range(2)))
        if remedy == "recover":
            recover_all(sonde, raw_place)
        sonde("report")
        recover_all(sonde, raw_place)
        started = {rank for rank in range(2) if (logs / f"{turn}.{rank}").exists()}
        found = []
        for file in take_results(sonde):
            found.append(set(recorded_ranks(file)))
            for rank in found[-1]:
                check_steps(sonde, file, logs / f"{turn}.{rank}", "--rank", rank)
        assert any(started <= ranks for ranks in found)
