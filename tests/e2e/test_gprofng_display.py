"""sonde gprofng display text: figures against `sonde report`, and layout against gprofng."""

import csv
import re
import shutil

import pytest

from harness import PROGRAMS, Sonde, run
from stored import Stored

TITLE = "Functions sorted by metric: Exclusive Total CPU Time"


@pytest.fixture(scope="module")
def recorded(compiler, tmp_path_factory):
    """A folder with a.er, and b.er: a renamed program, with its heap."""
    sonde = Sonde(tmp_path_factory.mktemp("experiments"))
    for name, flags in (("a", []), ("b", ["--heap"])):
        (sonde.folder / f"{name}.er").mkdir()
        program = shutil.copy(compiler("displayed.c"), sonde.folder / name)
        sonde.record(program, flags=flags, output=f"{name}.er/result.sonde")
    return sonde


def display(sonde, words, **options):
    return sonde("gprofng", "display", "text", *words.split(), **options)


def table(sonde, words, figures=4):
    """Each row's figures and name, from the total on."""
    text = display(sonde, words).stdout
    lines = text[text.rindex("\n", 0, text.index("<Total>")):].strip("\n").splitlines()
    rows = {}
    for *cells, name in (line.split(None, figures) for line in lines):
        while name in rows:  # as with clock_gettime, in libc and in the vDSO
            name += "'"
        rows[name] = [float(cell) for cell in cells]
    return rows


def report(sonde, view, *flags, name="a"):
    return sonde.view(view, *flags, file=f"{name}.er/result.sonde")["rows"]


def function(sonde, called, name="a"):
    return next(row for row in report(sonde, "functions", name=name) if row["name"] == called)


def near(value):
    return pytest.approx(value, abs=0.00051)


def figures_of(row):
    return [near(row["self_cpu_s"]), pytest.approx(row["self_percent"], abs=0.0051),
            near(row["total_cpu_s"]), pytest.approx(row["total_percent"], abs=0.0051)]


def check_functions(rows, reported):
    shown = [(name.rstrip("'"), figures) for name, figures in rows.items() if name != "<Total>"]
    assert len(shown) == len(reported)
    for row in reported:
        assert (row["name"], figures_of(row)) in shown


def test_functions_and_lines_are_those_of_the_report(recorded):
    rows = table(recorded, "-functions a.er")
    assert list(rows)[0] == "<Total>" and rows == table(recorded, "-func a.er/result.sonde")
    check_functions(rows, report(recorded, "functions"))
    lines = table(recorded, "-lines a.er")
    own = [row for row in report(recorded, "lines") if (row["file"] or "").endswith("displayed.c")]
    assert own
    for row in own:
        assert lines[f'{row["name"]}, line {row["line"]} in "displayed.c"'] == figures_of(row)


def test_samples_without_weight_give_the_rows_of_the_report(recorded, sonde):
    """A sample during sonde's set-up has no weight."""
    shutil.copytree(recorded.folder / "a.er", sonde.folder / "a.er")
    with Stored(sonde.folder / "a.er/result.sonde") as stored:
        worker = max(stored.rows("stored_threads"), key=lambda thread: thread["start_ns"])["id"]
        stored.put("stored_samples", [
            {**sample, "weight_ns": 0} if sample["thread"] == worker else sample
            for sample in stored.records("stored_samples")])
    assert function(sonde, "worker")["total_cpu_s"] == 0
    check_functions(table(sonde, "-functions a.er"), report(sonde, "functions"))


def test_source_lists_lines_far_past_the_end_of_the_file(sonde):
    (sonde.folder / "far.c").write_text(
        "int main(void) {\n#line 2000000000\n for (volatile int i = 0; i < 50000000; i++);\n}\n")
    run(["gcc", "-g", "far.c", "-o", "far"], cwd=sonde.folder)
    sonde.record("./far")
    listing = display(sonde, "-source main run.sonde", timeout=20).stdout
    assert re.search(r"^##.* 2000000000\. $", listing, re.MULTILINE)


@pytest.mark.parametrize("command", ["functions", "lines", "pcs"])
def test_exclusive_figures_fall_and_add_up(recorded, command):
    total, *rows = [row[0] for row in table(recorded, f"-{command} a.er").values()]
    assert rows == sorted(rows, reverse=True)
    assert sum(rows) == pytest.approx(total, abs=0.0005 * (len(rows) + 1))


def test_settings_last_until_they_change(recorded):
    text = display(recorded, "-limit 2 -metrics i%totalcpu -functions -limit 0 -sort -name "
                             "-functions a.er").stdout
    assert text.startswith("Current metrics: i%totalcpu:name\n")
    first, second = (re.findall(r"^ *[\d.]+ +(\S.*)", part, re.M)
                     for part in text.split("Current Sort Metric: -Name ( -name )"))
    assert len(first) == 2 and second[0] == "<Total>"
    assert second.index("worker") < second.index("spin") < second.index("main")


