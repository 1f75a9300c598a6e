"""Starts programs in a fixed environment, and leaves none of their processes behind."""

import contextlib
import os
import pwd
import select
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

Word = str | int | float | Path

# Only a hang takes this long.
TIMEOUT_S = 120
# Debian's programs, and not whichever copies the user's PATH prefers.
PATH = "/usr/bin:/bin:/usr/sbin:/usr/lib/postgresql/15/bin:/usr/lib/go-1.19/bin"


class WorkloadFailed(Exception):
    pass


@dataclass(frozen=True)
class Place:
    """Where and as whom a program runs."""

    folder: Path
    account: pwd.struct_passwd | None = None  # None: the caller's own
    settings: Mapping[str, str] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        return {"PATH": PATH, "LANG": "C.UTF-8", "HOME": str(self.folder), **self.settings}

    def hand_over(self) -> None:
        """Makes the folder, and all that is in it, the account's."""
        if self.account:
            for path in self.folder, *self.folder.rglob("*"):
                os.chown(path, self.account.pw_uid, self.account.pw_gid, follow_symlinks=False)

    def run(self, *command: Word) -> str:
        """The output of a command that has to succeed."""
        with Process(self, command) as process:
            if process.wait() != 0:
                raise process.failure("failed")
            return process.output()


def ordinary_account() -> pwd.struct_passwd | None:
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def family(root: int) -> list[int]:
    """The session that `root` leads, and its descendants in other sessions."""
    parents, found = {}, []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            _, parent, _, session = stat.read_bytes().rpartition(b")")[2].split()[:4]
            if int(session) == root:
                found.append(int(stat.parent.name))
            else:
                parents[int(stat.parent.name)] = int(parent)
    for member in found:
        found += [pid for pid, parent in parents.items() if parent == member]
    return found


def text_of(file: IO[bytes]) -> str:
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), size, 0).decode(errors="backslashreplace")


class Process:
    """A running command. Leaving its `with` block kills all that is left of it."""

    def __init__(self, place: Place, command: Sequence[Word]):
        self.words = [str(word) for word in command]
        self.stdout, self.stderr = tempfile.TemporaryFile(), tempfile.TemporaryFile()
        account = place.account
        self.child = subprocess.Popen(
            self.words, cwd=place.folder, env=place.environment(), umask=0o022,
            stdin=subprocess.DEVNULL, stdout=self.stdout, stderr=self.stderr,
            user=account.pw_uid if account else None, group=account.pw_gid if account else None,
            extra_groups=[] if account else None, start_new_session=True)
        # Its input ends if we are killed, and have no chance to clean up.
        self.guard = subprocess.Popen(["/bin/sh", "-c", f"read _; kill -KILL -{self.child.pid}"],
                                      stdin=subprocess.PIPE, start_new_session=True)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.guard.kill()
        self.guard.communicate()
        for pid in family(self.child.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.child.wait()
        self.stdout.close()
        self.stderr.close()

    def wait(self) -> int:
        """Returns as soon as the command ends; Popen's own timeout would poll."""
        if self.child.returncode is None:
            with open(os.pidfd_open(self.child.pid), "rb", buffering=0) as end:
                if not select.select([end], [], [], TIMEOUT_S)[0]:
                    raise self.failure(f"hung: it still ran after {TIMEOUT_S} s")
        return self.child.wait()

    def output(self) -> str:
        return text_of(self.stdout)

    def errors(self) -> str:
        return text_of(self.stderr)

    def failure(self, what: str) -> WorkloadFailed:
        return WorkloadFailed(f"{shlex.join(self.words)} {what} (status {self.child.poll()})\n"
                              f"{self.output()[-1000:]}{self.errors()[-3000:]}")
