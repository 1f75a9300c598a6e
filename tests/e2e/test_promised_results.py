"""Every later sonde must open the sample results, and say of them all that was said before."""

import gzip
import shutil
import sqlite3

import pytest

from harness import run
from promised import EXPORTS, PROMISES, SAMPLES, json_of, read_expected, sample, sql_of
from stored import Stored

# Sentences for people: their keys must stay, and their wording may improve.
PROSE = {"text", "meaning"}
# Judgements, which are not stored: their keys must stay, and their values may be corrected.
JUDGED = {"saving_s", "saving_percent", "idle_s"}
# Idle waits now come last, and these options give the first release's order.
ORDERS = {"report FILE --view waits": " --sort wall_s", "report FILE --view io": " --sort wall_s",
          "report FILE --view calltree --metric wall": " --sort total_wall_s"}


@pytest.fixture(params=SAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def file(request):
    return request.param


def breaches(old, new, place=""):
    """Where `new` has lost or changed something of `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{place}.{key} is gone"
            elif key in JUDGED and isinstance(new[key], float):
                continue
            elif key not in PROSE or not isinstance(new[key], str):
                yield from breaches(value, new[key], f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new)):
            yield from breaches(*pair, f"{place}[{index}]")
    elif isinstance(old, float) or isinstance(new, float):
        if new != pytest.approx(old, rel=1e-9):
            yield f"{place} was {old} and is {new}"
    elif old != new or type(old) is not type(new):
        yield f"{place} was {old!r:.200} and is {new!r:.200}"


def test_keys_may_be_added_but_not_lost_or_changed():
    old = {"rows": [{"a": 1, "b": 0.5}]}
    assert not list(breaches(old, {"rows": [{"a": 1, "b": 0.5, "c": 2}], "more": 1}))
    for rows in [], [{"a": 1}], [{"a": 2, "b": 0.5}], [{"a": True, "b": 0.5}], [{"a": 1, "b": 0.6}]:
        assert list(breaches(old, {"rows": rows}))


def test_json_is_kept(sonde, file):
    expected = read_expected(file.with_suffix(".json.expected"))
    assert len(expected) > 20
    now = {command: json_of(sonde, command + ORDERS.get(command, ""), file)
           for command in expected}
    assert list(breaches(expected, now))[:20] == []


def test_sql_views_are_kept_in_a_file_saved_anew(sonde, file):
    """A file holds its own views, so only one that this sonde wrote shows whether they changed."""
    sonde("merge", file, "-q", "-o", "anew.sonde")
    for views in sql_of(file), sql_of(sonde.folder / "anew.sonde"):
        for name, expected in read_expected(file.with_suffix(".sql.expected")).items():
            keys = [key for row in expected["rows"][:1] for key in row if key not in PROSE]
            old, new = (sorted(rows, key=lambda row: repr([row.get(key) for key in keys]))
                        for rows in (expected["rows"], views[name]))
            assert list(breaches(old, new, name))[:20] == []


def test_every_reader_takes_them(sonde, file):
    assert "for (" in sonde("annotate", file, "relax", "--all").stdout
    assert "mulsd" in sonde("annotate", file, "relax", "--disasm", "--all").stdout
    assert "sample" in sonde("gprofng", "display", "text", "-header", file).stdout
    sonde("diff", file, file)
    if file.stem not in ("counted", "roofline"):
        sonde("diff", file, file, "--format", "html", "-o", "diff.html")
    for kind in EXPORTS:
        sonde("export", file, "--format", kind, "-o", kind)
        assert (sonde.folder / kind).stat().st_size
    assert b"relax" in gzip.decompress((sonde.folder / "pprof").read_bytes())
    assert "relax" in (sonde.folder / "folded").read_text()


def test_a_sample_merges_with_a_new_result(sonde):
    shutil.copy("/bin/true", sonde.folder / "subject")
    sonde.record("./subject")
    sonde("merge", sample("team"), "run.sonde", "-q", "-o", "sum.sonde")
    sonde("diff", sample("team"), "run.sonde")
    parts = [sonde.view(file=name)["summary"]["cpu_s"] for name in (sample("team"), "run.sonde")]
    assert sonde.view(file="sum.sonde")["summary"]["cpu_s"] == pytest.approx(sum(parts))
    for pair in ("roofline", "team"), ("team", "roofline"):
        assert "roofline.sonde is a roofline" in sonde("merge", *map(sample, pair), "-o", "x.sonde",
                                                       status=1).stderr


def test_samples_fill_every_table_and_view_and_hold_only_their_own_source():
    tables, filled = set(), set()
    for file in SAMPLES:
        with Stored(file) as stored:
            names = stored.names(pattern="*") + stored.names("view", "*")
            tables |= set(names)
            filled |= {name for name in names if stored.rows(name)}
            sources = stored.records("stored_files")
            functions = stored.records("stored_functions")
            for source in sources:
                assert source["path"].startswith("/srv/work/")
                assert not source["content"] or b"sample" in source["content"][:80]
            for code in stored.records("stored_code"):
                assert sources[functions[code["function"]]["file"]]["content"]
            assert stored.records("stored_run")[0]["host"] == "sample"
    assert tables == filled


def test_released_samples_are_not_replaced(tmp_path):
    for part in "e2e", "promises":
        shutil.copytree(PROMISES.parent / part, tmp_path / "tests" / part)
    script = ["/usr/bin/python3", tmp_path / "tests" / "promises" / "make-samples"]
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    for words in "init -q", "add tests/promises", "commit -qm release", "tag v1":
        run(["git", "-c", "user.name=test", "-c", "user.email=test", *words.split()], cwd=tmp_path)
    assert "may have been released" in run(script, status=1).stderr


@pytest.fixture
def copy(sonde):
    return shutil.copyfile(sample("threads"), sonde.folder / "run.sonde")


def test_an_older_file_lacks_tables_and_columns(sonde, copy):
    """As the samples will, once more is stored."""
    before = sonde.view("threads")["rows"]
    with Stored(copy) as stored:
        for table, column in [("threads", "triggers"), ("samples", "time_ns"), ("waits", "holder"),
                              ("waits", "object"), ("waits", "object_exact"), ("files", "content")]:
            stored.db.execute("PRAGMA writable_schema = ON")  # or the views would object
            stored.edit(f"stored_{table}", f"ALTER TABLE stored_{table} DROP COLUMN {column}")
        for table in "job", "heaps", "roofs", "timeline", "drops":
            stored.edit(f"stored_{table}", f"DROP TABLE stored_{table}")
    assert sonde.view("threads")["rows"] == [row | {"triggers": row["triggers"] and []}
                                             for row in before]
    assert {(row["holder"], row["target"]) for row in sonde.view("waits")["rows"]} == {(None, None)}
    sonde("merge", copy, "-q", "-o", "anew.sonde")
    assert len(sql_of(sonde.folder / "anew.sonde")["threads"]) == sum(
        row["tid"] is not None for row in before)


@pytest.mark.parametrize("table, addition", [
    ("stored_later", "CREATE TABLE stored_later AS SELECT 1 AS id"),
    ("stored_threads", "ALTER TABLE stored_threads ADD COLUMN later DEFAULT 7"),
    ("stored_samples", "ALTER TABLE stored_samples ADD COLUMN later")])
def test_a_newer_file_of_this_format_opens_with_a_note(sonde, copy, table, addition):
    before = sonde.view()
    assert "newer_result" not in str(before)
    with Stored(copy) as stored:
        stored.edit(table, addition)
    after = sonde.view()
    assert after["rows"] == before["rows"]
    assert after["summary"]["notes"][-1]["kind"] == "newer_result"


@pytest.mark.parametrize("version, words", [("99.0.0", "is from a newer sonde"),
                                            ("0.1.0", "is damaged")])
def test_an_unknown_kind_is_refused(sonde, copy, version, words):
    with Stored(copy) as stored:
        stored.edit("stored_run", "UPDATE stored_run SET sonde_version = ?", version)
        stored.edit("stored_waits", "UPDATE stored_waits SET kind = 99")
    assert words in sonde("report", copy, status=1).stderr


def test_a_newer_format_is_refused_by_every_reader(sonde, copy):
    sqlite3.connect(copy).execute("PRAGMA user_version = 2").connection.close()
    for words in ("report F", "annotate F relax", "diff F F", "merge F -o x.sonde",
                  "export F -o x.html", "gprofng display text -functions F"):
        done = sonde(*(copy if word == "F" else word for word in words.split()), status=None)
        assert done.returncode and "it has format 2" in done.stderr, words


def test_no_stored_column_is_renamed_or_removed(sonde):
    """A column has its C field's name. Under a new name, old files would read as zero there."""
    sonde.record("true")
    with Stored(sonde.folder / "run.sonde") as new:
        for file in SAMPLES:
            with Stored(file) as old:
                for table in old.names():
                    assert set(old.columns(table)) <= set(new.columns(table)), table
                    assert old.is_packed(table) == new.is_packed(table), table
