"""Types along with docs/tutorial.md."""

import os
import re
import shutil

from harness import BUILD, ROOT, run

PAGE = ROOT / "docs" / "tutorial.md"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE.read_text(), re.M | re.S)


def prepare(folder):
    for name in "heat.c", "heat.patch":
        shutil.copy(ROOT / "examples" / name, folder)


def type_in(folder, script, **options):
    """Runs shell lines, with stderr mixed into stdout as on a terminal."""
    return run(["bash", "-ec", f"exec 2>&1\n{script}"], cwd=folder,
               env={**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}, **options)
