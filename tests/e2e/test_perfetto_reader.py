"""The reader that judges exported traces gives known answers itself."""

import pytest

from perfetto import Trace, field


def packet(*fields):
    return field(1, field(10, 1) + b"".join(fields))


def event(time, kind, name=b""):
    named = field(23, name) if name else b""
    return packet(field(8, time), field(11, field(9, kind) + field(11, 7) + named))


def test_rows_and_problems(tmp_path):
    count = 26000  # more than one batch of rows
    thread = packet(field(60, field(1, 7) + field(4, field(1, 5) + field(2, 6))))
    pairs = [event(10 * i, 1, "é".encode()) + event(10 * i + 4, 2) for i in range(1, count + 1)]
    (tmp_path / "trace").write_bytes(thread + b"".join(pairs) + event(10**9, 1, b"open"))
    with Trace(tmp_path / "trace") as trace:
        assert trace.query("select name, dur from slice") == [("é", 4)] * count + [("open", -1)]
        assert trace.query("select null, 1.5, '', x'00'") == [(None, 1.5, "", b"\0")]
        assert trace.query("select 1 where 0") == []
        assert trace.problems() == {"negative_durations": 1}
        with pytest.raises(AssertionError, match="no such table"):
            trace.query("select * from absent")
