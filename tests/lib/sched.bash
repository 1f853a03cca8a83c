# For the suites of ubt-sched.
# shellcheck disable=SC2016 # awk programs

# columns KEY,... [OPTION...]: those columns of each row, joined by blanks. Warnings go to err.
columns() {
    ubt-sched --tsv "${@:2}" 2>err | awk -F '\t' -v keys="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(keys, key, ","); next }
        { for (i = 1; i <= count; i++) printf "%s%s", $at[key[i]], i < count ? " " : "\n" }'
}

totals() {
    columns comm,run_ns,waits,wait_ns --sort name "$@"
}

# warned PART...: err has one line for each part.
warned() {
    same "$(grep -vc ':   ' err) warnings" "$# warnings" || ! cat err >&2
    for part; do
        contains "$(cat err)" "$part"
    done
}
