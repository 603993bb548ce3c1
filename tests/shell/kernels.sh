#!/usr/bin/env bash
# Faults of the numeric kernels that no result on this machine would show.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

calls_are_wrapped() {
    ! grep -rnP --include='*.[ch]' '(?<!BLAS\()\b(cblas|LAPACKE)_\w+\(' "$TOP_SRCDIR/src"
}
check "every call of BLAS or LAPACK is inside BLAS()" calls_are_wrapped

has_clones() {
    local symbols
    symbols=$(nm "$FITSCOPE") && grep 'tile_score.arch_x86.64.v3' <<<"$symbols" &&
        grep 'tile_score.arch_x86.64.v4' <<<"$symbols"
}
description='the kernels are built for AVX2 and AVX-512'
if ! grep -q '^#define HAVE_TARGET_CLONES' "$(dirname "$(realpath "$FITSCOPE")")/config.h"; then
    skip "$description" 'this build is for one kind of CPU'
elif nm "$FITSCOPE" | grep -q __tsan_init; then
    skip "$description" 'ThreadSanitizer cannot start with them'
else
    check "$description" has_clones
fi

finish
