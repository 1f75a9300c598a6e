#!/usr/bin/env bash
# A loop of short pipelines, as in a script that goes through many small files.
for ((turn = 0; turn < 60 * $1; turn++)); do
    commonest=$(seq "$turn" $((turn + 2000)) | tr -d 0-4 | sort | uniq -c | sort -rn | sed -n 1p)
    echo "$turn: $commonest"
done
