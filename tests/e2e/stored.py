"""Reads and rewrites a result's stored tables as docs/result-file.md describes them, with none of
sonde's code. What it writes has right checksums, whatever the contents."""

import ctypes
import sqlite3
import struct

WORD = 2**64 - 1
GREATEST_RATIO = 64
BLOCK_RECORDS = 65536
BYTES_COLUMNS = {("stored_files", "content"), ("stored_code", "bytes"),
                 ("stored_timeline", "bytes")}

zstd = ctypes.CDLL("libzstd.so.1")
for call in "compress", "decompress", "getFrameContentSize", "findFrameCompressedSize":
    getattr(zstd, f"ZSTD_{call}").restype = ctypes.c_size_t


def signed(value):
    return (value + 2**63) % 2**64 - 2**63


def mix(value):
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15 & WORD
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9 & WORD
    return value ^ value >> 32


def digest(data):
    value = 0xcbf29ce484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001b3 & WORD
    return mix(value)


def typed(value):
    """SQLite's number for the value's type, and what the checksum takes of the value."""
    if value is None:
        return 5, 0
    if isinstance(value, int):
        return 1, value & WORD
    if isinstance(value, float):
        return 2, digest(struct.pack("<d", value))
    return (3, digest(value.encode())) if isinstance(value, str) else (4, digest(value))


def compress(plain, padded=True):
    size = ctypes.c_size_t
    room = ctypes.create_string_buffer(len(plain) + len(plain) // 8 + 256)
    length = zstd.ZSTD_compress(room, size(len(room)), plain, size(len(plain)), 1)
    return room[:length].ljust(len(plain) // GREATEST_RATIO + 1 if padded else 0, b"\0")


def decompress(packed):
    size = ctypes.c_size_t
    room = ctypes.create_string_buffer(zstd.ZSTD_getFrameContentSize(packed, size(len(packed))))
    length = zstd.ZSTD_findFrameCompressedSize(packed, size(len(packed)))
    assert zstd.ZSTD_decompress(room, size(len(room)), packed, size(length)) == len(room)
    return room.raw


def pack(values):
    plain, last = bytearray([1]), 0
    for value in values:
        step, last = signed(value - last), value
        folded = (step << 1 ^ step >> 63) & WORD
        while folded > 127:
            plain.append(folded & 127 | 128)
            folded >>= 7
        plain.append(folded)
    return compress(bytes(plain))


def unpack(packed):
    coding, *plain = decompress(packed)
    values, last, folded, shift = [], 0, 0, 0
    for byte in plain:
        folded, shift = folded | (byte & 127) << shift, shift + 7
        if byte < 128:
            last = signed((folded >> 1 ^ -(folded & 1)) + (last if coding & 1 else 0))
            values.append(last * 1000 if coding & 2 else last)
            folded = shift = 0
    return values


class Stored:
    """A result, open for change inside a `with` block."""

    def __init__(self, path):
        self.db = sqlite3.connect(path)
        self.db.execute("PRAGMA synchronous = OFF")

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.db.commit()
        self.db.close()

    def names(self, kind="table", pattern="stored_*"):
        return [name for name, in self.db.execute(
            "SELECT name FROM sqlite_schema WHERE type = ? AND name GLOB ?", (kind, pattern))]

    def columns(self, table):
        return [column[1] for column in self.db.execute(f"PRAGMA table_info({table})")]

    def rows(self, table):
        columns = self.columns(table)
        return [dict(zip(columns, row)) for row in self.db.execute(f"SELECT * FROM {table}")]

    def is_packed(self, table):
        return self.columns(table)[0] == "records"

    def fields(self, table):
        return self.columns(table)[1:]

    def records(self, table):
        """The table's records, with all that was packed or compressed made plain."""
        fields = self.fields(table)
        if self.is_packed(table):
            return [dict(zip(fields, values)) for row in self.rows(table)
                    for values in zip(*(unpack(row[field]) for field in fields))]
        return [{field: decompress(row[field]) if row[field] and (table, field) in BYTES_COLUMNS
                 else row[field] for field in fields} for row in self.rows(table)]

    def put(self, table, records):
        fields = self.fields(table)
        if self.is_packed(table):
            blocks = [records[at:at + BLOCK_RECORDS]
                      for at in range(0, len(records), BLOCK_RECORDS)]
            rows = [[len(block), *(pack(record[field] for record in block) for field in fields)]
                    for block in blocks]
        else:
            rows = [[number, *(compress(record[field]) if (table, field) in BYTES_COLUMNS
                               and record[field] is not None else record[field]
                               for field in fields)] for number, record in enumerate(records)]
        self.db.execute(f"DELETE FROM {table}")
        self.db.executemany(f"INSERT INTO {table} VALUES(?{', ?' * len(fields)})", rows)
        self.seal(table)

    def edit(self, table, sql, *parameters):
        self.db.execute(sql, parameters)
        self.seal(table)

    def seal(self, table):
        """Makes the table's checksum fit what it now holds; a table that is gone loses it."""
        self.db.execute("DELETE FROM checksums WHERE name = ?", (table,))
        if not self.columns(table):
            return
        total = 0
        for row in [self.columns(table), *self.db.execute(f"SELECT * FROM {table}")]:
            for kind, value in map(typed, row):
                total = mix(mix(total + kind & WORD) ^ value)
        self.db.execute("INSERT INTO checksums VALUES(?, ?)", (table, signed(total)))
