"""The .deb and the tarball, made from this build and unpacked outside the checkout.
scripts/check-release installs them in fresh systems too."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run
from users import User

pytestmark = [pytest.mark.packaging, pytest.mark.xdist_group("packages"),
              pytest.mark.skipif(not shutil.which("dpkg"), reason="packages are made on Debian")]

FROM_SYSTEM = {"libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1"}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    made = run([sys.executable, "-B", ROOT / "packaging" / "make_packages.py", BUILD,
                tmp_path_factory.mktemp("packages"), "deb", "tarball"], timeout=600)
    return dict(zip(["deb", "tarball"], made.stdout.splitlines(), strict=True))


@pytest.fixture(scope="module")
def deb(packages, public):
    run(["dpkg-deb", "--extract", packages["deb"], public / "deb"], umask=0o022)
    return public / "deb" / "usr"


@pytest.fixture(scope="module")
def tarball(packages, public):
    run(["tar", "--extract", "--file", packages["tarball"]], cwd=public, umask=0o022)
    return (public / Path(packages["tarball"]).name.removesuffix(".tar.gz")).rename(
        public / "my tools")


@pytest.fixture(params=["deb", "tarball"])
def prefix(request):
    return request.getfixturevalue(request.param)


def ordinary_user(prefix, public, compiler):
    user = User("ordinary", public, compiler)
    user.path = prefix / "bin" / "sonde"
    return user


def files_in(tree):
    return [path for path in tree.rglob("*") if path.is_file() and not path.is_symlink()]


def binaries_in(tree):
    return [path for path in files_in(tree) if path.read_bytes().startswith(b"\x7fELF")]


def test_ordinary_user_records_reports_and_counts(prefix, public, compiler):
    user = ordinary_user(prefix, public, compiler)
    example = user.take(BUILD / "examples" / "mxv-pthreads")

    user.record(example, "-m", "2000", "-n", "1000", "-t", "1")
    assert "mxv_core" in [row["name"] for row in user.view()["rows"]]
    assert "mxv-pthreads.c" in user("annotate", "run.sonde", "mxv_core", "--disasm").stdout

    small = [example, "-m", "40", "-n", "20", "-t", "1"]
    unpackaged = ordinary_user(public / "tree", public, compiler)
    counts = []
    for one in (user, unpackaged):
        one("count", "-o", "run.sonde", "--", *small)
        counts += [(row["instructions"], row["flops"]) for row in one.view()["rows"]
                   if row["name"] == "mxv_core"]
    assert counts[0] == counts[1] and counts[0][1] >= 2 * 40 * 20


def test_package_holds_all_that_is_installed(prefix, public):
    def names(tree):
        return {path.name.removesuffix(".gz") for path in tree.rglob("*") if not path.is_dir()}

    assert names(public / "tree") - names(prefix) <= {"LICENSE"}
    assert any("MIT License" in file.read_text() for file in prefix.glob("share/doc/sonde/*")
               if file.name in ("LICENSE", "copyright"))


def test_package_names_no_folder_of_this_machine(prefix):
    folders = [f"{ROOT}/src/", f"{BUILD}/", "/tmp/tmp"]
    made = [file for file in files_in(prefix) if not file.is_relative_to(prefix / "share" / "doc")]
    assert [(file, folder) for file in made for folder in folders
            if folder.encode() in file.read_bytes()] == []


def test_package_keeps_names_and_drops_debug_info(prefix):
    sections = run(["readelf", "--sections", prefix / "lib" / "libsonde.so.1"]).stdout
    assert ".symtab" in sections and ".eh_frame" in sections and ".debug_" not in sections


def test_package_shadows_no_other_tool(prefix):
    searched = ["bin", "lib", "include", "lib/pkgconfig", "lib/cmake", "share/man/man1"]
    assert [path for folder in searched for path in prefix.glob(f"{folder}/*")
            if "sonde" not in path.name and path.name not in ("pkgconfig", "cmake")] == []


def test_package_needs_no_newer_glibc_than_the_readme_says(prefix):
    stated = re.search(r"glibc\s+2\.(\d+)", (ROOT / "README.md").read_text())[1]
    versions = run(["readelf", "--version-info", *binaries_in(prefix)]).stdout
    assert max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", versions))) <= int(stated)
    assert not re.search("GLIBC_(ABI|PRIVATE)", versions)


def test_deb_depends_on_its_libraries_and_only_suggests_mpi(packages):
    def field(name):
        return run(["dpkg-deb", "--field", packages["deb"], name]).stdout

    depends = {entry.split()[0] for entry in field("Depends").split(",")}
    assert depends >= {"libc6", "libdw1", "libsqlite3-0", "libzstd1", "libzydis4.0", "libpfm4"}
    assert "mpi" not in field("Depends") + field("Recommends") and "mpich" in field("Suggests")
    assert field("Version").strip() in run([BUILD / "bin" / "sonde", "--version"]).stdout


def test_tarball_takes_only_the_c_and_cxx_runtimes_from_the_system(tarball):
    # The twin is loaded only beside a preload, which holds the runtime.
    binaries = [file for file in binaries_in(tarball) if "libsonde-twin" not in str(file)]
    loaded = re.findall(r"(\S+) => (.*)", run(["ldd", *binaries]).stdout)
    assert {name for name, path in loaded if not path.startswith(f"{tarball}/")} <= FROM_SYSTEM
    assert FROM_SYSTEM.isdisjoint(file.name.replace("-sonde", "") for file in files_in(tarball))


def test_tarball_has_a_licence_for_each_library(tarball):
    folder = tarball / "share" / "doc" / "sonde" / "bundled"
    terms = dict(re.findall(r"^(lib\S+\.so\S*) +(\S+)", (folder / "README").read_text(), re.M))
    copies = {file.name.replace("-sonde", "") for file in tarball.glob("lib/sonde-bundled/*")}
    assert set(terms) == copies and "libpfm.so.4" in copies
    assert all("opyright" in (folder / name).read_text() for name in terms.values())
    assert (folder / "LGPL-3").exists()


@pytest.mark.parametrize("mode", ["record", "count"])
def test_tarballs_libraries_and_the_programs_never_meet(tarball, sonde, compiler, mode):
    sonde.path = tarball / "bin" / "sonde"
    program = compiler("packaged/own_libraries.c", "-rdynamic")

    assert sonde(mode, "-o", "run.sonde", "--", program).stdout == ""
    assert mode == "record" or "main" in [row["name"] for row in sonde.view()["rows"]]
    assert "bundled" not in sonde(mode, "--", "env").stdout + sonde("env").stdout


def test_tarball_ignores_libraries_on_the_users_path(tarball, sonde):
    sonde.path = tarball / "bin" / "sonde"
    for copy in tarball.glob("lib/sonde-bundled/*"):
        (sonde.folder / copy.name.replace("-sonde", "")).write_text("not a library")
    environment = {"LD_LIBRARY_PATH": str(sonde.folder)}

    sonde("count", "--", "/bin/true", env=environment)
    # That leaves only the tarball's libpfm4, without which this name is unknown.
    assert "perf::PERF_COUNT_" in sonde("events", "--native", "perf::", env=environment).stdout
