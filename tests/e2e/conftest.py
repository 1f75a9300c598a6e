"""Fixtures for the tests that run sonde as a user would."""

import pytest

from harness import Compiler, Sonde


@pytest.fixture
def sonde(tmp_path):
    """The sonde command, run in an empty folder."""
    return Sonde(tmp_path)


@pytest.fixture(scope="session")
def compiler(tmp_path_factory):
    return Compiler(tmp_path_factory.mktemp("programs"))
