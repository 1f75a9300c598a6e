"""reading a kernel event, as a multiple of a bare read of its perf descriptor"""

from collections.abc import Iterator

from areas.regions import cost
from benchlib.figures import Figure
from benchlib.runner import Bench


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.program("counter_cost")
    runs = bench.interleave(["sonde"], lambda _: bench.run(program))["sonde"]
    for event in ("task-clock", "page-faults"):
        title = f"sonde_counters_read of {event}"
        if event in runs[0].output:
            yield Figure(title, cost(runs, event), at_most=1.1,
                         remark=f"the bare read takes {cost(runs, event + '-bare'):.0f} ns")
        else:
            yield Figure(title, None, remark="perf is refused")
