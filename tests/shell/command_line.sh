#!/usr/bin/env bash
# Options, command files and exit statuses.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

printf 'x,y\n1,2\n2,4.5\n3,5\n4,8\n5,11\n6,12\n' >'my table.csv'
printf '# comment\nmodel ridge \\\n  alpha=2\n\nfrobnicate\nkfold\n' >broken.fsc
printf 'model tree\nsource broken.fsc\n' >outer.fsc
printf 'source loop.fsc\n' >loop.fsc
printf '\xef\xbb\xbfmodel ridge\r\nset \\\r\n alpha=3\r\n' >windows.fsc
# shellcheck disable=SC2016 # fitscope expands these
printf '#!%s -f\nload "$FILE"\nkfold ${K}\n' "$FITSCOPE" >executable.fsc
chmod +x executable.fsc

check 'help' exits 0 '--resume' "$FITSCOPE" --help
check 'version' exits 0 'fitscope 1' "$FITSCOPE" --version
check 'an unknown letter after a long option' exits 2 'no option -x' "$FITSCOPE" --json -xy
check 'a value for a switch' exits 2 '--json takes no value' "$FITSCOPE" --json=yes
check 'a misspelt option' exits 2 'did you mean --json' "$FITSCOPE" --jsno
check 'a missing value' exits 2 'needs a value' "$FITSCOPE" -e
check 'a bad thread count' exits 2 'threads cannot be' "$FITSCOPE" --threads 0 -e help
check 'two files' exits 2 'one data file' "$FITSCOPE" a.csv b.csv
check 'standard input twice' exits 2 'only once' "$FITSCOPE" - -f -
check 'a missing table' exits 1 'nowhere.csv' "$FITSCOPE" nowhere.csv -e kfold
check 'a missing command file' exits 1 'cannot read nowhere.fsc' "$FITSCOPE" -f nowhere.fsc
check 'errors name file and line' exits 1 'broken.fsc:5: no command' "$FITSCOPE" -f broken.fsc
check 'endless nesting' exits 1 'nest more than 64' "$FITSCOPE" -f loop.fsc
check 'a file saved on Windows' exits 0 'ridge alpha=3' "$FITSCOPE" -f windows.fsc
check 'a #! line, with variables' exits 0 'kfold 3' ./executable.fsc -D 'FILE=my table.csv' -D K=3
check 'an undefined variable' exits 1 '-D FILE=' ./executable.fsc
check 'a value cannot add commands' exits 1 'alpha cannot be' \
    "$FITSCOPE" -D 'A=1;quit' -e "model ridge alpha=\$A"
check 'a failed assertion' exits 3 'r2.test' "$FITSCOPE" 'my table.csv' -e 'kfold 3; assert r2.test > 2'
check 'quit ends the run' exits 0 '' "$FITSCOPE" -e 'quit; frobnicate' -e frobnicate
check 'the target flag' exits 0 '"target": "x"' "$FITSCOPE" --json -t x 'my table.csv' -e fit

only_the_named_target() {
    [ "$("$FITSCOPE" -t x 'my table.csv' -e fit | grep '^target:' | cut -d' ' -f2)" = x ]
}
check 'the target flag leaves no guess to print' only_the_named_target

one_line_for_a_nested_error() {
    "$FITSCOPE" -f outer.fsc 2>errors >/dev/null
    [ "$(wc -l <errors)" = 1 ] && grep 'broken.fsc:5' errors
}
check 'a nested error is told once' one_line_for_a_nested_error

commands_from_standard_input() { echo 'model lasso' | "$FITSCOPE" -f - | grep 'model lasso'; }
check 'commands from standard input' commands_from_standard_input

scores() { "$FITSCOPE" sample:diabetes "$@"; }
seed_flag_is_the_seed() {
    [ "$(scores --seed 5 -e kfold | grep ^r2)" = "$(scores -e 'kfold seed=5' | grep ^r2)" ] &&
        [ "$(scores --seed 5 -e kfold | grep ^r2)" != "$(scores -e kfold | grep ^r2)" ]
}
check 'the seed flag' seed_flag_is_the_seed

init_file_is_not_for_batches() {
    mkdir -p config/fitscope && echo frobnicate >config/fitscope/init.fsc && scores -e kfold
}
check 'batches skip init.fsc' init_file_is_not_for_batches

unwatched() { echo "$1" | XDG_CONFIG_HOME=none "$FITSCOPE" --plain "${@:2}"; }
check 'commands piped to the prompt' exits 0 'expect r2' unwatched kfold sample:diabetes
check 'one of them fails' exits 1 'no command' unwatched $'frobnicate\nkfold' sample:diabetes
check 'its table cannot be loaded' exits 1 'cannot open' unwatched '' none.csv

full_output() { "$FITSCOPE" -e help >/dev/full; }
check 'standard output is full' exits 1 'cannot write to standard output' full_output

long_job_is_announced() {
    "$FITSCOPE" -e 'generate friedman n=200000; model svm; kfold' 2>said &
    local job=$! tries
    for ((tries = 0; tries < 1200; tries++)); do
        grep -q 'may take about' said && break
        sleep 0.05
    done
    kill -INT "$job"
    wait "$job"
    grep 'may take about' said
}
check 'a long job says so before it starts' long_job_is_announced

check 'a limit that the help leaves out is named once it is passed' exits 2 4294967295 \
    "$FITSCOPE" --seed 1700000000000 -e 'generate sine'

completes() {
    # shellcheck source=src/cli/completion.bash
    . "$TOP_SRCDIR/src/cli/completion.bash"
    local words
    read -ra words <<<"$1"
    PATH=${FITSCOPE%/*}:$PATH COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=' :' \
        _fitscope fitscope "${words[-1]}" "${words[-2]}"
    [ "${COMPREPLY[*]}" = "$2" ]
}
check 'bash completes options' completes 'fitscope --thr' --threads
check 'bash completes samples' completes 'fitscope sample:pen' penguins
check 'bash completes commands' completes 'fitscope -e boots' bootstrap
finish
