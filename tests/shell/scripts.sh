#!/usr/bin/env bash
# Each command file in tests/scripts prints what the .out file beside it holds.
# With UPDATE=1, the .out files are rewritten instead.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"
ln -s "$TOP_SRCDIR/tests/data" data

prints_expected() {
    "$FITSCOPE" -f - <"$1" >printed 2>&1
    [ -z "${UPDATE-}" ] || cp printed "${1%.fsc}.out"
    diff -u "${1%.fsc}.out" printed
}

for script in "$TOP_SRCDIR"/tests/scripts/*.fsc; do
    check "${script##*/}" prints_expected "$script"
done
finish
