#!/usr/bin/env bats
# Chrome's trace events and V8's profiles.
load ../lib/common

# events MEMBERS...: writes trace.json, with an event of process 1 for each argument.
events() {
    printf '{"pid":1,%s},\n' "$@" | sed '1s/^/{"traceEvents":[/; $s/,$/]}/' >trace.json
}

# slice NAME START DURATION [MEMBERS]
slice() {
    echo "\"ph\":\"X\",\"name\":\"$1\",\"ts\":$2,\"dur\":$3${4:+,$4}"
}

# edge PHASE NAME TIME [MEMBERS]
edge() {
    echo "\"ph\":\"$1\",\"name\":\"$2\",\"ts\":$3${4:+,$4}"
}

folded() {
    ubt-read -q "${1:-trace.json}" | ubt-fold -q | sort
}

# The time, kind, name and details of each line of the dump that matches.
dumped() {
    ubt-read -q trace.json | ubt-dump | cut -f 1,6- | tr '\t' ' ' | sort -s -n | grep "$1"
}

@test "complete events and pairs nest by their times, in any order" {
    events "$(slice c 3 1)" "$(edge E b 7)" "$(slice d 7 2)" "$(edge B b 2)" "$(slice a 2 10)"
    folded | gives 'a 3' 'a;b 4' 'a;b;c 1' 'a;d 2'
}

@test "of two slices with the same times, the outer is the one that the writer puts so" {
    events "$(slice a 0 9)" "$(slice b 1 2)" "$(slice c 1 2)"
    folded | gives 'a 7' 'a;b;c 2'
    events "$(slice x 1 1)" "$(slice y 0 3)" "$(slice c 4 2)" "$(slice b 4 2)"
    folded | gives 'b;c 2' 'y 2' 'y;x 1'
}

@test "clang's sums are samples, and add nothing to the calls" {
    events "$(slice Parse 1 4)" "$(slice 'Total Parse' 0 5 '"tid":2,"args":{"count":2,"avg ms":0}')"
    folded | gives 'Parse 4'
    ubt-read trace.json | ubt-fold --event total | gives 'Parse 5000'
}

@test "times are exact to the nanosecond, however large, and may be negative or in quotes" {
    events "$(slice a 1700000000123456.789 '"1e-3"')"
    dumped exit | gives '1700000000123456790 exit a depth=1 duration_ns=1'
    events "$(slice a -5 10)" "$(slice b 0 1)"
    folded | gives 'a 9' 'a;b 1'
}

@test "arguments of both ends are the call's, and an instant's are its fields" {
    events "$(edge B a 1 '"args":{"n":-3,"o":{"l":[1.5,"x"]}}')" "$(edge E a 2 '"args":{"ok":true}')" \
        "$(edge i hit 3 '"args":{"key":"k"}')" "$(edge C heap 4 '"args":{"used":7,"value":8}')"
    dumped 'exit\|event' | gives '2000 exit a depth=1 duration_ns=1000 arg_n=-3 arg_o.l[0]=1.5 arg_o.l[1]=x arg_ok=true' \
        '3000 event hit key=k' '4000 event heap used value=7' '4000 event heap value=8'
}

@test "threads are named by metadata, by their process, or by an id that is text" {
    events "$(slice a 0 1 '"tid":2')" "$(slice b 1 1)" "$(slice c 2 1 '"tid":"stream 7"')" \
        '"ph":"M","tid":2,"name":"thread_name","args":{"name":"io"}' \
        '"ph":"M","name":"process_name","args":{"name":"[1] app"}'
    ubt-read trace.json | ubt-dump | awk -F '\t' '$6 == "enter" { print $3, $4, $5, $7 }' |
        gives '1 2 io a' '1 1 app b' '1 - stream 7 c'
}

@test "asynchronous slices nest within their id, and overlap freely" {
    events "$(edge b get 0 '"id":1')" "$(edge b get 1 '"id":2')" "$(edge b dns 2 '"id":1')" \
        "$(edge e dns 3 '"id":1')" "$(edge e get 5 '"id":1')" "$(edge e get 9 '"id":2')"
    ubt-read --strict trace.json 2>&1 >trace.ubt | gives
    ubt-fold trace.ubt | gives 'get 12' 'get;dns 1'
}

@test "a slice that never ended is a lower bound, and an end alone is counted" {
    events "$(edge E gone 0)" "$(slice a 1 4)" "$(edge B lost 2)" "$(edge B open 6)" "$(slice z 7 1)"
    dumped bound | gives '5000 exit lost depth=2 duration_ns=3000 repaired=1 lower_bound=lost' \
        '8000 exit open depth=1 duration_ns=2000 repaired=1 lower_bound=open'
    ubt-read -v trace.json 2>&1 >/dev/null | has_line 'exits without an entry: 1'
}