def test_callers_and_the_tree(recorded):
    worker, spin = (function(recorded, name) for name in ("worker", "spin"))
    text = display(recorded, "-csingle spin a.er").stdout
    callers, own, _ = (re.findall(r"^([\d.]+) +[\d.]+ +(.+)", part, re.M)
                       for part in text.split("=" * 14)[1:])
    assert [name for _, name in callers] == ["worker", "main"]
    assert sum(float(time) for time, _ in callers) == pytest.approx(spin["total_cpu_s"], abs=0.0011)
    assert float(own[0][0]) == near(spin["self_cpu_s"])
    assert re.search(r" worker\n.* main\n.* \*spin\n", display(recorded, "-callers a.er").stdout)
    tree = display(recorded, "-calltree a.er").stdout
    branch = re.search(r"^([\d.]+)(.*)\+-worker\n[\d.]+(.*)\+-spin", tree, re.M)
    time, above, below = branch.groups()
    assert float(time) == near(worker["total_cpu_s"]) and len(below) == len(above) + 2


def test_listings(recorded):
    source = (PROGRAMS / "displayed.c").read_text().splitlines()
    text = display(recorded, "-metrics i.totalcpu -source worker a.er").stdout
    rows = re.findall(r"^(##|  ) ([\d. ]{5}) +(\d+)\. (.*)", text, re.M)
    rows = {int(row[2]): row for row in rows}
    assert all(row[3] == source[number - 1] for number, row in rows.items())
    worker = source.index("NAMED void *worker(void *unused)") + 1
    assert set(range(worker, worker + 6)) <= set(rows) and "<Function: worker>" in text
    assert "volatile block" not in text
    assert rows[source.index("    BURN(milliseconds * MS);") + 1][0] == "##"
    assert text == display(recorded, "-metrics i.totalcpu -source displayed.c a.er").stdout
    text = display(recorded, "-metrics i.totalcpu -disasm worker a.er").stdout
    (time, line), = re.findall(r"^## ([\d.]+) +\[(\d+)\] +[0-9a-f]+:  call.*<spin>", text, re.M)
    assert source[int(line) - 1] == "    spin(120);"
    assert float(time) == float(rows[int(line)][1])
    assert float(time) == pytest.approx(function(recorded, "worker")["total_cpu_s"], abs=0.01)


def test_threads(recorded):
    threads = sorted((row for row in report(recorded, "threads") if row["tid"]),
                     key=lambda row: row["start_s"])
    rows = table(recorded, "-threads a.er", 2)
    for number, thread in enumerate(threads, 1):
        assert rows[f"Process 1, Thread {number}"][0] == near(thread["cpu_s"])
    rows = table(recorded, "-thread_select 2 -functions a.er")
    assert rows.pop("<Total>")[0] == near(threads[1]["cpu_s"]) and "allocate" not in rows
    check_functions(rows, report(recorded, "functions", "--thread", threads[1]["tid"]))
    assert table(recorded, "-functions a.er") == table(
        recorded, "-thread_select 2 -thread_select all -functions a.er")


def test_experiments_are_summed_or_compared(recorded):
    a, b = (function(recorded, "spin", name)["total_cpu_s"] for name in "ab")
    words = "-metrics i.totalcpu -compare {} -functions a.er b.er"
    assert table(recorded, words.format("off"), 1)["spin"] == [near(a + b)]
    assert table(recorded, words.format("on"), 2)["spin"] == [near(a), near(b)]
    assert table(recorded, words.format("delta"), 2)["spin"] == [near(a), near(b - a)]
    ratio = re.search(r"x ([\d.]+) +spin\n", display(recorded, words.format("ratio")).stdout)
    assert float(ratio[1]) == near(b / a)


def test_heap_waits_and_files(recorded):
    rows = table(recorded, "-metrics i+heapallocbytes:i+heapalloccnt:i+heapleakbytes:i+heapleakcnt "
                           "-functions b.er")
    assert rows["allocate"] == [5300, 4, 300, 3]
    text = display(recorded, "-allocs -heapstat b.er").stdout
    assert re.search(r"Instances = 1, Bytes Allocated = 5000\n  allocate ", text)
    assert re.search(r"  4KB - 8KB +1\n", text)
    text = display(recorded, "-leaks b.er").stdout
    assert sum(map(int, re.findall(r"Bytes Leaked = (\d+)\n  allocate ", text))) == 300
    join, = (row for row in report(recorded, "waits") if row["kind"] == "join")
    assert table(recorded, "-metrics i.sync:i+syncn -functions a.er", 2)["main"] == [
        near(join["wall_s"]), 1]
    assert re.search(r"Write Statistics\n.*\n.*\nTotal calls +7\nTotal bytes +70\n",
                     display(recorded, "-iostat a.er").stdout)
    text = display(recorded, "-metrics e+iowritebytes -printmode ; -ioactivity a.er").stdout
    heading, total, file = csv.reader(text.splitlines()[2:5], delimiter=";")
    assert (heading, total) == (["Excl. Write Bytes", "Name"], ["70", "<Total>"])
    assert file[0] == "70" and file[1].endswith('=a "b".txt') and file[1][0] != "="


