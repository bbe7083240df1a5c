# shellcheck shell=bash
# Completion for voxeld and its tools. It reads their --help, so it cannot fall behind them.

_voxeld() {
    local program=$1 current=$2 previous=$3 help words typed=() i
    help=$("$program" --help 2>/dev/null) || return
    COMPREPLY=()
    if [[ $previous == --* && $help =~ \ $previous\ [A-Z] ]]; then
        return # an option's value, for which the shell offers files
    elif [[ $current == -* ]]; then
        words=$(grep -oE '^ +--[a-z-]+' <<<"$help")
    else
        for ((i = 1; i < COMP_CWORD; i++)); do
            if [[ ${COMP_WORDS[i]} != --* ]]; then
                typed+=("${COMP_WORDS[i]}")
            elif [[ $help =~ \ ${COMP_WORDS[i]}\ [A-Z] ]]; then
                ((i++))
            fi
        done
        [[ ${typed[0]:-} != help ]] || typed=("${typed[@]:1}")
        [[ ${typed[0]:-} != server ]] || typed=("${typed[@]:1}")
        words=$(sed -nE '/^(Commands:|The commands)/,$s/^  (([a-z-]+( |$))+).*/\1/p' <<<"$help" |
            awk -v typed="${typed[*]}" -v count=${#typed[@]} \
                'count == 0 || index($0, typed " ") == 1 { print $(count + 1) }' | sort -u)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _voxeld voxeld voxelctl voxel-world voxel-bot voxel-view voxel-web
