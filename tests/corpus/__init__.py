"""Real programs, each with a fixed workload, for the tests and for bench/."""

from corpus import commands, servers
from corpus.workload import Workload

CORPUS: dict[str, type[Workload]] = {
    workload.name: workload for workload in (*servers.WORKLOADS, *commands.WORKLOADS)}
