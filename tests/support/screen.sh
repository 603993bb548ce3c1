# shellcheck shell=bash
# Sourced after tap.sh by the tests that drive fitscope in a real terminal: a tmux of their own.
# They wait for what they expect to see, never for a fixed time.

export LANG=C.UTF-8
unset LC_ALL NO_COLOR INPUTRC TMUX
patience=${FITSCOPE_TEST_PATIENCE:-30}

# shellcheck disable=SC2154 # tap.sh sets scratch
terminal() { tmux -u -S "$scratch/tmux" -f /dev/null "$@"; }
clean_up() { terminal kill-server 2>/dev/null; }

if ! command -v tmux >/dev/null; then
    echo "1..0 # SKIP tmux is not installed"
    exit 0
fi
terminal new-session -d -s keeper cat

# open_shell [COLUMNS LINES]: a new terminal, with a shell in it.
open_shell() {
    terminal kill-session -t test 2>/dev/null
    terminal new-session -d -s test -x "${1:-80}" -y "${2:-24}" -c "$PWD" \
        env PS1='shell> ' HISTFILE=/dev/null bash --norc --noprofile
    terminal set-option -t test status off
    resize "${1:-80}" "${2:-24}"
    sees 'shell>'
}

# start COMMAND_LINE: runs it in that shell, where $FITSCOPE is the program.
start() {
    types "clear; $1; echo \"status \$?\"" && press Enter
}

# open ARGUMENTS [COLUMNS LINES]: the workbench, once it shows scores.
open() {
    open_shell "${2:-80}" "${3:-24}" && start "\$FITSCOPE $1" && sees baseline
}

resize() { terminal resize-window -t test -x "$1" -y "$2"; }
press() { terminal send-keys -t test "$@"; }
types() { terminal send-keys -t test -l -- "${1/%;/\\;}"; }
screen() { terminal capture-pane -t test -p; }
flag() { terminal display-message -t test -p "#{$1}"; }
program_id() { pgrep -P "$(flag pane_pid)" fitscope; }

# runs COMMAND: from the panes, through the prompt, and back.
runs() { types ":$1" && press Enter Escape && sees 'Tab pane'; }

paste() {
    terminal set-buffer -- "$1" && terminal paste-buffer -p -t test
}

# eventually COMMAND...: retries until it succeeds; shows the screen if it never does.
eventually() {
    local deadline=$((SECONDS + patience))
    until "$@"; do
        if ((SECONDS >= deadline)); then
            echo "never true: $*"
            screen
            return 1
        fi
        sleep 0.02
    done
}

shows() { screen | grep -qE -- "$1"; }
lacks() { ! shows "$1"; }

# sees PATTERN...
sees() {
    local pattern
    for pattern; do
        eventually shows "$pattern" || return 1
    done
}

# The shell is back, on its own screen, with its cursor and modes.
is_restored() {
    sees "status $1" && [ "$(flag alternate_on)$(flag cursor_flag)" = 01 ] &&
        start 'stty -a' && sees ' icanon' ' echo ' ' isig|^isig' ' ixon'
}

# Under the sanitizers, this also shows that nothing leaked.
quits() { types q && sees 'status 0'; }
