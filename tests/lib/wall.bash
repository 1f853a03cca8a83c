# For the suites that record tests/workloads/planted.c with ubt-record --wall.

# build_planted FILE [OPTION...]: optimised, and without frame pointers.
build_planted() {
    "${CC:-cc}" -O2 -fomit-frame-pointer -pthread -Wl,--build-id "${@:2}" -o "$1" \
        "$ROOT/tests/workloads/planted.c"
}

# milliseconds RE: the weight of the lines of the file `folded` that match, given in nanoseconds.
milliseconds() {
    echo $(($({ grep -E "$1" folded || true; } | total) / 1000000))
}

# weighs RE LEAST [MOST]: in milliseconds. A busy machine makes any wait longer, so the most is
# for what must not be there.
weighs() {
    local weight
    weight=$(milliseconds "$1")
    ((weight >= $2 && weight <= ${3:-weight})) && return
    echo "$1 weighs $weight ms, and not from $2 to ${3:-any}, in:" >&2
    awk '$NF > 10000000' folded >&2
    return 1
}

# adds_up RECORDING WALL [perf]: the samples of each thread that exits weigh as much as the time from
# its fork, or the command's exec, to its exit, and to its last switch if there is one after that.
# perf begins to record inside the exec, before its record, so there the first event is the start.
adds_up() {
    # shellcheck disable=SC2016 # an awk program
    awk -F '\t' -v recorder="${3:-}" '
        function field(key, i) {
            for (i = 8; i <= NF; i++)
                if (index($i, key "=") == 1)
                    return substr($i, length(key) + 2)
        }
        $7 == "wall" { weight[$4] += field("weight") }
        recorder == "perf" && NR == FNR && !($4 in born) { born[$4] = $1 }
        $7 == "sched:sched_process_fork" { born[field("child_pid")] = $1 }
        $7 == "sched:sched_process_exec" && !($4 in born) { born[$4] = $1 }
        $7 == "sched:sched_process_exit" { died[$4] = $1 }
        $7 == "sched:sched_switch" && field("prev_pid") in died { died[field("prev_pid")] = $1 }
        END {
            for (tid in weight)
                if (tid in died && ++checked && weight[tid] != died[tid] - born[tid])
                    printf "%s lived %.0f ns, and weighs %.0f\n", tid, died[tid] - born[tid], weight[tid]
            print (checked ? "done" : "no thread exits")
        }' <(ubt-dump -q "$1") <(ubt-dump -q "$2") | gives 'done'
}
