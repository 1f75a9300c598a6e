"""sonde recover, after a killed sonde and after a failed save."""

import contextlib
import os
import shlex
import signal
import subprocess
import time

import pytest

from harness import run
from jobs import (children_of, job, raw_place_fixture, seconds_in, take_terminal,  # noqa: F401
                  wait_for_state)


@pytest.fixture
def abandon(sonde, compiler, raw_place):
    """Kills sonde halfway through a run, lets the program end, and returns the raw folder."""
    def make(*wrapper):
        before = set(raw_place.iterdir())
        with job(sonde, *wrapper, compiler("two_halves.c")) as process:
            children = children_of(process.pid)
            process.kill()
            process.wait()
            assert process.communicate() == ("done\n", "")
        for pid in children:
            wait_for_state(pid, "Z")
        (folder,) = set(raw_place.iterdir()) - before
        return folder
    return make


def test_program_outlives_sonde_and_the_whole_run_is_recovered(sonde, abandon):
    folder = abandon()
    listing = sonde("recover", "--list").stdout
    assert str(folder) in listing and "abandoned" in listing and "two_halves" in listing
    assert "second_half" in sonde("recover", cwd="/").stderr
    assert seconds_in(sonde, "first_half") > 0.05 and seconds_in(sonde, "second_half") > 0.05
    assert not folder.exists()
    assert "nothing to recover" in sonde("recover", status=1).stderr


def test_newest_goes_first_and_no_result_is_replaced(sonde, abandon):
    older, newer = abandon(), abandon()
    (sonde.folder / "run.sonde").write_text("later")
    assert "1 more" in sonde("recover").stderr
    assert older.exists() and not newer.exists()
    assert (sonde.folder / "run.sonde").read_text() == "later"
    assert seconds_in(sonde, "first_half", "run.2.sonde") > 0.05


def test_live_runs_are_left_alone(sonde, compiler, raw_place):
    with job(sonde, compiler("two_halves.c")) as process:
        (folder,) = raw_place.iterdir()
        assert "recording" in sonde("recover", "--list").stdout
        assert "nothing to recover" in sonde("recover", status=1).stderr
        assert "in use" in sonde("recover", folder, status=1).stderr
        assert "in use" in sonde("recover", folder, "--discard", status=1).stderr
        assert "Nothing to discard" in sonde("recover", "--discard").stdout

        process.kill()
        process.wait()
        assert "running" in sonde("recover", "--list").stdout
        assert "Nothing to discard" in sonde("recover", "--discard").stdout
        assert "still running" in sonde("recover", "-o", "half.sonde").stderr
        assert seconds_in(sonde, "first_half", "half.sonde") > 0.05
        process.communicate()
    wait_for_state(process.program, "Z")
    sonde("recover")
    assert seconds_in(sonde, "second_half") > 0.05


def test_failed_save_says_how_to_recover(sonde, compiler, monkeypatch):
    place = sonde.folder / "it's raw"
    for folder in place, sonde.folder / "out":
        folder.mkdir()
    monkeypatch.setenv("SONDE_TMPDIR", str(place))
    done = sonde.record("sh", "-c", '"$0"; rmdir out', compiler("two_halves.c"),
                        output="out/run.sonde", input="", status=125)
    assert "cannot write out/run.sonde" in done.stderr
    advice = shlex.split(done.stderr.rpartition(": sonde ")[2])
    assert "cannot write" in sonde(*advice[:-1], "out/run.sonde", status=1).stderr
    sonde(*advice[:2])
    assert seconds_in(sonde, "second_half", "recovered.sonde") > 0.05
    assert sonde.view(file="recovered.sonde")["summary"]["exit_status"] == 0


def test_full_disk_keeps_the_raw_data(sonde):
    done = sonde.record("sh", "-c", "exit 3", output="/dev/full", status=125)
    assert "No space left" in done.stderr and "sonde recover" in done.stderr
    sonde("recover", "-o", "run.sonde")
    assert sonde.view()["summary"]["exit_status"] == 3


def test_disk_that_fills_during_the_run(sonde, compiler):
    if run(["unshare", "-m", "true"], status=None).returncode:
        pytest.skip("needs to mount a small file system")
    (sonde.folder / "small").mkdir()
    script = """mount -t tmpfs -o size=2m none small
        "$0" record -q -o earlier.sonde true; cp earlier.sonde small/run.sonde
        export SONDE_TMPDIR=small
        "$0" record -o small/run.sonde sh -c '"$0"; cat /dev/zero > small/filler; "$0"' "$1"
        echo $?; cmp earlier.sonde small/run.sonde && echo earlier
        "$0" recover -o run.sonde"""
    done = run(["unshare", "-m", "sh", "-c", script, sonde.path, compiler("two_halves.c")],
               cwd=sonde.folder, input="")
    assert done.stdout.count("done\n") == 2 and done.stdout.endswith("125\nearlier\n")
    assert "run.sonde: No space left" in done.stderr
    assert seconds_in(sonde, "second_half") > 0.05 and sonde.view()["summary"]["dropped"]


