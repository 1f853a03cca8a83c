#!/usr/bin/env bats
# ubt-chrome, as Chrome DevTools and speedscope read it.
load ../lib/common
load ../lib/viewers

# calls FILE: "STACK START DURATION" from a decoded file.
calls() {
    awk -F '\t' '{ print $3, $4, $5 }' "$1"
}

# events PHASE FILTER: the filter's result for each event of that phase.
events() {
    jq -cr ".traceEvents[] | select(.ph == \"$1\") | $2"
}

@test "a call is a slice, in microseconds from the start, exact to the nanosecond" {
    stream '7 +a 8001ns +b 9250ns -b 12 -a' | ubt-chrome | gives \
        '{"traceEvents":[' \
        '{"ph":"X","cat":"call","name":"b","pid":1,"tid":1,"ts":1.001,"dur":1.249},' \
        '{"ph":"X","cat":"call","name":"a","pid":1,"tid":1,"ts":0.000001,"dur":4.999999},' \
        '{"ph":"M","cat":"__metadata","name":"thread_name","pid":1,"tid":1,"ts":0,"args":{"name":"main"}},' \
        '{"ph":"M","cat":"__metadata","name":"process_name","pid":1,"tid":0,"ts":0,"args":{"name":"main"}}' \
        '],"displayTimeUnit":"ns","otherData":{"start_ns":"7000"}}'
}

@test "both viewers get the nesting right where times are equal, on any clock, and of samples" {
    need_speedscope
    stream '0 +a +b +z -z +c 5 -c +c 7 +y +y -y -y -c -b +z -z -a +a 9 -a' | ubt-chrome >ties.json
    stream '1700000000000000001ns +a 1700000000000000002ns +b 1700000000000000004ns -b -a' \
        '1700086400000000001ns +c +d +e -e 1700086400000000304ns -d -c' | ubt-chrome >late.json
    stream '0 +a thread 1 2 other 1 +b thread 1 1 main 2 -a thread 1 2 other 4 -b' |
        ubt-chrome >threads.json
    stream '0 sample cpu-clock 1000 a;b 1 sample cpu-clock 1000 a;b 2100ns sample cpu-clock 1000 a;c' \
        '50 sample cpu-clock 1000 a 51 sample cpu-clock 1000 -' | ubt-chrome >samples.json
    for viewer in devtools speedscope; do
        "$viewer" ties.json late.json threads.json samples.json
        calls "ties.json.$viewer" | gives 'a 0 7000' 'a;b 0 7000' 'a;b;z 0 0' 'a;b;c 0 5000' \
            'a;b;c 5000 2000' 'a;b;c;y 7000 0' 'a;b;c;y;y 7000 0' 'a;z 7000 0' 'a 7000 2000'
        calls "late.json.$viewer" | gives 'a 0 3' 'a;b 1 2' 'c 86400000000000 303' \
            'c;d 86400000000000 303' 'c;d;e 86400000000000 0'
        cut -f 3,5 "threads.json.$viewer" | gives $'a\t2000' $'b\t3000'
        calls "samples.json.$viewer" | grep -v cpu-clock | gives 'a 0 3100' 'a;b 0 2100' \
            'a;c 2100 1000' 'a 50000 1000' '[no stack] 51000 1000'
    done
    cut -f 2 threads.json.devtools | gives main/main main/other
    cut -f 2 threads.json.speedscope | gives 'main (pid 1), main (tid 1)' 'main (pid 1), other (tid 2)'
    calls samples.json.devtools | sed -n '/cpu-clock/s/ 0$//p' | gives 'a;b;cpu-clock 0' \
        'a;b;cpu-clock 1000' 'a;c;cpu-clock 2100' 'a;cpu-clock 50000' '[no stack];cpu-clock 51000'
}

@test "of calls that end together, the caller comes first in the file" {
    need jq
    stream '0 +a +b +c 5 -c -b +d -d -a' | ubt-chrome | events X .name | gives a b c d
}

@test "repaired calls, and no others, have arguments" {
    need jq
    stream '0 +a 1 +b 2 +c 3 -b 4 +d 5 -d' 2>/dev/null | ubt-chrome -q | events X '[.name, .args]' |
        gives '["b",null]' '["c",{"repaired":"exit lost"}]' '["a",{"repaired":"open at end","lower_bound":"open"}]' \
            '["d",null]'
}

