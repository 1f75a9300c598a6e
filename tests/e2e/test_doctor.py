"""sonde doctor, on machines that are well and on ones that are not."""

import json
import resource
import shutil

import pytest

from jobs import raw_place_fixture  # noqa: F401


def checks(sonde, **options):
    report = json.loads(sonde("doctor", "--format", "json", **options).stdout)
    rows = {row["check"]: row for row in report["rows"]}
    statuses = {row["status"] for row in rows.values()}
    assert report["summary"]["status"] == min(statuses, key=["failed", "limited", "ok"].index)
    return rows


def test_agrees_with_the_machine(user):
    rows = checks(user)
    assert rows["self-test"]["status"] == "ok"
    assert rows["exact counts"]["status"] == "ok"
    assert rows["perf events"]["status"] == ("ok" if user.may_use_perf() else "limited")


def test_text_fits_and_leaves_nothing(sonde, compiler, raw_place):
    text = sonde("doctor", prefix=[compiler("without_perf.c")]).stdout
    assert "remedy" in text and "seccomp" in text and "self-test" in text
    assert max(len(line) for line in text.splitlines() if "/" not in line) <= 80
    assert not any(sonde.folder.iterdir()) and not any(raw_place.iterdir())


def test_a_filter_that_kills_for_perf(sonde, compiler):
    rows = checks(sonde, prefix=[compiler("perf_kills.c")])
    assert "seccomp" in rows["perf events"]["remedy"] and rows["self-test"]["status"] == "ok"


def test_no_place_for_raw_data(sonde, monkeypatch):
    monkeypatch.setenv("SONDE_TMPDIR", '/no/"such"\\place\x1b')
    rows = checks(sonde, status=1)
    assert rows["raw data"]["status"] == rows["self-test"]["status"] == "failed"
    assert '"such"' in rows["raw data"]["detail"] and "SONDE_TMPDIR" in rows["raw data"]["remedy"]


@pytest.mark.parametrize("limit, size, check, remedy", [
    (resource.RLIMIT_FSIZE, 50 << 20, "raw data", "ulimit -f"),
    (resource.RLIMIT_SIGPENDING, 0, "CPU timer", "ulimit -i"),
])
def test_limits(sonde, limit, size, check, remedy):
    rows = checks(sonde, status=None, preexec_fn=lambda: resource.setrlimit(limit, (size, size)))
    assert rows[check]["status"] == "limited" and remedy in rows[check]["remedy"]


def test_abandoned_runs(sonde):
    sonde.record("true", output="/dev/full", status=125)
    assert "sonde recover" in checks(sonde)["abandoned runs"]["remedy"]


def test_command_without_its_libraries(sonde):
    (sonde.folder / "bin").mkdir()
    sonde.path = shutil.copy(sonde.path, sonde.folder / "bin")
    assert "libsonde-preload.so" in checks(sonde, status=1)["installation"]["detail"]
