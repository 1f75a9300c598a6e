"""Samples and names outlive what a job does to its files: its programs, its libraries and its
temporary folder."""

import os
import shlex
import shutil
import signal

import pytest

from harness import PROGRAMS, run
from jobs import job, raw_place_fixture, wait_for_state  # noqa: F401

SOURCE = "changing_files.c"
WORK_S = 0.06
HOT_LINE = next(number for number, line in enumerate((PROGRAMS / SOURCE).open(), 1)
                if "the hot line" in line)
both_users = pytest.mark.parametrize("user", ["root", "ordinary"], indirect=True)
build_ids = pytest.mark.parametrize("build_id", ["sha1", "none"])


def built(compiler, name, build_id, *flags):
    return compiler(SOURCE, f"-DNAME={name}", f"-Wl,--build-id={build_id}", *flags, name=name)


def program(compiler, name, build_id="sha1"):
    return built(compiler, name, build_id, "-DPROGRAM")


def library(compiler, name, build_id):
    return built(compiler, name, build_id, "-shared", "-fPIC")


def check_named(sonde, *names):
    """Each of the functions has its time, at its hot line, and no code is shown by address."""
    rows = sonde.view()["rows"]
    seconds = {name: sum(row["total_cpu_s"] for row in rows if row["name"] == name)
               for name in names}
    assert all(WORK_S / 2 < found < 1.5 * WORK_S for found in seconds.values()), seconds
    assert not {row["state"] for row in sonde.view("objects")["rows"]} & {"changed", "missing"}
    lines = {(row["name"], row["line"]) for row in sonde.view("lines")["rows"]}
    assert {(name, HOT_LINE) for name in names} <= lines
    assert "the hot line" in sonde("annotate", "run.sonde", names[0]).stdout


@both_users
@build_ids
@pytest.mark.parametrize("replace", ["rm app; cp later app", "cp later app"])
def test_program_that_is_rebuilt_run_and_removed(user, compiler, build_id, replace):
    for name in "early", "later":
        user.take(program(compiler, name, build_id))
    user.record("sh", "-c", f"cp early app; ./app; {replace}; ./app; rm -f app early later")
    check_named(user, "early", "later")


@both_users
@build_ids
def test_program_that_deletes_itself(user, compiler, build_id):
    user.record(user.take(program(compiler, "early", build_id)), "delete")
    check_named(user, "early")


@pytest.mark.parametrize("change", ["rm app.c", "echo edited > app.c"])
def test_source_that_changes_after_its_program_ran(sonde, change):
    shutil.copy(PROGRAMS / SOURCE, sonde.folder / "app.c")
    build = "gcc -O2 -g -DNAME=early -DPROGRAM app.c"
    sonde.record("sh", "-c", f"{build}; ./a.out; rm a.out; {change}")
    check_named(sonde, "early")
    done = sonde("annotate", "run.sonde", "early")
    assert "was changed" not in done.stdout + done.stderr


def test_program_that_is_stripped_after_it_ran(sonde, compiler):
    shutil.copy(program(compiler, "early"), sonde.folder)
    sonde.record("sh", "-c", "./early; strip early")
    check_named(sonde, "early")


@both_users
@build_ids
@pytest.mark.parametrize("case", ["unlinked", "memfd", "overwritten"])
def test_library_that_loses_its_file(user, compiler, build_id, case):
    names = ["early"] if case == "unlinked" else ["early", "later"]
    files = [user.take(library(compiler, name, build_id)) for name in names]
    files[0].chmod(0o777)
    user.record(user.take(compiler(SOURCE)), case, *files)
    check_named(user, *names)


@both_users
def test_library_that_is_sampled_as_it_is_loaded(user, compiler):
    """At this rate some samples fall in `_init`, before it tells sonde of the library."""
    user.record(user.take(compiler(SOURCE)), "memfds",
                user.take(library(compiler, "early", "none")), flags=["-F", 4000])
    assert not {row["state"] for row in user.view("objects")["rows"]} & {"changed", "missing"}


def test_large_program_that_is_removed(sonde, compiler):
    os.truncate(shutil.copy(program(compiler, "early"), sonde.folder), 20 << 20)
    sonde.record("sh", "-c", "./early; rm early")
    check_named(sonde, "early")


def padded(sonde, file, megabytes):
    """A copy that takes that much more of its disk."""
    with open(shutil.copy(file, sonde.folder), "ab") as copy:
        copy.write(b"x" * (megabytes << 20))