@test "threads have their last names, and ids that no other has" {
    need jq
    stream 'thread 10 11 worker 0 +a 1 -a thread 10 10 sh +a 2 -a thread 10 10 make +b 3 -b' \
        'cpu 0 thread 0 0 swapper +idle 4 -idle cpu 1 thread 0 0 swapper +idle 5 -idle' \
        'thread - - lost +c 6 -c' \
        'part thread 10 10 sh 900 +a 902 -a' | ubt-chrome >names.json
    events M '"\(.name) \(.pid) \(.tid) \(.args.name)"' <names.json | gives \
        'thread_name 10 11 worker' 'thread_name 10 10 make' \
        'thread_name 5000000 5000001 swapper (CPU 0)' 'thread_name 5000000 5000002 swapper (CPU 1)' \
        'thread_name 5000003 5000004 lost' \
        'process_name 10 0 make' 'process_name 5000000 0 idle' 'process_name 5000003 0 trace' \
        'thread_name 5000005 5000006 sh 10' 'process_name 5000005 0 sh 10 (part 2)'
    events X 'select(.pid == 5000005) | [.ts, .dur]' <names.json | gives '[6,2]'
}

@test "an event is an instant with its fields and its stack" {
    need jq
    stream '0 +a cpu 3 2 event irq:entry a;b irq=-9,name=eth%220,cpu=1 4 -a' | ubt-chrome |
        events I '[.name, .tid, .ts, .args]' |
        gives '["irq:entry",1,2,{"cpu":3,"irq":-9,"name":"eth\"0","field_cpu":1,"stack":["a","b"]}]'
}

@test "a value that JSON or a double cannot hold is a string" {
    need jq
    stream 'event e - a=9007199254740992,b=9007199254740993,c=-9223372036854775808' \
        'event e - a=unsigned:18446744073709551615,b=unsigned:3,c=real:3ff8000000000000' \
        'event e - a=real:fff8000000000000,b=real:7ff0000000000000,c=real:fff0000000000000' |
        ubt-chrome | events I '.args | [.a, .b, .c]' |
        gives '[9007199254740992,"9007199254740993","-9223372036854775808"]' \
            '["18446744073709551615",3,1.5]' '["NaN","Infinity","-Infinity"]'
}

@test "a counter is a series of numbers; any other value is an instant" {
    need jq
    stream '1 counter heap 10 3 counter heap -2 4 counter heap real:7ff8000000000000' |
        ubt-chrome >counter.json
    events C '[.name, .ts, .args]' <counter.json | gives '["heap",0,{"value":10}]' '["heap",2,{"value":-2}]'
    events I '[.name, .ts, .args]' <counter.json | gives '["heap",3,{"value":"NaN"}]'
}

@test "samples keep their weights, on a track for each thread and type" {
    need jq
    stream '0 +a sample cycles 7 a;b sample faults 1 a 1 sample cycles 9 a;b 2 -a' |
        ubt-chrome >samples.json
    events I '[.name, .args.weight]' <samples.json | gives '["cycles",7]' '["faults",1]' '["cycles",9]'
    events M 'select(.name == "thread_name") | .args.name' <samples.json | sed 's/ 1//' | sort |
        gives main 'main: cycles' 'main: faults'
}

@test "a sample whose weight is not a time lasts as long as its neighbours are apart" {
    need jq
    lengths() {
        printf '%s sample cycles 1 a\n' "$@" | mkstream | ubt-chrome |
            events X '[.ts, .dur] | map(round)'
    }
    lengths 0 | gives '[0,1000]'
    lengths 0 250 510 760 9000 9250 | gives '[0,1010]' '[9000,500]'
    lengths 0 1s | gives '[0,10000]' '[1000000,10000]'
}

@test "empty input and a function list are valid JSON; a failure is not" {
    need jq
    ubt-chrome -q /dev/null | jq -c .traceEvents | gives '[]'
    stream 'count a 7' | ubt-chrome 2>err | jq -c .traceEvents | gives '[]'
    contains "$(cat err)" 'only a function list'
    stream "$(random_calls 1 20000)" >long.ubt
    refuses absent ubt-chrome long.ubt absent
    [ -s refused.out ]
    run ! jq . refused.out
}

@test "names are data, and may be 100 KB long" {
    need jq
    long=$(printf '%0100000d' 0)
    stream 'thread 1 1 "%0a 0 +%3c/script>"\%09%ff%c3%a9' "+f$long" | ubt-chrome >names.json
    events X .name <names.json | gives $'</script>"\\\t\\xffé' "f$long"
    events M '[.args.name]' <names.json | gives '["\"\n"]' '["\"\n"]'
}

