"""The tutorial's commands, taken from its page, work in order on a short run."""

from harness import ROOT, run
from test_roofline import cache  # noqa: F401  (prepared roofs, so that none are measured)
from tutorial import blocks, prepare, type_in

SHORTER = {"cc ": "cc -DSTEPS=10 ", "sonde record ": "sonde record -F 2000 ",
           "sonde compare ": "sonde compare --budget 0.1 --no-functions "}
UNDECIDED = 4


def test_the_page_shows_the_real_patch():
    assert blocks("diff") == [(ROOT / "examples" / "heat.patch").read_text()]


def test_typing_along(tmp_path):
    prepare(tmp_path)
    shown = {}
    for line in "".join(blocks("sh")).splitlines():
        program, command = line.split()[:2]
        for start, shorter in SHORTER.items():
            line = line.replace(start, shorter)
        done = type_in(tmp_path, line, status=None)
        assert done.returncode in ((0, UNDECIDED) if command == "compare" else (0,)), done.stdout
        shown.setdefault(command if program == "sonde" else program, done.stdout)

    assert " relax " in shown["record"]
    assert "to[y][x] = " in shown["annotate"]
    assert "step_done" in shown["report"]
    assert f"{10 * 1022 * 1022 * 4:,}" in shown["roofline"]
    assert "offset" not in shown["patch"] and "fuzz" not in shown["patch"]
    assert run(["./mended"], cwd=tmp_path).stdout == shown["record"].splitlines(keepends=True)[0]
    assert (tmp_path / "mended.html").read_text().lower().startswith("<!doctype html>")
