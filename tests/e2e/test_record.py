"""sonde record: its options, how the program starts and ends, and its own failures."""

import os
import resource
import select
import shutil
import signal
import stat
import struct
import subprocess

import pytest

from harness import Sonde, run
from jobs import job, raw_place_fixture, seconds_in, state_of  # noqa: F401
from users import install


def results(folder):
    return sorted(path.name for path in folder.iterdir())


def script(path, content, mode=0o755):
    path.write_bytes(content)
    path.chmod(mode)
    return f"./{path.name}"


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_summary_goes_to_stderr_and_nothing_is_left_behind(sonde, raw_place):
    done = sonde.record("echo", "hello")
    assert done.stdout == "hello\n"
    assert "run.sonde" in done.stderr and "\x1b" not in done.stderr
    assert results(sonde.folder) == ["run.sonde"] and results(raw_place) == []
    assert sonde.record("true", flags=["-q"]).stderr == ""


@pytest.mark.parametrize("flags, hz", [([], 500), (["-F", "97"], 97), (["-F4000"], 4000)])
def test_rate(sonde, flags, hz):
    sonde.record("true", flags=flags)
    assert sonde.view()["summary"]["asked_hz"] == hz


def test_timer_trigger(sonde, compiler):
    sonde.record(compiler("two_halves.c"), flags=["--trigger", "timer"], input="")
    assert sonde.view()["summary"]["triggers"] == ["timer"]


@pytest.mark.parametrize("flags", [[], ["-F", "2000"]])
def test_a_filter_that_kills_for_perf(sonde, compiler, flags):
    killer = compiler("perf_kills.c")
    done = sonde.record(compiler("two_halves.c"), flags=flags, prefix=[killer], input="")
    assert done.stdout.endswith("done\n")
    assert sonde.view()["summary"]["triggers"] == ["timer"]
    assert seconds_in(sonde, "second_half") > 0.05


@pytest.mark.parametrize("arguments, cause", [
    ([], "no program"),
    (["-F", "0", "true"], "whole number"),
    (["--trigger", "perf", "true"], "auto or timer"),
    (["--max-raw", "12Q", "true"], "--max-raw"),
    (["--max-raw", "1K", "true"], "--max-raw"),
    (["--max-raw", "nan", "true"], "--max-raw"),
    (["--ouput", "x", "true"], "did you mean --output"),
])
def test_usage_errors(sonde, arguments, cause):
    assert cause in sonde("record", *arguments, status=125).stderr
    assert results(sonde.folder) == []


@pytest.mark.parametrize("size, cap", [("1048576", 1 << 20), ("64m", 64 << 20),
                                       ("1.5GiB", 3 << 29), (None, 4 << 30)])
def test_raw_cap_reaches_the_run_file(sonde, size, cap):
    flags = ["--max-raw", size] if size else []
    sonde.record("sh", "-c", 'head -c 64 "$SONDE_TMPDIR"/*/run > copy', flags=flags)
    assert struct.unpack_from("Q", (sonde.folder / "copy").read_bytes(), 16) == (cap,)


def test_default_names_never_replace_a_result(sonde):
    command = [sonde.path, "record", "-q", "/bin/sh", "-c", "echo; read line"]
    runs = [subprocess.Popen(command, cwd=sonde.folder, stdin=subprocess.PIPE,
                             stdout=subprocess.PIPE) for _ in range(4)]
    for process in runs:
        process.stdout.readline()
    for process in runs:
        os.write(process.stdin.fileno(), b"\n")
    for process in runs:
        process.communicate()
    assert results(sonde.folder) == ["sh.2.sonde", "sh.3.sonde", "sh.4.sonde", "sh.sonde"]
    assert len({sonde.view("processes", file=name)["rows"][0]["pid"]
                for name in results(sonde.folder)}) == 4


def odd_start():
    signal.pthread_sigmask(signal.SIG_SETMASK, {signal.SIGUSR1, signal.SIGTERM})
    for number in signal.SIGCHLD, signal.SIGPIPE, signal.SIGINT:
        signal.signal(number, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_NOFILE, (50, 60))
    os.umask(0o027)
    os.dup2(1, 7)
    os.close(0)


@pytest.mark.parametrize("start", [None, odd_start])
@pytest.mark.parametrize("command", [
    ["grep", "-E", "^(SigBlk|SigIgn|Umask|NSpgid|NSsid|NoNewPrivs)", "/proc/self/status"],
    ["cat", "/proc/self/limits"],
    ["ls", "/proc/self/fd"],
    ["env"],
], ids=lambda command: command[0])
def test_program_starts_as_it_would_bare(sonde, command, start):
    options = {"preexec_fn": start, "close_fds": False}
    # The sampler may hold a descriptor for a moment; these are about the launcher's.
    done = sonde.record(*command, flags=["--trigger", "timer"], **options)
    assert done.stdout == run(command, **options).stdout