def record_with_small_disk(sonde, script, *command):
    """Mounts 50 MB at small/, runs the script, and records the command."""
    if run(["unshare", "-m", "true"], status=None).returncode:
        pytest.skip("needs to mount a small file system")
    (sonde.folder / "small").mkdir()
    script = f'mount -t tmpfs -o size=50m none small; {script}; exec "$@"'
    return sonde("record", "-o", sonde.folder / "run.sonde", "--", *command,
                 prefix=["unshare", "-m", "sh", "-ec", script, "sh"])


def test_large_program_that_is_written_over_at_once(sonde, compiler):
    padded(sonde, program(compiler, "early"), 12)
    shutil.copy(program(compiler, "later"), sonde.folder)
    sonde.record("sh", "-c", "./early; cp later early; ./early")
    check_named(sonde, "early", "later")


@pytest.mark.parametrize("megabytes", [12, 30])
@pytest.mark.parametrize("raw", ["..", "."])
def test_deleted_programs_do_not_fill_their_disk(sonde, megabytes, raw):
    padded(sonde, shutil.which("true"), megabytes)
    done = record_with_small_disk(
        sonde, f"cd small; export SONDE_TMPDIR={raw}", "sh", "-ec",
        "for i in 1 2 3 4 5 6 7 8; do cp ../true $i; ./$i; rm $i; done; echo done")
    assert done.stdout == "done\n"


def test_small_raw_disk_still_takes_small_copies(sonde, compiler):
    for name in "early", "later":
        shutil.copy(program(compiler, name), sonde.folder)
    record_with_small_disk(sonde, "export SONDE_TMPDIR=small",
                           "sh", "-c", "./early; cp later early; ./early")
    check_named(sonde, "early", "later")


@pytest.mark.parametrize("megabytes", [12, 40])
def test_disk_of_an_unloaded_library_can_be_unmounted(sonde, compiler, megabytes):
    padded(sonde, library(compiler, "early", "sha1"), megabytes)
    record_with_small_disk(sonde, "cp early small",
                           compiler(SOURCE), "unmounted", "small/early", "small")
    if megabytes < 32:  # the budget for copies
        check_named(sonde, "early")


@pytest.mark.parametrize("size", [10, 100, 5000])
def test_cut_off_copy_lends_no_names(sonde, compiler, raw_place, size):
    for name in "early", "later":
        shutil.copy(program(compiler, name), sonde.folder)
    sonde.record("sh", "-c", "./early; cp later early", output="/dev/full", status=125)
    os.truncate(next(raw_place.glob("*/copies")), size)
    sonde("recover", "-o", "run.sonde")
    assert not {"early", "later"} & {row["name"] for row in sonde.view()["rows"]}
    assert "changed" in {row["state"] for row in sonde.view("objects")["rows"]}


def test_names_of_a_deleted_program_are_recovered(sonde, compiler, raw_place):
    shutil.copy(program(compiler, "early"), sonde.folder)
    with job(sonde, "sh", "-c", "./early; rm early; echo $$; read line") as process:
        os.killpg(process.pid, signal.SIGKILL)
    wait_for_state(process.program, "Z")
    sonde("recover")
    check_named(sonde, "early")


def test_program_goes_on_when_nobody_keeps_its_files(sonde, compiler, raw_place):
    with job(sonde, "sh", "-c", 'echo $$; read line; "$0"; echo done',
             shutil.copy(program(compiler, "early"), sonde.folder)) as process:
        process.kill()
        process.wait()
        assert process.communicate("\n", timeout=60) == ("done\n", "")
    wait_for_state(process.program, "Z")
    sonde("recover")
    check_named(sonde, "early")


EMPTYING = './early; rm -r "$SONDE_TMPDIR"/*; ./later'


@both_users
def test_job_that_empties_its_temporary_folder(user, compiler):
    for name in "early", "later":
        user.take(program(compiler, name))
    (place := user.folder / "raw").mkdir()
    place.chmod(0o777)
    user.record("sh", "-c", EMPTYING,
                env={**user.options.get("env", os.environ), "SONDE_TMPDIR": str(place)})
    check_named(user, "early", "later")
    assert not user.view()["summary"]["dropped"] and not list(place.iterdir())


def test_failed_save_keeps_the_raw_data_that_the_job_deleted(sonde, compiler, raw_place):
    for name in "early", "later":
        shutil.copy(program(compiler, name), sonde.folder)
    done = sonde.record("sh", "-c", EMPTYING + "; rm early", output="/dev/full", status=125)
    sonde(*shlex.split(done.stderr.rpartition(": sonde ")[2])[:-1], "run.sonde")
    check_named(sonde, "early", "later")
    assert not list(raw_place.iterdir())
