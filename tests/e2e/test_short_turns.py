"""A perf event costs time at each context switch, so a thread with short turns does without."""

import math

import pytest

from profiles import USUAL_TICK_S, Profile

PHASE_S = 0.4


@pytest.mark.alone
@pytest.mark.accuracy
@pytest.mark.usefixtures("needs_perf")
def test_short_turns_are_left_to_the_timer_while_they_last(sonde, compiler):
    sonde.record(compiler("short_turns.c"), flags=["-F", 1000])
    profile = Profile(sonde)
    profile.check_stretches(1, by_ticks=True, in_turns=PHASE_S, on_end=PHASE_S)
    samples = {row["name"]: row["total_samples"] for row in profile.rows}
    by_timer, by_perf = PHASE_S / USUAL_TICK_S, PHASE_S * 1000
    # The thread changes over after some ticks, and may be misjudged for a few more.
    assert samples["on_end"] > 0.8 * by_perf
    # Beside other programs the ticks may miss it, and then it has to keep its event.
    if profile.summary["queued_s"] < PHASE_S / 2:
        assert samples["in_turns"] < by_timer + 4 * math.sqrt(by_timer) + 0.2 * by_perf
