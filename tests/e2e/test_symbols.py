"""Names, lines and inline chains, checked against the source and against binutils' readers."""

import functools
import http.server
import lzma
import os
import random
import re
import shutil
import threading
from collections import defaultdict, namedtuple
from pathlib import Path

import pytest

from harness import BUILD, PROGRAMS, run

SOURCES = PROGRAMS / "symbols"
Function = namedtuple("Function", "name full_name symbol_name file line")
Frame = namedtuple("Frame", "function file line")


class Resolved:
    """What sonde makes of some addresses of a file: by default, of every instruction."""

    def __init__(self, path, *options, addresses=None, **run_options):
        addresses = instructions(path) if addresses is None else addresses
        text = run([BUILD / "tests" / "resolve_addresses", path, *options], timeout=30,
                   input="\n".join(f"{address:x}" for address in addresses), **run_options).stdout
        self.rows = defaultdict(list)
        for line in text.split("\n"):
            kind, *fields = line.split("\t")
            self.rows[kind].append(fields)
        self.state = self.rows["state"][0][0]
        self.notes = dict(self.rows["note"])
        self.functions = [Function(*row) for row in self.rows["function"]]
        self.chains = self.frames("frame")

    def frames(self, kind):
        chains = defaultdict(list)
        for address, function, file, line in self.rows[kind]:
            chains[int(address)].append(Frame(self.functions[int(function)], file, int(line)))
        return chains

    def named(self, name):
        return [function for function in self.functions if function.name == name]

    def holder(self, address):
        return self.chains[address][-1].function.name

    def outline(self):
        """Every chain of names and lines, but those of padding, whose names hold the file's."""
        return {tuple((frame.function.name, frame.line) for frame in chain)
                for chain in self.chains.values() if "+0x" not in chain[-1].function.name}


def instructions(path, *flags):
    listing = run(["objdump", "-d", "--no-show-raw-insn", *flags, path]).stdout
    return [int(address, 16) for address in re.findall(r"^ +([0-9a-f]+):", listing, re.M)]


def symbols(path, *flags):
    """(name, address, size) of each function that nm lists with a size."""
    listing = run(["nm", "-S", *flags, path]).stdout
    return [(name, int(address, 16), int(size, 16))
            for address, size, name in re.findall(r"^(\w+) (\w+) [tTwW] (.+)", listing, re.M)]


def address_of(path, name, *flags):
    return next(address for symbol, address, _ in symbols(path, *flags)
                if symbol.replace("@@", " ").split()[0] == name)


def build_id(path):
    return re.search(r"Build ID: (\w+)", run(["readelf", "-n", path]).stdout)[1]


def mark(file, name):
    lines = (SOURCES / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"@{name}" in line)


def shapes(compiler, *flags, driver=None):
    return compiler("symbols/shapes.c", SOURCES / "other.c", *flags, driver=driver)


@pytest.fixture
def program(compiler, tmp_path):
    """A copy of the C program that a test may change."""
    return Path(shutil.copy(shapes(compiler), tmp_path))


def split_off(program, debug_file):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run(["objcopy", "--only-keep-debug", program, debug_file])
    run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", program])


C_BUILDS = [
    "gcc -gdwarf-5", "gcc -gdwarf-4", "gcc -no-pie", "gcc -static", "gcc -flto", "gcc -gz",
    "gcc -gsplit-dwarf", "gcc -gsplit-dwarf -gdwarf-4",
    "gcc -Wl,--compress-debug-sections=zlib-gnu", "gcc -ffunction-sections -Wl,--gc-sections",
    "clang -gdwarf-5", "clang -gdwarf-4", "clang -gsplit-dwarf", "clang -ffunction-sections",
]


@pytest.mark.parametrize("build", C_BUILDS)
def test_inline_chains_match_the_source(compiler, build):
    driver, *flags = build.split()
    path = shapes(compiler, *flags, driver=driver)
    ours = ("outer", "twin", "cloned", "has_cold_part")
    found = Resolved(path, addresses=[at for name, start, size in symbols(path)
                                      if name.startswith(ours)
                                      for at in range(start, start + size)])
    assert (found.state, found.notes) == ("debug_info", {})
    assert (("innermost", mark("shapes.h", "innermost")), ("middle", mark("shapes.c", "middle")),
            ("outer", mark("shapes.c", "outer"))) in found.outline()
    functions = found.functions
    if "-flto" in flags:  # GCC then does not record that a function is artificial
        functions.remove(found.named("wrapper")[0])
    else:
        assert (("outer", mark("shapes.c", "wrapper")),) in found.outline()
    assert sorted((function.name, function.file) for function in functions) == [
        (name, str(SOURCES / file)) for name, file in [
            ("cloned", "shapes.c"), ("has_cold_part", "shapes.c"), ("innermost", "shapes.h"),
            ("middle", "shapes.c"), ("outer", "shapes.c"), ("twin", "other.c"),
            ("twin", "shapes.c")]]


