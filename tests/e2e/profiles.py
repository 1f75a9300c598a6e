"""Questions that tests ask of a recorded profile."""

import math

from pytest import approx

USUAL_TICK_S = 0.004


def sampling_error(share, samples):
    """Four standard deviations of a share that is judged from independent samples."""
    return 4 * math.sqrt(share * (1 - share) / samples)


def without_functions(screen):
    """The first screen less its table of functions, where a sample can put any that ran."""
    return "\n\n".join(
        part for part in screen.split("\n\n") if not part.lstrip().startswith("Self "))


class Profile:
    def __init__(self, sonde, file="run.sonde"):
        self.sonde, self.file = sonde, file
        view = sonde.view("functions", file=file)
        self.summary, self.rows = view["summary"], view["rows"]
        self.cpu_s = self.summary["cpu_s"]
        self.notes = {note["kind"] for note in self.summary["notes"]}

    def own(self, *names):
        """CPU seconds in these functions themselves."""
        return sum(row["self_cpu_s"] for row in self.rows if row["name"] in names)

    def total(self, *names):
        """CPU seconds in these functions and all that they call."""
        return sum(row["total_cpu_s"] for row in self.rows if row["name"] in names)

    def in_object(self, prefix):
        return sum(row["self_cpu_s"] for row in self.rows if row["object"].startswith(prefix))

    def hottest(self):
        return max(self.rows, key=lambda row: row["self_cpu_s"])["name"]

    def describe(self):
        """For the message of a failure, which may be all that is left of the run."""
        return self.sonde("report", "--view", "functions", self.file).stdout

    def check_seconds(self, within, **seconds):
        assert {name: self.total(name) for name in seconds} == approx(
            seconds, abs=within), self.describe()

    def edge_error(self, count, by_ticks=False, user_share=0):
        """Four standard deviations of the time of `count` long stretches of work. Each end of a
        stretch lies somewhere between two samples. `by_ticks` says that perf takes none there, as
        in the kernel or after short turns."""
        summary = self.summary
        by_ticks = by_ticks or "perf" not in summary["triggers"]
        gap_s = USUAL_TICK_S if by_ticks else 1 / summary["asked_hz"]
        deviation_s = gap_s * math.sqrt(2 * count / 12)
        # Samples are evenly spaced, but for the ticks that meet a thread on a crowded core. There
        # each end lies in a window of 16 ticks, which those that fell at random share.
        is_crowded = summary["queued_s"] > 0.05 * self.cpu_s
        if is_crowded and by_ticks:
            deviation_s = gap_s * math.sqrt(2 * count * 16 / 6)
        elif is_crowded:
            # A thread has no perf event until its first tick, and that falls at random too.
            starts = min(count, summary["threads"])
            deviation_s = math.hypot(deviation_s, USUAL_TICK_S * math.sqrt(starts))
        # Where a stretch mixes modes, ticks and perf each meet its user time by chance. A window
        # of 16 ticks evens that out, but at an end half of it and of its error is the neighbour's.
        mix_s2 = user_share * (1 - user_share) * 8 * gap_s * (gap_s + 1 / summary["asked_hz"]) / 4
        deviation_s = math.sqrt(deviation_s ** 2 + 2 * count * mix_s2)
        # A stretch reads its clock, and a tick or two that fall in the kernel then add to it.
        return 4 * deviation_s + 2 * USUAL_TICK_S

    def stretch_error(self, count, by_ticks=False, user_share=0):
        """The same, and all that the profile leaves unplaced."""
        summary = self.summary
        unplaced_s = self.cpu_s - summary["attributed_cpu_s"]
        assert self.cpu_s / summary["samples"] < 2 * USUAL_TICK_S
        assert unplaced_s < 0.1 * self.cpu_s + 16 * USUAL_TICK_S
        return self.edge_error(count, by_ticks, user_share) + unplaced_s

    def check_stretches(self, count, by_ticks=False, **seconds):
        """For functions that run in `count` long stretches each."""
        self.check_seconds(self.stretch_error(count, by_ticks), **seconds)

    def check_interleaved(self, **seconds):
        """For functions that take turns faster than they are sampled."""
        for name, expected in seconds.items():
            error = sampling_error(expected / self.cpu_s, self.summary["samples"])
            self.check_seconds(error * self.cpu_s, **{name: expected})

    def check_path(self, *names):
        """All the time of the last function lies under the others, in this order."""
        path, under = [], 0
        for row in self.sonde.view("calltree", file=self.file)["rows"]:
            path[row["depth"]:] = [row["name"]]
            callers = iter(path[:-1])
            if row["name"] == names[-1] and all(name in callers for name in names[:-1]):
                under += row["total_cpu_s"]
        assert under > 0 and under == approx(self.total(names[-1]), rel=0.01), names

    def check_adds_up(self):
        # Time in the kernel that no tick met is unplaced, and not spread. Ticks miss ten ticks'
        # worth of it once in 20,000 times.
        assert self.summary["attributed_cpu_s"] == approx(
            self.cpu_s, rel=0.02, abs=10 * USUAL_TICK_S), self.describe()
        # What is not attributed has rows of its own.
        assert sum(row["self_cpu_s"] for row in self.rows) == approx(self.cpu_s, rel=0.001)
