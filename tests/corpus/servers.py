"""The servers of the corpus. Only the server runs under the wrapper; its clients run bare."""

import contextlib
import os
import re
import shutil
import signal
import socket
import statistics
import time
from abc import abstractmethod
from collections.abc import Sequence
from http.client import HTTPConnection

from corpus.process import PATH, TIMEOUT_S, Place, Process, Word, WorkloadFailed
from corpus.workload import Outcome, Workload

HOST = "127.0.0.1"


def numbers(pattern: str, text: str) -> list[float]:
    if not (found := re.findall(pattern, text, re.MULTILINE)):
        raise WorkloadFailed(f"no match for {pattern!r} in:\n{text}")
    return [float(number) for number in found]


class Server(Workload):
    pid_file = "server.pid"
    stop_signal = signal.SIGTERM

    @abstractmethod
    def command(self, place: Place, port: int) -> list[Word]:
        """Fills the folder for a server that stays in the foreground."""

    @abstractmethod
    def load(self, place: Place, port: int) -> tuple[str, float]:
        """Runs the clients. Returns what they saw, and the requests a second."""

    def is_ready(self, place: Place, port: int) -> bool:
        with socket.socket() as probe:
            return self.pid_file_lines(place) != [] and probe.connect_ex((HOST, port)) == 0

    def pid_file_lines(self, place: Place) -> list[str]:
        try:
            return (place.folder / self.pid_file).read_text().splitlines()
        except FileNotFoundError:
            return []

    def run(self, place: Place, wrapper: Sequence[Word] = ()) -> Outcome:
        # A socket that is bound and does not listen keeps the port for the server alone.
        with socket.socket() as holder:
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind((HOST, 0))
            port = holder.getsockname()[1]
            command = self.command(place, port)
            place.hand_over()
            with Process(place, [*wrapper, *command]) as server:
                return self.serve(server, place, port)

    def serve(self, server: Process, place: Place, port: int) -> Outcome:
        deadline = time.monotonic() + TIMEOUT_S
        while not self.is_ready(place, port):
            if server.child.poll() is not None or time.monotonic() > deadline:
                raise server.failure("did not start")
            time.sleep(0.01)
        try:
            output, rate = self.load(place, port)
        except (WorkloadFailed, OSError) as error:
            raise server.failure(f"did not serve: {error}") from error
        os.kill(int(self.pid_file_lines(place)[0]), self.stop_signal)
        status = server.wait()
        return Outcome(status, output, server.errors(), time.monotonic(), 1 / rate)


class Nginx(Server):
    """One worker serves a small file."""

    name = "nginx"
    needs = ["nginx", "wrk"]
    stop_signal = signal.SIGQUIT

    def prepare(self, place: Place) -> None:
        self.write("page.html", "<p>A small page.</p>\n" * 30)

    def command(self, place: Place, port: int) -> list[Word]:
        folders = " ".join(f"{kind}_temp_path temp;"
                           for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (place.folder / "nginx.conf").write_text(f"""
            daemon off; worker_processes 1; pid {self.pid_file}; error_log stderr; events {{}}
            http {{
                access_log off; {folders}
                server {{ listen {HOST}:{port}; root {self.inputs}; }}
            }}""")
        return ["nginx", "-e", "stderr", "-p", place.folder, "-c", "nginx.conf"]

    def load(self, place: Place, port: int) -> tuple[str, float]:
        # wrk takes a time in whole seconds, and no number of requests.
        said = place.run("wrk", "-t1", "-c32", f"-d{max(1, self.size // 3)}s",
                         f"--timeout={TIMEOUT_S}s", f"http://{HOST}:{port}/page.html")
        complaints = re.findall(r"(?:Socket errors|Non-2xx).*", said)
        with contextlib.closing(HTTPConnection(HOST, port, timeout=TIMEOUT_S)) as connection:
            connection.request("GET", "/page.html")
            page = connection.getresponse().read().decode()
        return "\n".join([page, *complaints]), numbers(r"^Requests/sec: +(\S+)", said)[0]


class Redis(Server):
    name = "redis"
    needs = ["redis-check-rdb", "redis-benchmark", "redis-cli"]

    def prepare(self, place: Place) -> None:
        # One program is both, and goes by the name that it is called by.
        (self.inputs / "redis-server").symlink_to(str(shutil.which("redis-check-rdb", path=PATH)))

    def command(self, place: Place, port: int) -> list[Word]:
        return [self.inputs / "redis-server", "--bind", HOST, "--port", port,
                "--pidfile", self.pid_file]

    def load(self, place: Place, port: int) -> tuple[str, float]:
        address: list[Word] = ["-h", HOST, "-p", port]
        said = place.run("redis-benchmark", *address, "--csv", "-c", 20, "-n", 8000 * self.size,
                         "-t", "set,get,incr,lpush")
        # The last one forks.
        questions = ["get counter:__rand_int__", "llen mylist", "dbsize", "bgsave"]
        answers = [place.run("redis-cli", *address, *words.split()) for words in questions]
        return "".join(answers), statistics.harmonic_mean(numbers(r'^"\w+","([\d.]+)"', said))


class Postgres(Server):
    """pgbench's read-write mix, from eight clients."""

    name = "postgres"
    needs = ["initdb", "postgres", "pgbench", "psql"]
    refuses_root = True
    settings = {"PGHOST": HOST, "PGUSER": "bench", "PGDATABASE": "postgres",
                "PGSSLMODE": "disable", "PGGSSENCMODE": "disable"}
    pid_file = "data/postmaster.pid"
    mix: Sequence[Word] = ("--client=8",)
    transactions = 120

    def prepare(self, place: Place) -> None:
        place.hand_over()
        place.run("initdb", "--no-sync", "--wal-segsize=1", "--auth=trust", "-U", "bench", "data")
        self.copy("pgbench_tables.sql")
        place.run("sh", "-c", "postgres --single -F -j -D data -c exit_on_error=on postgres "
                              "<pgbench_tables.sql")

    def command(self, place: Place, port: int) -> list[Word]:
        shutil.copytree(self.inputs / "data", place.folder / "data")
        # With fsync, the disk would set the pace.
        return ["postgres", "-D", "data", "-h", HOST, "-p", port, "-k", "", "-F",
                "-c", "log_min_messages=fatal", "-c", "autovacuum=off"]

    def is_ready(self, place: Place, port: int) -> bool:
        return "ready" in map(str.strip, self.pid_file_lines(place))

    def load(self, place: Place, port: int) -> tuple[str, float]:
        said = place.run("pgbench", "-p", port, "--no-vacuum", "--random-seed=1", *self.mix,
                         "-t", self.transactions * self.size)
        totals = place.run("psql", "-p", port, "-At", "-c", "select count(*), sum(delta), "
                           "(select sum(abalance) from pgbench_accounts) from pgbench_history")
        done = re.findall(r"number of (?:transactions actually|failed).*", said)
        return "\n".join([*done, totals]), numbers(r"^tps = ([\d.]+)", said)[0]


class PostgresReconnecting(Postgres):
    """A new connection, and so a new process, for each query."""

    name = "postgres-reconnect"
    mix = ("--select-only", "--connect")
    transactions = 150


WORKLOADS: list[type[Workload]] = [Nginx, Redis, Postgres, PostgresReconnecting]
