#!/usr/bin/env bash
# Past each limit comes a quick refusal that names it, and running out of memory is a message.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"

# capped KILOBYTES COMMAND...: a hang ends with the status 124.
extra=0
capped() {
    local cap=$1
    shift
    [ "$cap" = unlimited ] || cap=$((cap + extra))
    (ulimit -v "$cap" && exec timeout 60 "$@")
}

# A sanitizer maps terabytes of shadow memory, so it cannot start under a cap.
roomy=700000
if ! capped $roomy "$FITSCOPE" --version >/dev/null 2>&1; then
    roomy=unlimited
fi

# The caps are for a program that starts in 70 MB. Newer builds of OpenBLAS take more as they load.
while [ $roomy != unlimited ] && ! capped 70000 "$FITSCOPE" --version >/dev/null 2>&1; do
    extra=$((extra + 5000))
done

refuses() { exits 1 "$1" capped $roomy "$FITSCOPE" -e "$2"; }
accepts() { capped $roomy "$FITSCOPE" -e "$1" >/dev/null; }
repeated() { yes "$2" | head -n "$1" | tr -d '\n'; }

long_field() { printf 'note,y\na,1\n%s,2\nb,3\n' "$(repeated "$1" x)"; }
long_field 1048576 >longest.csv
long_field 1048577 >long.csv
check 'a field of 1 MiB is read' accepts 'load longest.csv'
check 'a longer field is refused' refuses '1 MiB' 'load long.csv'

# runs_on START TEXT CAUSE: a gigabyte or two of TEXT, as gzip members that follow each other.
runs_on() {
    local members
    printf %b "$1" | gzip >long.gz
    repeated 1000000 "$2" | gzip >piece.gz
    mapfile -t members < <(yes piece.gz | head -n 1000)
    cat "${members[@]}" >>long.gz
    refuses "$3" 'load long.gz'
}
check 'so is one larger than memory' runs_on 'a,y\n1,2\n' x '1 MiB'
check 'and a quote that never closes' runs_on 'a,y\n1,2\n"' x 'line 3'
check 'and a header that runs on' runs_on '' a, 'limit'
check 'and a row that runs on' runs_on 'a,y\n1,2\n' 1, 'line 3'

wide() { seq -s, -f 'x%g' "$1" && seq -s, "$1" && seq -s, 2 $(($1 + 1)); }
wide 100000 >widest.csv
wide 100001 >wide.csv
check '100,000 columns are read' accepts 'load widest.csv'
check 'more columns are refused' refuses 100,000 'load wide.csv'
check 'so is deriving one more' refuses 100,000 'load widest.csv; derive z = x1'

check 'too many features are refused' refuses 20,000 'load widest.csv; fit'
for command in fit kfold loo bootstrap 'save model m.fsm' importance; do
    check "$command refuses too many products" refuses 20,000 \
        "load sample:diabetes; set degree=100; $command"
done

check 'too many classes are refused' refuses 1,000 \
    'generate sine n=1001; target y task=classification'
check 'so are too many after the filter is widened' refuses 1,000 \
    'generate sine n=1500; filter x < 1; target y task=classification; filter off; kfold'

nested() { printf '%s%s%s' "$(repeated "$1" "$2")" "$3" "$(repeated "$1" ')')"; }
echo 'source loop.fsc' >loop.fsc
check 'a deep expression is refused' refuses 64 "generate sine; derive z = $(nested 20000 '(' x)"
check 'so is a long run of signs' refuses 64 "generate sine; derive z = $(repeated 20000 -)x"
check 'a deep model is refused' refuses 64 "generate sine; model bagging $(nested 5000 '(bagging ' tree)"
check 'a file that sources itself is refused' refuses 64 'source loop.fsc'

check 'too many candidates are refused' refuses 100,000 \
    'generate sine; model tree; tune max_depth=1..60 min_samples_leaf=1..60 min_samples_split=2..60'