def test_scripts_and_standard_input(recorded, tmp_path):
    script = (f'\ufeff# Top\r\n\r\n  limit 2 # rows\r\noutfile "{tmp_path}/a b"\r\nfunctions\r\n'
              "outfile -\r\ncpus\r\nbogus 1\r\nfunctions\r\nquit\r\nlines")
    (tmp_path / "script").write_bytes(script.encode())
    expected = display(recorded, "-limit 2 -functions a.er").stdout
    for words, name in ((f"-script {tmp_path}/script", "script"), ("", "standard input")):
        done = display(recorded, f"{words} a.er", input=script, status=1)
        assert done.stdout == expected == (tmp_path / "a b").read_text()
        assert f"{name}, line 8: Invalid command: bogus" in done.stderr
    assert display(recorded, "-pathmap a b a.er").stderr.count("not supported") == 1
    (tmp_path / "loop").write_text(f"script {tmp_path}/loop\n" * 9)
    assert "run itself" in display(recorded, f"-script {tmp_path}/loop a.er", status=1).stderr


@pytest.mark.parametrize("words, status, message", [
    ("-bogus a.er", 2, "Invalid command: bogus"), ("-f a.er", 2, "Ambiguous"),
    ("a.er -limit", 2, "lacks its argument"), ("-functions", 2, "name an experiment"),
    ("-functions none.er", 1, "none.er"), ("-limit -1 a.er", 1, "number of rows"),
    ("-metrics e.totalcpu:e%totalcpu a.er", 1, "repeated"), ("-sort x a.er", 1, "Invalid sort"),
    ("-metrics e+heapleakcnt a.er", 1, "-H on"), ("-metrics e.cycles a.er", 1, "No data"),
    ("-leaks a.er", 1, "-H on"), ("-source spim a.er", 1, "did you mean 'spin'"),
    ("-thread_select 9 a.er", 1, "from 1 to 2"), ("-script none a.er", 1, "cannot read none"),
    ("-outfile /dev/full -functions a.er", 1, "could not write"),
])
def test_bad_input(recorded, words, status, message):
    assert message in display(recorded, words, status=status).stderr


def test_the_layout_is_gprofngs(recorded, compiler):
    if not shutil.which("gprofng"):
        pytest.skip("gprofng is not installed")
    run(["gprofng", "collect", "app", "-p", "hi", "-O", "real.er", compiler("displayed.c")],
        cwd=recorded.folder)
    assert "recorded by gprofng itself" in display(recorded, "-functions real.er", status=1).stderr
    words = ("-limit 1 -functions -lines -pcs -threads -metrics e.totalcpu -functions "
             "-metrics i%totalcpu:e.%totalcpu -sort i.totalcpu -functions")
    theirs = run(["gprofng", "display", "text", *words.split(), "real.er"], cwd=recorded.folder)
    ours = display(recorded, f"{words} a.er")

    def headings(done):
        return [line.rstrip() for line in done.stdout.splitlines() if "<Total>" not in line]

    assert headings(ours) == headings(theirs) and headings(ours)[0] == TITLE


def test_the_descriptions(recorded):
    (recorded.folder / "a.er" / "notes").write_text("a label\n")
    text = display(recorded, "-header -overview -objects -experiment_list -thread_list "
                             "-metric_list -fsingle spin -fsummary a.er").stdout
    assert text.startswith("a label\nExperiment: a.er\n")
    pid = report(recorded, "threads")[0]["pid"]
    assert f"Process pid {pid}," in text and f" <a> ({recorded.folder}/a)" in text
    assert re.search(rf"1 yes +{pid} a.er\n", text) and "  1 all     2\n" in text
    assert "Inclusive Sync Wait Time: i.%sync" in text and "heapleak" not in text
    times = re.findall(r"^spin\n.*\n\tInclusive Total CPU Time: ([\d.]+)", text, re.M)
    assert [float(time) for time in times] == [near(function(recorded, "spin")["total_cpu_s"])] * 2
