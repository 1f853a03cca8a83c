#!/usr/bin/env bats
# Functions of one name in different modules are different functions.
load ../lib/common
load ../lib/perf
load ../lib/symbolize

# sampled OUTPUT PATH:MILLISECONDS...: a sample in `kept` of each file, which is built if missing.
sampled() {
    local file pid=0
    for file in "${@:2}"; do
        mkdir -p "$(dirname "${file%:*}")"
        [ -f "${file%:*}" ] || library "${file%:*}" -Wl,--build-id="0x$(cksum <<<"${file%:*}" | awk '{ printf "%016x", $1 }')"
    done
    {
        echo 'event name=cpu-clock type=1 config=0'
        for file in "${@:2}"; do
            pid=$((pid + 1))
            echo "comm pid=$pid name=${COMM:-app}"
            mapped "${file%:*}" | sed "/^mmap/s/$/ pid=$pid/"
            echo "sample pid=$pid period=${file#*:}000000 chain=user,$(at "${file%:*}" kept 4)"
        done
    } | mkperf | ubt-read | ubt-symbolize >"$1"
}

folded() {
    ubt-fold --no-thread "$@" | LC_ALL=C sort | sed 's/000000$//'
}

@test "two programs have a row each, in whichever order they come" {
    for order in 'alpha:3 beta:1' 'beta:1 alpha:3'; do
        # shellcheck disable=SC2086
        sampled in.ubt $order
        folded in.ubt | gives 'kept [alpha] 3' 'kept [beta] 1'
        ubt-report in.ubt | grep -q '75.0%.* kept \[alpha\]$'
        ubt-report -f tree in.ubt | grep -q '25.0%.* kept \[beta\]$'
        ubt-report -f callers '^kept$' in.ubt | grep -o 'kept .*' | sort -u | gives 'kept [alpha]' 'kept [beta]'
        contains "$(ubt-flame in.ubt)" 'kept [beta]'
    done
}

@test "a program keeps the plain name beside its libraries, and so does a thread" {
    sampled in.ubt liba.so.1.2:1 alpha:2 libb.so:4
    folded in.ubt | gives 'kept 2' 'kept [liba.so] 1' 'kept [libb.so] 4'
    COMM=kept sampled in.ubt alpha:1 beta:2
    ubt-fold in.ubt | gives 'kept;kept [alpha] 1000000' 'kept;kept [beta] 2000000'
}

@test "folded stacks that differ anyway keep their plain names" {
    sampled first.ubt alpha:1
    COMM=other sampled second.ubt beta:2
    ubt-fold first.ubt second.ubt | gives 'app;kept 1000000' 'other;kept 2000000'
}

@test "one program adds up across runs, folders, builds and copies" {
    sampled first.ubt one/alpha:1 two/alpha:2
    cp one/alpha copy
    sampled second.ubt copy:4
    folded first.ubt second.ubt | gives 'kept 7'
}

@test "a gate judges each, by its name or with its module" {
    sampled in.ubt alpha:3 beta:2
    run -0 ubt-check --max '^kept$=3.5ms' in.ubt
    run -1 ubt-check --max '^kept$=2.5ms' in.ubt
    run -0 ubt-check --max '^kept \[beta\]$=2.5ms' in.ubt
}

@test "a diff shows what moved between them, and matches a program under another name" {
    sampled old.ubt alpha:3 beta:1
    sampled new.ubt beta:3 alpha:1
    run -1 ubt-diff --budget '^kept$=10%' old.ubt new.ubt
    sampled alone.ubt alpha:3
    run -0 ubt-diff --budget '^kept \[alpha\]$=0%' alone.ubt old.ubt
    sampled old.ubt before:3 liba.so.1:1
    sampled new.ubt liba.so.2:1 after:3
    run -0 ubt-diff --budget '^kept$=0%' old.ubt new.ubt
}