@test "slices that overlap keep their lengths, and are counted" {
    events "$(slice a 0 4)" "$(slice b 2 6)" "$(slice c 5 1)"
    folded | gives 'a 4' 'b 5' 'b;c 1'
    ubt-read trace.json 2>&1 >/dev/null | has_line 'overlap another without nesting: 1 (first b at 2000 ns)'
}

@test "an array needs no end, and a cut or damaged file gives its whole events" {
    printf '[{%s},\n' "$(slice a 0 1)" >trace.json
    ubt-read --strict trace.json | ubt-fold | gives 'a 1'
    printf '{"ph":"X","name":"b","ts":1,"dur":12' >>trace.json
    folded | gives 'a 1'
    refuses 'cut' ubt-read -q --strict trace.json
    echo ' oops}' >>trace.json
    ubt-read trace.json 2>&1 >/dev/null | has_line 'offset 76: expected a comma'
    events "$(slice a 0 1)" "$(slice b 1e30 1)" "$(slice c 2 '"50a"')"
    ubt-read trace.json 2>&1 >/dev/null | has_line 'without a phase or a usable time: 2'
}

@test "nesting past the limit, and other JSON, are refused" {
    events "$(slice a 0 1 "\"args\":{\"k\":$(printf '[%.0s' {1..1000})")"
    refuses 'nested over 1000 deep' ubt-read trace.json
    echo '{"name": "package"}' >other.json
    refuses 'neither traceEvents nor' ubt-read -f chrome other.json
}

@test "more events than are sorted in memory give the same calls in any order" {
    random_calls 1 60000 | awk '{ printf "{\"ph\":\"%s\",\"name\":\"%s\",\"ts\":%d},\n",
        $2 ~ /^\+/ ? "B" : "E", substr($2, 2), NR }' >lines
    { echo '['; awk '{ print (NR * 7919) % 60013, $0 }' lines | sort -n | cut -d ' ' -f 2; } >trace.json
    random_calls 1 60000 | awk '{ print NR, $2 }' | mkstream -q | ubt-fold -q | sort >expected
    folded | cmp - expected
}

NODES='{"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},
    {"id":2,"callFrame":{"functionName":"","url":"file:///a.js","lineNumber":4},"hitCount":1,"children":[3]},
    {"id":3,"callFrame":{"functionName":"f","url":"file:///a.js"},"hitCount":2}'

@test "a V8 sample lasts until the next, and a profile without times gives its hits" {
    echo "{\"nodes\":[$NODES],\"startTime\":10,\"endTime\":20,\"samples\":[3,2,3],\"timeDeltas\":[1,2,3]}" >p
    folded p | gives '(anonymous a.js:5) 3000' '(anonymous a.js:5);f 6000'
    echo "{\"nodes\":[$NODES],\"samples\":[3," >p
    folded p | gives '(anonymous a.js:5) 1' '(anonymous a.js:5);f 2'
    echo '{"nodes":[{"id":1,"callFrame":{},"children":[1]}],"samples":[1,9],"timeDeltas":[1,1]}' >p
    ubt-read p 2>&1 >/dev/null | has_line 'without a node or a time: 2'
}

@test "the chunks of a V8 profile in a trace are samples of the thread that began it" {
    events "$(edge P Profile 0 '"id":"0x1","tid":5,"args":{"data":{"startTime":10}}')" \
        "$(edge P ProfileChunk 30 "\"id\":\"0x1\",\"tid\":6,\"args\":{\"data\":{\"cpuProfile\":{\"nodes\":[${NODES//$'\n'/}],
            \"samples\":[3,2]},\"timeDeltas\":[1,2]}}" | tr -d '\n')"
    folded | gives ':5;(anonymous a.js:5);f 2000'
}

@test "node's own profile has as many samples of each function as it counts" {
    need node
    node --cpu-prof --cpu-prof-name=p -e 'function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2) } f(30)'
    node -e 'const p = JSON.parse(fs.readFileSync("p"))
        const ids = new Set(p.nodes.filter(n => n.callFrame.functionName == "f").map(n => n.id))
        console.log(String(p.samples.filter(id => ids.has(id)).length))' >expected
    ubt-read p | ubt-report --tsv |
        awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } $1 == "f" { print $at["samples"] }' | cmp - expected
}
