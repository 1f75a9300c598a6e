"""Seeded ways to spoil a result or a raw folder, and the readers that must survive them."""

import json
import os
import struct

from harness import run
from promised import EXPORTS, view_names
from stored import BYTES_COLUMNS, Stored, compress, signed

CPU_S, MEMORY_MIB = 20, 1024
EXTREMES = [0, 1, 2, 255, 2**16, 2**24 - 1, 2**24, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**53, 2**62,
            2**63 - 1, -2**63, -1, -2]
TEXTS = [b"", b"\x1b[2J\n", b"%s%n" * 9, b"\xff\xfe", b"x" * 70000, b"[", b"<" * 300, b"/", b" ",
         b"main", b"relax", b"MPI_Init", b"</script>", b"::", b"\xe4\xb8\x96" * 99, b"a\0b",
         b"[paused]"]
FILTERS = ["--no-inline", "--time 0:0.05", "--function relax", "--region step", "--thread *",
           "--rank 0", "--outside-mpi", "--limit 2"]
DISPLAYS = ("-functions -lines -pcs -fsummary -threads -ioactivity -callers-callees -calltree "
            "-source relax -disasm relax -allocs -leaks -heapstat -iostat -header -overview "
            "-objects -experiment_list -thread_list -metric_list")


def readers(chance):
    """Every reader once. BAD stands for the damaged result, and GOOD for a sound one."""
    def form():
        return chance.choice(["", "", "--format json", "--format json", "--format csv"])

    def some_filter():
        return chance.choice(FILTERS) if chance.random() < 0.2 else ""

    return [
        *(f"report BAD --view {view} {form()} {some_filter()}" for view in view_names()),
        f"report BAD --view {chance.choice(['calltree', 'callers'])} --metric wall {form()}",
        f"annotate BAD {chance.choice(['relax', 'main', 'choose'])} {form()}",
        f"annotate BAD {chance.choice(['relax', 'main', 'choose'])} --disasm {form()}",
        f"diff BAD GOOD {form()}", f"diff {chance.choice(['GOOD', 'BAD'])} BAD {form()}",
        "diff GOOD BAD --format html -o out.html", "merge BAD -o sum.sonde",
        "merge GOOD BAD -o sum.sonde",
        *(f"export BAD --format {kind} -o out.{kind}" for kind in EXPORTS),
        "export BAD --format folded --by-thread --metric wall -o out.folded",
        f"gprofng display text {DISPLAYS} BAD",
        "gprofng display text -compare delta -functions -lines -source relax GOOD BAD",
    ]


def refuse_constant(word):
    raise ValueError(f"{word} is not JSON")


class Capped:
    """Runs sonde under caps on CPU time and memory. It must answer, or say why it cannot."""

    def __init__(self, sonde):
        self.sonde = sonde
        self.caps = ["prlimit", f"--cpu={CPU_S}", "--core=0"]
        options = os.environ.get("ASAN_OPTIONS", "")
        self.environment = {**os.environ, "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
                            "ASAN_OPTIONS": f"{options}:exitcode=99:hard_rss_limit_mb={MEMORY_MIB}"}
        # A sanitizer reserves terabytes of address space.
        if "libasan" not in run(["readelf", "-d", sonde.path]).stdout:
            self.caps.append(f"--as={MEMORY_MIB << 20}")

    def __call__(self, command, **files):
        done = self.sonde(*(files.get(word, word) for word in command.split()), prefix=self.caps,
                          status=None, env=self.environment, timeout=20 * CPU_S)
        said = f"{command} ended with {done.returncode}: {done.stderr[-3000:]}"
        assert done.returncode in (0, 1) and (done.stderr or not done.returncode), said
        assert "out of memory" not in done.stderr and "Sanitizer" not in done.stderr, said
        assert "\x1b" not in done.stdout + done.stderr, f"{command} prints an escape"
        done.stdout.encode()  # only valid UTF-8 passes
        if "--format json" in command and not done.returncode:
            json.loads(done.stdout, parse_constant=refuse_constant)
        return done


def spoil_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 3, 30]) if data else 0):
        at, length = chance.randrange(len(data)), chance.choice([1, 1, 1, 4, 64])
        data[at:at + length] = chance.randbytes(len(data[at:at + length]))
    return bytes(data)


def flip_bytes(file, chance):
    file.write_bytes(spoil_bytes(file.read_bytes(), chance))


