#!/usr/bin/env bash
# The man pages are well formed, and their examples run.
# shellcheck source=tests/support/tap.sh
. "$TOP_SRCDIR/tests/support/tap.sh"
PATH=${FITSCOPE%/*}:$PATH

# References to our own pages cannot be followed until they are installed.
lints() { ! mandoc -Tlint "$1" | grep -v 'referenced manual not found'; }
for page in "$TOP_SRCDIR"/man/*.[17] "${FITSCOPE%/*}"/man/*.7; do
    if command -v mandoc >/dev/null; then
        check "${page##*/} is clean" lints "$page"
    else
        skip "${page##*/} is clean" 'mandoc is missing'
    fi
done

# examples SECTION: the text of the examples in that section of fitscope(1).
examples() {
    awk -v wanted=".SH $1" '/^\.SH/ { inside = $0 == wanted } /^\.EE/ { shown = 0 }
        inside && shown; /^\.EX/ { shown = 1 }' "$TOP_SRCDIR/man/fitscope.1" | sed 's/\\-/-/g'
}

tutorial_runs() {
    examples TUTORIAL | fitscope -f - && [ "$(wc -l <predictions.csv)" = 443 ] &&
        fitscope -f diabetes.fsc
}
check 'the tutorial runs, and so does the script that it saves' tutorial_runs

command_file_runs() {
    examples 'COMMAND FILES' >nightly.fsc && chmod +x nightly.fsc &&
        ./nightly.fsc -D DATA=sample:diabetes | grep 'kfold 10'
}
check 'the command file runs' command_file_runs

readme_runs() {
    grep '^fitscope .* -[ef] ' "$TOP_SRCDIR/README.md" >readme.sh && bash -e readme.sh
}
check "the README's examples run" readme_runs

options_are_documented() {
    local option
    for option in $(fitscope --help | grep -o -- '--[a-z]*'); do
        grep -qF -- "${option//-/\\-}" "$TOP_SRCDIR/man/fitscope.1" || return
    done
}
check 'every option is in the manual' options_are_documented
finish
