#!/usr/bin/env bash
# usage: tests/install.sh BUILD_FOLDER
# Installs from the tarball and from a clone, as someone without root would, and runs a sample from
# each; then runs the static program with nothing else around it. Too slow for `make check`.
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

give_up() {
    cat "$work/log"
    exit 1
}

runs_sample() { "$@" sample:diabetes -e 'model ridge; kfold; assert r2.test > 0.4' >/dev/null; }

install_and_run() {
    local source=$1 prefix=$2/.local
    (cd "$source" && ./configure --quiet --prefix="$prefix" CFLAGS=-O0 &&
        make -s -j "$(nproc)" install) >"$work/log" 2>&1 || give_up
    rm -rf "$source"
    (cd / && runs_sample "$prefix/bin/fitscope")
    "$prefix/bin/fitscope" "$prefix/share/fitscope/penguins.csv" -e kfold >/dev/null 2>&1
    test -s "$prefix/share/man/man1/fitscope.1"
    test -s "$prefix/share/man/man7/fitscope-commands.7"
    test -s "$prefix/share/bash-completion/completions/fitscope"
}

make -s -C "$build" dist static >"$work/log" 2>&1 || give_up
tar -C "$work" -xzf "$build"/fitscope-*.tar.gz
install_and_run "$work"/fitscope-* "$work/from-tarball"
echo "installed from the tarball"

git clone --quiet "file://$top" "$work/clone"
autoreconf --install "$work/clone" 2>/dev/null
install_and_run "$work/clone" "$work/from-clone"
echo "installed from a clone"

mkdir "$work/empty"
cp "$build/fitscope-static" "$work/empty/fitscope"
as_root=()
[ "$(id -u)" = 0 ] || as_root=(unshare --map-root-user)
PATH=$PATH:/usr/sbin # where Debian keeps chroot
runs_sample "${as_root[@]}" chroot "$work/empty" /fitscope
echo "the static program ran in an empty folder"
