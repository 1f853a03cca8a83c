# Bash completion for every ubt tool. It asks the tool for its options and their choices, so it is
# never out of date. It works with the bash-completion package or, sourced, without it.

# _ubt_options TOOL: a line for each option, as in "--output FILE" or "-q".
_ubt_options() {
    "$1" --help 2>/dev/null | awk '/^ +(-[^ ], )?--[a-z]/ {
        sub(/^ +/, "")
        sub(/  .*/, "")
        if (sub(/,/, ""))
            print $1, $3 "\n" $2, $3
        else
            print
    }'
}

# _ubt_choices TOOL OPTION: the words that its refusal of a wrong value lists.
_ubt_choices() {
    "$1" "$2" '?' </dev/null 2>&1 >/dev/null |
        sed -nE "/: expected .*, not '\?'/ { s/.*: expected //; s/, not .*//; s/,| or |#[a-z]*/ /g; p; }"
}

# _ubt_offer COMPGEN-ARGUMENT...
_ubt_offer() {
    local word
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done < <(compgen "$@")
}

# _ubt_offer_values TOOL OPTION KIND PREFIX
_ubt_offer_values() {
    case ${1##*/}:$2:$3 in
    *:FILE | *:TRACE | *:MAP | *:CONFIG) compopt -o default ;;
    *:DIR) compopt -o dirnames ;;
    *:FORMAT | *:VIEW | *:KEY | *:UNIT | *:PALETTE | *:COLOR | *:-e:LIST | *:--event:LIST)
        _ubt_offer -W "$(_ubt_choices "$1" "$2")" -- "$4"
        ;;
    *:--call-graph:*) _ubt_offer -W 'fp dwarf' -- "$4" ;;
    *:PROBE)
        compopt -o nospace
        _ubt_offer -W 'kprobe/ kretprobe/ uprobe/ uretprobe/ tracepoint/' -- "$4"
        ;;
    esac
}

# _ubt_value_kind OPTIONS WORD: what kind of value that option takes, if it is one and takes any.
_ubt_value_kind() {
    local name kind
    while read -r name kind; do
        [[ $name != "$2" ]] || printf '%s' "$kind"
    done <<<"$1"
}

# _ubt_first_operand TOOL OPTIONS: its place among the words, or nothing if it is yet to come.
# Only -- ends the options of a tool other than ubt-record.
_ubt_first_operand() {
    local i word
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == -- ]]; then
            echo $((i + 1))
            return
        elif [[ -n $(_ubt_value_kind "$2" "$word") ]]; then
            i=$((i + 1))
            [[ ${COMP_WORDS[i]} != = ]] || i=$((i + 1))
        elif [[ $word == [:=] ]]; then
            i=$((i + 1)) # bash splits a value at these
        elif [[ $word != -* && ${1##*/} == ubt-record ]]; then
            echo "$i"
            return
        fi
    done
}

_ubt() {
    local tool=${1/#\~\//$HOME/} prefix=$2 option=$3 options kind first
    COMPREPLY=()
    options=$(_ubt_options "$tool")
    first=$(_ubt_first_operand "$tool" "$options")
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    kind=$(_ubt_value_kind "$options" "$option")

    if [[ -z $first && -n $kind ]]; then
        _ubt_offer_values "$tool" "$option" "$kind" "$prefix"
    elif [[ -z $first && $prefix == -* ]]; then
        _ubt_offer -W "$(cut -d ' ' -f 1 <<<"$options")" -- "$prefix"
    elif [[ $tool == *ubt-proftool ]]; then
        _ubt_offer -W 'dump-ftrace dump-flamegraph' -- "$prefix"
    elif [[ $tool == *ubt-record && -z $first ]] ||
        [[ ($tool == *ubt-record || $tool == *ubt-bpf) && $first == "$COMP_CWORD" ]]; then
        compopt -o filenames
        _ubt_offer -c -- "$prefix"
    else
        compopt -o default
    fi
}

# A command of ubt, and then what its tool takes.
_ubt_front() {
    local front=${1/#\~\//$HOME/} at=1
    COMPREPLY=()
    [[ $COMP_CWORD == 1 || ${COMP_WORDS[1]} != -* ]] || at=2
    if ((COMP_CWORD > at)); then
        local COMP_WORDS=("${COMP_WORDS[@]:at}") COMP_CWORD=$((COMP_CWORD - at))
        _ubt "$front-${COMP_WORDS[0]}" "$2" "$3"
    elif [[ $2 == -* ]]; then
        _ubt_offer -W '-n --dry-run -h --help --version' -- "$2"
    else
        _ubt_offer -W "$("$front" | awk '/^  [a-z]/ { print $1 } sub(/^For [a-z ]*:/, "")')" -- "$2"
    fi
}

complete -F _ubt_front ubt
complete -F _ubt ubt-{bpf,check,chrome,diff,dump,filter,flame,fold,ftrace,merge,pair,perfetto} \
    ubt-{path,pprof,proftool,read,record,replay,report,sched,summary,symbolize} \
    ubt-{timeline,unwind,view,wall}
