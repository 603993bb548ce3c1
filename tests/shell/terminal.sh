#!/bin/bash
# The terminal survives whatever happens to the program, and the program whatever happens to it.
# shellcheck disable=SC2016 # $FITSCOPE is for the shell in the terminal
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"
# shellcheck source=tests/support/screen.sh
. "$TOP_SRCDIR/tests/support/screen.sh"

long_job='bootstrap 100000'
progress="^ $long_job \\[.*Ctrl-C stops"

quitting() { open sample:diabetes && types q && is_restored 0; }
check "q gives the terminal back" quitting

ended_by() { open sample:diabetes && kill "-$1" "$(program_id)" && is_restored "$2"; }
check "so does SIGTERM" ended_by TERM 143
check "and the warning that a scheduler sends" ended_by USR1 "$((128 + $(kill -l USR1)))"
check "and a crash" ended_by ABRT 134

is_gone() { ! kill -0 "$1" 2>/dev/null || [[ $(ps -o stat= -p "$1") == Z* ]]; }
hanging_up() {
    local id
    open_shell && start '(trap "" HUP; exec $FITSCOPE sample:diabetes)' && sees baseline &&
        runs 'model forest' && types ":$long_job" && press Enter && sees "$progress" &&
        id=$(program_id) && terminal kill-session -t test && eventually is_gone "$id"
}
check "a hang-up ends it, even during a job" hanging_up

suspending() {
    open sample:diabetes && press C-z && sees Stopped && [ "$(flag alternate_on)" = 0 ] &&
        resize 100 30 && start fg && sees baseline && types '>' && sees 'set degree=2' &&
        screen | sed -n 30p | grep -q 'q quit' && types q && is_restored 0
}
check "Ctrl-Z suspends it, and it comes back at the new size" suspending

resizing() {
    open sample:diabetes && resize 140 45 && sees 'Residuals.*degree' &&
        resize 60 15 && eventually lacks Parameters && sees Features &&
        press Tab Tab && sees Parameters && resize 3 2 && press Tab Tab &&
        resize 80 24 && sees Features Parameters baseline && quits
}
check "a large screen adds the curve, and a small one shows a pane at a time" resizing

interrupting() {
    open sample:diabetes && runs 'model forest' && types ":$long_job" && press Enter &&
        sees "$progress" && types 'model ridge' && press Enter && sees '1 waiting' &&
        press C-c && sees 'stopped; 1 waiting command dropped' '> forest' &&
        types 'half a line' && sees 'half a line' && press C-c && eventually lacks 'half a line' &&
        press Escape && sees 'Tab pane' && quits
}
check "Ctrl-C stops the job and what waits behind it, or else clears the line" interrupting

keys_during_a_job() {
    open sample:diabetes && runs 'model forest' && types ":$long_job" && press Enter &&
        sees "$progress" && press Escape Space && sees '\[ \] age' 'features -age +expect r2' &&
        shows "$progress" && press C-c && sees 'Tab pane' &&
        types u && sees '\[x\] age' && quits
}
check "a key changes a setting at once during a long job, and the change is kept" keys_during_a_job

undo_during_a_job() {
    open sample:diabetes && runs 'model forest' && types ":$long_job" && press Enter &&
        sees "$progress" && press Escape Space && sees '\[ \] age' &&
        types u && sees '\[x\] age' 'undid: toggle age' && press C-r && sees '\[ \] age' &&
        shows "$progress" && types uu && eventually stopped_for_undo && sees '\[x\] age' && quits
}
# On a slow machine the job may be old enough for a question.
stopped_for_undo() { if shows '\(y/n\)'; then types y; fi; shows '> linear'; }
check "u does not wait for a long job, and stops it only to reach past it" undo_during_a_job

writing_is_not_lost() {
    open sample:diabetes && runs 'model forest' && types ":$long_job; save model kept.fsm" &&
        press Enter Escape u && sees 'Stop it and change' &&
        types n && sees 'Ctrl-C stops' && lacks waiting && types q && sees 'Stop it and quit' &&
        types y && sees 'status 0'
}
check "u and q ask before they stop a job that is to write a file" writing_is_not_lost

prompt_during_a_job() {
    open sample:diabetes && runs 'model forest' && types ":$long_job" && press Enter &&
        sees "$progress" && types runs && press Enter && sees 'runs +waits its turn' &&
        types 'help seal' && press Enter && sees 'Set rows aside' '1 waiting' &&
        types quit && press Enter && sees 'Stop it and quit' && types y && is_restored 0
}
check "help and quit do not wait for a long job, and what does wait says so" prompt_during_a_job

