# Bash completion for hbase-presplit. It reads the verbs, flags and choices from --help.
# shellcheck shell=bash

_hbase_presplit() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword split
    _init_completion -s || return
    local program=${words[0]/#\~\//$HOME/} verbs verb word offers

    verbs=$("$program" --help 2>/dev/null | sed -n '/^Verbs:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    for word in "${words[@]:1:cword-1}"; do
        if [[ -n $word && $'\n'$verbs$'\n' == *$'\n'"$word"$'\n'* ]]; then
            verb=$word
            break
        fi
    done
    if [[ -z ${verb-} ]]; then
        [[ $cur == -* ]] && offers="--help --version" || offers=$verbs
        mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$cur")
        return
    fi

    local help line flags='' operands
    local flag_line='^  (-., )?(--[a-z-]+)( ([^ ]+))? +(.*)'
    help=$("$program" "$verb" --help 2>/dev/null)
    operands=${help%%$'\n'*}
    while IFS= read -r line; do
        [[ $line =~ $flag_line ]] || continue
        flags+=" ${BASH_REMATCH[2]}"
        [[ $prev == "${BASH_REMATCH[2]}" && -n ${BASH_REMATCH[4]} ]] || continue
        case ${BASH_REMATCH[4]} in
        FILE | PATH) _filedir ;;
        FORMAT | KIND | LEVEL | WHAT | WHEN)
            offers=${BASH_REMATCH[5]#at least }
            offers=${offers/ or / }
            mapfile -t COMPREPLY < <(compgen -W "${offers//,/}" -- "$cur")
            ;;
        esac
        return
    done <<<"$help"

    if [[ $cur == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$cur")
    elif [[ $operands == *SPEC* ]]; then
        _filedir
    fi
}

complete -F _hbase_presplit hbase-presplit
