# shellcheck shell=bash
# Completion for sonde, which answers for itself through `sonde __complete`. Needs bash-completion.

# Completes the command line that starts at word $1, counted as in `words`.
_sonde_program() {
    local before='' joined='' offset=0
    printf -v before %s "${words[@]:0:$1}"
    # COMP_WORDS is also split at '=' and ':'.
    while ((${#joined} < ${#before} && offset < COMP_CWORD)); do
        joined+=${COMP_WORDS[offset++]}
    done
    _command_offset "$offset"
}

_sonde() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword
    _init_completion -n =: || return

    local word typed=() answer=() kind number
    for word in "${words[@]:0:cword}" "$cur"; do
        word=${word/#\~\//$HOME/}
        typed+=("${word//[\\\'\"]/}")
    done
    mapfile -t answer < <("${typed[0]}" __complete "${typed[@]:1}" 2>/dev/null)
    read -r kind number <<<"${answer[0]-words 0}"
    if [[ $kind == program ]]; then
        _sonde_program $((number + 1))
        return
    fi

    # readline replaces only what follows an open quote, or else the last '=' or ':'.
    local whole=${typed[cword]} kept='' quote=${cur//[^\'\"]/} line
    local breaks=${COMP_WORDBREAKS//[^=:]/}
    [[ $quote || ! $breaks ]] || kept=${whole%"${whole##*["$breaks"]}"}
    cur=${cur:number}
    case $kind in
    files) _filedir ;;
    results) _filedir sonde ;;
    folders) _filedir -d ;;
    esac
    # readline itself quotes them, once there are files among them.
    ((${#COMPREPLY[@]} == 0)) || quote=files
    for line in "${answer[@]:1}"; do
        word=${whole:0:number}${line%%$'\t'*}
        word=${word:${#kept}}
        [[ $quote || $word != *[^[:alnum:]_,.:/@+=-]* ]] || printf -v word %q "$word"
        COMPREPLY+=("$word")
    done
}

complete -F _sonde sonde
