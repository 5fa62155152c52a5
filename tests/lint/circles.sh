#!/usr/bin/env bash
# Refuses source files that call each other in a circle, by the symbols of their object files.
#
#   tests/lint/circles.sh BUILD_FOLDER
set -euo pipefail
cd "${1:?usage: tests/lint/circles.sh BUILD_FOLDER}/CMakeFiles/ox_core.dir"

# Prints "CALLER CALLEE" for each use of a symbol that another of the files defines.
uses() {
    find . -name '*.o' -exec nm -A {} + | sed 's/\.o:[0-9a-f]* */ /' | awk '
        $2 == "U" { wanted[$1 " " $3] }
        $2 ~ /^[TDRB]$/ { owner[$3] = $1 }
        END { for (use in wanted) { split(use, part, " "); if (part[2] in owner) print part[1], owner[part[2]] } }'
}

found=$(uses)
[[ -n $found ]] || { echo "FAILED: there are no object files" && exit 1; }
tsort <<<"$found" >/dev/null