check 'so are too many values' refuses 100,000 \
    'generate sine; model ridge; curve alpha 1..2:1000000000'

if [ $roomy = unlimited ]; then
    skip 'running out of memory' 'this build cannot start under a cap'
    finish
    exit
fi

check 'a table that cannot fit says what it needs' refuses 'needs' 'generate friedman n=100000000'
# The fits would take minutes, which is past the time allowed.
for model in 'forest n_estimators=5000' 'bagging (forest n_estimators=5000)'; do
    check "$model refuses before it fits, if its out-of-bag scores cannot be kept" \
        refuses out-of-bag "generate friedman n=300000; derive k = floor(400 * x1)
            target k task=classification; features x3 x4; model $model; save model m.fsm"
done
for command in fit kfold; do
    check "$command refuses before it fits, if its scores cannot be ranked" \
        refuses 'each row and class' "generate friedman n=300000; derive k = floor(400 * x1)
            target k task=classification; features x3 x4; model svm; $command"
done
rows_for_ever() { { echo a,b,y && yes 1.5,2.5,3.5; } | refuses 'not enough memory' 'load -'; }
check 'rows that never end run out of memory' rows_for_ever
check 'a cap too tight for linear algebra is refused' exits 1 'ulimit -v' \
    capped 170000 "$FITSCOPE" -e 'load sample:diabetes; kfold'

# Linear algebra must not be left waiting for memory that the table has taken.
ends_in_order() {
    local cap status
    for cap in $(seq 200000 25000 450000); do
        status=0
        capped "$cap" "$FITSCOPE" --threads 4 -e "generate friedman n=300000; $1" \
            >/dev/null 2>errors || status=$?
        echo "cap $cap, status $status: $(cat errors)"
        [ $status = 0 ] || { [ $status = 1 ] && grep -q 'not enough memory' errors; } || return 1
    done
}
check 'whatever the cap, a job finishes or says why not' ends_in_order 'model ridge; holdout'

# Each of these is made of a great many small allocations.
survives() {
    local cap status
    for cap in 240000 250000 260000; do
        status=0
        capped $cap "$FITSCOPE" -e "$1" >/dev/null 2>errors || status=$?
        echo "cap $cap, status $status: $(cat errors)"
        [ $status = 1 ] && grep -q 'not enough memory' errors || return 1
    done
}
for commands in 'load widest.csv; describe' 'model ridge; curve alpha 1..2:90000' \
    'learning 0.1..1.0:90000' 'model tree; tune max_depth=1..300 min_samples_leaf=1..300' \
    'model bagging (bagging tree n_estimators=900) n_estimators=900; fit'; do
    check "memory runs out in order: $commands" survives "generate sine n=30; $commands"
done

carries_on() {
    printf '%s\n' 'load sample:diabetes' 'model ridge alpha=7' kfold \
        'generate friedman n=100000000' kfold |
        capped $roomy "$FITSCOPE" --plain >output 2>&1
    cat output
    grep -q 'not enough memory' output && [ "$(grep '^r2 ' output | uniq -c | awk '{print $1}')" = 2 ]
}
check 'the workspace is intact afterwards' carries_on

# The lower caps leave one thread little room, and the higher ones two.
{ seq -s, -f 'x%g' 15000 && for row in $(seq 30); do seq -s, "$row" "$row" $((15000 * row)); done; } >broad.csv
small_commands_follow() {
    local cap
    for cap in 420000 425000 440000 580000 590000 600000; do
        printf '%s\n' 'load broad.csv' 'model ridge' 'bootstrap 10' 'generate sine n=77' kfold |
            capped $cap "$FITSCOPE" --plain --threads 2 >output 2>&1
        echo "cap $cap: $(tail -n 3 output)"
        grep -q 'on 77 rows' output || return 1
    done
}
check 'small commands work after one that took all there was' small_commands_follow

finish
