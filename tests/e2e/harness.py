"""Runs the built sonde, and builds the programs that tests measure."""

import hashlib
import json
import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("SONDE_BUILD", ROOT / "build")).resolve()
COMPILERS = {".c": "gcc", ".S": "gcc", ".cpp": "g++", ".f90": "gfortran"}
# Shortens the programs that include burn.h, for tests that do not judge their times.
HASTY = "-DHASTE=5"


def run(command, status=0, timeout=120, **options):
    """Runs a command, and checks its exit status unless `status` is None."""
    done = subprocess.run([str(word) for word in command], capture_output=True, timeout=timeout,
                          encoding="utf-8", errors="surrogateescape", **options)
    assert status is None or done.returncode == status, (
        f"{command} exited with {done.returncode}\n{done.stdout}\n{done.stderr}")
    return done


def package_flags(package, tree=BUILD):
    """The words that build a program against one of sonde's pkg-config packages."""
    environment = {**os.environ, "PKG_CONFIG_PATH": str(tree / "lib" / "pkgconfig")}
    return shlex.split(run(["pkg-config", "--cflags", "--libs", package], env=environment).stdout)


class Sonde:
    def __init__(self, folder):
        self.folder = folder
        self.path = BUILD / "bin" / "sonde"

    def __call__(self, *arguments, prefix=(), **options):
        options.setdefault("cwd", self.folder)
        return run([*prefix, self.path, *arguments], **options)

    def record(self, *command, flags=(), output="run.sonde", **options):
        return self("record", "-o", output, *flags, "--", *command, **options)

    def view(self, view="functions", *flags, file="run.sonde"):
        """A view's JSON."""
        return json.loads(self("report", file, "--view", view, "--format", "json", *flags).stdout)


class Compiler:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, source, *flags, driver=None, name=None, package=None):
        """Builds tests/programs/SOURCE with -O2 -g and `flags`, once; returns the program.
        `package` names a pkg-config package of the build tree to build against."""
        flags = [*flags, *package_flags(package)] if package else flags
        source = PROGRAMS / source
        command = [driver or COMPILERS[source.suffix], "-O2", "-g", "-pthread", source, *flags]
        folder = self.folder / hashlib.sha256(repr(command).encode()).hexdigest()[:12]
        program = folder / (name or source.stem)
        if not program.exists():
            folder.mkdir(exist_ok=True)
            run([*command, "-o", program], cwd=folder)
        return program
