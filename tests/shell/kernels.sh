#!/usr/bin/env bash
# Faults of the numeric kernels that no result on this machine would show.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

calls_are_wrapped() {
    ! grep -rnP --include='*.[ch]' '(?<!BLAS\()\b(cblas|LAPACKE)_\w+\(' "$TOP_SRCDIR/src"
}
check "every call of BLAS or LAPACK is inside BLAS()" calls_are_wrapped

finish
