"""The Debian package: sonde under /usr, with the system's libraries."""

import email.utils
import gzip
import hashlib
import os
import shutil
import string
from pathlib import Path

from staging import ROOT, Build, binaries_in, files_in, run, stage

TEMPLATES = ROOT / "packaging" / "debian"


def maintainer() -> str:
    name = os.environ.get("DEBFULLNAME", "The sonde authors")
    return f"{name} <{os.environ.get('DEBEMAIL', 'sonde@sonde.invalid')}>"


def fill(template: str, target: Path, fields: dict[str, str]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(string.Template((TEMPLATES / template).read_text()).substitute(fields))


def compress(file: Path) -> None:
    file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
    file.unlink()


def follow_policy(share: Path, fields: dict[str, str]) -> None:
    """Gives the documentation and completions the names and places that Debian expects."""
    documents = share / "doc" / "sonde"
    shutil.copyfile(documents / "LICENSE", documents / "copyright")
    (documents / "LICENSE").unlink()
    fill("changelog", documents / "changelog", fields)
    fill("lintian-overrides", share / "lintian" / "overrides" / "sonde", fields)
    for file in [documents / "changelog", *files_in(share / "man")]:
        compress(file)
    if (share / "zsh" / "site-functions").exists():
        (share / "zsh" / "site-functions").rename(share / "zsh" / "vendor-completions")


def linked_packages(scratch: Path, tree: Path) -> str:
    # dpkg-shlibdeps runs only beside a source package's control file.
    (scratch / "debian" / "control").write_text(
        "Source: sonde\n\nPackage: sonde\nArchitecture: any\n")
    found = run("dpkg-shlibdeps", "-O", "-xsonde", *binaries_in(tree), cwd=scratch)
    return found.strip().removeprefix("shlibs:Depends=")


def make_deb(build: Build, scratch: Path) -> Path:
    tree = scratch / "debian" / "sonde"
    control = tree / "DEBIAN"
    fields = {"version": build.version, "maintainer": maintainer(),
              "architecture": run("dpkg", "--print-architecture").strip(),
              "date": email.utils.formatdate(build.epoch)}

    stage(build, tree / "usr")
    follow_policy(tree / "usr" / "share", fields)
    files = files_in(tree)
    for name in ("shlibs", "triggers"):
        fill(name, control / name, fields)
    fields["linked"] = linked_packages(scratch, tree)
    fields["kibibytes"] = str(sum(-(-file.stat().st_size // 1024) for file in files))
    fill("control", control / "control", fields)
    (control / "md5sums").write_text("".join(
        f"{hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest()}  "
        f"{file.relative_to(tree)}\n" for file in files))

    package = scratch / f"sonde_{build.version}_{fields['architecture']}.deb"
    run("dpkg-deb", "--root-owner-group", "--build", tree, package,
        SOURCE_DATE_EPOCH=str(build.epoch))
    return package
