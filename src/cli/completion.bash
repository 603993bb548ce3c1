# shellcheck shell=bash
# Completion for fitscope and fitscope-mpi. The program itself supplies its options and samples.

_fitscope() {
    local line=${COMP_LINE:0:COMP_POINT} previous=$3 words=
    local current=${line##* }
    COMPREPLY=()
    case $previous in
    -e | --execute) words=$(fitscope -e help | sed -n '/^Topics/q; s/^  \([a-z]*\) .*/\1/p') ;;
    -t | --target | -D | --define | --threads | --seed)
        compopt +o default 2>/dev/null
        return
        ;;
    *)
        case $current in
        -*) words=$(fitscope --help | grep -o -- '--[a-z]*') ;;
        sample:*) words=$(fitscope -e 'help samples' | grep -o 'sample:[a-z-]*') ;;
        esac
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    # Bash starts a new word after a colon.
    [[ $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#*:}")
}

complete -o default -F _fitscope fitscope fitscope-mpi
