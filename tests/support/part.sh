#!/usr/bin/env bash
# Runs only those cases of a test program that match a pattern, unless OXBOW_THOROUGH=1.
#
#   part.sh PATTERN PROGRAM BACKEND
set -euo pipefail
[[ -z ${OXBOW_THOROUGH:-} ]] || exec "${@:2}"
((${PMIX_RANK:-${PMI_RANK:-0}} > 0)) || echo "skipped: all cases but $1, without OXBOW_THOROUGH=1"
exec "${@:2}" "$1"
