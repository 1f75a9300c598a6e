"""The tarball: a tree that works wherever it is unpacked, with the libraries that it needs."""

import platform
import re
import shutil
from pathlib import Path

import elf
from bundle import FOLDER, bundle_libraries
from staging import Build, binaries_in, run, stage

NOTICE = """\
This package needs glibc {glibc} or later, and libstdc++.

{folder} holds copies of the libraries below, each under its own licence, which is in this
folder. Only their names, run paths and symbol names were changed, and they are linked dynamically.
They come from {system}, where `apt-get source` takes the last column.

"""


def owning_packages(libraries: list[Path]) -> list[str]:
    files = [library.resolve() for library in libraries]
    # dpkg may know a file of /usr/lib by its name in /lib.
    found = run("dpkg-query", "--search", *(f"*/{file.parent.name}/{file.name}" for file in files))
    owners = {name: owner for owner, name in re.findall(r"(\S+): .*/(.+)", found)}
    return [owners[file.name] for file in files]


def add_licences(tree: Path, libraries: list[Path]) -> None:
    folder = tree / "share" / "doc" / "sonde" / "bundled"
    glibc = max(map(elf.glibc_needed, binaries_in(tree)))
    notice = NOTICE.format(glibc=".".join(map(str, glibc)), folder=FOLDER,
                           system=platform.freedesktop_os_release()["PRETTY_NAME"])

    folder.mkdir()
    for library, owner in zip(libraries, owning_packages(libraries)):
        package, source = run("dpkg-query", "--show", "--showformat",
                              "${Package} ${source:Package}=${source:Version}", owner).split()
        notice += f"{library.name:<18} {package + '.copyright':<24} {source}\n"
        terms = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / f"{package}.copyright").write_text(terms)
        # Debian's files point to the long licences instead of repeating them.
        for cited in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", terms):
            shutil.copyfile(cited, folder / Path(cited).name)
    (folder / "README").write_text(notice)


def make_tarball(build: Build, scratch: Path) -> Path:
    tree = scratch / f"sonde-{build.version}-linux-{platform.machine()}"
    package = scratch / f"{tree.name}.tar.gz"

    stage(build, tree)
    add_licences(tree, bundle_libraries(tree))
    run("tar", "--create", "--gzip", "--sort=name", f"--mtime=@{build.epoch}", "--owner=0",
        "--group=0", "--numeric-owner", "--file", package, tree.name, cwd=scratch)
    return package
