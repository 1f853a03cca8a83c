# For the suites of ubt-path.
# shellcheck disable=SC2016 # awk programs

# The path as folded stacks, in nanoseconds. Warnings go to err.
path() {
    ubt-path "$@" 2>err | ubt-fold -q --unit ns | LC_ALL=C sort
}

# Reads a path, and prints START END STACK for each stretch of one state.
stretches() {
    ubt-dump -q | awk -F '\t' '
        $6 == "enter" { stack[++depth] = (depth > 1 ? stack[depth - 1] ";" : "") $7; start = $1 }
        $6 == "exit" { if ($7 ~ /^\[/) print start, $1, stack[depth]; depth-- }'
}

# script LINE...: a stream from lines of TIME TID and one of the following, or of mkstream's words.
# Each task has its own CPU, and is called as its tid is in $NAMES.
#   in | out R|S|D|Z|X | wakes TID | woken hard|soft | forks TID | execs FILE | exits | joins CGROUP
script() {
    printf '%s\n' "$@" | awk -v names="$NAMES" '
        function at(tid, context) {
            printf "%sns cpu %d thread - %d %s context %s event ", $1, $2, tid, name[tid], context
        }
        function change(from, state, to) {
            at(from, "task")
            printf "sched:sched_switch - prev_comm=%s,prev_pid=%d,prev_state=%d,next_comm=%s,next_pid=%d\n",
                name[from], from, state, name[to], to
        }
        BEGIN { split(names, name); name[0] = "idle"; split("R 0 S 1 D 2 X 16 Z 32", list)
                for (i = 1; i < 10; i += 2) code[list[i]] = list[i + 1] }
        $3 == "in" { change(0, 0, $2); next }
        $3 == "out" { change($2, code[$4], 0); next }
        $3 == "wakes" { at($2, "task"); print "sched:sched_waking - pid=" $4; next }
        $3 == "woken" { at(0, $4); print "sched:sched_waking - pid=" $2; next }
        $3 == "forks" { at($2, "task"); print "sched:sched_process_fork - child_pid=" $4; next }
        $3 == "execs" { at($2, "task"); print "sched:sched_process_exec - filename=" $4; next }
        $3 == "exits" { at($2, "task"); print "sched:sched_process_exit - pid=" $2; next }
        $3 == "joins" { at($2, "task"); print "cgroup_attach_task - pid=" $2 ",dst_path=" $4; next }
        { print }' | mkstream
}

# near MILLISECONDS TOLERANCE RE: the folded stacks that match add up to that.
near() {
    awk -v wanted="$1" -v tolerance="$2" -v pattern="$3" '$0 ~ pattern { sum += $NF / 1e6 }
        END { if (sum < wanted - tolerance || sum > wanted + tolerance) {
            print pattern ": " sum " ms, not " wanted; exit 1 } }' folded
}
