#!/bin/bash
# Seeded random keys, commands and resizes must not crash or hang the screen, nor, under the
# sanitizers, leak or race. FITSCOPE_RANDOM_KEYS sets how many, and FITSCOPE_RANDOM_SEED which.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"
# shellcheck source=tests/support/screen.sh
. "$TOP_SRCDIR/tests/support/screen.sh"

count=${FITSCOPE_RANDOM_KEYS:-1000}
RANDOM=${FITSCOPE_RANDOM_SEED:-1}

keys=(Tab Tab Tab BTab Up Down Down Down Left Right Right PgUp PgDn Home End Enter Enter Space Space
    Escape Escape Escape BSpace DC F5 C-c C-c C-r C-l C-u j k g G / n N a t x s '<' '>' '>' H B K V L
    C T D A I '[' ']' ']' p p P z b u : '?' o 7 é 价)
commands=('load sample:penguins' 'load sample:diabetes' 'generate sine n=60' 'generate moons n=80'
    'generate sparse n=30' 'model tree' 'model knn' 'model boost' 'model bagging' 'model baseline'
    'features none' 'features all' 'filter off' 'filter y > 0' 'derive z = y * 2' 'seal' 'final'
    'describe' 'rows 500' 'runs' 'use 1' 'undo; undo' 'redo' 'help' 'help keys' 'fit' 'loo'
    'plot hist' 'plot path' 'curve degree' 'view row 20' 'view data' 'view compare' 'biasvar'
    'option live=no' 'option live=yes' 'option color=no' 'option color=yes' 'option threads=1'
    'option threads=3' 'bind F5 "richer; kfold; view log"' 'nonsense' 'set alpha=')
widths=(1 9 20 47 79 80 80 80 100 140 200)
heights=(1 4 7 12 23 24 24 24 30 45 60)

send_burst() {
    local burst=() i
    for ((i = 0; i < 18; i++)); do
        burst+=("${keys[RANDOM % ${#keys[@]}]}")
    done
    press "${burst[@]}" C-c C-c Escape Escape : C-e C-u &&
        types "${commands[RANDOM % ${#commands[@]}]}" && press Enter Escape
}

# The prompt's echo shows that every key before it has been taken.
catches_up() {
    resize 80 24 && press C-c C-c C-c Escape Escape : C-e C-u && types "#$1" &&
        sees "^fitscope> #$1" && press C-u Escape
}

survives() {
    local sent
    open sample:penguins || return 1
    for ((sent = 20; sent <= count; sent += 20)); do
        send_burst || return 1
        resize "${widths[RANDOM % ${#widths[@]}]}" "${heights[RANDOM % ${#heights[@]}]}"
        if ((sent % 200 == 0)); then
            catches_up "$sent" || return 1
        fi
    done
    catches_up end && types :quit && press Enter && sees 'status 0'
}
check "$count random keys, commands and resizes" survives

finish
