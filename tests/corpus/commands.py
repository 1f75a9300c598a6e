"""The programs of the corpus that do their work and end."""

import random
import re
from collections.abc import Sequence

from corpus.process import Place, Word
from corpus.workload import Command, Workload


def prose(seed: int, words: int) -> str:
    """Lines of eight made-up words, which compress about as well as text."""
    chance = random.Random(seed)
    known = [chance.randbytes(chance.randint(1, 5)).hex() for _ in range(min(words, 20000))]
    chosen = chance.choices(known, k=words)
    return "".join(" ".join(chosen[at:at + 8]) + "\n" for at in range(0, words, 8))


class Script(Command):
    """An interpreter, given a source file and the size."""

    source: str

    def prepare(self, place: Place) -> None:
        self.copy(self.source)

    def command(self) -> list[Word]:
        return [self.needs[0], self.inputs / self.source, self.size]


class Built(Command):
    """A program that is compiled first, and given the size."""

    source: str
    flags: Sequence[str]

    def prepare(self, place: Place) -> None:
        place.run(self.needs[0], *self.flags, "-o", self.name, self.copy(self.source))

    def command(self) -> list[Word]:
        return [self.inputs / self.name, self.size]


class Sqlite(Script):
    name = "sqlite3"
    needs = ["sqlite3"]
    source = "orders.sql"

    def command(self) -> list[Word]:
        return ["sqlite3", "-bail", "orders.db", f".parameter set $rows {100000 * self.size}",
                f".read {self.inputs / self.source}"]


class Make(Command):
    """Compiles, links and runs a program of many small files."""

    name = "make"
    needs = ["make", "gcc"]

    def prepare(self, place: Place) -> None:
        self.copy("parts.mk")
        self.copy("part.c")

    def command(self) -> list[Word]:
        return ["make", "-j2", "-s", "-f", self.inputs / "parts.mk", f"VPATH={self.inputs}",
                f"PARTS={6 * self.size}"]


class Bash(Script):
    name = "bash"
    needs = ["bash"]
    source = "pipelines.sh"


class Git(Command):
    """Clones a repository, and searches its history."""

    name = "git"
    needs = ["git"]
    settings = {"GIT_CONFIG_NOSYSTEM": "1"}

    def prepare(self, place: Place) -> None:
        files = [prose(seed, 2400).splitlines(keepends=True) for seed in range(20)]
        chance, history = random.Random(1), []
        for commit in range(200 * self.size):
            history.append(f"commit refs/heads/main\ncommitter A <a@localhost> {commit} +0000\n"
                           "data 5\nEdit\n")
            for number in chance.sample(range(len(files)), 3):
                files[number][chance.randrange(300)] = prose(commit, 8)
                text = "".join(files[number])
                history.append(f"M 644 inline file{number}\ndata {len(text)}\n{text}")
        self.write("history", "".join(history))
        place.run("sh", "-ec", "git init -q --bare -b main origin; cd origin; "
                  "git fast-import --quiet <../history; git bundle create -q ../all HEAD main")

    def command(self) -> list[Word]:
        return ["sh", "-ec", f"git clone -q {self.inputs}/all copy; cd copy; git repack -qadf; "
                "git log --stat --patch | cksum; git blame file0 | cksum; git grep -c abc"]


class Zstd(Command):
    name = "zstd"
    needs = ["zstd"]

    def prepare(self, place: Place) -> None:
        self.write("words", prose(1, 500000 * self.size))

    def command(self) -> list[Word]:
        return ["zstd", "-T2", "-13", "-B1M", "-q", "--stdout", self.inputs / "words"]


class Clang(Script):
    name = "clang++"
    needs = ["clang++"]
    source = "containers.cpp"

    def command(self) -> list[Word]:
        return ["clang++", "-O2", f"-DTYPES={3 * self.size - 2}", "-S", "-o", "-",
                self.inputs / self.source]


class Python(Script):
    name = "python"
    needs = ["python3", "/usr/lib/python3/dist-packages/numpy"]
    source = "pool.py"


class Node(Script):
    name = "node"
    needs = ["node"]
    source = "documents.js"


class Java(Command):
    name = "java"
    tools = "/usr/lib/jvm/java-17-openjdk-amd64/bin"
    needs = [f"{tools}/javac"]

    def prepare(self, place: Place) -> None:
        place.run(f"{self.tools}/javac", self.copy("Words.java"))

    def command(self) -> list[Word]:
        return [f"{self.tools}/java", "-cp", self.inputs, "Words", self.size]


class Go(Built):
    name = "go"
    needs = ["go", "gcc"]
    source = "collector.go"
    flags = ["build"]


class Rust(Built):
    name = "rust"
    needs = ["rustc"]
    source = "primes.rs"
    flags = ["-O", "-g", "--edition=2021"]


class Lammps(Script):
    name = "lammps"
    needs = ["lmp"]
    source = "melt.lmp"
    # One process, with no daemon and no network.
    settings = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1",
                "OMPI_MCA_btl": "self", "OMPI_MCA_orte_tmpdir_base": ".", "OMP_NUM_THREADS": "1"}

    def command(self) -> list[Word]:
        return ["lmp", "-log", "none", "-var", "steps", 250 * self.size,
                "-in", self.inputs / self.source]

    def result(self, output: str) -> str:
        """The table of temperatures and energies."""
        return "".join(re.findall(r"^ *Step .*?(?=^Loop time)", output, re.MULTILINE | re.DOTALL))


class OpenmpGcc(Built):
    name = "openmp-gcc"
    needs = ["gcc"]
    source = "stencil.c"
    flags = ["-O2", "-g", "-fopenmp"]
    # The spin outlasts every gap between these regions. The default, of milliseconds, would be
    # spent in full at each region whenever another program has one of the cores.
    settings = {"OMP_NUM_THREADS": "2", "GOMP_SPINCOUNT": "1000"}

    def command(self) -> list[Word]:
        # The brief run is very brief: on crowded cores a region takes a hundred times as long.
        return [self.inputs / self.name, 12000 * self.size ** 3]


class OpenmpClang(OpenmpGcc):
    name = "openmp-clang"
    needs = ["clang"]


class AddressSanitizer(Built):
    name = "asan"
    needs = ["gcc"]
    source = "trees.c"
    flags = ["-O1", "-g", "-pthread", "-fsanitize=address,undefined"]


class ThreadSanitizer(AddressSanitizer):
    name = "tsan"
    needs = ["clang"]
    flags = ["-O1", "-g", "-pthread", "-fsanitize=thread"]


class MemorySanitizer(ThreadSanitizer):
    name = "msan"
    flags = ["-O1", "-g", "-pthread", "-fsanitize=memory"]


WORKLOADS: list[type[Workload]] = [
    Sqlite, Make, Bash, Git, Zstd, Clang, Python, Node, Java, Go, Rust, Lammps, OpenmpGcc,
    OpenmpClang, AddressSanitizer, ThreadSanitizer, MemorySanitizer]
