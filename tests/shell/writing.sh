#!/usr/bin/env bash
# When a file cannot be written, the old one stays whole and the exit status says so.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

prepare='generate friedman n=3000; model tree; fit; describe y; rows 500'
writers=('save model' 'save script' 'export predictions' 'export splits' 'export table' 'export plot')

fresh_folder() { chmod -R u+w . && rm -rf out && mkdir out && echo old >out/file; }
untouched() { [ "$(cat out/file)" = old ] && [ "$(ls -A out)" = file ]; }

# The output goes through a pipe, which the limit does not touch.
without_room() { (ulimit -f 0 && exec "$@"); }

full_disk() {
    fresh_folder &&
        exits 1 'File too large' without_room "$FITSCOPE" -e "$prepare; $1 out/file" && untouched
}

# Root may write anywhere until it gives up that right.
as_mortal=()
if [ "$(id -u)" = 0 ]; then
    as_mortal=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
fi

read_only_folder() {
    fresh_folder && chmod a-w out &&
        exits 1 'Permission denied' "${as_mortal[@]}" "$FITSCOPE" -e "$prepare; $1 out/file" &&
        untouched
}

for writer in "${writers[@]}"; do
    check "$writer on a full disk" full_disk "$writer"
    if "${as_mortal[@]}" true 2>/dev/null; then
        check "$writer in a read-only folder" read_only_folder "$writer"
    else
        skip "$writer in a read-only folder" "root cannot give up its rights here"
    fi
done

check "a full device" exits 1 'No space left' "$FITSCOPE" -e "$prepare; export splits /dev/full"
check "a missing folder" exits 1 'no/file' "$FITSCOPE" -e "$prepare; save script no/file"

closed_pipe() {
    "$FITSCOPE" -e "generate sine n=100000; export splits /dev/stdout; save script after" |
        head -n 3
    [ "${PIPESTATUS[0]}" = 1 ] && [ ! -e after ]
}
check "a closed pipe stops the run" closed_pipe

appended_to_output() {
    echo earlier >log &&
        "$FITSCOPE" sample:diabetes -e 'kfold; export table /dev/stdout; help quit' >>log &&
        [ "$(head -n 1 log)" = earlier ] && sed -n 2p log | grep -q '^metric,train' &&
        ! grep quit log
}
check "/dev/stdout adds to the file behind it" appended_to_output

bytes_written() { awk '$1 == "wchar:" { print $2 }' "/proc/$1/io"; }

killed_in_mid_write() {
    fresh_folder
    "$FITSCOPE" -e "generate sine n=100000; scheme bootstrap 2000; export splits out/file" &
    local writer=$! written
    while written=$(bytes_written $writer) && [ "$written" -lt 1000000 ]; do
        sleep 0.02
    done
    kill -9 $writer
    wait $writer
    [ $? = 137 ] && [ "$(cat out/file)" = old ]
}
if [ -r /proc/self/io ]; then
    check "a kill in mid-write" killed_in_mid_write
else
    skip "a kill in mid-write" "the kernel does not count what a process writes"
fi

input_is_kept() {
    printf 'x,y\n1,2\n2,5\n3,6\n' >data.csv && cp data.csv copy && ln -sf data.csv link.csv &&
        exits 1 'read as data' "$FITSCOPE" data.csv -e "fit; $1" && cmp data.csv copy
}
check "a script never replaces the data" input_is_kept 'save script ./data.csv'
check "nor does a table, through a link" input_is_kept 'export table link.csv'

link_is_kept() {
    ln -sf absent.csv dangling.csv &&
        exits 1 'leads to no file' "$FITSCOPE" data.csv -e 'save script dangling.csv' &&
        [ -L dangling.csv ]
}
check "a link to no file is not replaced" link_is_kept

"$FITSCOPE" data.csv -e 'predict data.csv out=expected.csv' >/dev/null 2>&1
echo 'predict data.csv out=-' >predict.fsc

only_data() {
    "$FITSCOPE" data.csv -e fit "$@" -e fit 2>reports | cmp - expected.csv &&
        [ "$(grep -c 'fitted to 3 rows\|"command": "fit"' reports)" = 2 ] && [ ! -e ./- ]
}
check "out=- leaves standard output to the data" only_data -e 'predict data.csv out=-'
check "so does /dev/stdout, with --json" only_data --json -e 'predict data.csv out=/dev/stdout'
check "in a command file" only_data -f predict.fsc
check "in one that is sourced" only_data -e 'source predict.fsc'
check "in one that is piped" only_data -f <(cat predict.fsc)
check "on standard input" only_data -f - <predict.fsc
# shellcheck disable=SC2016
check "behind a variable" only_data -D TO=- -e 'predict data.csv out=$TO'
check "at a prompt, which has printed there already, it is refused" \
    exits 1 'taken by the reports' "$FITSCOPE" data.csv --plain <predict.fsc

three_ways() {
    "$FITSCOPE" data.csv -e "loo; plot fit; $1 plain$2; $1 packed$2.gz; $1 -" >piped &&
        gzip -dc "packed$2.gz" | cmp - "plain$2" && { [ -n "$2" ] || cmp piped plain; }
}
for writer in "${writers[@]}"; do
    check "$writer gives the same bytes compressed and piped" three_ways "$writer" ''
done
check "the extension before .gz chooses JSON" three_ways 'export table' .json
check "or SVG" three_ways 'export plot' .svg

compressed_predictions() {
    "$FITSCOPE" data.csv -e 'predict data.csv out=p.csv.gz' && gzip -dc p.csv.gz | cmp - expected.csv
}
check "predictions are compressed" compressed_predictions

read_back() {
    "$FITSCOPE" data.csv -e 'loo; save model m.fsm.gz; save script s.fsc.gz' &&
        exits 0 holds "$FITSCOPE" -f s.fsc.gz &&
        "$FITSCOPE" -e 'predict data.csv model=m.fsm.gz out=-' | cmp - expected.csv &&
        head -c -6 m.fsm.gz >cut.gz && exits 1 cut.gz "$FITSCOPE" -e 'predict data.csv model=cut.gz'
}
check "compressed models and scripts are read back" read_back

full_disk_compressed() {
    fresh_folder &&
        exits 1 'File too large' without_room "$FITSCOPE" data.csv -e 'save script out/new.gz' &&
        untouched
}
check "a compressed file that cannot be finished is not left" full_disk_compressed
check "a name that promises another format is refused" exits 1 'writes no .xlsx' \
    "$FITSCOPE" data.csv -e 'predict data.csv out=p.xlsx'

reports_stay() { "$FITSCOPE" -e 'load -; predict data.csv out=/dev/null' <data.csv | grep predicted; }
check "other runs keep their reports on standard output" reports_stay

from_home() {
    mkdir -p elsewhere && cd elsewhere && echo 'save model ~/m.fsm' >../steps.fsc &&
        "$FITSCOPE" -e 'load ~/data.csv; source ~/steps.fsc' \
            -e 'predict "~/data.csv" model=~/m.fsm out=~/p.csv' &&
        cd .. && grep -q prediction p.csv
}
check "a path may start with ~/" from_home

script_is_a_program() {
    mkdir -p bin && ln -sf "$FITSCOPE" bin/fitscope &&
        "$FITSCOPE" data.csv -e 'loo; save script check.fsc' && chmod +x check.fsc &&
        PATH=$PWD/bin:$PATH exits 0 'holds' ./check.fsc && echo 4,20 >>data.csv &&
        PATH=$PWD/bin:$PATH exits 3 'data.csv has changed' ./check.fsc
}
check "a saved script runs, and fails with status 3 on changed data" script_is_a_program

finish
