"""An installed tree works wherever it is moved, without the build that it came from."""

import re

import pytest

from harness import BUILD, run
from users import install


@pytest.fixture
def moved_tree(request, tmp_path):
    install(tmp_path / "installed")
    return (tmp_path / "installed").rename(tmp_path / request.param)


# The loader splits LD_PRELOAD at spaces and colons.
@pytest.mark.parametrize("moved_tree", ["moved", "with space", "with:colon"], indirect=True)
def test_moved_tree_records_with_its_own_libraries(sonde, moved_tree):
    sonde.path = sonde.folder / "link"
    sonde.path.symlink_to(moved_tree / "bin" / "sonde")
    script = "cat /proc/self/maps; i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done"
    maps = sonde.record("sh", "-c", script).stdout

    libraries = set(re.findall(r" (/.*libsonde.*)", maps))
    assert libraries and all(path.startswith(f"{moved_tree}/") for path in libraries), libraries
    summary = sonde.view()["summary"]
    assert summary["samples"] > 0 and summary["processes"] >= 2


@pytest.mark.parametrize("moved_tree", ["moved"], indirect=True)
def test_nothing_installed_looks_for_libraries_in_the_build(moved_tree):
    for file in [*moved_tree.glob("bin/*"), *moved_tree.rglob("*.so*")]:
        assert str(BUILD) not in run(["readelf", "--dynamic", file]).stdout, file
