# Files from ubt-chrome and ubt-pprof, as their real consumers decode them. Load it after common.
# The need_ functions skip a test, so call them first, and not in a pipeline.

need_devtools() {
    need_node
}

need_speedscope() {
    need_node
    need chromium
}

need_pprof() {
    need go
}

# devtools FILE... and speedscope FILE...: write FILE.devtools and FILE.speedscope, whose columns
# the scripts describe. Both are slow to start, so give them all the files at once.
devtools() {
    node "$ROOT/tests/node/devtools.js" "$@"
}

speedscope() {
    HOME=$BATS_TEST_TMPDIR node "$ROOT/tests/node/speedscope.js" "$@"
}

# pprof OPTION... FILE: with no network, and no files outside the tests' directory.
pprof() {
    HOME=$BATS_SUITE_TMPDIR GOCACHE=$BATS_SUITE_TMPDIR/go-cache GOPROXY=off GOTOOLCHAIN=local \
        go tool pprof "$@"
}

# pprof_stacks FILE: "STACK COUNT WEIGHT" for each sample, in the order of the file.
pprof_stacks() {
    pprof -raw "$1" | awk '
        /^(Samples:|Locations|Mappings)$/ { section = $1; next }
        section == "Samples:" && $2 ~ /^[0-9]+:$/ { sub(/:/, ""); samples[++count] = $0 }
        section == "Locations" {
            id = $1 + 0
            sub(/^ *[0-9]+: 0x0 M=1 /, "")
            sub(/ :0(:0)? s=0$/, "")
            names[id] = $0
        }
        END {
            for (i = 1; i <= count; i++) {
                for (j = split(samples[i], words); j > 2; j--)
                    printf "%s%s", names[words[j]], (j > 3 ? ";" : " ")
                print words[1], words[2]
            }
        }'
}

# decoded_stacks FILE: "STACK CALLS SELF_NS", sorted, from a file of devtools or speedscope.
# The marks of calls, which speedscope adds to their names, are left out.
decoded_stacks() {
    awk -F '\t' '{ gsub(/ [{]"(repaired|lower_bound)":[^}]*[}]/, "", $3); calls[$3]++; self[$3] += $6 }
        END { for (stack in calls) printf "%s %.0f %.0f\n", stack, calls[stack], self[stack] }' "$1" |
        sort
}

# folded_stacks STREAM: the same lines from ubt-fold.
folded_stacks() {
    awk 'NR == FNR { calls[$1] = $2; next } { self[$1] = $2 }
        END { for (stack in calls) printf "%s %s %.0f\n", stack, calls[stack], self[stack] }' \
        <(ubt-fold -q -f calls "$1") <(ubt-fold -q --unit ns "$1") | sort
}

# "TIME_NS CALLS", from lines of stacks.
sum_stacks() {
    awk '{ calls += $(NF - 1); time += $NF } END { printf "%.0f %.0f\n", time, calls }'
}

# chrome_totals FILE... and pprof_totals FILE...: a line "TIME_NS CALLS" for each trace of calls.
chrome_totals() {
    local file
    devtools "$@" || return
    for file; do
        decoded_stacks <(awk '$1 == "call"' "$file.devtools") | sum_stacks
    done
}

pprof_totals() {
    local file
    for file; do
        pprof_stacks "$file" | sum_stacks || return
    done
}

# The stream of a real boot, after need_corpus.
real_boot() {
    ubt-read "$CORPUS/uboot/arm-thumb/trace.bin" |
        ubt-symbolize -m "$CORPUS/uboot/arm-thumb/System.map"
}