def test_closed_standard_descriptors(sonde):
    sonde.record("sh", "-c", "! test -e /proc/$$/fd/1 -o -e /proc/$$/fd/2",
                 preexec_fn=lambda: os.closerange(0, 3))
    assert sonde.view()["summary"]["exit_status"] == 0


def test_pipes_end_when_the_program_closes_them(sonde):
    reader, writer = os.pipe()
    command = [sonde.path, "record", "-q", "bash", "-c", f"exec >&- {writer}>&-; read line"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "pass_fds": [writer]}
    with open(reader) as other, subprocess.Popen(command, cwd=sonde.folder, **pipes) as process:
        os.close(writer)
        for pipe in process.stdout, other:
            assert select.select([pipe], [], [], 60)[0] and not pipe.read()
        assert process.poll() is None


def test_closed_pipe_on_stderr_keeps_the_status(sonde):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as stderr:
        command = [sonde.path, "record", "sh", "-c", "exit 9"]
        assert subprocess.run(command, cwd=sonde.folder, stderr=stderr).returncode == 9


@pytest.mark.parametrize("status", [1, 42, 125, 255])
def test_exit_status(sonde, status):
    sonde.record("sh", "-c", f"exit {status}", status=status)
    assert sonde.view()["summary"]["exit_status"] == status


@pytest.mark.parametrize("name", ["KILL", "SEGV", "ABRT", "PIPE", "TERM", "XFSZ"])
def test_ends_by_the_same_signal_without_a_core(sonde, name):
    def allow_cores():
        most = resource.getrlimit(resource.RLIMIT_CORE)[1]
        resource.setrlimit(resource.RLIMIT_CORE, (most, most))

    command = [sonde.path, "record", "-q", "sh", "-c", f"ulimit -c 0; kill -{name} $$"]
    with subprocess.Popen(command, cwd=sonde.folder, preexec_fn=allow_cores) as process:
        ending = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    assert (ending.si_code, ending.si_status) == (os.CLD_KILLED, signal.Signals[f"SIG{name}"])
    assert sonde.view(file="sh.sonde")["summary"]["signal"] == ending.si_status


def test_daemons_are_neither_awaited_nor_adopted(sonde):
    reader, writer = os.pipe()
    with open(writer), open(reader) as stdin:
        done = sonde.record("sh", "-c", "exec 3<&0; cat <&3 >/dev/null 2>&1 & echo $!", stdin=stdin)
        assert state_of(int(done.stdout)) != "Z"


@pytest.mark.parametrize("content, mode, status, cause", [
    (b"#!/bin/sh\n", 0o644, 126, "Permission denied"),
    (b"#!/no/such/shell\n", 0o755, 127, "interpreter '/no/such/shell' is missing"),
    (b"#!/bin/sh\r\necho\r\n", 0o755, 127, "CRLF"),
    (b"\x7fELF\x02\x01\x01" + bytes(200), 0o755, 126, "not a program for this machine"),
])
def test_programs_that_cannot_run(sonde, raw_place, content, mode, status, cause):
    sonde.record("true")
    earlier = (sonde.folder / "run.sonde").read_bytes()
    assert cause in sonde.record(script(sonde.folder / "bad", content, mode), status=status).stderr
    assert (sonde.folder / "run.sonde").read_bytes() == earlier
    assert results(raw_place) == []


def test_commands_that_are_not_found(sonde, compiler):
    script(sonde.folder / "local", b"#!/bin/sh\n", 0o644)
    assert "command not found" in sonde.record("no-such-thing", status=127).stderr
    assert "No such file" in sonde.record("./no-such-thing", status=127).stderr
    assert "'./local'" in sonde.record("local", status=127).stderr
    assert "sh -c" in sonde.record("ls -l", status=127).stderr
    assert "\x1b" not in sonde.record("\x1b[2J", status=127).stderr
    assert "Is a directory" in sonde.record("/tmp", status=126).stderr
    assert "denied" in sonde.record("local", status=126, env={"PATH": str(sonde.folder)}).stderr
    lost = compiler("two_halves.c", "-Wl,--dynamic-linker=/no/such/loader")
    assert "loader" in sonde.record(lost, status=127).stderr
    assert results(sonde.folder) == ["local"]


def test_script_without_an_interpreter_line(sonde):
    name = script(sonde.folder / "plain", b'echo "$#: $2"\n')
    assert sonde.record(name, "a", "b c").stdout == "2: b c\n"


@pytest.mark.parametrize("flags", [[], ["-q"]])
def test_static_program(sonde, compiler, flags):
    done = sonde.record(compiler("two_halves.c", "-static"), flags=flags, input="")
    assert done.stdout.endswith("done\n") and "static" in done.stderr
    summary = sonde.view()["summary"]
    assert summary["cpu_s"] > 0.19 and summary["attributed_cpu_s"] == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_setuid_program(sonde):
    program = shutil.copy(shutil.which("env"), sonde.folder)
    os.chown(program, 65534, -1)
    os.chmod(program, 0o4755)
    done = sonde.record(program)
    assert done.stdout == run([program]).stdout and "setuid" in done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
