"""sonde record --heap"""

import os
import random
import signal
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from harness import BUILD, HASTY, PROGRAMS, run

FIGURES = ("allocations", "allocated_bytes", "leaks", "leaked_bytes")


@pytest.fixture
def cases(compiler):
    return compiler("heap/cases.c", "-w", "-fno-builtin")


def record(sonde, *command, flags=(), **options):
    return sonde.record(*command, flags=["--heap", *flags], **options)


def figures(sonde, name, *flags, keys=FIGURES):
    """Of each of the function's lines, in their order."""
    rows = sorted(sonde.view("heap", *flags)["rows"], key=lambda row: row["line"])
    return [tuple(row[key] for key in keys) for row in rows if row["name"] == name]


def paths(sonde):
    """The tree's rows, each with the names from the allocating function out to it."""
    names = {None: ()}
    for row in sonde.view("heaptree", "--unfold")["rows"]:
        names[row["id"]] = (*names[row["parent"]], row["name"])
        yield names[row["id"]], row


def query(sonde, sql):
    with closing(sqlite3.connect(sonde.folder / "run.sonde")) as database:
        return database.execute(sql).fetchall()


def notes(sonde):
    return {kind for kind, in query(sonde, "SELECT kind FROM notes")}


def source_of_figures(sonde):
    return {source for key, source in sonde.view("heap")["sources"].items() if key in FIGURES}


def test_every_call_and_its_failures(sonde, cases):
    done = record(sonde, cases, "calls")
    assert done.stdout == run([cases, "calls"]).stdout
    assert figures(sonde, "every_call") == [
        (1, size, 1, size) for size in (21, 22, 23, 24, 128, 26, 27, 28, 29, 0)]
    assert figures(sonde, "failures")[:2] == [(1, 100, 0, 0), (1, 5000, 0, 0)]
    assert "not freed" in done.stderr and "--view heap" in done.stderr
    assert query(sonde, "SELECT sum(leaked_bytes) FROM heap WHERE name = 'every_call'") == [(328,)]
    assert not notes(sonde) & {"own_malloc", "own_new"}


def test_without_the_option_the_allocator_is_untouched(sonde):
    assert "preload-heap" not in sonde.record("cat", "/proc/self/maps").stdout
    assert "--heap" in sonde("report", "run.sonde", "--view", "heap").stdout
    assert "preload-heap" in record(sonde, "cat", "/proc/self/maps").stdout
    defined = run(["nm", "-Dj", "--defined-only", BUILD / "lib/sonde/libsonde-preload.so"]).stdout
    assert not {"malloc", "free"} & set(defined.split())


def test_threads_and_filters(sonde, cases):
    record(sonde, cases, "threads")
    keys = (*FIGURES, "at_peak_bytes", "stack_peak_bytes")
    assert figures(sonde, "hold", keys=keys) == [(40000, 40000000, 0, 0, 2000000, 2000000)]
    assert figures(sonde, "churn") == [(80000, 80000 * 64, 0, 0)]
    assert figures(sonde, "hold", "--thread", "first") == [(10000, 10000000, 0, 0)]
    assert [row["name"] for row in sonde.view("heap", "--function", "churn")["rows"]] == ["churn"]
    assert sonde.view("heap", "--sort", "allocations")["rows"][0]["name"] == "churn"
    assert "cannot follow" in sonde("report", "run.sonde", "--view", "heap", "--time", "0-9").stdout


def test_fork_exec_and_kill(sonde, cases):
    record(sonde, cases, "forks")
    assert query(sonde, "SELECT process_id, name, allocations, leaked_bytes FROM heap"
                        " ORDER BY 1, 2") == [
        (0, "forks", 1, 7000), (1, "leak", 1, 11), (2, "churn", 1000, 0), (2, "leak", 1, 77)]
    assert query(sonde, "SELECT peak_bytes FROM heap_peaks") == [(7000,), (11,), (300,)]
    record(sonde, cases, "killed", status=-signal.SIGKILL)
    assert figures(sonde, "leak") == [(1, 77, 1, 77)]


def test_a_walk_is_reused_only_for_the_same_stack(sonde, cases):
    record(sonde, cases, "stacks")
    counts = {path: row["allocations"] for path, row in paths(sonde) if path[-1] == "main"}
    assert counts.pop(("leak", "padded", "inner", "stale", "main")) == 16
    assert counts.pop(("leak", "padded", "stale", "main")) == 16
    assert counts.pop(("churn", *["descend"] * 1001, "main")) == 3
    assert [(path[:2], count) for path, count in counts.items()] == [(("leak", "on_signal"), 1)]


