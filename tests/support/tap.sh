# shellcheck shell=bash
# Sourced by each shell test. It runs in a scratch folder of its own, with $FITSCOPE the program
# and $TOP_SRCDIR the source tree, calls `check` for each case, and ends with `finish`.
set -u
scratch=$(mktemp -d)
cd "$scratch" || exit 1
export HOME=$scratch XDG_STATE_HOME=$scratch/state XDG_CONFIG_HOME=$scratch/config
cases=0

# Neither a #! line nor the commands typed into a terminal can take a path with blanks.
if [[ $FITSCOPE == *[[:blank:]]* ]]; then
    ln -s "${FITSCOPE%/*}" .build
    FITSCOPE=$scratch/.build/${FITSCOPE##*/}
fi

# A test that starts something redefines this.
clean_up() { :; }
trap 'clean_up; cd /; chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

# check DESCRIPTION COMMAND...: passes if the command does; shows its output if not.
check() {
    local description=$1
    shift
    cases=$((cases + 1))
    if "$@" >"$scratch/.output" 2>&1; then
        echo "ok $cases - $description"
    else
        echo "not ok $cases - $description"
        sed 's/^/# /' "$scratch/.output"
    fi
}

# skip DESCRIPTION REASON
skip() {
    cases=$((cases + 1))
    echo "ok $cases - $1 # SKIP $2"
}

# exits STATUS TEXT COMMAND...: the command ends with that status, and prints that text somewhere.
exits() {
    local wanted=$1 text=$2 output status=0
    shift 2
    output=$("$@" 2>&1) || status=$?
    printf '%s\nstatus %s\n' "$output" "$status"
    [ "$status" = "$wanted" ] && [[ $output == *"$text"* ]]
}

finish() { echo "1..$cases"; }
