#!/usr/bin/env bash
# --resume after a workbench has been killed.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

mkdir elsewhere
printf 'x,y\n1,2\n2,5\n3,5\n4,9\n5,9\n6,14\n' >data.csv

# work_then_die COMMANDS ARGUMENT...: is killed as soon as it has answered the commands.
work_then_die() {
    local commands=$1 line
    shift
    coproc workbench { exec "$FITSCOPE" --plain "$@" 2>&1; }
    # shellcheck disable=SC2154 # coproc sets it
    local process=$workbench_PID
    echo "$commands; option" >&"${workbench[1]}"
    while read -r -t 30 line <&"${workbench[0]}" && [[ $line != glyphs* ]]; do
        echo "$line"
    done
    kill -9 "$process"
    wait "$process"
    [ $? = 137 ]
}

from_elsewhere() { (cd elsewhere && "$FITSCOPE" --resume "$@"); }

check "a workbench is killed" work_then_die 'derive z = x^2; model ridge alpha=7; kfold 2' data.csv
check "its settings come back" exits 0 'model ridge alpha=7' "$FITSCOPE" --resume -e model
check "from another folder too" exits 0 '2 features: x, z' from_elsewhere -e features
check "with its run" exits 0 'holds' from_elsewhere -e 'assert rows == 6'
check "the data is still protected" exits 1 'read as data' from_elsewhere -e 'save script ../data.csv'
check "a resumed workbench is killed" work_then_die 'set alpha=8' --resume
check "and is resumed in turn" exits 0 'ridge alpha=8, 1 run' "$FITSCOPE" --resume -e model

piped_data() {
    rm -r "$XDG_STATE_HOME" && mkfifo pipe && { cat data.csv >pipe & } &&
        work_then_die 'filter x > 2' pipe && rm pipe &&
        exits 0 'pipe: 4 of 6 rows' from_elsewhere -e describe
}
check "data that came through a pipe comes back" piped_data

private() { [ -z "$(find "$XDG_STATE_HOME/fitscope" -perm /077)" ]; }
check "only the owner can read the state" private

nowhere_to_write() {
    local output
    output=$(echo 'model ridge; fit' | XDG_STATE_HOME=$PWD/data.csv "$FITSCOPE" --plain data.csv 2>&1)
    echo "$output"
    [ "$(grep -c -e 'will not' <<<"$output")" = 1 ] && [[ $output == *intercept* ]]
}
check "without a state folder it says so once, and works" nowhere_to_write

finish