def test_a_library_in_the_place_of_another(sonde, compiler, cases):
    one, two = (compiler("heap/plugin.c", "-shared", "-fPIC", f"-DNAME={name}")
                for name in ("one", "two"))
    record(sonde, cases, one, two, one)
    assert (figures(sonde, "one"), figures(sonde, "two")) == ([(2, 80, 2, 80)], [(1, 40, 1, 40)])


def test_totals_stay_right_at_the_cap(sonde, cases):
    record(sonde, cases, "many", flags=["--max-raw", "1M"])
    assert query(sonde, "SELECT sum(allocations), sum(leaks) FROM heap") == [(1 << 15, 0)]
    assert query(sonde, "SELECT count FROM dropped WHERE cause = 'heap_stacks'") == query(
        sonde, "SELECT allocations FROM heap WHERE name = '[callers unknown]'") != []


@pytest.mark.parametrize("seed, flags", [(1, []), (2, ["-fno-omit-frame-pointer"])])
def test_against_a_naive_model(sonde, compiler, seed, flags):
    dice = random.Random(seed)
    script, slots, at_peak = [], {}, Counter()
    calls, total, live, own_peak = Counter(), Counter(), Counter(), Counter()
    for _ in range(4000):
        path = "".join(dice.choices("012", k=dice.randint(1, 3)))
        slot, size = dice.randrange(400), dice.choice([0, 1, 1, 40]) * dice.randint(1, 2000)
        script.append(f"{dice.randrange(3)} {path} {slot} {size}\n")
        old_path, old_size = slots.pop(slot, (path, 0))
        live[old_path] -= old_size
        if size:
            slots[slot] = path, size
            calls[path] += 1
            total[path] += size
            live[path] += size
            own_peak[path] = max(own_peak[path], live[path])
            at_peak = live.copy() if live.total() > at_peak.total() else at_peak
    record(sonde, compiler("heap/replay.c", *flags), input="".join(script))
    keys = ("allocations", "allocated_bytes", "leaked_bytes", "stack_peak_bytes", "at_peak_bytes")
    assert {"".join(name[-1] for name in path[-2::-1]): tuple(row[key] for key in keys)
            for path, row in paths(sonde) if path[-1] == "serve"} == {
        path: (calls[path], total[path], live[path], own_peak[path], at_peak[path])
        for path in calls}
    assert query(sonde, "SELECT peak_bytes FROM heap_peaks") == query(
        sonde, "SELECT sum(at_peak_bytes) FROM heap")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cxx(sonde, compiler, level):
    assert record(sonde, compiler("heap/containers.cpp", level)).stdout == "refused\n"
    assert figures(sonde, "fill") == [(2, 16000, 0, 0)]
    assert figures(sonde, "forget") == [(1, 100, 1, 100), (1, 64, 1, 64)]


def test_fortran(sonde, compiler):
    record(sonde, compiler("heap/arrays.f90"))
    rows = {row["line"]: row for row in sonde.view("heap")["rows"] if "arrays" in row["file"]}
    assert [rows[17][key] for key in (*FIGURES, "stack_peak_bytes")] == [3, 48000, 0, 0, 24000]
    assert rows[10]["leaked_bytes"] == 400


def test_another_allocator_comes_next(sonde, compiler, cases):
    library = compiler("heap/allocator.c", "-shared", "-fPIC", "-fno-builtin")
    record(sonde, "env", f"LD_PRELOAD={library}", cases, "killed", status=-signal.SIGKILL)
    assert figures(sonde, "churn") == [(1000, 300000, 0, 0)]


def test_a_program_with_its_own_malloc_gets_a_note(sonde, compiler):
    record(sonde, compiler("heap/cases.c", "-w", "-fno-builtin", PROGRAMS / "heap/allocator.c"),
           "stacks")
    assert "own_malloc" in notes(sonde) and source_of_figures(sonde) == {"estimate"}


@pytest.mark.parametrize("binding", ["lazy", "now"])
@pytest.mark.parametrize("allocator", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4",
                                       "libmimalloc.so.2", "libc.so.6"])
