"""Reads and changes what an ELF file asks of the loader."""

import re
from pathlib import Path

from staging import PackagingError, run


def needed(file: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.+)\]", run("readelf", "--wide", "--dynamic", file))


def symbols(file: Path, *options: str) -> set[str]:
    return set(run("nm", "--dynamic", "--format=just-symbols", *options, file).split())


def glibc_needed(file: Path) -> tuple[int, ...]:
    """The oldest glibc that loads the file."""
    text = run("readelf", "--wide", "--version-info", file).replace("ABI_DT_RELR", "2.36")
    return max((tuple(map(int, version.split(".")))
                for version in re.findall(r"Name: GLIBC_([\d.]+)", text)), default=())


def add_run_path(file: Path, folder: str) -> None:
    """As an RPATH, which wins over LD_LIBRARY_PATH."""
    folders = [run("patchelf", "--print-rpath", file).strip(), folder]
    run("patchelf", "--force-rpath", "--set-rpath", ":".join(filter(None, folders)), file)


def private_symbol(name: str) -> str:
    """Another name with the same length and GNU hash (h * 33 + c), so that no table changes. It
    differs at its end, since names with the same end share their bytes."""
    return name[:-2] + chr(ord(name[-2]) + 1) + chr(ord(name[-1]) - 33)


def make_symbols_private(file: Path, names: set[str]) -> None:
    """Renames these dynamic symbols, whether the file defines or uses them."""
    sections = run("readelf", "--wide", "--section-headers", file)
    table = re.search(r"\.dynstr +STRTAB +\w+ (\w+) (\w+)", sections)
    if not table or ".gnu.hash" not in sections:
        raise PackagingError(f"{file.name} has no GNU hash table, so it cannot be made private")
    start, size = int(table[1], 16), int(table[2], 16)

    def rename(name: str) -> str:
        return private_symbol(name) if name in names else name

    content = bytearray(file.read_bytes())
    strings = content[start:start + size].decode("latin-1").split("\0")
    content[start:start + size] = "\0".join(map(rename, strings)).encode("latin-1")
    expected = set(map(rename, symbols(file)))
    file.write_bytes(content)
    if symbols(file) != expected:
        raise PackagingError(f"the symbols of {file.name} could not be made private")
