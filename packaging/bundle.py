"""Puts the libraries that sonde needs into an installed tree, where only sonde can meet them.

Each copy gets a name of its own, such as libdw-sonde.so.1, so the loader never takes it for the
measured program's library, nor the program's for it.
"""

import os
import re
import shutil
from pathlib import Path

import elf
from staging import PackagingError, binaries_in, run

# Not below lib/sonde, whose folders `sonde env` puts on the search paths.
FOLDER = "lib/sonde-bundled"
# glibc and GCC's runtime, which every system has and which must be the system's.
FROM_SYSTEM = re.compile(r"(libc|libm|ld-linux-x86-64|libstdc\+\+|libgcc_s)\.so")
# The runtime opens this by its path in FOLDER, and keeps its symbols local.
ON_DEMAND = "libpfm.so.4"
# This is linked into counted programs, and so shares their symbols' scope.
IN_PROGRAM = "libZydis"


def private_name(soname: str) -> str:
    return soname.replace(".so", "-sonde.so", 1)


def system_library(soname: str) -> Path:
    found = re.search(rf"\t{re.escape(soname)} \(.*x86-64.*\) => (.+)", run("/sbin/ldconfig", "-p"))
    if not found:
        raise PackagingError(f"the tarball must carry {soname}, which is not installed")
    return Path(found[1])


def foreign_needs(file: Path) -> list[str]:
    return [name for name in elf.needed(file)
            if not FROM_SYSTEM.match(name) and not name.startswith("libsonde")]


def find_libraries(binaries: list[Path]) -> dict[str, Path]:
    libraries: dict[str, Path] = {}
    wanted = [ON_DEMAND, *(name for file in binaries for name in foreign_needs(file))]
    while wanted:
        soname = wanted.pop()
        if soname not in libraries:
            libraries[soname] = system_library(soname)
            wanted += foreign_needs(libraries[soname])
    return libraries


def use_copies(file: Path, folder: Path) -> None:
    if sonames := foreign_needs(file):
        run("patchelf", *(word for name in sonames
                          for word in ("--replace-needed", name, private_name(name))), file)
        elf.add_run_path(file, f"$ORIGIN/{os.path.relpath(folder, file.parent)}")


def bundle_libraries(tree: Path) -> list[Path]:
    """Returns the system's files that were copied."""
    folder = tree / FOLDER
    own = binaries_in(tree)
    libraries = find_libraries(own)

    folder.mkdir()
    for soname, original in libraries.items():
        copy = shutil.copyfile(original, folder / private_name(soname))
        if soname.startswith(IN_PROGRAM):
            names = elf.symbols(copy, "--defined-only")
            for file in [copy, *(file for file in own if soname in elf.needed(file))]:
                elf.make_symbols_private(file, names)
        run("patchelf", "--set-soname", copy.name, copy)
    for file in binaries_in(tree):
        use_copies(file, folder)
    return sorted(libraries.values())
