"""What sonde's files hold, who may read them, and which files -o replaces."""

import contextlib
import gzip
import json
import os
import re
import shutil
import signal
import stat
import struct
import tempfile
from pathlib import Path

import pytest

from harness import PROGRAMS, Sonde, run
from jobs import job, raw_place_fixture, wait_for_state  # noqa: F401
from promised import EXPORTS, sample
from stored import Stored

ENVIRONMENT = {**os.environ, "DB_PASSWORD": "VARIABLESECRET"}


@pytest.fixture
def open_place(public):
    """sonde in a folder that anyone may enter, with `app` built from src/private.c."""
    usual = os.umask(0o022)
    folder = Path(tempfile.mkdtemp(dir=public))
    folder.chmod(0o755)
    (folder / "src").mkdir()
    for name in "private.c", "burn.h":
        shutil.copyfile(PROGRAMS / name, folder / "src" / name)
    run(["gcc", "-O1", "-g", "src/private.c", "-o", "app"], cwd=folder)
    sonde = Sonde(folder)
    sonde.path = public / "tree" / "bin" / "sonde"
    yield sonde
    os.umask(usual)


def words_in(sonde, *names):
    """The marked words in files, however sonde packs them."""
    text = b""
    for path in (sonde.folder / name for name in names):
        text += gzip.decompress(path.read_bytes()) if path.suffix == ".pprof" else path.read_bytes()
        if path.suffix == ".sonde":
            text += source_in(path)
    return {word.decode() for word in re.findall(rb"(?:[A-Z]+?SECRET|[A-Z]+?WORK)", text)}


def data_in(path):
    """A sparse file's bytes, without its holes."""
    data, end = b"", 0
    with open(path, "rb") as file, contextlib.suppress(OSError):
        while True:
            start = os.lseek(file.fileno(), end, os.SEEK_DATA)
            end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
            data += os.pread(file.fileno(), end - start, start)
    return data


def source_in(path):
    with Stored(path) as stored:
        return b"".join(file["content"] or b"" for file in stored.records("stored_files"))


def export_all(sonde, result):
    for kind in EXPORTS:
        sonde("export", result, "--format", kind, "-o", f"out.{kind}")
    sonde("diff", result, result, "-o", "diff.html")
    return [*(f"out.{kind}" for kind in EXPORTS), "diff.html"]


def mode_of(sonde, name):
    return stat.S_IMODE((sonde.folder / name).stat().st_mode)


def commands(sonde, file="run.sonde"):
    return [row["command"] for row in sonde.view("processes", file=file)["rows"]]


def test_no_secret_reaches_a_file_or_the_screen(open_place):
    sonde = open_place
    script = 'TOKEN=WORDSECRET ./app "$DB_PASSWORD" "$(echo childsecret | tr a-z A-Z)"; true'
    done = sonde.record("sh", "-c", script, "--password", "OPTIONSECRET", "ftp://me:URLSECRET@h",
                        "VARIABLESECRET", env=ENVIRONMENT, flags=["--trace"])
    assert "SECRET" not in done.stderr and "TOKEN=***" in done.stderr
    assert words_in(sonde, "run.sonde") == words_in(sonde, *export_all(sonde, "run.sonde")) == {
        "FIRSTWORK"}


def test_the_peers_files_and_compare_hold_no_secret(open_place):
    sonde, command = open_place, ["./app", "--token=OPTIONSECRET", "VARIABLESECRET"]
    sonde("gprofng", "collect", "app", "-o", "a.er", *command, env=ENVIRONMENT)
    sonde("gprofng", "display", "text", "-outfile", "listing", "-header", "-source", "first",
          "a.er")
    sonde("rocprof-sys-run", "-TPS", "-o", "roc", "%argv%-", "--", *command, env=ENVIRONMENT)
    files = [*sonde.folder.glob("roc/**/*.*"), *sonde.folder.glob("a.er/*"), "listing"]
    assert "SECRET" not in str(files)
    assert words_in(sonde, *(file for file in files if not Path(file).is_dir())) == {"FIRSTWORK"}
    line = " ".join(command)
    for kind in "text", "json", "markdown":
        told = sonde("compare", "--budget", "0", "--no-functions", "--format", kind, line, line,
                     env=ENVIRONMENT, status=4).stdout
        assert "--token=*** ***" in told
    told = sonde("compare", "true", 'echo "$DB_PASSWORD" >&2; false --token=OPTIONSECRET',
                 env=ENVIRONMENT, status=1).stderr
    assert "SECRET" not in told and "It said:\n***" in told