def test_intrinsics_are_charged_to_their_caller_under_lto(tmp_path):
    (tmp_path / "a.c").write_text("#include <emmintrin.h>\nvolatile __m128d v;\n"
                                  "int main(void) { v = _mm_sqrt_pd(v); }\n")
    run(["gcc", "-O2", "-g", "-flto", "a.c", "-o", "a"], cwd=tmp_path)
    found = Resolved(tmp_path / "a")
    assert found.named("main") and not found.named("_mm_sqrt_pd")


def addr2line(path, addresses):
    """Each address's (file name, line) pairs, innermost first."""
    text = run(["addr2line", "-a", "-i", "-e", path],
               input="\n".join(f"{address:x}" for address in addresses)).stdout
    chains = {}
    for line in text.splitlines():
        if line.startswith("0x"):
            chain = chains[int(line, 16)] = []
        else:
            file, number = re.match(r"(.*):(\d*)", line).groups()
            chain.append((Path(file).name, int(number)) if int(number or 0) else ("", 0))
    return chains


@pytest.mark.parametrize("source, driver", [
    ("names.cpp", "g++"), ("names.cpp", "clang++"), ("solver.f90", "gfortran")])
def test_lines_agree_with_addr2line(compiler, source, driver):
    # addr2line 2.40 misreads parts of DWARF 5, so that is held against our reading of DWARF 4.
    path = compiler(f"symbols/{source}", "-gdwarf-4", driver=driver)
    found = Resolved(path)
    inside = [at for at, chain in found.chains.items() if chain[-1].function.file]
    assert len(inside) > 50
    same = 0
    for address, theirs in addr2line(path, inside).items():
        ours = [(Path(frame.file).name, frame.line) for frame in found.chains[address]]
        rest = iter(theirs)
        assert all(place in rest for place in ours), f"{address:x}"  # less the artificial calls
        same += ours == theirs
    assert same > 0.95 * len(inside)
    assert Resolved(compiler(f"symbols/{source}", driver=driver)).outline() == found.outline()


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5", "-gz"])
def test_discarded_code_lends_no_lines(tmp_path, flags):
    body = "    sink += 3;\n" * 1000
    (tmp_path / "a.c").write_text(
        f"volatile int sink;\nint main(void) {{ {body.replace(chr(10), '')} }}\n"
        f"void unused(void) {{\n{body}}}\n")
    run(["gcc", "-g", flags, "-ffunction-sections", "-Wl,--gc-sections", "a.c"], cwd=tmp_path)
    chains = Resolved(tmp_path / "a.out").outline()
    assert {chain for chain in chains if chain[0][1]} == {(("main", 2),)}


def test_symbol_table_alone_agrees_with_nm(compiler):
    path = shapes(compiler, "-g0")
    found = Resolved(path)
    assert found.state == "symbols"
    listed = symbols(path)
    assert {"cloned.constprop.0", "has_cold_part.cold"} <= {name for name, _, _ in listed}
    for name, start, size in listed:
        wanted = "public_name" if name == "__internal_name" else name.split(".")[0]
        assert {found.holder(at) for at in found.chains if start <= at < start + size} == {wanted}
    assert [len(found.named(name)) for name in ("twin", "has_cold_part")] == [2, 1]


@pytest.mark.parametrize("build", ["g++", "g++ -flto", "g++ -fdebug-types-section", "clang++"])
def test_cxx_names(compiler, build):
    driver, *flags = build.split()
    found = Resolved(compiler("symbols/names.cpp", *flags, driver=driver))
    assert sorted(function.full_name for function in found.named("physics::Grid::step")) == [
        "physics::Grid::step(double) const", "physics::Grid::step(int) const"]
    assert len({function.full_name for function in found.named("overloaded")}) == 2
    for name in ("physics::Grid::Grid", "physics::Grid::operator()", "physics::sum<double>",
                 "Hidden::poke", "operator new@plt",
                 f"main::{{lambda:{mark('names.cpp', 'apart')}}}",
                 f"main::{{lambda:{mark('names.cpp', 'inlined')}}}"):
        assert len(found.named(name)) == 1, name
    assert found.named("Hidden::poke")[0].full_name == (
        "(anonymous namespace)::Hidden::poke(char const*)")


