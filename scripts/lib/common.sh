# shellcheck shell=bash
# What the scripts share: building, timed stages, and the count of test cases.

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck disable=SC2034 # for the scripts that source this file
BUILD=$(readlink -m "${SONDE_BUILD:-$ROOT/build}")
# Debian's Python, which sees Debian's packages; the one on PATH may be another.
PYTHON=${SONDE_PYTHON:-/usr/bin/python3}
export PYTHONDONTWRITEBYTECODE=1

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# build FOLDER [CMAKE_OPTION]...: a new folder gets Ninja, and an old one keeps its generator.
build() {
    quietly env CMAKE_GENERATOR=Ninja cmake -S "$ROOT" -B "$@" &&
        quietly cmake --build "$1" --parallel "$(nproc)"
}

# The tally has a line for each test case: passed, failed or skipped, a tab, and its name.
# A script that another one runs hands its lines on through SONDE_TALLY.
open_tally() {
    OUTER_TALLY=${SONDE_TALLY:-}
    SONDE_TALLY=$(mktemp)
    export SONDE_TALLY
    trap 'rm -f "$SONDE_TALLY"' EXIT
}

tallied() {
    grep -c "^$1" "$SONDE_TALLY" || true
}

# stage NAME COMMAND...: runs and times a command. If it fails with no failed case to show for
# that, the stage itself counts as one.
stage() {
    local name=$1 start=$SECONDS failed_before status=0
    failed_before=$(tallied failed)
    echo "== $name"
    "${@:2}" || status=$?
    if [[ $status -ne 0 && $(tallied failed) -eq $failed_before ]]; then
        printf 'failed\t%s\n' "$name" >>"$SONDE_TALLY"
    fi
    echo "== $name: $([[ $status -eq 0 ]] && echo ok || echo FAILED), $((SECONDS - start)) s"
    return $status
}

# Lists what was skipped or failed; returns non-zero if anything failed.
close_tally() {
    [[ -z $OUTER_TALLY ]] || cat "$SONDE_TALLY" >>"$OUTER_TALLY"
    sed -n 's/^skipped\t/skipped: /p' "$SONDE_TALLY"
    sed -n 's/^failed\t/FAILED: /p' "$SONDE_TALLY"
    [[ $(tallied failed) -eq 0 ]]
}

# Ends the script with the closing count.
finish() {
    local status=0
    close_tally || status=1
    echo "$(tallied passed) passed, $(tallied failed) failed, $(tallied skipped) skipped"
    exit $status
}

# run_tests unit|e2e FOLDER [PYTEST_ARGUMENT]...
run_tests() {
    "$PYTHON" "$ROOT/scripts/lib/run_tests.py" "$SONDE_TALLY" "$@"
}
