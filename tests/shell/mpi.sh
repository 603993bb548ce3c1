#!/usr/bin/env bash
# fitscope-mpi on this machine, over shared memory and loopback only.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"
program=$FITSCOPE-mpi
if [ ! -x "$program" ] || ! mpirun --version 2>&1 | grep -q 'Open MPI'; then
    skip 'fitscope-mpi' 'it was not built, or Open MPI is missing'
    finish
    exit
fi
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 \
    OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
launch() { timeout 200 mpirun --oversubscribe --bind-to none "$@"; }

cat >study.fsc <<'END'
load sample:diabetes
model forest n_estimators=20
kfold 7 repeats=2
model ridge degree=2
bootstrap 40
scheme kfold 4
curve alpha 0.1..1000:9
compare ridge (tree max_depth=3) knn (boost n_estimators=20)
model tree
tune max_depth=1..4 min_samples_leaf=1,10
load sample:penguins
kfold
auto
predict sample:penguins
END
without_times() { sed -E 's/"seconds":[^,}]*//g'; }
"$FITSCOPE" --json -f study.fsc | without_times >alone.json

same_numbers() {
    launch "$@" --json -f - <study.fsc | without_times >spread.json
    grep -q nested alone.json && cmp alone.json spread.json
}
for ranks in 1 2 3; do
    check "$ranks ranks give one process's numbers" same_numbers -np "$ranks" "$program"
done
check 'and over TCP, one thread each' same_numbers --mca btl self,tcp -np 2 "$program" --threads 1

mkdir first second empty
cp "$TOP_SRCDIR/samples/diabetes.csv" first/table.csv
sed '5s/^24/25/' first/table.csv >second/table.csv
in_folders() {
    launch -np 1 -wdir "$PWD/$1" "$program" -e "$3" : -np 1 -wdir "$PWD/$2" "$program" -e "$3"
}
check 'a rank without the file' exits 1 'rank 1: ' in_folders first empty 'load table.csv; kfold'
check 'a rank with other data' exits 1 'rank 1 read different data' \
    in_folders first second 'load table.csv; kfold'
check 'an error on every rank' exits 1 'no command' launch -np 2 "$program" -e frobnicate
check 'a failed assertion' exits 3 'r2.test' \
    launch -np 2 "$program" sample:diabetes -e 'kfold; assert r2.test > 0.9'
check 'a write that fails on rank 0' exits 1 'rank 0: cannot write' \
    launch -np 2 "$program" sample:diabetes -e 'kfold; export table nowhere/t.csv; kfold'
check 'there is no workbench' exits 2 'has no workbench' launch -np 2 "$program"

only_rank_0_writes() {
    in_folders second empty 'load sample:diabetes; kfold; export table t.csv' &&
        [ -s second/t.csv ] && [ ! -e empty/t.csv ]
}
check 'only rank 0 writes files' only_rank_0_writes

killed_rank_ends_the_job() {
    local study='model forest; kfold 10 repeats=2000; export table killed.csv' status=0
    # shellcheck disable=SC2016 # for the rank's own shell
    launch -np 2 sh -c 'echo $$ >pid.$OMPI_COMM_WORLD_RANK; exec "$@"' sh \
        "$program" sample:diabetes -e "$study" >killed.log 2>&1 &
    local job=$!
    until grep -q 'model forest' killed.log || ! kill -0 "$job"; do sleep 0.05; done
    kill -9 "$(cat pid.1)" || return
    wait "$job" || status=$?
    [ "$status" != 0 ] && [ "$status" != 124 ] && [ ! -e killed.csv ]
}
check 'a killed rank ends the job' killed_rank_ends_the_job

needs_no_mpi() { ! ldd "$FITSCOPE" | grep -i mpi; }
check 'the ordinary program does not link MPI' needs_no_mpi
finish
