"""The line between code that runs inside the measured process and code that runs outside it, and
the direction of includes between folders."""

import functools
import graphlib
import re

import pytest

from harness import BUILD, ROOT, run

SOURCES = ROOT / "src"
RUNTIME = BUILD / "lib" / "libsonde.so.1"
LIBRARIES = sorted({path.resolve() for path in [RUNTIME, *RUNTIME.parent.rglob("*.so*")]})
GLIBC = {"libc.so.6", "ld-linux-x86-64.so.2"}

# The folders of src/runtime/, lowest first. Each may include only those before it.
RUNTIME_ORDER = [".", "unwind", "state", "core", "trace", "regions", "counters", "counters/sde",
                 "counting", "openmp", "waits", "sampler", "lifecycle"]

# What each folder of src/ may include besides itself and common/base.
MAY_INCLUDE = {
    "common/base": [],
    "common/stream": [],
    "common/isa": [],
    "runtime": ["common/stream"],
    "preload": ["common/stream", "runtime"],
    "compat/gptl": ["common/stream", "runtime", "mpi"],
    "compat/sde": ["runtime"],
    "compat/papi": ["common/stream", "runtime"],
    "compat/rocprof-sys": ["runtime"],
    "mpi": ["common/stream", "runtime"],
    "lister": ["common/stream", "runtime"],
    "exact": ["common/isa", "common/stream", "runtime"],
    "count": ["common/stream", "runtime", "exact"],
    "heap": ["common/stream", "runtime", "preload"],
    "twin": ["runtime", "preload", "heap"],
    "tool/result": ["common/isa"],
    "tool/ingest": ["common/stream", "common/isa", "tool/result"],
    "tool/views": ["common/isa", "tool/result"],
    "tool/render": ["tool/views", "tool/result"],
    "tool/annotate": ["common/isa", "tool/result", "tool/views", "tool/render"],
    "tool/launch": ["common/stream", "tool/ingest", "tool/result", "tool/render"],
    "tool/roofs": ["tool/launch", "tool/result", "tool/render"],
    "tool/doctor": ["common/stream", "tool/ingest", "tool/launch", "tool/result"],
    "tool/export": ["common/isa", "tool/result", "tool/views", "tool/render", "tool/annotate"],
    "tool/rocprof": ["common/stream", "tool/launch", "tool/result", "tool/render", "tool/export"],
    "tool/gprofng": ["common/stream", "tool/launch", "tool/result", "tool/views", "tool/annotate"],
    "tool/diff": ["tool/launch", "tool/result", "tool/views", "tool/render"],
    "tool/cli": ["tool/diff", "tool/gprofng",
                 "tool/rocprof", "common/isa",
                 "common/stream", "tool/ingest", "tool/result", "tool/views", "tool/render",
                 "tool/annotate", "tool/launch", "tool/roofs", "tool/doctor", "tool/export"],
}


@functools.cache
def layer_of(file):
    layers = [layer for layer in MAY_INCLUDE if file.is_relative_to(SOURCES / layer)]
    assert layers, f"{file} is in no folder of MAY_INCLUDE"
    return layers[0]


def included_sources(file):
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', file.read_text(), re.MULTILINE):
        found = [path for path in (file.parent / name, SOURCES / name) if path.is_file()]
        yield from (path.resolve() for path in found[:1])


@functools.cache
def all_includes():
    files = [path for path in SOURCES.rglob("*") if path.suffix in (".c", ".h", ".S", ".def")]
    return [(file, header) for file in files for header in included_sources(file)]


def dynamic_section(file):
    return run(["readelf", "--wide", "--dynamic", file]).stdout


def needed(file):
    return set(re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic_section(file)))


def symbols(file, section):
    """The visible dynamic symbols whose section matches, without their versions."""
    table = run(["readelf", "--wide", "--dyn-syms", file]).stdout
    return set(re.findall(rf"(?:DEFAULT|PROTECTED) +{section} ([^@\s]+)", table))


def exports(file):
    return symbols(file, r"\d+")


def imports(file):
    return symbols(file, "UND")


@pytest.fixture(params=LIBRARIES, ids=lambda path: path.name)
def library(request):
    """Each library that is loaded into measured processes."""
    return request.param


def test_allowed_includes_have_no_cycle():
    graphlib.TopologicalSorter(MAY_INCLUDE).prepare()


