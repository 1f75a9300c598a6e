"""The rounds of the stress tests: one by default, and many under scripts/stress."""

import os
import random

import pytest

SEEDS = os.environ.get("SONDE_STRESS_SEEDS", "1").split()
# How many times shorter than usual the programs run.
HASTE = int(os.environ.get("SONDE_STRESS_HASTE", "10"))


@pytest.fixture(params=SEEDS, name="chance", ids="seed_{}".format)
def chance_fixture(request):
    """Random numbers that depend on the test and the round alone."""
    return random.Random(request.node.name.partition("@")[0])  # xdist may add a group
