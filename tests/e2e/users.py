"""The ways in which people run sonde: as root, as an ordinary user, and where perf is refused."""

import os
import pwd
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, Sonde, run

USERS = ["root", "ordinary", "without_perf"]


def install(prefix):
    run(["cmake", "--install", BUILD, "--prefix", prefix], umask=0o022)


class User(Sonde):
    """Runs an installed sonde as one of USERS. `public` is a folder that anyone may enter, with
    the installed tree; the user needs no access to the checkout, the build or pytest's folders."""

    def __init__(self, kind, public, compiler):
        if kind == "root" and os.geteuid() != 0:
            pytest.skip("needs root")
        super().__init__(Path(tempfile.mkdtemp(dir=public)))
        self.kind, self.compiler = kind, compiler
        self.path = public / "tree" / "bin" / "sonde"
        self.prefix = [compiler("without_perf.c")] if kind == "without_perf" else []
        self.options = {"cwd": self.folder}
        if kind == "ordinary" and os.geteuid() == 0:
            self._become(pwd.getpwnam("nobody"))

    def _become(self, account):
        os.chown(self.folder, account.pw_uid, account.pw_gid)
        kept = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        self.options.update(user=account.pw_uid, group=account.pw_gid, extra_groups=[],
                            env={**kept, "PATH": os.defpath, "HOME": account.pw_dir})

    def __call__(self, *arguments, **options):
        return super().__call__(*arguments, prefix=self.prefix, **{**self.options, **options})

    def bare(self, *command, **options):
        return run([*self.prefix, *command], **{**self.options, **options})

    def take(self, file):
        """A copy of a program or library that this user may run."""
        copy = Path(shutil.copy(file, self.folder))
        copy.chmod(0o755)
        return copy

    def may_use_perf(self):
        return self.bare(self.take(self.compiler("perf_opens.c")), status=None).returncode == 0