def test_includes_run_one_way():
    includes = all_includes()
    assert includes
    assert [f"{file} includes {header}" for file, header in includes if layer_of(header)
            not in [layer_of(file), "common/base", *MAY_INCLUDE[layer_of(file)]]] == []


def test_subfolders_have_no_cycle():
    graph = graphlib.TopologicalSorter()
    for file, header in all_includes():
        if file.parent != header.parent:
            graph.add(file.parent, header.parent)
    graph.prepare()


def test_runtime_folders_keep_their_order():
    def height(file):
        return RUNTIME_ORDER.index(str(file.parent.relative_to(SOURCES / "runtime")))

    assert [f"{file} includes {header}" for file, header in all_includes()
            if layer_of(file) == layer_of(header) == "runtime"
            and height(header) > height(file)] == []


def test_seccomp_filters_are_asked_about_each_of_sondes_calls():
    made = {name for file in SOURCES.rglob("*.[ch]") if not file.is_relative_to(SOURCES / "tool")
            for name in re.findall(r"\bSYSCALL\(\s*(\w+)", file.read_text())}
    listed = (SOURCES / "runtime/lifecycle/system_calls_x86_64.h").read_text()
    # The first is the macro's parameter. The second is made only in the program's stead, and the
    # third only after the program's own has worked; to list them would end recordings needlessly.
    assert made - set(re.findall(r"SYS_(\w+)", listed)) == {"name", "execve", "ptrace"}


def test_library_needs_only_libc_and_the_runtime(library):
    others = needed(library) - GLIBC - {RUNTIME.name}
    extra = {"libsonde-exact.so": {"libZydis"}, "libsonde-count.so": {"libsonde-exact"}}
    assert {name.split(".")[0] for name in others} == extra.get(library.name, set())


def test_library_exports_only_its_own_names_and_those_it_interposes(library):
    allowed = set()
    if library.name in ("libsonde-preload.so", "libsonde-preload-heap.so", "libsonde-count.so",
                        "libsonde-twin.so"):
        libc = run(["gcc", "-print-file-name=libc.so.6"]).stdout.strip()
        allowed = exports(libc) | {"__gmon_start__"}
        allowed |= {name for name in exports(library) if re.match("GOMP_|omp_set_|ompt_", name)}
    if "gptl" in library.name:
        allowed = {name for name in exports(library) if re.match("GPTL|gptl|__cyg_profile_", name)}
    if "libsde" in library.name:
        allowed = {name for name in exports(library) if re.match("papif?_sde_|f_str_to_c_", name)}
    if "rocprof" in library.name:
        allowed = {name for name in exports(library) if re.match("roctx|rocprofsys_user_", name)}
    if "papi" in library.name:
        allowed = {name for name in exports(library) if re.match("PAPIF?_|papif_", name)}
    if library.name.startswith("libsonde-mpi-"):
        allowed = {name for name in exports(library) if re.match("P?MPI_|mpi_", name)}
    exported = exports(library)
    assert exported
    assert {name for name in exported - allowed if not name.startswith("sonde_")} == set()


def test_library_never_calls_the_loader_from_a_signal_handler(library):
    # Lazy binding and the dynamic model of thread-local storage both would.
    assert re.search(r"\(FLAGS(_1)?\).*NOW", dynamic_section(library))
    assert "__tls_get_addr" not in imports(library)


def test_library_leaves_the_stack_not_executable(library):
    headers = run(["readelf", "--wide", "--program-headers", library]).stdout
    assert re.search(r"GNU_STACK.* RW +0x", headers)


def test_twins_take_none_of_the_loaders_room_for_thread_local_variables():
    twin = BUILD / "lib/sonde/libsonde-twin.so"
    assert " TLS " not in run(["readelf", "--wide", "--program-headers", twin]).stdout


def test_runtime_stays_loaded():
    assert "NODELETE" in dynamic_section(RUNTIME)


def test_runtime_never_ends_the_program():
    enders = {"exit", "_exit", "_Exit", "abort", "__assert_fail", "err", "errx", "error"}
    assert imports(RUNTIME) & enders == set()


def test_command_does_not_load_the_runtime():
    assert [name for name in needed(BUILD / "bin" / "sonde") if "sonde" in name] == []