def test_a_run_that_is_recovered_elsewhere_holds_no_secret(sonde, raw_place, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("DB_PASSWORD", "VARIABLESECRET")
        with job(sonde, "sh", "-c", '/bin/true "$0"; echo $$; read x', "VARIABLESECRET") as process:
            process.send_signal(signal.SIGKILL)
            process.communicate()
            wait_for_state(process.program, "Z")
    raw = b"".join(data_in(file) for file in raw_place.glob("*/*") if file.is_file())
    assert b"/bin/true" in raw and b"VARIABLESECRET" not in raw
    assert "***" in sonde("recover", "--list").stdout
    sonde("recover", "-q")
    assert not words_in(sonde, "run.sonde")


def test_children_keep_the_names_of_files_that_existed(sonde):
    script = ("mkdir sub; cd sub; : > 'brief one'; /bin/true -x 7 'brief one' --in=../sub absent; "
              "rm 'brief one'; /bin/true a --password b")
    sonde.record("sh", "-c", script)
    assert {"/bin/true ... brief one ../sub ...", "/bin/true ..."} <= set(commands(sonde))
    assert commands(sonde).count("sh -c " + script.replace("password b", "password ***"))


def test_children_keep_all_but_secrets_when_asked(sonde):
    sonde.record("env", "TOKEN=WORDSECRET", "sh", "-c",
                 '/bin/true -x 7 "$TOKEN" "$DB_PASSWORD" --password "a b" "$0" "$DB_PASSWORD"; :',
                 "x" * 1472, flags=["--keep-arguments"], env=ENVIRONMENT)
    assert f"/bin/true -x 7 *** *** --password *** {'x' * 1472} ..." in commands(sonde)
    assert b"VARIA" not in (sonde.folder / "run.sonde").read_bytes()


def test_a_merge_has_the_source_of_each_part(open_place):
    sonde = open_place
    sonde.record("./app", "1", output="a.sonde")
    sonde.record("./app", "2", output="b.sonde")
    (sonde.folder / "b.sonde").chmod(0o600)
    sonde("merge", "a.sonde", "b.sonde", "-o", "both.sonde")
    assert words_in(sonde, "both.sonde") == {"FIRSTWORK", "SECONDWORK"}
    assert "SECONDWORK" in sonde("annotate", "both.sonde", "second").stdout
    assert mode_of(sonde, "both.sonde") == 0o600


def test_a_job_is_as_private_as_its_source(open_place, mpi):
    sonde = open_place
    (sonde.folder / "src" / "private.c").chmod(0o600)
    mpi.run(2, sonde.path, "record", "-o", "job.sonde", "--", "./app", "--token=OPTIONSECRET",
            cwd=sonde.folder)
    assert words_in(sonde, "job.sonde") == {"FIRSTWORK", "SECONDWORK"}
    assert mode_of(sonde, "job.sonde") == 0o600


def test_exports_of_an_old_result_hold_only_functions_with_costs(sonde):
    assert b"#include" in source_in(sample("threads"))
    sonde("export", sample("threads"), "-o", "page.html")
    sonde("merge", sample("threads"), "-o", "anew.sonde")
    page = (sonde.folder / "page.html").read_text().rpartition('id="data">')[2]
    texts = [line for file in json.loads(page.rpartition("</script>")[0])["files"]
             for line in file["text"] if line]
    assert any("relax(" in line for line in texts) and "#include" not in "".join(texts)
    assert b"#include" not in source_in(sonde.folder / "anew.sonde")


def test_exports_of_an_old_result_hold_no_secret(sonde):
    shutil.copyfile(sample("threads"), sonde.folder / "old.sonde")
    with Stored(sonde.folder / "old.sonde") as old:
        old.edit("stored_arguments",
                 "UPDATE stored_arguments SET word = '--token=OPTIONSECRET' WHERE id = 1")
        old.edit("stored_processes",
                 "UPDATE stored_processes SET command = 'child CHILDSECRET old.sonde'")
    assert words_in(sonde, "old.sonde") == {"OPTIONSECRET", "CHILDSECRET"}
    assert not words_in(sonde, *export_all(sonde, "old.sonde"))
    assert "child ... old.sonde" in (sonde.folder / "out.html").read_text()


def shut_out_one_user(path):
    """An ACL under which the mode still reads 644."""
    entries = (1, 6, -1), (2, 0, 12345), (4, 4, -1), (16, 4, -1), (32, 4, -1)
    os.setxattr(path, "system.posix_acl_access",
                struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))


def give_to_another_group(path):
    groups = {12345} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("needs root or a second group")
    os.chown(path, -1, groups.pop())
    path.chmod(0o640)


@pytest.mark.parametrize("name, change, mode", [
    ("src/private.c", 0o644, 0o644), ("src/private.c", 0o600, 0o600),
    ("src/private.c", 0o640, 0o640), ("src/private.c", 0o604, 0o600), ("app", 0o711, 0o600),
    ("src", 0o700, 0o600), ("src", 0o750, 0o640), ("src", 0o711, 0o644), (".", 0o700, 0o644),
    ("src/private.c", shut_out_one_user, 0o600), ("src/private.c", give_to_another_group, 0o600)])
def test_nothing_is_more_readable_than_what_it_copies(open_place, name, change, mode):
    sonde, path = open_place, open_place.folder / name
    change(path) if callable(change) else path.chmod(change)
    sonde.record("./app")
    assert {mode_of(sonde, file) for file in ["run.sonde", *export_all(sonde, "run.sonde")]} == {
        mode}


