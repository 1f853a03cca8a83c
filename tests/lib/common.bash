# What every suite shares. Each test runs in an empty directory of its own, with the tools and the
# programs of tests/generators and tests/lib on PATH.
# shellcheck disable=SC2154 # bats sets output, stderr and status

bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
UBT_BUILD=${UBT_BUILD:-$ROOT/build}
CORPUS=${UBT_CORPUS:-$ROOT/../shared/corpus}
PATH=$UBT_BUILD/bin:$UBT_BUILD/tests/generators:$UBT_BUILD/tests/lib:$PATH
export LC_ALL=C

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

# The need functions are for a test or its setup(): bats 1.8 fails a suite that skips in setup_file().
need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# Lets scripts require() the packages of tests/node/package.json, which are in $NODE_PATH.
has_node() {
    export NODE_PATH=${UBT_NODE:-$ROOT/build/node}/node_modules
    command -v node >/dev/null && [ -d "$NODE_PATH" ]
}

need_node() {
    need node
    has_node || skip "the packages of tests/node are not installed; .ci/run does that"
}

need_corpus() {
    [ -d "$CORPUS" ] || skip "no corpus of real traces; set UBT_CORPUS"
}

# stream '0 +a 5 -a' ...: a stream from lines in the language of tests/generators/mkstream.c.
stream() {
    printf '%s\n' "$@" | mkstream
}

# capture '0 +a 5 -a' ...: writes trace.bin and System.map; see tests/generators/mktrace.c.
capture() {
    printf '%s\n' "$@" | mktrace System.map >trace.bin
}

# named [UBT-READ ARGUMENT...]: the stream of trace.bin, or of those files, with its names.
named() {
    ubt-read "${@:-trace.bin}" | ubt-symbolize -m System.map
}

# random_calls SEED COUNT [damaged]: lines such as "12 +f3", with recursion and equal times. With
# damage there are also lost exits, exits without entries, and frames left open.
random_calls() {
    awk -v seed="$1" -v count="$2" -v damaged="${3:+1}" -f "$ROOT/tests/generators/random-calls.awk"
}

# same ACTUAL LINE...: fails, showing the difference, unless ACTUAL is those lines.
same() {
    local actual=$1 expected
    shift
    expected=$(printf '%s\n' "$@")
    [ "$actual" = "$expected" ] && return
    diff -u <(printf '%s\n' "$expected") <(printf '%s\n' "$actual") | head -n 60 >&2
    return 1
}

# gives LINE...: standard input is exactly those lines.
gives() {
    same "$(cat)" "$@"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
    return 1
}

# has_line [GREP OPTION...] PATTERN: unlike grep -q it reads to the end, so no writer gets SIGPIPE.
has_line() {
    [ "$(grep -c "$@")" -gt 0 ]
}

# refuses PART COMMAND...: the command ends with status 2 and one message, which contains PART.
refuses() {
    local part=$1 code=0
    shift
    "$@" >refused.out 2>refused.err || code=$?
    contains "$(cat refused.err)" "$part"
    same "status $code, $(($(wc -l <refused.err))) line" "status 2, 1 line"
}

# The sum of the last word of each line, as in folded stacks.
total() {
    awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# schedule 'switch 0 ...' ...: a stream from lines in the language of generators/schedule-stream.awk.
schedule() {
    printf '%s\n' "$@" | awk -f "$ROOT/tests/generators/schedule-stream.awk" | mkstream
}
