#!/usr/bin/env bash
# Every lesson runs, with its assertions holding.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

for lesson in "$TOP_SRCDIR"/samples/*.fsc; do
    name=$(basename "$lesson" .fsc)
    check "$name" "$FITSCOPE" -f "sample:$name"
done
finish
