#!/bin/bash
# The prompt is real readline, inside the panes.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"
# shellcheck source=tests/support/screen.sh
. "$TOP_SRCDIR/tests/support/screen.sh"

awk 'BEGIN { print "Lot Area,Lot Shape,age,price"
             for (i = 0; i < 30; i++) print i "," i % 4 "," i % 7 "," 2 * i + i % 3 }' >homes.csv

line_is() { sees "^fitscope> ?$1 *\$"; }

completing() {
    open homes.csv && types :feat && press Tab && types -lo && press Tab &&
        line_is 'features -"Lot' && sees 'Lot Area.*Lot Shape' &&
        types S && press Tab && line_is 'features -"Lot Shape"' && press Enter &&
        sees '\[ \] Lot Shape' && types 'model rid' && press Tab && types sca && press Tab &&
        types m && press Tab && line_is 'model ridge scale=minmax' &&
        press C-u && types 'load ho' && press Tab && line_is 'load homes.csv' &&
        press Escape && sees 'Tab pane' && quits
}
check "Tab completes commands, columns, models, parameters, values and paths" completing

editing() {
    open homes.csv && types ':xmodel tre' && press Home DC End F5 e M-b && types 'x ' &&
        line_is 'model x tree' && press Escape && sees 'Tab pane' && quits
}
check "Home, End, Delete and Alt keys edit, and other keys type nothing" editing

remembering() {
    open homes.csv && runs 'model tree max_depth=2' && runs 'kfold 3' && quits &&
        [ "$(stat -c %a "$XDG_STATE_HOME/fitscope/history")" = 600 ] &&
        open homes.csv && press : Up && line_is 'kfold 3' &&
        press C-u C-r && types depth && sees 'reverse-i-search.*model tree' &&
        press Escape && line_is 'model tree max_depth=2' && press Enter && sees '> tree' &&
        press C-r k C-c && line_is '' && press a Up C-c Up Down b && line_is b && press C-u &&
        press Escape && sees 'Tab pane' && quits
}
check "history is private, outlives the run, and can be searched" remembering

counting() {
    open homes.csv && types :x && press M-7 && sees 'arg: 7' && press C-c && line_is '' &&
        types 'model tree' && press M-7 Enter && sees '> tree' && press C-r C-c Escape &&
        sees 'Tab pane' && quits
}
check "Ctrl-C and Enter end a count" counting

whole_search() {
    open homes.csv && runs 'model tree' && runs 'model knn' && press : Up M-p &&
        sees 'Tab pane' 'plot residuals' && press : C-u Escape && sees 'Tab pane' && quits
}
check "Alt-p is Esc and then p, not the search that can crash readline" whole_search

vi_mode() {
    echo 'set editing-mode vi' >"$HOME/.inputrc"
    open homes.csv && rm "$HOME/.inputrc" && types ':model lasso' && press Escape &&
        types 'bcwridge' && line_is 'model ridge' && press Enter && sees '> ridge' &&
        press Escape Escape && sees 'Tab pane' && quits
}
check "inputrc can turn on vi mode" vi_mode

macro() {
    printf '%s\n' '"\C-t": "model tree\nset max_depth=2\n"' >"$HOME/.inputrc"
    open homes.csv && rm "$HOME/.inputrc" && press : C-t && sees 'max_depth +< 2 >' &&
        press Escape && sees 'Tab pane' && quits
}
check "every line of an inputrc macro runs" macro

pasting() {
    open homes.csv && paste $'quit\n' && sees 'pasted text was ignored' && press : &&
        paste $'model tree # a comment\nset max_depth=2\n' &&
        line_is 'model tree; set max_depth=2' && shows '> linear' && press Enter &&
        sees 'max_depth +< 2 >' && press Escape && sees 'Tab pane' && quits
}
check "pasted lines never run by themselves" pasting

overwriting() {
    echo precious >kept.fsc
    open homes.csv && types ':save script kept.fsc' && press Enter && sees 'kept.fsc.*\(y/n\)' &&
        types n && line_is '' && [ "$(cat kept.fsc)" = precious ] &&
        press Up Enter && sees '\(y/n\)' && types y && eventually grep -q homes.csv kept.fsc &&
        press Escape && sees 'q quit' && quits
}
check "overwriting a file asks first" overwriting

habits() {
    open homes.csv && types ':?' && press Enter && sees '> help' && types q && press Enter &&
        is_restored 0
}
check "? and q mean at the prompt what they mean in the panes" habits

binding() {
    mkdir -p "$XDG_CONFIG_HOME/fitscope"
    echo 'bind F5 "model tree; view model"' >"$XDG_CONFIG_HOME/fitscope/init.fsc"
    open homes.csv && press F5 && sees '> tree' '\[Model\]' && types '?' && sees 'F5 .*model tree' &&
        quits
}
check "init.fsc can bind a key, and the help lists it" binding

# In Turkish, the lower case of I is not i.
reads_as_a_script_does() {
    awk 'BEGIN { print "ID,x,y"; for (i = 9; i < 60; i++) print 3 * i "," i % 7 "," i % 5 }' >ids.csv
    open_shell && start "LOCPATH=. LC_ALL=tr_TR.UTF-8 \$FITSCOPE --plain" && sees 'fitscope>' &&
        types 'load ids.csv' && press Enter && sees 'ID .identifier'
}
if localedef -i tr_TR -f UTF-8 ./tr_TR.UTF-8 2>/dev/null; then
    check "the locale does not change how a file is read" reads_as_a_script_does
else
    skip "the locale does not change how a file is read" "localedef cannot make tr_TR"
fi

finish
