"""Makes packages from a finished build, and prints their paths. scripts/package runs this."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from deb import make_deb
from staging import PackagingError, describe_build
from tarball import make_tarball

MAKERS = {"deb": make_deb, "tarball": make_tarball}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path, help="the folder for the packages")
    parser.add_argument("kinds", nargs="+", choices=MAKERS)
    arguments = parser.parse_args()

    os.umask(0o022)
    try:
        build = describe_build(arguments.build.resolve())
        arguments.output.mkdir(parents=True, exist_ok=True)
        for kind in arguments.kinds:
            with tempfile.TemporaryDirectory() as scratch:
                package = MAKERS[kind](build, Path(scratch))
                print(shutil.move(package, arguments.output / package.name))
    except (PackagingError, OSError) as error:
        sys.exit(f"package: {error}")


if __name__ == "__main__":
    main()