def test_sigkill_to_the_whole_job(sonde, compiler):
    with job(sonde, compiler("two_halves.c")) as process:
        os.killpg(process.pid, signal.SIGKILL)
    wait_for_state(process.program, "Z")
    sonde("recover")
    assert seconds_in(sonde, "first_half") > 0.05


def read_to_the_end(screen):
    text = b""
    with contextlib.suppress(OSError):
        while more := os.read(screen, 4096):
            text += more
    os.close(screen)
    return text.decode()


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 0), (signal.SIGINT, -signal.SIGINT)])
def test_long_save_shows_progress_and_yields_only_to_ctrl_c(sonde, compiler, abandon, number,
                                                            status):
    """sonde is stopped once it has begun to read, for as long as the test likes."""
    folder, stopper = abandon("env"), compiler("stop_at_fadvise.c", "-shared", "-fPIC")
    screen, terminal = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "LD_PRELOAD": str(stopper),
                   "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
    process = subprocess.Popen([sonde.path, "recover"], stdin=terminal, stderr=terminal,
                               start_new_session=True, preexec_fn=take_terminal, env=environment)
    os.close(terminal)
    wait_for_state(process.pid, "TZ")
    time.sleep(1.1)
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    text = read_to_the_end(screen)
    assert process.wait() == status and folder.exists() == bool(status)
    if status:
        assert f"sonde recover {folder}" in text
    else:
        progress, _, summary = text.rpartition("\r\x1b[K")
        assert "%" in progress and "first_half" in summary


def test_cut_off_streams(sonde, abandon):
    folder = abandon()
    with open(folder / "run", "rb") as file:
        content = file.read(1 << 20)  # the rest is a hole
    start, end = content.index(b"chnk"), len(content.rstrip(b"\0"))
    for size in start, start + 7, start + 300, (start + end) // 2, end - 9:
        copy = sonde.folder / "moved"
        copy.mkdir()
        (copy / "run").write_bytes(content[:size])
        sonde("recover", copy, "-o", "run.sonde")
        summary = sonde.view()["summary"]
        assert summary["attributed_cpu_s"] < 0.3 and summary["dropped"], size


@pytest.mark.parametrize("damage", [lambda data: data[:9], lambda data: data[:5000],
                                    lambda data: data[:8] + b"\x63" + data[9:]])
def test_unreadable_run_file(sonde, raw_place, damage):
    sonde.record("true", output="/dev/full", status=125)
    (folder,) = raw_place.iterdir()
    with open(folder / "run", "rb") as file:
        content = file.read(1 << 20)
    (folder / "run").write_bytes(damage(content))
    assert "unreadable" in sonde("recover", "--list").stdout
    assert "damaged" in sonde("recover", folder, status=1).stderr
    assert str(folder) in sonde("recover", "--discard").stdout and not folder.exists()


def test_only_raw_folders_are_discarded(sonde, raw_place):
    (sonde.folder / "run").write_text("#!/bin/sh\n" * 500)
    (sonde.folder / "1.raw").write_text("a photograph")
    assert "not a raw folder" in sonde("recover", "--discard", ".", status=1).stderr
    assert "not a raw folder" in sonde("recover", "run", status=1).stderr
    assert "No such file" in sonde("recover", "missing", status=1).stderr
    (raw_place / "sonde-raw-linked").symlink_to(sonde.folder)
    assert "Nothing to discard" in sonde("recover", "--discard").stdout
    assert len(list(sonde.folder.iterdir())) == 2


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_other_users_folders_are_not_touched(sonde, raw_place):
    sonde.record("true", output="/dev/full", status=125)
    (folder,) = raw_place.iterdir()
    os.chown(folder, 65534, -1)
    assert "No raw folders" in sonde("recover", "--list").stdout
    assert "another user" in sonde("recover", "--discard", folder, status=1).stderr


def test_commands_are_listed_as_plain_text(sonde):
    sonde.record("true", "\x1b[2J\n", output="/dev/full", status=125)
    assert sonde("recover", "--list").stdout.endswith("true \\x1b[2J\\n\n")


@pytest.mark.parametrize("arguments", [["a", "b"], ["--list", "--discard"], ["--list", "-o", "x"]])
def test_usage_errors(sonde, arguments):
    assert "sonde recover --help" in sonde("recover", *arguments, status=2).stderr
