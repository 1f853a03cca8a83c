# What the suites of the contract in ubt(7) share. They try every output mode of every tool: a new
# one joins with a row in the table.
# shellcheck disable=SC2034 # the checks use the columns
load ../lib/common

# The command is given its input as a last operand. One that reads no trace has - for an input.
# Besides a stream, folded stacks and a trace.dat (dat) are products that another stage reads.
#   input       product  status if empty  command
TABLE='
    trace.bin   stream   0                ubt-read
    -           stream   0                ubt-record
    -           binary   0                ubt-bpf
    raw.ubt     stream   0                ubt-unwind
    raw.ubt     stream   0                ubt-symbolize -m System.map
    raw.ubt     stream   0                ubt-symbolize -m System.map --inline
    boot.ubt    stream   0                ubt-filter --depth 1
    boot.ubt    stream   0                ubt-pair
    sched.ubt   stream   0                ubt-wall
    path.ubt    stream   0                ubt-path --process make
    boot.ubt    stream   0                ubt-merge small.ubt
    boot.ubt    folded   0                ubt-fold
    boot.ubt    folded   0                ubt-fold -f calls
    samples.ubt folded   0                ubt-fold -f weight
    samples.ubt folded   0                ubt-fold -f samples
    boot.ubt    text     0                ubt-dump
    boot.ubt    text     0                ubt-diff small.ubt
    boot.ubt    text     0                ubt-diff -f paths small.ubt
    boot.ubt    text     0                ubt-diff --tsv small.ubt
    boot.ubt    text     0                ubt-diff --json small.ubt
    boot.ubt    text     0                ubt-diff --markdown small.ubt
    boot.ubt    folded   0                ubt-diff --folded small.ubt
    boot.ubt    text     0                ubt-replay
    boot.ubt    text     1                ubt-check
    boot.ubt    text     1                ubt-check --tsv
    boot.ubt    text     0                ubt-report
    boot.ubt    text     0                ubt-report -f tree
    boot.ubt    text     0                ubt-report -f callers b
    samples.ubt text     0                ubt-report -f lines --event cycles
    samples.ubt text     0                ubt-report -f source b --event cycles
    boot.ubt    text     0                ubt-report --histogram b
    boot.ubt    text     0                ubt-report --tsv
    boot.ubt    text     0                ubt-report --json
    boot.ubt    text     0                ubt-summary
    samples.ubt text     0                ubt-summary --markdown --event cycles
    -           text     0                ubt-view
    sched.ubt   text     0                ubt-sched
    sched.ubt   text     0                ubt-sched -f cpus
    sched.ubt   text     0                ubt-sched -f worst
    sched.ubt   text     0                ubt-sched -f histogram
    sched.ubt   text     0                ubt-sched -f dsq
    sched.ubt   text     0                ubt-sched -f layers
    sched.ubt   text     0                ubt-sched --tsv
    sched.ubt   text     0                ubt-sched --json
    sched.ubt   folded   0                ubt-sched -f offcpu
    boot.ubt    binary   0                ubt-flame
    boot.ubt    binary   0                ubt-timeline
    boot.ubt    binary   0                ubt-timeline --stack
    sched.ubt   binary   0                ubt-timeline -f tasks
    boot.ubt    dat      0                ubt-ftrace
    boot.ubt    dat      0                ubt-ftrace -f function
    boot.ubt    text     0                ubt-chrome
    boot.ubt    binary   0                ubt-perfetto
    boot.ubt    binary   0                ubt-pprof
'

# Each input comes in three kinds: NAME, empty-NAME and damaged-NAME.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    capture '0 +a 5 +b 9 -b 12 -a +do_trace' # stopped on purpose, so its total is exact
    { head -c 8 trace.bin && head -c 4 /dev/zero && tail -c +13 trace.bin | head -c 20; } \
        >empty-trace.bin
    { head -c 8 trace.bin && printf '\377\377\377\377' && tail -c +13 trace.bin; } \
        >damaged-trace.bin
    for kind in '' damaged-; do
        ubt-read -q "${kind}trace.bin" >"${kind}raw.ubt"
        ubt-symbolize -m System.map "${kind}raw.ubt" >"${kind}boot.ubt"
    done
    head -c 12 raw.ubt >header.ubt
    { cat header.ubt && printf '\1\1\0\0\0'; } | tee empty-raw.ubt >empty-boot.ubt
    stream '0 +a 5 -a' >small.ubt
    schedule 'switch 0 0 1 a R 2 b f;g next_dsq_id=1,next_layer_id=0' \
        'switch 5000 0 2 b S 1 a f;g next_dsq_id=1,next_layer_id=0' 'wakeup 8000 0 1 2 b' \
        'switch 9000 0 1 a S 2 b f;g next_dsq_id=1,next_layer_id=0' >sched.ubt
    seq 9 >a.c
    stream 'sample cycles 7 a@a.c@1;b@a.c@9' >samples.ubt
    ubt-read "$ROOT/tests/demo/make.txt" >path.ubt
    for name in sched.ubt path.ubt samples.ubt; do
        cat "$name" damaged-boot.ubt >"damaged-$name"
        cp empty-boot.ubt "empty-$name"
    done
}

# each GROUP CHECK: runs the check for every row of the group, with its columns in variables.
# The groups are tool (the first row of each), reader (the rows with an input), source and consumer
# (those whose input is a capture, and a stream). $is_first says whether a row is its tool's first.
each() {
    local input product if_empty words command tool='' is_first rows=0
    cp "$BATS_FILE_TMPDIR"/*.* .
    while read -r input product if_empty words <&5; do
        [ "$tool" = "${words%% *}" ] && is_first=false || is_first=true
        tool=${words%% *}
        case $1:$input in
        *: | reader:- | source:- | consumer:- | source:*.ubt) continue ;;
        consumer:*) [[ $input == *.ubt ]] || continue ;;
        tool:*) "$is_first" || continue ;;
        esac
        read -r -a command <<<"$words"
        echo "checking $words"
        # The trap with which bats follows every command takes longer than the tools do.
        (
            trap - DEBUG
            trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
            "$2"
        )
        rows=$((rows + 1))
    done 5<<<"$TABLE"
    [ "$rows" -gt 0 ]
}

# ends STATUS LINES COMMAND...: with that status and so many lines of messages. Fills out and err.
ends() {
    local code=0 lines
    "${@:3}" >out 2>err || code=$?
    mapfile -t lines <err
    same "status $code, ${#lines[@]} lines" "status $1, $2 lines" || ! cat err >&2
}

# matches FILE: standard input is the same result. Streams may differ in their facts, such as the
# name of the capture.
matches() {
    if [ "$product" = stream ]; then
        ubt-dump -q >actual.tsv
        ubt-dump -q "$1" | cmp - actual.tsv
    else
        cmp - "$1"
    fi
}

no_draft_is_left() {
    same "$(find . -name '.ubt.*')" ''
}
