"""What both packages start from: a build, installed into a scratch folder without debug info."""

import os
import re
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class PackagingError(Exception):
    pass


class Build(NamedTuple):
    folder: Path
    version: str
    epoch: int  # the time of every packed file, so that one commit gives the same package twice


def run(*command: str | Path, cwd: Path | None = None, **variables: str) -> str:
    done = subprocess.run(command, cwd=cwd, env={**os.environ, "LC_ALL": "C", **variables},
                          capture_output=True, encoding="utf-8", errors="surrogateescape")
    if done.returncode != 0:
        raise PackagingError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def source_epoch() -> int:
    try:
        return int(os.environ.get("SOURCE_DATE_EPOCH")
                   or run("git", "log", "-1", "--format=%ct", cwd=ROOT))
    except (PackagingError, OSError):
        return int(time.time())


def describe_build(folder: Path) -> Build:
    cache = (folder / "CMakeCache.txt").read_text()
    version = re.search(r"^CMAKE_PROJECT_VERSION:STATIC=(.+)$", cache, re.MULTILINE)
    if not version:
        raise PackagingError(f"{folder} is not a build of sonde")
    return Build(folder, version[1], source_epoch())


def files_in(tree: Path) -> list[Path]:
    return sorted(path for path in tree.rglob("*") if path.is_file() and not path.is_symlink())


def binaries_in(tree: Path) -> list[Path]:
    return [path for path in files_in(tree) if path.read_bytes().startswith(b"\x7fELF")]


def stage(build: Build, prefix: Path) -> None:
    run("cmake", "--install", build.folder, "--prefix", prefix, DESTDIR="")
    # The symbol tables stay: they name sonde's own functions in the profile of a linked program.
    run("strip", "--strip-debug", "--remove-section=.comment", "--enable-deterministic-archives",
        *binaries_in(prefix))
