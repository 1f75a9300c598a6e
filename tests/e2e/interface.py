"""What compiled programs depend on: the public libraries' symbols, and their headers."""

import re

from harness import BUILD, ROOT, run

# Each header, with the folder that its package puts on the include path.
HEADERS = {
    "sonde.h": "include",
    "gptl.h": "include/compat/gptl",
    "papi.h": "include/compat/papi",
    "sde_lib.h": "include/compat/sde",
    "rocprofiler-sdk-roctx/roctx.h": "include/compat/rocprof-sys",
    "rocprofiler-systems/user.h": "include/compat/rocprof-sys",
}


def header_flags(header):
    return ["-I", ROOT / HEADERS[header], "-include", header, "-include", "stddef.h"]


def libraries():
    """Those that programs link to; the ones straight in lib/sonde/ are sonde's own."""
    found = [*BUILD.glob("lib/lib*.so"), *BUILD.glob("lib/sonde/*/**/lib*.so")]
    return {str(link.relative_to(BUILD)): link for link in sorted(found)}


def exported(library):
    """The soname, then each public symbol with its version and kind, and a variable's size."""
    soname, = re.findall(r"\(SONAME\).*\[(.+)\]", run(["readelf", "-Wd", library]).stdout)
    table = re.findall(r"(\w+) (FUNC|IFUNC|OBJECT|TLS) +\w+ +(?:DEFAULT|PROTECTED) +\d+ (\S+)",
                       run(["readelf", "-W", "--dyn-syms", library]).stdout)
    return [f"soname {soname}", *sorted(
        name if "FUNC" in kind else f"{name} {kind} {size}"
        for size, kind, name in table if not name.startswith("sonde__"))]


def read_list(file):
    """The lines under each [heading]."""
    parts = re.split(r"^\[(.+)\]\n", file.read_text(), flags=re.M)[1:]
    return {name: lines.strip().splitlines() for name, lines in zip(parts[::2], parts[1::2])}
