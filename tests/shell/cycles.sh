#!/usr/bin/env bash
# No files call each other in a circle, by the relocations in their objects' code. A descriptor's
# pointers are data, so a table may list functions that call back into its own file.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

# A pipeline fits pipelines: an ensemble's members, and those that predict out of fold.
recursion='^src/pipeline/(member|out_of_fold).o src/pipeline/pipeline.o$'

# Prints "caller callee" for each pair of objects.
calls() (
    cd "$(dirname "$FITSCOPE")" || exit 1
    mapfile -t objects < <(grep -o 'src/.*\.c\b' "$TOP_SRCDIR/src/sources.am" | sed 's/c$/o/')
    { nm -AP --defined-only --extern-only "${objects[@]}" && objdump -r "${objects[@]}"; } | awk '
        NF > 3 && $3 ~ /^[Ti]$/ { sub(/:$/, "", $1); home[$2] = $1; next }
        / file format / { sub(/:$/, "", $1); caller = $1; next }
        /^RELOCATION RECORDS/ { code = $4 ~ /^\[\.text/; next }
        code { sub(/[-+]0x.*/, "", $3) }
        code && $3 in home && home[$3] != caller { print caller, home[$3] }' | sort -u
)

graph=$(calls)
sees_calls() { grep -qx 'src/base/error.o src/base/text.o' <<<"$graph"; }
has_no_circle() { grep -vE "$recursion" <<<"$graph" | tsort >/dev/null; }

check 'the objects show their calls' sees_calls
check 'no files call each other in a circle' has_no_circle
finish
