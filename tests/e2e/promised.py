"""The sample results of tests/promises/, and what is promised of each."""

import json
import re

from harness import ROOT
from stored import Stored

PROMISES = ROOT / "tests" / "promises"
SAMPLES = sorted(PROMISES.glob("format*/*.sonde"))
EXPORTS = ["html", "perfetto", "pprof", "folded"]


def sample(name):
    return PROMISES / "format1" / f"{name}.sonde"


def view_names():
    listing = (ROOT / "src" / "tool" / "views" / "views.def").read_text()
    return ["summary", *re.findall(r"^VIEW\((\w+)", listing, re.M)]


def json_commands():
    """The commands whose JSON is kept; FILE stands for the sample."""
    return [*(f"report FILE --view {view}" for view in view_names()),
            "report FILE --view calltree --metric wall", "annotate FILE relax",
            "annotate FILE relax --disasm", "diff FILE FILE"]


def json_of(sonde, command, file):
    """What the command prints for the file, or None if it refuses."""
    words = [file.name if word == "FILE" else word for word in command.split()]
    done = sonde(*words, "--format", "json", cwd=file.parent, status=None)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout) if done.returncode == 0 else None


def sql_of(file):
    """The rows of each SQL view."""
    with Stored(file) as stored:
        return {view: stored.rows(view) for view in stored.names("view", "*")}


def write_expected(file, outputs):
    """A row a line, under one line of keys. A summary like the last one is left out."""
    lines, summary = [], None
    for name, output in outputs.items():
        head = {key: value for key, value in output.items() if key != "rows"}
        if "summary" in head and head["summary"] == summary:
            head["summary"] = "same"
        summary = output.get("summary")
        lines.append({"of": name, "head": head, "has_rows": "rows" in output})
        keys = None
        for row in output.get("rows", []):
            if list(row) != keys:
                lines.append({"keys": (keys := list(row))})
            lines.append(list(row.values()))
    file.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


def read_expected(file):
    outputs, summary = {}, None
    for line in map(json.loads, file.read_text().splitlines()):
        if isinstance(line, dict) and "of" in line:
            output = outputs[line["of"]] = line["head"] | ({"rows": []} if line["has_rows"] else {})
            if output.get("summary") == "same":
                output["summary"] = summary
            summary = output.get("summary")
        elif isinstance(line, dict):
            keys = line["keys"]
        else:
            output["rows"].append(dict(zip(keys, line, strict=True)))
    return outputs
