#!/usr/bin/env bash
# Tables from pipes and gzip, and inputs that would never end.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

awk 'BEGIN { print "code,x,y"; for (i = 0; i < 30000; i++) printf "00%d,%d,%d\n", i % 3, i, 2 * i }' >t.csv
gzip -k t.csv
run() { timeout 60 "$FITSCOPE" -e "$1"; }
piped() { eval "$1" | run "$2"; }

check 'a gzipped file' exits 0 '30,000 rows' run 'load t.csv.gz'
check 'gzip on standard input' exits 0 '30,000 rows' piped 'cat t.csv.gz' 'load -'
check 'a pipe by name' exits 0 '30,000 rows' piped 'cat t.csv' 'load /dev/stdin'
check 'piped cells keep their spelling' exits 0 '002' piped 'cat t.csv' 'load -; type code category; rows 3'
check 'gzip members with rows between them' exits 1 'plain text follows' \
    piped 'cat t.csv.gz t.csv; gzip </dev/null' 'load -'
check 'UTF-16' exits 0 '30,000 rows' piped 'iconv -t utf-16 t.csv' 'load - encoding=utf-16'
check 'UTF-16 is not guessed' exits 1 'encoding=' piped 'iconv -t utf-16 t.csv' 'load -'
check 'rows after the gzip data' exits 1 'plain text follows' piped 'cat t.csv.gz t.csv' 'load -'
check 'an endless line' exits 1 '1 MiB' piped "yes | tr -d '\n'" 'load -'
check 'an endless line after rows' exits 1 'line 30002' piped "cat t.csv; yes | tr -d '\n'" 'load -'
check 'gzip that is cut short' exits 1 'cut short' piped 'head -c 90000 t.csv.gz' 'load -'
check 'a folder' exits 1 'is a folder' run 'load .'
check 'a missing file' exits 1 "cannot open 'none.csv'" run 'load none.csv'
check 'endless NULs' exits 1 'NUL' run 'load /dev/zero'
check "a database's rule under the names" exits 0 '2 rows' piped "printf 'x,y\n---,----\n1,a\n2,b\n'" 'load -'
check 'a Markdown table' exits 0 'line 2, which underlines' piped "printf '|x|y|\n|--:|:--|\n|1|a|\n|2|b|\n'" 'load -'
check 'loading again says that the seal is gone' exits 0 'no rows are sealed now' run 'load t.csv; seal; load t.csv na=0'

run 'load t.csv; features x; save model m.fsm' >/dev/null
check 'predict streams from a pipe' exits 0 'for 30,000 rows' piped 'cat t.csv.gz' 'predict - model=m.fsm'
check 'an endless field' exits 1 '1 MiB' piped "cat t.csv; yes | tr -d '\n'" 'predict - model=m.fsm'
check 'an endless quotation' exits 1 'line 30002' piped "cat t.csv; echo '\"'; yes" 'predict - model=m.fsm'
check 'an endless row' exits 1 '100,000 columns' piped "cat t.csv; yes | tr '\n' ," 'predict - model=m.fsm'
check 'rows after gzip data in a pipe' exits 1 'plain text follows' \
    piped 'cat t.csv.gz; echo 1,2,3' 'predict - model=m.fsm'

rows_after_much_gzip() {
    local pieces
    yes "$(printf '%0200d' 0),1,2" | head -n 10000 | gzip >piece.gz
    mapfile -t pieces < <(yes piece.gz | head -n 90)
    cat t.csv.gz "${pieces[@]}" t.csv >mixed.gz
    exits 1 'plain text follows' run 'predict mixed.gz model=m.fsm'
}
check 'rows after much gzip data' rows_after_much_gzip

# 200 million such lines in a megabyte or two, under a cap where the build can start under one.
expands() {
    local pieces
    yes "$1" | head -n 2000000 | gzip >piece.gz
    mapfile -t pieces < <(yes piece.gz | head -n 100)
    cat t.csv.gz "${pieces[@]}" >vast.gz
    (ulimit -v 900000 && exits 1 "$2" run 'load vast.gz')
}
if (ulimit -v 900000 && "$FITSCOPE" --version) >/dev/null 2>&1; then
    check 'rows that expand past memory' expands '1,2,3' 'not enough memory'
    check 'blank lines that do' expands '' 'blank lines'
else
    skip 'files that expand past memory' 'this build cannot start under a cap'
fi

# Once more than a pipe holds has been written, the reader is surely at work. The pipe stays open.
stops_on_a_stalled_pipe() {
    local job status=0
    rm -f stalled && mkfifo stalled
    timeout -s KILL 60 "$FITSCOPE" -e "$1" &
    job=$!
    exec 3>stalled
    cat t.csv >&3
    kill -INT "$job"
    wait "$job" || status=$?
    exec 3>&-
    [ "$status" = 130 ]
}
check 'load stops on a stalled pipe' stops_on_a_stalled_pipe 'load stalled'
check 'so does predict' stops_on_a_stalled_pipe 'predict stalled model=m.fsm'

old_output_survives() {
    echo old >out.csv
    exits 1 'line 30002' piped 'cat t.csv; echo 1,2' 'predict - model=m.fsm out=out.csv' &&
        [ "$(cat out.csv*)" = old ]
}
check 'a late error leaves the old output whole' old_output_survives
finish