@pytest.mark.parametrize("flags", ["-g0", "-g1"])
def test_cxx_names_without_full_debug_information(compiler, flags):
    found = Resolved(compiler("symbols/names.cpp", "-g0", flags, driver="clang++"))
    assert len(found.named("physics::Grid::step")) == len(found.named("overloaded")) == 2
    assert found.named("main::{lambda#1}")


@pytest.mark.parametrize("flag, names", [
    ("-g", {"solver::relax", "solver::relax::smooth", "solver::relax::{OpenMP:8}", "show", "heat"}),
    ("-g0", {"solver::relax", "smooth", "solver::relax::{OpenMP#1}", "show_", "MAIN"})])
def test_fortran_names(compiler, flag, names):
    found = Resolved(compiler("symbols/solver.f90", "-O0", "-fopenmp", flag))
    assert names <= {function.name for function in found.functions}


@pytest.mark.parametrize("driver", ["gcc", "g++", "clang"])
def test_openmp_bodies_are_named_after_their_function(compiler, driver):
    found = Resolved(compiler("symbols/regions.c", "-fopenmp", driver=driver))
    for region in (mark("regions.c", "first"), mark("regions.c", "second")):
        assert ((f"sweep::{{OpenMP:{region}}}", region + 2),) in found.outline()
    assert sum("OpenMP" in function.name for function in found.functions) == 2


@pytest.mark.parametrize("flags", ["-Wl,-z,lazy", "-Wl,-z,now", "-fcf-protection -Wl,-z,ibtplt"])
def test_plt_stubs_agree_with_objdump(compiler, flags):
    path = shapes(compiler, *flags.split())
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", run(["objdump", "-d", path]).stdout, re.M)
    assert len(stubs) >= 4
    found = Resolved(path)
    for address, name in stubs:
        assert found.holder(int(address, 16)) == name


def test_stubs_of_a_static_program_have_the_usual_names(compiler):
    path = shapes(compiler, "-static")
    found = Resolved(path, addresses=instructions(path, "-j", ".plt"))
    assert {"strchr@plt", "strlen@plt"} <= {function.name for function in found.functions}


@pytest.mark.parametrize("self_time", [True, False])
def test_libc_functions_have_the_names_that_users_know(self_time):
    libc = Path(run(["gcc", "-print-file-name=libc.so.6"]).stdout.strip()).resolve()
    names = ["read", "write", "malloc", "free", "printf", "pthread_mutex_lock", "qsort", "fopen",
             "__libc_start_main", "_IO_file_xsputn"]
    addresses = [address_of(libc, name, "-D") for name in names]
    found = Resolved(libc, *([] if self_time else ["callers"]), addresses=addresses)
    assert [found.holder(address) for address in addresses] == names
    if found.state == "stripped":
        pytest.skip("libc6-dbg is not installed")
    assert found.state == ("debug_info" if self_time else "symbols")


@pytest.mark.parametrize("keeps_sections", [True, False])
def test_stripped_code_is_grouped_by_unwind_entry(program, keeps_sections):
    listed = symbols(program)
    run(["strip", program])
    if not keeps_sections:
        image = bytearray(program.read_bytes())
        image[0x28:0x30], image[0x3c:0x40] = bytes(8), bytes(4)  # e_shoff; e_shnum, e_shstrndx
        program.write_bytes(image)
    found = Resolved(program, addresses=[at for _, start, size in listed
                                         for at in range(start, start + size)])
    assert found.state == "stripped"
    for _, start, size in listed:
        assert {found.holder(at) for at in range(start, start + size)} == {f"shapes+{start:#x}"}


def test_assembly_never_takes_a_neighbours_name(compiler, tmp_path):
    path = shutil.copy(compiler("symbols/bare_x86_64.S", "-g0", "-shared", name="lib"), tmp_path)
    starts = {name: int(address, 16) for address, name in
              re.findall(r"^(\w+) [tT] ((?:exported|private)\w*)", run(["nm", path]).stdout, re.M)}
    addresses = [start + 1 for start in starts.values()]
    found = Resolved(path, addresses=addresses)
    assert [found.holder(address) for address in addresses] == list(starts)
    run(["strip", path])
    found = Resolved(path, addresses=addresses)
    assert found.holder(starts["exported"] + 1) == "exported"
    assert found.holder(starts["private_with_entry"] + 1) == (
        f"lib+{starts['private_with_entry']:#x}")
    assert found.holder(starts["private_without_entry"] + 1).startswith("lib+0x")