def cut_off(file, chance):
    os.truncate(file, chance.randrange(file.stat().st_size))


def other_value(old, others, chance, is_wild):
    """A tame number is one that its column holds, so that the result is likely to be accepted."""
    if isinstance(old, bytes):
        return chance.choice([spoil_bytes(old, chance), old[:chance.randrange(len(old) + 1)],
                              chance.randbytes(len(old)), b"", None])
    if isinstance(old, float):
        return chance.choice([float("inf"), -float("inf"), 1e308, -1e308, 5e-324])
    if isinstance(old, int) and is_wild:
        return chance.choice([*EXTREMES, signed(old * 1000), signed(old + 1), signed(old - 1)])
    return chance.choice([*others, 0] if isinstance(old, int) else others)


def is_free_number(field):
    return field.endswith(("_ns", "bytes", "calls", "address", "instances")) or field in (
        "runs", "taken", "repeats", "whole", "count", "allocations", "leaks", "messages", "shares",
        "per_second", "from", "to")


def fitting_value(field, records, chance):
    old = chance.choice(records)[field]
    is_wild = is_free_number(field) or chance.random() < 0.3
    value = other_value(old, [record[field] for record in records[:200]], chance, is_wild)
    is_narrow = isinstance(value, int) and not is_free_number(field) and chance.random() < 0.8
    return value % 2**32 if is_narrow and is_wild else value


def spoil_records(stored, table, chance):
    records = stored.records(table)
    field = chance.choice([name for name in stored.fields(table) if not name.endswith("_exact")])
    way = chance.random()
    if way < 0.15:
        records = chance.choice([records * 2, records[::-1], records[:len(records) // 2], []])
    else:
        is_text = f"{field}_exact" in records[0]
        value = chance.choice(TEXTS) if is_text else fitting_value(field, records, chance)
        for record in records[:300] if way < 0.4 else chance.choices(records, k=2):
            record[f"{field}_exact" if is_text else field] = value
    stored.put(table, records)


def forge_contents(file, chance, is_accepted):
    """Makes many wrong changes under right checksums, and keeps those that sonde does not notice;
    they are the ones that reach the views."""
    for _ in range(chance.choice([2, 5, 12])):
        before = file.read_bytes()
        with Stored(file) as stored:
            filled = [name for name in stored.names() if stored.rows(name)]
            spoil_records(stored, chance.choice(filled), chance)
        if not is_accepted():
            file.write_bytes(before)


def forge_cells(file, chance):
    """Wrong types, counts and blocks, and columns that are gone."""
    with Stored(file) as stored:
        table = chance.choice([name for name in stored.names() if stored.rows(name)])
        column = chance.choice(stored.columns(table)[not stored.is_packed(table):])
        value = chance.choice([None, "text", 1.5, b"", chance.choice(EXTREMES), chance.randbytes(9),
                               compress(chance.randbytes(99)), compress(bytes(9999), padded=False)])
        if (table, column) in BYTES_COLUMNS or chance.random() < 0.7:
            stored.edit(table, f'UPDATE {table} SET "{column}" = ?', value)
        else:
            stored.db.execute("PRAGMA writable_schema = ON")
            stored.edit(table, f'ALTER TABLE {table} DROP COLUMN "{column}"')


FIRST_CHUNK = b"chnk"


def raw_data(file):
    """A run file, without the hole at its end."""
    with open(file, "rb") as raw:
        return raw.read(1 << 22).rstrip(b"\0") + bytes(8)


def spoil_raw(file, chance, in_streams):
    """Aims at the words that are in use, since most of a run file is zero: in the streams, or else
    before them."""
    data = raw_data(file)
    start = data.index(FIRST_CHUNK)
    used = [at for at in (range(start, len(data), 4) if in_streams else range(0, start, 4))
            if any(data[at:at + 4])]
    with open(file, "r+b") as raw:
        if chance.random() < 0.15:
            raw.truncate(chance.choice(used))
            return
        for at in chance.choices(used, k=chance.choice([1, 3, 10, 40])):
            extreme = struct.pack("<q", chance.choice(EXTREMES))
            elsewhere = chance.choice(used)
            raw.seek(at)
            raw.write(chance.choice([extreme, extreme[:4], chance.randbytes(1), chance.randbytes(4),
                                     data[elsewhere:elsewhere + chance.choice([4, 8, 64])]]))