def test_an_allocators_own_calls_are_counted(sonde, compiler, allocator, binding):
    flags = ["-fno-builtin", "-Wl,--no-as-needed", f"-l:{allocator}", f"-Wl,-z,{binding}"]
    has_extras = allocator != "libc.so.6"
    # mimalloc aborts where operator new should throw.
    flags += ["-DNO_FAILURE"] if "mimalloc" in allocator else []
    done = record(sonde, compiler("heap/extras.cpp", *flags))
    assert done.stdout == ("found\n" if has_extras else "plain\n")
    rows = [row for row in figures(sonde, "with_new") if row[0] > 1 or row[2]]
    assert rows == [(150, 1200, 0, 0), (150, 150000, 0, 0), (150, 38400, 0, 0), (149, 596, 0, 0),
                    (1, 1234, 1, 1234)]
    assert sum(row[3] for row in figures(sonde, "with_other_calls")) == 4096 * has_extras
    assert source_of_figures(sonde) == {"exact"}


def test_calls_that_pass_by_are_noticed(sonde, compiler):
    record(sonde, compiler("heap/extras.cpp", "-DNO_FAILURE", "-Wl,--no-as-needed",
                           "-l:libmimalloc.so.2"), "unseen")
    text, = query(sonde, "SELECT text FROM notes WHERE kind = 'unseen_blocks'")[0]
    assert "at least 5 allocations" in text and source_of_figures(sonde) == {"estimate"}


@pytest.fixture
def hungry(compiler):
    return compiler("heap/hungry.c", "-fno-builtin")


def test_the_tables_give_way_under_a_limit(sonde, hungry):
    """What sonde's other parts take is the same without --heap."""
    without = int(sonde.record(hungry, "limit").stdout.split()[0])
    assert int(record(sonde, hungry, "limit").stdout.split()[0]) >= without - 4
    assert "heap_stopped" in notes(sonde) and source_of_figures(sonde) == {"estimate"}
    assert query(sonde, "SELECT sum(leaks) FROM heap") == [(0,)]


@pytest.mark.parametrize("blocks", [100000, 1000000])
def test_the_tables_take_at_most_64_bytes_a_block(sonde, hungry, blocks):
    """That is a table just after it has doubled. A few MB are there for any number of blocks."""
    without, within = (int(sonde.record(hungry, "blocks", blocks, flags=flags).stdout)
                       for flags in ([], ["--heap"]))
    assert (within - without) * 1024 < 64 * blocks + (3 << 20)


@pytest.mark.parametrize("ending, status", [([], 0), (["-", "kill"], -signal.SIGKILL)])
def test_the_peak_is_shown_beside_the_kernels(sonde, hungry, ending, status):
    screen = " ".join(record(sonde, hungry, "maps", *ending, status=status).stderr.split())
    (peak, resident), = query(sonde, "SELECT peak_bytes, resident_peak_bytes FROM heap_peaks")
    assert peak == 5000000 and 60e6 < resident < 70e6
    assert f"5.00 MB in these blocks, and {resident / 1e6:.1f} MB resident" in screen


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_keeps_its_allocator(sonde, compiler, sanitizer):
    record(sonde, compiler("heap/cases.c", "-w", "-fno-builtin", f"-fsanitize={sanitizer}"),
           "threads", env={**os.environ, "TSAN_OPTIONS": "report_bugs=0"})
    assert figures(sonde, "hold") == [(40000, 40000000, 0, 0)]


def test_the_leak_checker_excuses_the_loader(sonde, compiler):
    record(sonde, compiler("exceptions.cpp", HASTY, "-fsanitize=address"))
    assert "own_new" not in notes(sonde)


def test_ranks_are_merged(sonde, mpi):
    mpi.run(2, sonde.path, "record", "-q", "--heap", "-o", "run.sonde", "--",
            mpi.compile("mpi/launched.c"), cwd=sonde.folder)
    both, *each = (sum(row["allocations"] for row in sonde.view("heap", *flags)["rows"])
                   for flags in ([], ["--rank", "0"], ["--rank", "1"]))
    assert both == sum(each) and all(each)
    assert query(sonde, "SELECT count(*) > 0 FROM mpi") == [(1,)]


@pytest.mark.parametrize("source", ["coroutines.c", "dlopen_churn.c", "exceptions.cpp"])
def test_programs_are_unharmed(sonde, compiler, source):
    program = compiler(source, HASTY)
    assert record(sonde, program).stdout == run([program], cwd=sonde.folder).stdout