@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_compressed_debug_information(program, method):
    wanted = Resolved(program).chains
    run(["objcopy", f"--compress-debug-sections={method}", program])
    assert method.upper() in run(["readelf", "-t", program]).stdout
    assert Resolved(program).chains == wanted


@pytest.mark.parametrize("linker_flag", ["-Wl,--build-id", "-Wl,--build-id=none"])
@pytest.mark.parametrize("place", ["shapes.debug", ".debug/shapes.debug", ".debug/shapes"])
def test_debug_link(compiler, tmp_path, linker_flag, place):
    path = shutil.copy(shapes(compiler, linker_flag), tmp_path)
    wanted = Resolved(path).chains
    split_off(path, tmp_path / place)
    found = Resolved(path)
    assert (found.chains, found.notes) == (wanted, {})

    run(["objcopy", "--only-keep-debug", shapes(compiler, "-no-pie"), tmp_path / place])
    found = Resolved(path)
    assert (found.state, list(found.notes)) == ("stripped", ["debug_file_stale"])


def test_debug_file_by_build_id(program, tmp_path):
    wanted, digits = Resolved(program).chains, build_id(program)
    split_off(program, tmp_path / "store" / ".build-id" / digits[:2] / f"{digits[2:]}.debug")
    assert Resolved(program).state == "stripped"
    environment = {**os.environ, "SONDE_DEBUG_PATH": f"{tmp_path}/none::{tmp_path}/store"}
    assert Resolved(program, env=environment).chains == wanted


def test_dwz(compiler, tmp_path):
    first, second = (shutil.copy(compiler("symbols/names.cpp"), tmp_path / name) for name in "ab")
    wanted = Resolved(first).chains
    run(["dwz", "-m", "shared.debug", first, second], cwd=tmp_path)
    assert Resolved(first).chains == wanted

    (tmp_path / "shared.debug").unlink()
    os.mkfifo(tmp_path / "shared.debug")
    found = Resolved(first)
    assert found.state == "symbols" and "shared.debug" in found.notes["debug_info_incomplete"]
    assert len(found.named("physics::Grid::step")) == 2


def test_lost_split_file_leaves_names_and_lines(tmp_path):
    run(["gcc", "-O2", "-g", "-gsplit-dwarf", SOURCES / "shapes.c", SOURCES / "other.c", "-o", "a"],
        cwd=tmp_path)
    for half in list(tmp_path.glob("*.dwo")):
        half.unlink()
        os.mkfifo(half)
    found = Resolved(tmp_path / "a")
    assert ".dwo" in found.notes["debug_info_incomplete"]
    assert (("outer", mark("shapes.c", "outer") - 1),) in found.outline()


def test_changed_object_is_not_read(program):
    address, status = address_of(program, "outer"), program.stat()
    same = [f"size={status.st_size}", f"mtime={status.st_mtime_ns}"]
    for options in (same, [f"build_id={build_id(program)}", "mtime=1"]):
        assert Resolved(program, *options, addresses=[address]).holder(address) == "outer"
    for options in (["build_id=0123", *same], ["size=1", same[1]], [same[0], "mtime=1"]):
        found = Resolved(program, "source", *options, addresses=[address])
        assert (found.state, found.holder(address)) == ("changed", f"shapes+{address:#x}")
        assert str(program) in found.notes["object_changed"] and not found.rows["code"]


@pytest.mark.parametrize("make, cause", [
    (lambda path: None, "No such file"), (os.mkfifo, "not a regular file"),
    (os.mkdir, "not a regular file"), (lambda path: path.write_text("text"), "not an ELF file")])
def test_unreadable_object_is_reported(tmp_path, make, cause):
    make(tmp_path / "lost")
    found = Resolved(tmp_path / "lost", "source", addresses=[0x1234])
    assert (found.state, found.holder(0x1234)) == ("missing", "lost+0x1234")
    assert cause in found.notes["object_missing"]


