"""GPTL from Fortran: the module, the include file and the namelist reader."""

import re

import pytest

from gptl_programs import first_table, gptl_flags
from harness import BUILD, PROGRAMS, ROOT, run

SOURCES = PROGRAMS / "gptl_fortran"
HEADERS = ROOT / "include" / "compat" / "gptl"
SETTINGS = "&gptlnl\n cpu = .true.\n overhead = .false.\n depthlimit = 2\n utr = 'nanotime'\n/\n"


@pytest.fixture
def fortran(compiler, tmp_path):
    def build_and_run(source, *arguments, flags=(), **options):
        program = compiler(SOURCES / source, *flags, *gptl_flags(), driver="gfortran")
        return run([program, *arguments], cwd=tmp_path, **options)
    return build_and_run


@pytest.fixture
def read_namelist(fortran, tmp_path):
    def read(text, **options):
        (tmp_path / "nl").write_bytes(text if isinstance(text, bytes) else text.encode())
        return fortran("namelist.f90", "nl", **options).stderr
    return read


def test_every_call(fortran, tmp_path):
    done = fortran("calls.f90")
    assert "a tag" in done.stdout and "63" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.txt", "timing.000007"]


def test_fixed_form(fortran):
    assert fortran("fixed_form.f").stdout.split() == ["1"]


def test_constants_are_those_of_c():
    def constants(file):
        return dict(re.findall(r"\b(GPTL\w+) *= *(\d+)", (HEADERS / file).read_text()))
    assert len(constants("gptl.inc")) > 40 and constants("gptl.inc") == constants("gptl.h")


def test_every_declared_procedure_is_defined():
    declared = re.findall(r"(?:function|subroutine|external ::) (gptl\w+)",
                          "".join(path.read_text() for path in HEADERS.glob("*.inc")))
    defined = run(["nm", "-D", "--defined-only", BUILD / "lib/sonde/gptl/libgptl.so"]).stdout
    assert {name + "_" for name in declared} == set(re.findall(r" (gptl\w+_)\b", defined))


def test_example(tmp_path):
    done = run([BUILD / "examples" / "fortran-timers"], cwd=tmp_path)
    assert re.search(r"was refused\ndiffuse: 50 calls.*heat 1.000000", done.stdout)
    assert re.search("GPTL error:.*63", done.stderr)
    assert first_table(tmp_path)[1] == [(0, "total"), (1, "setup"), (1, "step"), (2, "diffuse")]


def test_thread_overhead_adds_up(fortran):
    words = fortran("thread_overhead.f90", flags=["-fopenmp"]).stdout.split()
    outer, light, imbalance, overhead, heavy = map(float, words[1::2])
    assert words[::2] == ["4", "3", "4", "4", "3"]
    assert light >= 0.029 and heavy >= 0.149
    slowest = outer - overhead
    assert slowest >= 0.99 * max(light, heavy)
    assert imbalance == pytest.approx(slowest - (light + heavy) / 2, abs=0.01)


@pytest.mark.parametrize("text", [
    SETTINGS,
    SETTINGS.replace("\n", "\r\n"),
    SETTINGS.replace("\n", " ! don't / stop\r"),
    SETTINGS.encode("utf-8-sig"),
    SETTINGS.upper().strip(),
    "Bob's settings\n! &gptlnl cpu=F /\n&gptlnl2 a='&gptlnl wall=F /' /\n" + SETTINGS + "&b c=1 /",
    '$gptlnl cpu=T,overhead=f,wall=,depthlimit\t=\n+2,utr="nanotime  " $end',
    "&gptlnl cpu=F cpu=1*true overhead=.F. depthlimit=2 eventlist(1)=' ', '' &end",
])
def test_namelist_as_people_write_it(read_namelist, tmp_path, text):
    assert read_namelist(text) == ""
    headings, rows = first_table(tmp_path)
    assert "usr" in headings and "Wall" in headings and "selfOH" not in headings
    assert rows == [(0, "level1"), (1, "level2")]


@pytest.mark.parametrize("text, cause", [
    ("&gptlnl\r\n\r\n cpu = yes /", "nl:3: cpu takes .true. or .false., not 'yes'"),
    ("&gptlnl depthlimit = 2.5 /", "depthlimit takes a whole number, not '2.5'"),
    ("&gptlnl depthlimit = 9999999999 /", "depthlimit takes a whole number"),
    ("&gptlnl cpu = T wall F /", "cpu takes one value, but 'wall' follows"),
    ("&gptlnl cpus = T /", "'cpus' is no option"),
    ("&gptlnl cpu /", "'cpu' has no ="),
    ("&gptlnl utr = 'nanotime /", "no closing quote"),
    ("&gptlnl cpu = T\n&other /", "no closing /"),
    ("&gptlnl cpu = " + "T" * 300, "too long"),
    ("", "no group &gptlnl"),
    (SETTINGS.encode("utf-16"), "UTF-8"),
])
def test_bad_namelist_names_the_cause(read_namelist, text, cause):
    assert cause in read_namelist(text, status=3)


def test_missing_namelist(fortran):
    assert "absent: No such file" in fortran("namelist.f90", "absent", status=3).stderr


def test_refused_setting_leaves_the_others(read_namelist, tmp_path):
    errors = read_namelist("&gptlnl utr='sundial' eventlist='NO_EVENT' cpu=T /")
    assert "'sundial'" in errors and "nanotime" in errors and "NO_EVENT" in errors
    assert "usr" in first_table(tmp_path)[0]
