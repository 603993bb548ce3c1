#!/bin/sh
# Prints C source that gives the static program descriptions of the common terminals, for servers
# that lack them. ncurses reads a "b64:" entry of TERMINFO_DIRS as a description.
set -eu
cat <<'END'
#include <stdlib.h>
__attribute__((constructor)) static void offer_terminals(void)
{
    setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo"
END
for name in xterm xterm-256color screen screen-256color tmux tmux-256color linux vt100 vt220; do
    description=$(infocmp -0 -q -Q2 "$name")
    echo "           \":$description\""
done
echo '           , 0);'
echo '}'