def test_damaged_files_give_every_address_a_frame(program):
    addresses, image, generator = instructions(program), program.read_bytes(), random.Random(1)
    for _ in range(int(os.environ.get("SONDE_FUZZ_ROUNDS", 60))):
        damaged = bytearray(image)
        for _ in range(generator.choice([3, 30, 300])):
            damaged[generator.randrange(len(image))] = generator.choice(b"\0\1\2\x20\x7f\x80\xff")
        program.write_bytes(damaged[:generator.choice([None] * 9 + [len(image) // 2])])
        assert set(Resolved(program, "source", addresses=addresses).chains) == set(addresses)


def test_debuginfod_only_when_asked(program, tmp_path):
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    split_off(program, tmp_path / "served" / "buildid" / build_id(program) / "debuginfo")
    addresses = instructions(program)
    handler = functools.partial(Handler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        environment = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
                       "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}
        unasked = Resolved(program, addresses=addresses, env=environment).state, list(requests)
        asked = Resolved(program, "debuginfod", addresses=addresses, env=environment)
        server.shutdown()
    assert unasked == ("stripped", [])
    if "debuginfod_unavailable" in asked.notes:
        pytest.skip("libdebuginfod is not installed")
    assert asked.state == "debug_info" and asked.named("innermost")


def test_mini_debug_info_names_a_stripped_file(program):
    """Made as Fedora's packages are: a symbol table without code, packed with xz."""
    start, mini = address_of(program, "main"), program.with_name("mini")
    run(["strip", "--strip-debug", program])
    addresses = instructions(program)
    whole = Resolved(program, addresses=addresses).outline()
    run(["objcopy", "--only-keep-debug", program, mini])
    packed = lzma.compress(mini.read_bytes())
    run(["strip", program])
    for content, state in (packed[:-40], "stripped"), (packed, "symbols"):
        mini.write_bytes(content)
        run(["objcopy", "--add-section", f".gnu_debugdata={mini}", program, f"{mini}.out"])
        found = Resolved(f"{mini}.out", addresses=addresses)
        assert found.state == state
    assert found.outline() == whole and found.holder(start) == "main"


def test_hot_code_is_stored_with_its_lines_and_labels(program):
    (start, size), = [(at, size) for name, at, size in symbols(program) if name == "main"]
    found = Resolved(program, "source", addresses=[start])
    (address, function, digits), = found.rows["code"]
    assert (int(address), found.functions[int(function)].name) == (start, "main")
    listing = run(["objdump", "-dw", f"--start-address={start}", f"--stop-address={start + size}",
                   program]).stdout
    assert digits == "".join(re.findall(r"^ +\w+:\t([^\t]+)\t", listing, re.M)).replace(" ", "")
    assert {int(at): name for at, name in found.rows["label"]} == {
        int(at, 16): name.replace("__internal", "public").split(".")[0]
        for at, name in re.findall(r"call +(\w+) <(.+)>", listing)}

    lines = found.frames("code_line")
    for at, chain in Resolved(program, addresses=range(start, start + size)).chains.items():
        assert lines[max(begin for begin in lines if begin <= at)] == chain[:1]
    source = SOURCES / "shapes.c"
    assert found.rows["source"] == [[str(source), "0"]]
    for options in ([], ["source", "callers"]):
        rows = Resolved(program, *options, addresses=[start]).rows
        assert not rows["code"] and not rows["source"]


def test_stripped_code_labels_only_the_starts_of_functions(program):
    start, starts = address_of(program, "main"), {at for _, at, _ in symbols(program)}
    run(["strip", program])
    labels = Resolved(program, "source", addresses=[start]).rows["label"]
    unnamed = {int(at): name for at, name in labels if not name.endswith("@plt")}
    assert unnamed and all(at in starts and name == f"shapes+{at:#x}"
                           for at, name in unnamed.items())


def test_source_that_is_edited_or_no_file(tmp_path):
    source = tmp_path / "with space.c"
    source.write_bytes(b"/* caf\xe9 */\r\nint main(void) { return 0; }\r\n")
    run(["gcc", "-g", source.name, "-o", "a"], cwd=tmp_path)
    os.utime(tmp_path / "a", (1, 1))
    assert Resolved(tmp_path / "a", "source").rows["source"] == [[str(source), "1"]]
    source.unlink()
    os.mkfifo(source)
    assert Resolved(tmp_path / "a", "source").rows["source"] == []


def test_a_recording_is_named(sonde, compiler):
    sonde.record(shapes(compiler), "50000000")
    rows = sonde.view()["rows"]
    names = [row["name"] for row in rows if row["object"] == "shapes" and row["total_cpu_s"]]
    assert {"main", "outer", "middle", "innermost", "other"} <= set(names)
    assert names.count("innermost") == 1 and "wrapper" not in names
