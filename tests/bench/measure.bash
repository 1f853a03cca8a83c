# What the benchmarks share. They run in BUILD/bench, where their inputs are kept between runs.
# The shell ignores the status of a command substitution that is an argument. So a measurement that
# fails prints nothing, and ratio and figure fail when they are given no number.
shopt -s inherit_errexit

is_number() {
    [[ $1 =~ ^-?[0-9]+(\.[0-9]+)?$ ]]
}

# seconds ROUNDS COMMAND...: the median wall time of each, a line each. They take turns, so that
# other load on the machine weighs on all alike. Each timed run follows an untimed one of the same
# command, so that none pays for what its rival left behind. ./out is removed before each run.
seconds() {
    local rounds=$1 round place
    shift
    for ((round = 0; round < rounds; round++)); do
        hyperfine --style none --warmup 1 --runs 1 --prepare 'rm -f out' --shell 'bash -o pipefail' \
            --export-csv times.csv "$@" >/dev/null 2>hyperfine.log || {
            cat hyperfine.log >&2
            return 1
        }
        awk -F , 'NR > 1 { print NR - 1, $(NF - 4) }' times.csv
    done >rounds.txt
    for ((place = 1; place <= $#; place++)); do
        awk -v place=$place '$1 == place { printf "%.4f\n", $2 }' rounds.txt | sort -n |
            sed -n "$(((rounds + 1) / 2))p"
    done
}

# ratio A B
ratio() {
    is_number "$1" && is_number "$2" || return
    awk -v a="$1" -v b="$2" 'BEGIN { if (b == 0) exit 1; printf "%.2f\n", a / b }'
}

# figure WHAT VALUE UNIT [at-least|at-most GOAL]
figure() {
    if ! is_number "$2"; then
        echo "$1: could not be measured" >&2
        return 1
    fi
    awk -v what="$1" -v value="$2" -v unit="$3" -v sense="${4:-}" -v goal="${5:-}" 'BEGIN {
        met = sense == "at-least" ? value + 0 >= goal + 0 : value + 0 <= goal + 0
        sub(/-/, " ", sense)
        printf "%-66s %9s %-6s", what, value, unit
        print sense == "" ? "" : " " sense " " goal (met ? "" : "  MISSED")
    }'
}

# versus WHAT ROUNDS COMMAND COMMAND [at-least|at-most GOAL]: the first's time over the second's.
versus() {
    local times first second
    times=$(seconds "$2" "$3" "$4")
    first=${times%$'\n'*} second=${times#*$'\n'}
    figure "$1 ($first s, $second s)" "$(ratio "$first" "$second")" times "${@:5}"
}

# peak STAGE...: the greatest resident size, in MiB, of any stage of that pipeline. Every stage
# must succeed, and the last must write something, to standard output or to ./out.
peak() {
    local pipeline='' stage bytes
    rm -f peaks.txt out
    for stage; do
        pipeline+="${pipeline:+ | }/usr/bin/time -a -o peaks.txt -f %M $stage"
    done
    if ! bytes=$(bash -o pipefail -c "$pipeline | wc -c") || { ((bytes == 0)) && [ ! -s out ]; }; then
        echo "failed, or wrote nothing: $*" >&2
        return 1
    fi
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
    rm -f perf*.data
}

# 60,000 folded stacks.
# Each stack keeps a random part of the one before, mostly a long one, and goes on through random
# functions. A few stacks have most of the weight. The generator is its own, so that every awk
# makes the same file.
make_stacks() {
    awk 'function random(limit) {
        seed = seed * 16807 % 2147483647
        return seed % limit
    }
    BEGIN {
        seed = 1
        words = split("device uclass fdt parse buffer request handler alloc driver probe", word)
        for (line = 0; line < 60000; line++) {
            for (depth -= depth > 0; depth > 1 && random(100) < 80; depth--)
                continue
            for (goal = 15 + random(21); depth < goal || !grown; depth++) {
                grown = word[1 + random(words)] "_" word[1 + random(words)] "_" (100 + random(50))
                path[depth + 1] = (depth ? path[depth] ";" : "") grown
            }
            grown = ""
            print path[depth], 1 + int(100000 / (1 + random(20000)))
        }
    }'
}
