#!/usr/bin/env bats
# Failed allocations and writes, in the tools that end a pipeline.
load faults

@test "every sink, on calls and on samples" {
    for stream in calls.ubt samples.ubt; do
        for tool in fold dump replay report flame chrome pprof check summary; do
            survives "ubt-$tool" "$stream"
        done
        survives ubt-diff "$stream" "$stream"
    done
}

@test "the other views of calls" {
    survives ubt-ftrace calls.ubt
    survives ubt-ftrace -f function calls.ubt
    survives ubt-report -f tree --json calls.ubt
    survives ubt-report -f callers f1 calls.ubt
    survives ubt-report -f lines "$ROOT/tests/stored/v1.1/lines.ubt"
    survives ubt-pprof "$ROOT/tests/stored/v1.1/lines.ubt"
    survives ubt-report -f source . "$ROOT/tests/stored/v1.1/lines.ubt"
    survives ubt-report --by thread calls.ubt
    survives ubt-report --histogram f1 calls.ubt
    survives ubt-diff --markdown calls.ubt calls.ubt
    survives ubt-summary --markdown calls.ubt
    survives ubt-diff --folded --budget 1ms --allow-unknown calls.ubt calls.ubt
    survives ubt-check --tsv --max f1=1us calls.ubt
    survives ubt-flame --reverse calls.folded
    survives ubt-timeline calls.ubt sched.ubt
    survives ubt-timeline -f tasks --stack sched.ubt sched.ubt
}

@test "the views of a schedule" {
    for view in tasks cpus worst histogram dsq layers offcpu; do
        survives ubt-sched -f "$view" sched.ubt
    done
    survives ubt-wall --comm . sched.ubt
    survives ubt-path --process . sched.ubt
    survives ubt-chrome sched.ubt
    for stream in sched.ubt calls.ubt samples.ubt; do
        survives ubt-perfetto "$stream"
    done
}

# It has no -o to keep, and needs a terminal.
@test "every page of ubt-view" {
    cp "$ROOT/tests/stored/v1.1/lines.ubt" .
    # shellcheck disable=SC2016
    sh -c 'number=1
        while UBT_FAULT="memory $number" TERM=xterm time-keys "gaGEfti?" "$0" lines.ubt >/dev/null 2>messages
            [ -d injected ]
        do
            rmdir injected
            grep -q "^ubt-view: out of memory" messages || exit 1
            number=$((number + 1))
        done
        [ "$number" -gt 1 ]' "$UBT_BUILD/faulty/ubt-view"
}
