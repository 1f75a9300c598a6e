#!/usr/bin/env bash
# Records, reports and counts the mxv-pthreads example in a new folder, and checks the answers:
#   main_job.sh SONDE MXV_PTHREADS
set -euo pipefail
trap 'echo "main_job.sh: failed: $BASH_COMMAND" >&2' ERR
sonde=$1
example=$2
cd "$(mktemp -d)"

"$sonde" --version
"$sonde" record -- "$example" -m 4000 -n 2000 -t 2
[[ $("$sonde" report --format csv --limit 1) == *mxv_core* ]]
[[ $("$sonde" annotate mxv_core --disasm) == *mulsd* ]]
"$sonde" export --format html -o page.html
[[ -s page.html ]]
"$sonde" count -o counts.sonde -- "$example" -m 400 -n 200 -t 2
[[ $("$sonde" report counts.sonde --format csv --limit 1) == *mxv_core* ]]
# Only libpfm4 knows an event by this name.
[[ $("$sonde" events --native perf::) == *perf::PERF_COUNT_* ]]
