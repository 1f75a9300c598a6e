"""What every program of the corpus has: inputs that are made once, and a run under any wrapper."""

import shutil
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpus.process import PATH, Place, Process, Word, ordinary_account

SOURCES = Path(__file__).resolve().parents[1] / "programs" / "corpus"


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str  # the same in every right run
    errors: str
    ended: float  # time.monotonic() at the wrapper's end
    request_s: float | None = None  # of a server: the mean time from one answer to the next


class Workload(ABC):
    """Size 1 is a brief run, of about 0.3 s, and the work grows with the size."""

    name: str
    needs: Sequence[str]  # commands, or paths of other files
    settings: Mapping[str, str] = {}
    refuses_root = False

    def __init__(self, public: Path, size: int):
        """`public` is a folder that any user may enter."""
        self.size = size
        self.inputs = Path(tempfile.mkdtemp(prefix=f"{self.name}-", dir=public))
        self.inputs.chmod(0o755)
        self.prepare(Place(self.inputs, ordinary_account() if self.refuses_root else None))

    @classmethod
    def missing(cls) -> list[str]:
        return [need for need in cls.needs
                if not (Path(need).exists() if "/" in need else shutil.which(need, path=PATH))]

    def prepare(self, place: Place) -> None:
        """Builds the program and writes its inputs, in `self.inputs`."""

    def write(self, name: str, text: str) -> None:
        (self.inputs / name).write_text(text)
        (self.inputs / name).chmod(0o644)

    def copy(self, source: str) -> Path:
        """Other users may have no access to the checkout."""
        self.write(source, (SOURCES / source).read_text())
        return self.inputs / source

    def new_place(self, ordinary: bool = False, **settings: str) -> Place:
        """An empty folder for one run."""
        place = Place(Path(tempfile.mkdtemp(prefix="run-", dir=self.inputs)),
                      ordinary_account() if ordinary or self.refuses_root else None,
                      {**self.settings, **settings})
        place.folder.chmod(0o755)
        place.hand_over()
        return place

    @abstractmethod
    def run(self, place: Place, wrapper: Sequence[Word] = ()) -> Outcome:
        """Runs the program, with the words of `wrapper` before its command."""


class Command(Workload):
    """A program that does its work and ends."""

    @abstractmethod
    def command(self) -> list[Word]:
        ...

    def result(self, output: str) -> str:
        """The part of the output that is the same in every run."""
        return output

    def run(self, place: Place, wrapper: Sequence[Word] = ()) -> Outcome:
        with Process(place, [*wrapper, *self.command()]) as process:
            status = process.wait()
            ended = time.monotonic()
            return Outcome(status, self.result(process.output()), process.errors(), ended)