resuming() {
    open sample:penguins && runs 'model tree max_depth=3' && press Space &&
        sees 'features -' && kill -KILL "$(program_id)" && sees 'status 137' &&
        open --resume && sees penguins '> tree' 'max_depth +< 3 >' '\[ \]' && quits
}
check "after kill -9, --resume brings the work back" resuming

piped_data() {
    awk 'BEGIN { print "x,y"; for (i = 0; i < 40; i++) print i "," i * i }' >squares.csv
    open_shell && start 'cat squares.csv | $FITSCOPE -' && sees '40 rows' baseline &&
        types '>' && sees 'expect r2 1' && quits
}
check "data comes from a pipe while keys come from the terminal" piped_data

works_under() {
    open_shell && start "env $1 \$FITSCOPE sample:diabetes" && sees baseline &&
        press Down Space && sees '\[ \] sex' && quits
}
check "an unknown TERM" works_under TERM=no-such-terminal
check "a vt100" works_under TERM=vt100
check "a missing locale" works_under LC_ALL=xx_XX.UTF-8
check "stale LINES and COLUMNS" works_under 'LINES=5 COLUMNS=200'

has_colour() { terminal capture-pane -t test -p -e | grep -qE $'\e\\[([0-9]+;)*3[0-7]m'; }
no_colour() {
    open sample:diabetes && has_colour && quits &&
        start 'NO_COLOR=1 $FITSCOPE sample:diabetes' && sees baseline && ! has_colour && quits
}
check "NO_COLOR is honoured" no_colour

wide_names() {
    printf '面积,a\033[31m,价格\n' >wide.csv
    awk 'BEGIN { for (i = 0; i < 30; i++) print i "," i % 7 "," i }' >>wide.csv
    open_shell && start "env $1 \$FITSCOPE wide.csv" &&
        sees '\[x\] 面积 {9}\+1\.00[│|]' '\[x\] a.\[31m ' && quits
}
check "wide names line up, and control characters stay text" wide_names LANG=C.UTF-8
check "under LANG=C too" wide_names LANG=C

writing_to_the_terminal() {
    printf 'x,k,y\n1,a\033[2Jb,2\n2,c,5\n3,c,6\n' >odd.csv
    open_shell && start '$FITSCOPE odd.csv -e "predict odd.csv out=/dev/stdout"' &&
        sees '^1,a\?\[2Jb,2,' 'status 0' &&
        start '$FITSCOPE odd.csv -e "save model /dev/stdout"' && sees 'not text' 'status 1'
}
check "so they do in a file that is written to the terminal" writing_to_the_terminal

# Voluntary switches count every time that any thread went to sleep, and so every waking.
wakings() { cat "/proc/$1/task/"*/status | awk '/^voluntary/ { sum += $2 } END { print sum }'; }
stays_asleep() {
    local before
    before=$(wakings "$1") && sleep 1 && [ "$(wakings "$1")" = "$before" ]
}
idling() { open sample:diabetes && eventually stays_asleep "$(program_id)" && quits; }
if [ -d /proc/self/task ]; then
    check "an idle screen never wakes" idling
else
    skip "an idle screen never wakes" "there is no /proc"
fi

plain_prompt() {
    open_shell && start "env $1 sample:diabetes" && sees '442 rows' 'Type .help' '^fitscope>' &&
        [ "$(flag alternate_on)" = 0 ] && types rich && press Tab Enter && sees '^set degree=2' &&
        types "model forest; $long_job" && press Enter && sees '^(model )?forest' && press C-c &&
        sees 'stopped|cancel|interrupt' && types kfold && press Enter && sees baseline &&
        press C-d && is_restored 0
}
check "--plain is a prompt with completion and Ctrl-C" plain_prompt '$FITSCOPE --plain'
check "a dumb terminal gets it too" plain_prompt 'TERM=dumb $FITSCOPE'

piped_tabs() {
    printf '\tmodel\ttree\n' | "$FITSCOPE" --plain sample:diabetes >said 2>&1 &&
        grep -qx 'model tree' said && ! grep bootstrap said
}
check "a tab in piped commands completes nothing" piped_tabs

plain_suspending() {
    open_shell && start '$FITSCOPE --plain sample:diabetes' && sees '^fitscope>' &&
        types "model forest; $long_job" && press Enter && sees '^(model )?forest' &&
        press C-z && sees Stopped && start fg && sees '^[^ ]*(FITSCOPE|fitscope) --plain' && press C-c &&
        sees '^fitscope>' && press C-d && sees 'status 0'
}
check "Ctrl-Z suspends the plain prompt in the middle of a job" plain_suspending

finish