@pytest.mark.parametrize("change", ["--reuid=65534", "--euid=65534", "--ruid=65534"])
def test_program_that_is_started_as_another_user(sonde, change):
    """setpriv keeps its capabilities until the exec."""
    command = ["setpriv", change, "printenv", "LD_PRELOAD", "SONDE_RAW"]
    done = sonde.record(*command, flags=["-q"], status=1)
    assert done.stdout == run(command, status=1).stdout and "ld.so" not in done.stderr
    assert "printenv" in sonde("report", "run.sonde").stdout.partition("Note")[2]


def test_foreign_program(sonde, compiler):
    """The loader's name is all that marks a program as musl's."""
    loader = sonde.folder / "ld-musl-x86_64.so.1"
    loader.symlink_to("/lib64/ld-linux-x86-64.so.2")
    program = compiler("two_halves.c", f"-Wl,--dynamic-linker={loader}")
    done = sonde.record(program, flags=["-q"], input="")
    assert done.stdout.endswith("done\n") and "glibc" in done.stderr
    assert sonde.view()["summary"]["samples"] == 0


@pytest.mark.parametrize("output", ["no/folder/x.sonde", ".", "/proc/x.sonde", ""])
def test_unwritable_output_is_found_before_the_run(sonde, output):
    done = sonde.record("echo", "ran", output=output, status=125)
    assert done.stdout == "" and "cannot write" in done.stderr


def test_result_never_replaces_the_program(sonde):
    name = script(sonde.folder / "solver", b"#!/bin/sh\n")
    assert "program itself" in sonde.record(name, output="solver", status=125).stderr


def test_too_few_descriptors_to_start(sonde, raw_place):
    done = sonde.record("true", status=125, prefix=["sh", "-c", 'ulimit -n 4; exec "$@"', "sh"])
    assert "ulimit -n" in done.stderr and results(raw_place) == []


def test_unusable_places_for_raw_data(sonde, monkeypatch):
    monkeypatch.setenv("SONDE_TMPDIR", "/no/such/place")
    done = sonde.record("echo", "ran", status=125)
    assert done.stdout == "" and "/no/such/place" in done.stderr and "SONDE_TMPDIR" in done.stderr
    monkeypatch.delenv("SONDE_TMPDIR")
    monkeypatch.setenv("TMPDIR", "/no/such/place")
    assert sonde.record("echo", "ran").stdout == "ran\n"


def test_file_size_limit_too_small_to_start(sonde, raw_place):
    for output in "run.sonde", "/dev/null":
        done = sonde.record("echo", "ran", output=output, status=125,
                            preexec_fn=file_size_limit(512))
        assert done.stdout == "" and "ulimit -f" in done.stderr
    assert results(sonde.folder) == results(raw_place) == []


@pytest.mark.parametrize("size", [32 << 10, 64 << 10, 256 << 10])
def test_file_size_limit_never_harms_the_program(sonde, compiler, raw_place, size):
    done = sonde.record(compiler("two_halves.c"), input="", status=None,
                        preexec_fn=file_size_limit(size))
    assert done.stdout.endswith("done\n") and done.returncode in (0, 125)
    if done.returncode:
        assert "ulimit -f" in done.stderr and "sonde recover" in done.stderr
        sonde("recover")
    assert sonde.view()["summary"]["cpu_s"] > 0.19


def test_raw_files_are_private(sonde, compiler, raw_place):
    mask = os.umask(0)
    try:
        with job(sonde, compiler("signal_echo.c")) as process:
            modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in raw_place.rglob("*")}
            process.communicate()
    finally:
        os.umask(mask)
    assert {"run", "copies"} < modes.keys() and not any(mode & 0o077 for mode in modes.values())


@pytest.mark.parametrize("place", ["raw", "raw data: here"])
def test_paths_with_spaces(tmp_path, compiler, monkeypatch, place):
    install(tmp_path / "my tools:$LIB")
    (tmp_path / place).mkdir()
    monkeypatch.setenv("SONDE_TMPDIR", place)
    sonde = Sonde(tmp_path)
    sonde.path = tmp_path / "my tools:$LIB" / "bin" / "sonde"
    program = shutil.copy(compiler("two_halves.c"), tmp_path / "my program")
    done = sonde.record("sh", "-c", 'ls "$SONDE_TMPDIR"; cd /; "$0"', program, flags=["-q"],
                        output="my run.sonde", input="")
    assert done.stderr == "" and seconds_in(sonde, "second_half", "my run.sonde") > 0.05
    assert results(tmp_path / place) == []
    assert not os.path.lexists(f"/tmp/{done.stdout.split()[0]}.lib")


def test_command_without_its_libraries(sonde):
    (sonde.folder / "bin").mkdir()
    sonde.path = shutil.copy(sonde.path, sonde.folder / "bin")
    assert "libsonde-preload.so" in sonde.record("true", status=125).stderr
