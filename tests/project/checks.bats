#!/usr/bin/env bats
# The checks themselves: the limits of make bench, and suites that lack what they need.
load ../lib/common

# bench LINE...: runs them as a benchmark.
bench() {
    bash -euo pipefail -c "$(printf '%s\n' ". '$ROOT/tests/bench/measure.bash'" "$@")"
}

@test "a memory limit is met only by a pipeline that succeeds and writes something" {
    need /usr/bin/time
    for stages in "'echo a' cat" "'echo a >out'"; do
        bench "figure memory \"\$(peak $stages)\" MiB at-most 64" | has_line -E '^memory +[0-9.]+ MiB +at most 64$'
    done
    bench "figure memory \"\$(peak 'echo a')\" MiB at-most 0" | has_line MISSED
    for stages in false true no-such-tool "false 'echo a'" "'echo a' 'sed q1'"; do
        run -1 bench "figure memory \"\$(peak $stages)\" MiB at-most 64" 'echo went on'
        same "${lines[-1]}" 'memory: could not be measured'
        run -1 bench "figure growth \"\$(ratio \"\$(peak $stages)\" 5)\" times at-most 1.1"
    done
}

@test "a figure or a ratio needs numbers" {
    bench 'ratio 3 2' | gives 1.50
    for line in "figure a '' s at-most 1" 'figure a nan s at-most 1' "ratio '' 1" "ratio 1 ''" 'ratio 0 0'; do
        run -1 bench "$line"
    done
}

@test "a pipeline with a stage that fails has no time" {
    need hyperfine
    run -1 bench "versus a 1 'false | cat' 'sleep 0.1' at-most 1"
    bench "versus a 1 'sleep 0.05 | cat' 'sleep 0.1'" | has_line ' times'
}

@test "no suite skips in setup_file, which bats 1.8 takes for a failure" {
    awk '/^setup_file\(\)/, /^}/ { if (/(^|[ ;])(skip|need|need_[a-z_]+)( |$)/ && !/^ *#/) print FILENAME ": " $0 }' \
        "$ROOT"/tests/*/*.bats "$ROOT"/tests/*/*.bash | gives
}
