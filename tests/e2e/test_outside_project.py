"""A user's project builds against a moved installation, through CMake and through pkg-config."""

import os
import re

import pytest

from harness import COMPILERS, PROGRAMS, package_flags, run
from mpis import MPIS
from users import install

pytestmark = [pytest.mark.packaging, pytest.mark.xdist_group("outside_project")]

PROJECT = PROGRAMS / "outside"
SOURCES = sorted([*PROJECT.glob("*.c"), *PROJECT.glob("*.f90")])


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    install(folder / "installed")
    return (folder / "installed").rename(folder / "moved tree")


def package_of(source):
    return "sonde" if source.stem == "sonde" else f"sonde-{source.stem}"


def configure(project, folder, tree, *flags, **options):
    return run(["cmake", "-S", project, "-B", folder, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tree}",
                *flags], **options)


def assert_uses(program, tree):
    loaded = run(["ldd", program]).stdout
    paths = re.findall(r"lib(?:sonde|gptl|papi|sde|rocprof)\S* => (.*)", loaded)
    assert paths and all(path.startswith(f"{tree}/") for path in paths), loaded


def test_every_package_has_a_program_here(tree):
    names = {file.stem for file in tree.glob("lib/pkgconfig/*.pc")}
    assert names - {f"sonde-gptl-{name}" for name in MPIS} == set(map(package_of, SOURCES))


def test_find_package(tree, tmp_path):
    configure(PROJECT, tmp_path, tree)
    run(["cmake", "--build", tmp_path])

    assert (tmp_path / "profile.sonde").exists()
    for source in SOURCES:
        program = tmp_path / f"{source.stem}-{'c' if source.suffix == '.c' else 'fortran'}"
        run([program], cwd=tmp_path)
        assert_uses(program, tree)


def test_find_package_with_mpi(tree, tmp_path, mpi):
    configure(PROJECT / "mpi", tmp_path, tree, f"-DMPI_NAME={mpi.name}")
    run(["cmake", "--build", tmp_path])
    mpi.run(1, tmp_path / "timed", cwd=tmp_path)
    assert_uses(tmp_path / "timed", tree)


@pytest.mark.parametrize("wanted, reason", [("99", "compatible with requested version"),
                                            ("COMPONENTS cuda", "has no cuda")])
def test_find_package_refuses_what_is_not_there(tree, tmp_path, wanted, reason):
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n"
        f"find_package(sonde {wanted} REQUIRED)\n")
    assert reason in " ".join(configure(tmp_path, tmp_path / "b", tree, status=1).stderr.split())


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_pkg_config(tree, tmp_path, source):
    program = tmp_path / "program"
    run([COMPILERS[source.suffix], source, *package_flags(package_of(source), tree), "-o", program])
    run([program], cwd=tmp_path)
    assert_uses(program, tree)


def test_pkg_config_with_mpi(tree, tmp_path, mpi):
    program = tmp_path / "timed"
    flags = package_flags(f"sonde-gptl-{mpi.name}", tree)
    run(["gcc", PROJECT / "mpi" / "timed.c", *flags, "-o", program])
    mpi.run(1, program, cwd=tmp_path)
    assert_uses(program, tree)


@pytest.mark.parametrize("peer", ["gptl", "papi"])
def test_pkg_config_by_the_peers_name(tree, tmp_path, peer):
    script = 'eval "$("$1" env)"; pkg-config --cflags --libs "$3" | xargs gcc "$2" -o program'
    run(["sh", "-ec", script, "-", tree / "bin" / "sonde", PROJECT / f"{peer}.c", peer],
        cwd=tmp_path, env={"PATH": os.defpath})
    run([tmp_path / "program"], cwd=tmp_path)
    assert_uses(tmp_path / "program", tree)
