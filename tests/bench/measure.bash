# What the benchmarks share. They run in BUILD/bench, where their inputs are kept between runs.

# seconds RUNS COMMAND [HYPERFINE OPTION...]: the median wall time. ./out is removed before each run.
seconds() {
    hyperfine --style none --warmup 1 --runs "$1" --prepare 'rm -f out' --export-csv times.csv \
        --command-name timed "${@:3}" "$2" >/dev/null 2>hyperfine.log || {
        cat hyperfine.log >&2
        return 1
    }
    awk -F , 'NR == 2 { printf "%.4f\n", $4 }' times.csv
}

# ratio A B
ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f\n", a / b }'
}

# figure WHAT VALUE UNIT [at-least|at-most GOAL]
figure() {
    awk -v what="$1" -v value="$2" -v unit="$3" -v sense="${4:-}" -v goal="${5:-}" 'BEGIN {
        met = sense == "at-least" ? value + 0 >= goal + 0 : value + 0 <= goal + 0
        sub(/-/, " ", sense)
        printf "%-58s %9s %-6s", what, value, unit
        print sense == "" ? "" : " " sense " " goal (met ? "" : "  MISSED")
    }'
}

# peak STAGE...: the greatest resident size, in MiB, of any stage of that pipeline.
peak() {
    local pipeline='' stage
    rm -f peaks.txt
    for stage; do
        pipeline+="${pipeline:+ | }/usr/bin/time -a -o peaks.txt -f %M $stage"
    done
    bash -o pipefail -c "$pipeline" >/dev/null
    awk '$1 > most { most = $1 } END { printf "%.1f\n", most / 1024 }' peaks.txt
}

# Leaves bench.bin and System.map here, or ends the benchmark, saying why.
need_uboot_trace() {
    if [ ! -f "$CORPUS/uboot/sandbox/bench.bin.xz" ]; then
        echo "skipped: no uboot/sandbox/bench.bin.xz in the corpus; set UBT_CORPUS"
        exit 0
    fi
    if [ ! -f bench.bin ]; then
        xz -dc "$CORPUS/uboot/sandbox/bench.bin.xz" >unpacking.bin
        mv unpacking.bin bench.bin
    fi
    ln -sf "$CORPUS/uboot/sandbox/System.map" System.map
}

# Leaves ./many-stacks here. Recordings of an older build of it are of no more use.
need_workload() {
    local source
    source=$(dirname "$0")/many-stacks.c
    [ many-stacks -nt "$source" ] && return
    "${CC:-cc}" -O0 -fno-omit-frame-pointer -o many-stacks "$source"
    rm -f perf.data perf-long.data
}
