# What the suites on systemd's units share.

# show_text [LINE...]: from those lines, or standard input; see generators/systemctl-show.awk.
show_text() {
    if [ $# -gt 0 ]; then printf '%s\n' "$@"; else cat; fi |
        awk -f "$ROOT/tests/generators/systemctl-show.awk"
}

# units [LINE...]: the same as a stream.
units() {
    show_text "$@" | ubt-read
}

# steps THREAD [FILE]: for each call on threads of that name, its name, start and length in ms, and
# its outcome. Callees come first, and threads are in the order of their calls' ends.
steps() {
    ubt-dump -q "${@:2}" | awk -F '\t' -v thread="$1" '$5 == thread && $6 == "exit" {
        duration = substr($9, 13)
        row = $7 " " ($1 - duration) / 1e6 " " duration / 1e6
        for (i = 10; i <= NF; i++) row = row " " $i
        print $1 "\t" row
    }' | sort -s -n -k 1,1 | cut -f 2
}