@test "calls 65,536 deep, all at the same two times, are strictly nested" {
    { seq 65536 | sed 's/.*/+f/' && seq 65536 | sed 's/.*/1ms -f/'; } | mkstream | ubt-chrome |
        awk -F '[:,}]' '/"ph":"X"/ {
            if (count++ && ($12 <= start || $12 + $14 >= end)) wrong++
            start = $12; end = $12 + $14
        } END { print count, wrong + 0 }' | gives '65536 0'
}

@test "both viewers agree with ubt-fold on every stack of random traces with recursion and damage" {
    need_speedscope
    for seed in 1 2 3; do
        stream "$(random_calls "$seed" 600 damaged)" \
            part "$(random_calls "1$seed" 600 damaged | sed 's/ /ns /')" >"$seed.ubt" 2>/dev/null
        ubt-chrome -q "$seed.ubt" -o "$seed.json"
    done
    chrome_totals {1,2,3}.json | gives "$(for seed in 1 2 3; do folded_stacks "$seed.ubt" | sum_stacks; done)"
    speedscope {1,2,3}.json
    for seed in 1 2 3; do
        decoded_stacks "$seed.json.devtools" | gives "$(folded_stacks "$seed.ubt")"
        decoded_stacks "$seed.json.speedscope" | gives "$(folded_stacks "$seed.ubt")"
    done
}

@test "both viewers agree with ubt-fold on a real boot" {
    need_speedscope
    need_corpus
    real_boot >boot.ubt
    ubt-chrome boot.ubt -o boot.json
    devtools boot.json
    decoded_stacks boot.json.devtools | cmp - <(folded_stacks boot.ubt)
    # speedscope takes ten seconds over the whole of it.
    ubt-filter -t 50us boot.ubt | tee long.ubt | ubt-chrome -o long.json
    speedscope long.json
    decoded_stacks long.json.speedscope | cmp - <(folded_stacks long.ubt)
}

@test "switches are a track for each CPU in both viewers, and instants only on request" {
    need jq
    need_speedscope
    schedule 'switch 0 3 0 i R 1 a' 'switch 5 0 0 i R 3 c' 'wakeup 7 3 1 2 b' 'switch 10 3 1 a R 2 b' \
        'switch 10 3 2 b S 1 a' 'switch 20 0 3 c S 0 i' 'switch 30 3 1 a S 0 i' 'switch 40 3 0 i R 2 b' \
        part 'switch 900 3 0 i R 1 a' 'switch 902 3 1 a S 0 i' >sched.ubt
    ubt-chrome --strict sched.ubt -o sched.json
    devtools sched.json
    awk -F '\t' '$1 == "sched" { print $2, $3, $4, $5 }' sched.json.devtools | sort | gives \
        'CPUs (part 2)/CPU 3 a 40 2' 'CPUs/CPU 0 c 5 15' 'CPUs/CPU 3 a 0 10' 'CPUs/CPU 3 a 10 20' \
        'CPUs/CPU 3 b 10 0'
    speedscope sched.json
    cut -f 3,5 sched.json.speedscope | tr '\t' ' ' | sort | gives 'a {"tid":1} 10' 'a {"tid":1} 2' \
        'a {"tid":1} 20' 'b {"tid":2} 0' 'c {"tid":3} 15'
    events I .name <sched.json | gives sched:sched_wakeup
    ubt-chrome --switches sched.ubt | events I .name | grep -c switch | gives 9
}

@test "a run that meets a wrong switch is not drawn, and is damage" {
    need jq
    schedule 'switch 0 0 0 i R 1 a' 'switch 5 0 2 b S 3 c' 'switch 9 0 3 c S 0 i' >gap.ubt
    ubt-chrome gap.ubt 2>err | events X .name | gives c
    contains "$(cat err)" 'not the one that was running: 1'
    refuses '--strict refuses' ubt-chrome -q --strict gap.ubt
}

@test "the CPU tracks of a real recording are as busy in DevTools as ubt-sched says" {
    need_devtools
    need_corpus
    ubt-read "$CORPUS/sched/sched-offline-cpu-wakeup.perf.data" | ubt-filter --event switch >real.ubt
    ubt-chrome -q --strict real.ubt -o real.json
    devtools real.json
    awk -F '\t' '{ busy[$2] += $5 } END { for (cpu in busy) printf "%s %.0f\n", cpu, busy[cpu] }' \
        real.json.devtools | sort |
        gives "$(ubt-sched -f cpus --tsv real.ubt | awk 'NR > 1 { print "CPUs/CPU " $1, $2 }')"
}