def test_every_way_out_keeps_a_result_private(open_place):
    sonde = open_place
    sonde.record("./app", flags=["--no-source"])
    sonde("export", "run.sonde", "-o", "earlier.html")
    (sonde.folder / "src" / "private.c").chmod(0o600)
    sonde.record("./app")
    sonde("export", "run.sonde", "-o", "earlier.html")
    run(["sh", "-c", '"$0" export run.sonde --format html -o - > dash.html; '
                     '"$0" record -o /dev/stdout ./app > shell.sonde', sonde.path],
        cwd=sonde.folder)
    sonde("gprofng", "collect", "app", "-o", "a.er", "./app")
    sonde("gprofng", "display", "text", "-outfile", "listing", "-source", "first", "a.er")
    sonde("rocprof-sys-run", "-TPS", "-o", "roc", "--", "./app")
    files = ["run.sonde", "earlier.html", "dash.html", "shell.sonde", "listing",
             *sonde.folder.glob("a.er/*.sonde"), *sonde.folder.glob("roc/*/*")]
    assert len(files) > 9 and {mode_of(sonde, file) for file in files} == {0o600}


WRITERS = {
    "record": "record -o OUT -- touch ran", "count": "count -o OUT -- touch ran",
    "merge": "merge SAMPLE -o OUT", "diff": "diff SAMPLE SAMPLE --format html -o OUT",
    "rocprof": "rocprof-sys-run --trace-file OUT -- touch ran",
    **{kind: f"export SAMPLE --format {kind} -o OUT" for kind in EXPORTS}}
FOREIGN = [b"int main() {}\n", b"<!DOCTYPE html>\n<title>mine</title>", b"alice 30\nbob 25\n",
           gzip.compress(b"my own data"), b"\n", b"SQLite format 3\0" + bytes(200)]


def write(sonde, writer, output, **options):
    words = [{"OUT": output, "SAMPLE": sample("threads")}.get(word, word)
             for word in WRITERS[writer].split()]
    return sonde(*words, env={**os.environ, "ROCPROFSYS_USE_PID": "no"}, **options)


@pytest.mark.parametrize("writer", WRITERS)
def test_output_replaces_only_its_own_kind(sonde, writer):
    file = sonde.folder / "out.dat"
    for content in FOREIGN:
        file.write_bytes(content)
        done = write(sonde, writer, file, status=None)
        assert done.returncode in (1, 125) and "left alone" in done.stderr
        assert file.read_bytes() == content and not (sonde.folder / "ran").exists()
    file.write_bytes(b"")
    for _ in "the empty file", "its own output":
        before = file.stat().st_ino
        write(sonde, writer, file)
        assert file.stat().st_size and file.stat().st_ino != before


@pytest.mark.parametrize("name, text", [
    ("notes.txt", "[todo] call Bob at 5\n"), ("notes.txt", "buy milk; eggs 12\nrent 900\n"),
    ("notes.txt", "_id 7\nbase+0x10 3\n"), ("branches", "dev 3\nmain 12\n"),
    ("fruit.folded", "apples 3\npears 12\n"), ("other.folded", "main;b 1\nmain;a 2\n")])
def test_lines_that_end_in_numbers_are_not_folded_stacks(sonde, name, text):
    (sonde.folder / name).write_text(text)
    assert "left alone" in write(sonde, "folded", name, status=1).stderr
    assert (sonde.folder / name).read_text() == text


@pytest.mark.parametrize("name, options", [("a.folded", []), ("a.txt", ["--by-thread"])])
def test_folded_stacks_of_leaves_alone_are_replaced(sonde, name, options):
    stacks = sonde("export", sample("counted"), "--format", "folded", "--metric", "flops",
                   *options, "-o", "-").stdout
    (sonde.folder / name).write_text(stacks)
    write(sonde, "folded", name)
    assert (sonde.folder / name).read_text() != stacks


@pytest.mark.parametrize("writer", ["record", "merge", "folded", "html"])
def test_output_goes_to_devices_and_pipes(sonde, writer):
    write(sonde, writer, "/dev/null")
    assert len(write(sonde, writer, "/dev/stdout").stdout) > 100


def test_an_export_adds_to_the_file_that_the_shell_opened(sonde):
    run(["sh", "-c", 'echo mine > all; "$0" export "$1" --format folded -o /dev/stdout >> all',
         sonde.path, sample("threads")], cwd=sonde.folder)
    stacks = sonde("export", sample("threads"), "--format", "folded", "-o", "-").stdout
    assert (sonde.folder / "all").read_text() == "mine\n" + stacks


def test_a_file_that_the_program_makes_is_not_replaced(sonde, raw_place):
    done = sonde.record("sh", "-c", "echo mine > out", output="out", status=125)
    assert (sonde.folder / "out").read_text() == "mine\n" and "sonde recover" in done.stderr
    assert "left alone" in sonde("recover", "-o", "out", status=1).stderr
    sonde("recover", "-o", "run.sonde")
