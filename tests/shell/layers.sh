#!/usr/bin/env bash
# Each folder of src/ includes only from itself and the layers listed for it.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

declare -A below=(
    [base]=''
    [num]='base'
    [data]='base num'
    [report]='base'
    [render]='base report'
    [model]='base num data report'
    [pipeline]='base num data report model'
    [eval]='base num data model pipeline'
    [command]='base num data report render model pipeline eval'
    [tui]='base data report render command'
    [cli]='base report command'
    [mpi]='base command cli'
)

keeps_to_its_layers() {
    local allowed="$1 ${below[$1]?is not a known layer}"
    ! grep -rn --include='*.[ch]' '^#include "' "$TOP_SRCDIR/src/$1" |
        grep -vE "#include \"(${allowed// /|})/"
}

for folder in "$TOP_SRCDIR"/src/*/; do
    layer=$(basename "$folder")
    check "$layer" keeps_to_its_layers "$layer"
done
finish
