#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common

# a(b(c, d), e(c))
TREE='0 +a 10 +b 20 +c 30 -c 40 +d 45 -d 50 -b 60 +e 70 +c 72 -c 80 -e 100 -a'

# A stream's calls in the language of stream(), with times in microseconds.
timed() {
    ubt-dump "$@" | awk -F '\t' '$6 != "event" { print $1 / 1000, ($6 == "enter" ? "+" : "-") $7 }'
}

# calls TEXT OPTION...: what is left, on one line.
calls() {
    stream "$1" | ubt-filter "${@:2}" | timed -q --orphans | paste -s -d ' ' -
}

# tree TEXT OPTION...: the same, as a(b,c).
tree() {
    calls "$@" | sed -E 's/[0-9]+ \+([^ ]+) ?/\1(/g; s/[0-9]+ -[^ ]+ ?/)/g' |
        sed -E 's/\)([^)])/),\1/g; s/\(\)//g'
}

# events TEXT OPTION...: a line for each event that is left, from its type on.
events() {
    stream "$1" | ubt-filter "${@:2}" | ubt-dump -q | cut -f 7- | tr '\t' ' '
}

@test "each option does what the manual says" {
    tree "$TREE" --from b --until e | gives 'a(b(c,d))'
    tree "$TREE" -r 10us..60us | gives 'a(b(c,d))'
    tree "$TREE" -F b | gives 'b(c,d)'
    tree "$TREE" -N b | gives 'a(e(c))'
    tree "$TREE" -C d | gives 'a(b(d))'
    tree "$TREE" -H b | gives 'a(c,d,e(c))'
    tree "$TREE" -D 2 | gives 'a(b,e)'
    tree "$TREE" -t 10us | gives 'a(b(c),e)'
}

@test "options apply in the manual's order, however they are given" {
    tree "$TREE" -D 1 -H a | gives 'b,e'
    tree "$TREE" -D 1 -F c | gives 'c,c'
    tree "$TREE" -H b -F b | gives 'c,d'
    tree "$TREE" -N a -F b | gives 'b(c,d)'
    tree "$TREE" -C c -N b | gives 'a(e(c))'
    tree "$TREE" -H d -C d | gives 'a(b)'
    tree "$TREE" -H b -H e --from b --until e | gives 'a(c,d)'
    tree "$TREE" -t 10us -r 25us.. | gives 'a(b,e)'
}

@test "repeated options add up, and patterns are extended and unanchored" {
    tree "$TREE" --hide b --hide e | gives 'a(c,d,c)'
    tree "$TREE" --focus '^(d|e)$' | gives 'd,e(c)'
    tree '+main +udelay -udelay +dm -dm -main' --prune dela | gives 'main(dm)'
    tree "$TREE" --depth 2 --depth 3 | gives 'a(b,e)'
    tree "$TREE" --min-time 30us --min-time 1us | gives 'a(b)'
}

@test "recursion: the outermost match is the root, and a path goes on to the innermost" {
    tree '+a +r +x +r +y -y -r -x +z -z -r -a' -F r | gives 'r(x(r(y)),z)'
    tree '+a +r +x +r +y -y -r -x +z -z -r +w -w -a' -N r | gives 'a(w)'
    tree '+a +r +x +r +y -y -r -x +z -z -r -a' --path-to r | gives 'a(r(x(r)))'
}

@test "a range clips calls, and counts from the start of the trace" {
    calls "$TREE" -r 25us..42us | gives '25 +a 25 +b 25 +c 30 -c 40 +d 42 -d 42 -b 42 -a'
    calls "$TREE" -r 85us..90us | gives '85 +a 90 -a'
    calls '1000 +a 1100 -a' --range 0.05ms.. | gives '1050 +a 1100 -a'
    calls '1000 +a 1100 -a' -r ..30us | gives '1000 +a 1030 -a'
    stream '1000 +a 1010 +b 1020 -b 1100 -a' | ubt-filter -F b | ubt-filter -r 15us.. | timed |
        gives '1015 +b' '1020 -b'
}

@test "a call that only touches a window's edge is left out" {
    calls "$TREE" -r 30us..40us | gives '30 +a 30 +b 40 -b 40 -a'
    calls "$TREE" -r 50us..50us | gives ''
    calls "$TREE" -r 100us.. | gives ''
    calls '0 +a 5 -a +b 9 -b' --from b | gives '5 +b 9 -b'
    calls '0 +a -a +b 9 -b' -r 0.. | gives '0 +a 0 -a 0 +b 9 -b'
}

@test "several ranges are a union" {
    calls '0 +a 100 -a' -r 50us..60us -r 10us..20us -r 20us..25us -r 52us..55us |
        gives '10 +a 25 -a 50 +a 60 -a'
    calls "$TREE" -r ..12us -r 55us.. --from b --until e | gives '10 +a 10 +b 12 -b 12 -a 55 +a 60 -a'
}

@test "--from and --until go by position, and --until only counts after --from" {
    tree '+a +x -x +b +c -c -b +e -e +y -y -a' --from b --until e | gives 'a(b(c))'
    calls "$TREE" --from d --until c | gives '40 +a 40 +b 40 +d 45 -d 50 -b 60 +e 70 -e 70 -a'
    tree "$TREE" --from c --until c | gives 'a(b(c,d),e)'
    tree "$TREE" --from e --until b | gives 'a(e(c))'
    tree "$TREE" --until d | gives 'a(b(c))'
}

@test "what is clipped is not marked as repaired, and what was repaired still is" {
    stream '0 +a 10 +b 20 -b' >in.ubt
    ubt-filter -r 5us..15us in.ubt | ubt-dump >clipped
    same "$(grep -c '' clipped) $(grep -c repaired clipped)" '4 0'
    ubt-filter -r 5us..20us -t 1us in.ubt | ubt-dump | grep repaired | cut -f 6,7 | gives $'exit\ta'
}

@test "a window holds for every thread, even one that does nothing in it" {
    local text='0 +a thread 2 2 t 1 +x thread 1 1 main 10 +b 20 -b 30 +e 35 -e -a thread 2 2 t 50 -x'
    calls "$text" --from b --until e | gives '10 +a 10 +b 20 -b 30 -a 10 +x 30 -x'
}

@test "an entry that is held back keeps its thread and CPU" {
    stream '0 +a thread 2 2 t cpu 1 1 +x 2 -x thread 1 1 main cpu 2 3 +b cpu 3 9 -b -a' >in.ubt
    for option in -Cb -t5us; do
        ubt-filter "$option" in.ubt | ubt-dump | cut -f 2,4,6,7 | tr '\t' ' ' |
            gives '0 1 enter a' '2 1 enter b' '3 1 exit b' '3 1 exit a'
    done
}

@test "calls are selected by process, thread, CPU and name, at their entry" {
    local text='thread 1 1 sh +a cpu 3 +b -b thread 1 1 make +c cpu 0 -c -a thread 1 2 w +x -x
                thread 7 7 cc +y -y'
    tree "$text" --cpu 1,3-5 | gives 'b,c'
    tree "$text" --cpu 0 --tid 1 | gives 'a'
    tree "$text" --comm '^sh$' | gives 'a(b)'
    tree "$text" --comm make --comm cc | gives 'c,y'
    tree "$text" --pid 1 | gives 'a(b,c),x'
    tree "$text" --tid 7 --tid 2 | gives 'x,y'
}

@test "each part is filtered by itself, on its own clock and ids" {
    local text='0 +a 10 +b 20 -b 30 -a part 500 +b 505 +a 506 -a 530 -b'
    calls "$text" -r 15us.. | gives '15 +a 15 +b 20 -b 30 -a 515 +b 530 -b'
    tree "$text" --from b -H a | gives 'b,b'
    events 'sample s 1 a;b part event e b;c k=1 sample s 2 c;a' -H b |
        gives 's weight=1 stack=a' 'e stack=c k=1 part=2' 's weight=2 stack=c;a part=2'
}

@test "orphans are passed on unless an option removes them" {
    local text='0 -z 1 +a 2 -y 3 -a'
    printf 'exclude-func a\n' >trace.cfg
    calls "$text +b -b" -c trace.cfg | gives '0 -z 2 -y 3 +b 3 -b'
    calls "$text" -H z | gives '1 +a 2 -y 3 -a'
    calls "$text" -F 'a|z' | gives '1 +a 2 -y 3 -a'
    calls "$text" -N y | gives '0 -z 1 +a 3 -a'
    calls "$text" -D 1 | gives '0 -z 1 +a 3 -a'
    calls "$text" -r 1us.. | gives '1 +a 2 -y 3 -a'
    calls "$text" -t 1us | gives '1 +a 3 -a'
}

@test "stacks are cut as calls are, and the weight stays with the nearest caller" {
    local text='sample s 1 a;b;c sample s 2 a;b;d;x sample s 4 a;e;c'
    events "$text" -F b | gives 's weight=1 stack=b;c' 's weight=2 stack=b;d;x'
    events "$text" -N b | gives 's weight=1 stack=a' 's weight=2 stack=a' 's weight=4 stack=a;e;c'
    events "$text" -C d | gives 's weight=2 stack=a;b;d'
    events "$text" -C c -N b | gives 's weight=4 stack=a;e;c'
    events "$text" -F b -N a -H b -D 1 | gives 's weight=1 stack=c' 's weight=2 stack=d'
    events 'sample s 1 a;b reset sample s 2 c;b sample s 3 a' -H b -t 1s |
        gives 's weight=1 stack=a' 's weight=2 stack=c' 's weight=3 stack=a'
}

@test "with no frame left a sample goes, and a plain event only loses its stack" {
    local text='sample s 1 a event e a k=v sample s 2 - event f b - counter n 5'
    events "$text" -H a | gives 'e k=v' 's weight=2' 'f stack=b' 'n value=5'
    events "$text" -N a | gives 'e k=v' 's weight=2' 'f stack=b' 'n value=5'
    events "$text" -F b | gives 'f stack=b'
    events "$text" -C a | gives 's weight=1 stack=a' 'e stack=a k=v'
}

@test "events are selected by time, type, thread and CPU" {
    local text='10 event p b - sample s 1 a 20 sample s 2 a;b;c thread 2 3 cc cpu 1 30 event q - -
                40 sample s 3 e'
    events "$text" -r 10us..30us | gives 's weight=2 stack=a;b;c' q
    events "$text" --from b --until e | gives 's weight=2 stack=a;b;c' q
    events "+f -f $text" --event '^[pq]$' | gives 'p stack=b' q
    for option in --pid=2 --tid=3 --cpu=1 --comm=cc; do
        events "$text" "$option" | gives q 's weight=3 stack=e'
    done
}

@test "a row of a function list is a stack of one frame" {
    local rows='count a 111 count b 222'
    # As the stream has it: a count record of 2 or 3 bytes, its frame, and its calls.
    counts() {
        stream "$rows" | ubt-filter "$@" | od -An -v -tx1 | tr -d '\n' |
            grep -Eo '0e 02 00 00 00 6f|0e 03 00 00 01 de 01' | cut -d ' ' -f 5 | paste -s -d ' ' -
    }
    counts -t 1s -D 1 | gives '00 01'
    counts -H a | gives 01
    counts -N b | gives 00
    counts -F a | gives 00
    counts -C b | gives 01
}

@test "with no options the stream is unchanged, records of unknown types included" {
    stream 'fact k v 0 -z +a<b record 99 hello thread 1 1 new 5 sample s 3 a;b reset loss count a 9' \
        'event e b n=-1,t=x counter c 2 part record 100 more 7 +c' >in.ubt
    ubt-filter in.ubt | cmp - in.ubt
    ubt-filter -H a -r 1us.. in.ubt | grep -ao -e hello -e more | gives hello more
}

@test "each part says once that it was filtered" {
    stream '+a -a part +b -b' | ubt-filter -D 1 | ubt-filter -D 1 | grep -ao filtered |
        gives filtered filtered
}

@test "a pattern that matches nothing that ran gets a warning" {
    printf '# none\nexclude-func nix\n' >trace.cfg
    stream "$TREE sample s 1 k" | ubt-filter -H b -o in.ubt
    run -0 --separate-stderr ubt-filter -F 'a|k' -N b -H k -c trace.cfg --comm sh --event x \
        -o out.ubt in.ubt
    same "$stderr" "ubt-filter: warning: --prune: 'b' matches no function" \
        "ubt-filter: warning: trace.cfg:2: 'nix' matches no function" \
        "ubt-filter: warning: --comm: 'sh' matches no thread" \
        "ubt-filter: warning: --event: 'x' matches no type of event"
}

@test "empty input, and a result that is empty, are reported once" {
    emptied() {
        { ubt-filter "$@" | ubt-filter | ubt-dump; } 2>&1 | sed 's/: .*the trace is empty.*//'
    }
    emptied -H a </dev/null | gives ubt-filter
    stream "$TREE" | emptied -t 1s | gives ubt-filter
    stream '-z +a -a' | emptied -H a | gives ubt-filter
    stream "$TREE" | ubt-filter -N a >out.ubt
    refuses 'the trace is empty' ubt-dump out.ubt --strict -q
}

@test "a configuration has basic expressions, and later lines and files win" {
    printf '# comment\n\nexclude-func [bcd]\ninclude-func c # but this\nexclude-func a|e\n' >one.cfg
    printf 'include-func ^\\(d\\)$\n' >two.cfg
    tree "$TREE" -q -c one.cfg | gives 'a(c,e(c))'
    tree "$TREE" -q -c one.cfg --config two.cfg | gives 'a(c,d,e(c))'
    tree "$TREE" -q -c two.cfg -c one.cfg -H c | gives 'a(e)'
}

@test "a configuration is read however it was saved" {
    need iconv
    printf '\357\273\277 exclude-func\t b \t\r\n\t# note\r\nexclude-func   ^e$' >dos.cfg
    iconv -f UTF-8 -t UTF-16LE dos.cfg >wide.cfg
    tree "$TREE" -c dos.cfg | gives 'a(c,d,c)'
    tree "$TREE" -c wide.cfg | gives 'a(c,d,c)'
}

@test "a mistake in a configuration names its line" {
    stream "$TREE" >in.ubt
    printf '\nexclude a\n' >t.cfg
    refuses "t.cfg:2: expected include-func or exclude-func, not 'exclude'" ubt-filter -c t.cfg in.ubt
    printf 'include-func \n' >t.cfg
    refuses 't.cfg:1: include-func needs a regular expression' ubt-filter -c t.cfg in.ubt
    printf 'include-func [a\n' >t.cfg
    refuses "t.cfg:1: '[a' is not a POSIX basic" ubt-filter -c t.cfg in.ubt
    refuses 'in.ubt: found binary data, not a configuration' ubt-filter -c in.ubt in.ubt
    refuses missing.cfg ubt-filter -c missing.cfg in.ubt
    refuses 'standard input cannot be both' ubt-filter -c - <t.cfg
    printf 'exclude-func b e\n' >t.cfg
    run -0 ubt-filter -c t.cfg -o out.ubt in.ubt
    contains "$output" "t.cfg:1: ignoring 'e' after the expression"
}

@test "values that make no sense are refused" {
    refuses 'no later than TO' ubt-filter -r 2ms..1ms /dev/null
    refuses 'FROM..TO with units' ubt-filter -r 1..2 /dev/null
    refuses 'FROM..TO with units' ubt-filter -r 1ms /dev/null
    refuses 'from 1 to 65536' ubt-filter -D 0 /dev/null
    refuses 'with its unit' ubt-filter -t 5 /dev/null
    refuses 'not a POSIX extended' ubt-filter -H '(' /dev/null
    refuses 'expected a regular expression' ubt-filter -H '' /dev/null
    for list in '' x 3-1 1- 1,,2 4294967295; do
        refuses 'a list of numbers' ubt-filter --cpu "$list" /dev/null
    done
}

# random_options SEED: fills `options`, and `model` with the same for filter-model.awk.
random_options() {
    local seed=$1 from to
    options=() model=()
    pick() {
        seed=$(((seed * 1103515245 + 12345) % 2147483648))
        picked=$((seed / 256 % $1))
    }
    maybe() { # OPTION VARIABLE PREFIX LEAST CHOICES SUFFIX
        pick 3
        [ "$picked" = 0 ] || return 0
        pick "$5"
        options+=("$1" "$3$((picked + $4))$6")
        model+=(-v "$2=$3$((picked + $4))")
    }
    maybe -F focus f 0 8 ''
    maybe -N prune f 0 8 ''
    maybe -C path f 0 8 ''
    maybe -H hide f 0 8 ''
    maybe -D depth '' 1 6 ''
    maybe -t least '' 0 60 us
    pick 400000 && from=$picked && pick 900000 && to=$((from + picked)) && pick 2
    [ "$picked" = 0 ] && return
    options+=(-r "${from}us..${to}us")
    model+=(-v "from=$from" -v "to=$to")
}

@test "property: any mix of options leaves what a model of the whole tree does" {
    local options model compared=0
    for seed in $(seq 60); do
        random_options "$seed"
        echo "seed $seed: ${options[*]}"
        random_calls "$seed" $((seed % 20 ? 1000 : 30000)) >calls.txt
        awk "${model[@]}" -f "$ROOT/tests/lib/filter-model.awk" calls.txt >expected
        mkstream calls.txt | ubt-filter -q "${options[@]}" | timed -q | cmp - expected
        compared=$((compared + $(wc -l <expected)))
    done
    [ "$compared" -gt 10000 ]
}

@test "property: two filters in a row leave a valid stream of damaged, migrating threads" {
    local options model first
    for seed in $(seq 30); do
        random_options "$((seed + 100))"
        first=("${options[@]}")
        random_options "$((seed + 200))"
        echo "seed $seed: ${first[*]} | ${options[*]}"
        random_calls "$seed" 2000 damaged | awk '
            NR % 37 == 0 { print "cpu", NR % 4, "thread 1", NR % 3 + 1, "t" NR % 2 }
            NR % 101 == 0 { print "sample s 1 f" NR % 8 ";f" NR % 7 ";f" NR % 5 }
            NR == 700 { print "reset" }
            NR == 1500 { print "part" }
            { print }' | mkstream -q | ubt-filter -q "${first[@]}" |
            ubt-filter -q "${options[@]}" --from "f$((seed % 8))" --until "f$((seed % 11))" \
                --cpu "0-$((seed % 4 + 1))" | ubt-dump -q >>all
    done
    same "$(grep -c $'\tenter\t' all)" "$(grep -c $'\texit\t' all)"
    [ "$(wc -l <all)" -gt 500 ]
}

@test "on a real boot, a configuration hides functions and keeps their time" {
    need_corpus
    local sandbox=$CORPUS/uboot/sandbox
    ubt-read "$sandbox/trace.bin" | ubt-symbolize -m "$sandbox/System.map" >boot.ubt
    ubt-filter -c "$sandbox/trace.cfg" boot.ubt | ubt-fold >filtered
    ubt-fold boot.ubt | awk '{
        stack = ""
        for (i = 1; i <= split($1, frames, ";"); i++)
            if (frames[i] !~ /^(_log$|log_|fdt_)/ || frames[i] == "fdt_path_offset")
                stack = stack (stack == "" ? "" : ";") frames[i]
        if (stack != "")
            sums[stack] += $2
    } END { for (stack in sums) print stack, sums[stack] }' | sort >expected
    sort filtered | cmp - expected
    grep -q ';fdt_path_offset' filtered
}

# Hiding alone takes a short cut through the blocks; with any other option it does not.
@test "property: hiding gives the same with and without its short cut" {
    for seed in 1 2 3; do
        random_calls "$seed" 40000 damaged | awk -v seed="$seed" '
            NR % (seed * 450) == 0 { print "cpu", NR % 4, "thread 1", NR % 7, "t" }
            NR % 3 == 0 && $1 > last { $1 = ($1 - 1) "99" seed "ns"; print; next }
            { last = $1; print }' | mkstream -q >in.ubt
        ubt-filter -q -H "f[1-$((seed * 2))]" in.ubt | ubt-dump --orphans >quick
        ubt-filter -q -H "f[1-$((seed * 2))]" -D 65536 in.ubt | ubt-dump --orphans | cmp - quick
        [ "$(wc -l <quick)" -gt 5000 ]
    done
}

@test "the short cut refuses what the reader does" {
    { echo +a && yes '+b -b' | head -n 1000 || true; } | mkstream >in.ubt
    # Late in the block: too many exits, or a site that is not defined.
    for bytes in '\0\0\0\0\0\0' '\1\377\377\1\377\377'; do
        cp in.ubt bad.ubt
        printf '%b' "$bytes" | dd of=bad.ubt bs=1 seek=3500 conv=notrunc 2>/dev/null
        refuses 'invalid stream' ubt-filter -H a bad.ubt
        same "$(cat refused.err)" "$(ubt-filter bad.ubt 2>&1 >/dev/null)"
    done
}

@test "--overhead shortens each gap, to nothing at most, before windows and -t apply" {
    calls '10 +a 20 +b 22 -b 30 +c 40 -c 50 -a' --overhead 4us |
        gives '10 +a 16 +b 16 -b 20 +c 26 -c 32 -a'
    calls "$TREE" --overhead 0 | gives "$TREE"
    calls '10 +a 20 +b 22 -b 50 -a' --overhead 1s --overhead 1us | gives '10 +a 10 +b 10 -b 10 -a'
    calls '0 +a 10 +b 20 -b 30 -a' -t 7us --overhead 4us | gives '0 +a 18 -a'
    calls '0 +a 10 +b 20 -b 30 -a' -r 7us..13us --overhead 4us | gives '7 +a 7 +b 12 -b 13 -a'
    calls '0 +a 10 +b 20 -b 30 -a' -H b --overhead 4us | gives '0 +a 18 -a'
    refuses '--overhead' ubt-filter --overhead 4 /dev/null
}

@test "--overhead charges an exit without an entry, but not what was made up" {
    calls '0 +a 10 -x 20 -a' --overhead 4us | gives '0 +a 6 -x 12 -a'
    calls '0 +a thread 1 2 t 10 +b 30 -b' --overhead 4us | gives '0 +a 10 +b 26 -b 30 -a'
}

@test "--overhead corrects each thread and part by itself, and keeps events in order" {
    calls '0 +a thread 1 2 t 5 +b 15 -b thread 1 1 main 20 -a part 0 +c 10 -c' --overhead 4us |
        gives '0 +a 5 +b 11 -b 16 -a 0 +c 6 -c'
    stream '0 +a 10 +b 19 event in - - 20 -b thread 1 2 t 21 event other - -' \
        'thread 1 1 main 22 event late - - 40 -a' | ubt-filter --strict --overhead 4us |
        ubt-dump | awk -F '\t' '{ print $1 / 1000, $7 }' |
        gives '0 a' '6 b' '11 in' '12 b' '21 other' '21 late' '28 a'
}

@test "--overhead takes times off the recorded machine's clock" {
    stream 'fact monotonic_times 1 0 +a 10 -a' >in.ubt
    ubt-filter -D 1 in.ubt | grep -ac monotonic_times | gives 1
    ubt-filter --overhead 4us in.ubt >out.ubt
    run -1 grep -a monotonic_times out.ubt
}

@test "property: --overhead takes out of each real record's gap what a model does" {
    for seed in 1 2 3 4 5; do
        random_calls "$seed" 3000 damaged |
            awk 'NR % 37 == 0 { print "thread 1", NR % 3 + 1, "t" } 1' | mkstream -q >in.ubt
        ubt-dump --orphans in.ubt | awk -F '\t' -v cost="${seed}500" '{
            gap = $4 in last ? $1 - last[$4] : 0
            removed[$4] += /repaired=1/ ? 0 : gap < cost + 0 ? gap : cost
            last[$4] = $1
            printf "%.0f\t%s\t%s\n", $1 - removed[$4], $4, $7
        }' >expected
        ubt-filter --overhead "${seed}500ns" in.ubt | ubt-dump --orphans | cut -f 1,4,7 |
            cmp - expected
    done
}

@test "trace-cmd finds time in order when entries of threads on one CPU were held back" {
    need trace-cmd
    awk 'BEGIN {
        srand(1)
        for (i = 0; i < 4000; i++) {
            if (i == 0 || rand() < 0.2)
                print "thread 1", (t = 1 + int(rand() * 3)), "t" t
            if (depth[t] > 0 && rand() < 0.5)
                print i * 3, "-" stack[t, depth[t]--]
            else
                print i * 3, "+" (stack[t, ++depth[t]] = "f" int(rand() * 8))
        }
    }' | mkstream >in.ubt
    for option in --min-time=50us --path-to=f3 --range=2ms..9ms --overhead=2us; do
        ubt-filter "$option" in.ubt >left.ubt
        ubt-dump left.ubt | cut -f 1 >stamps
        run -1 sort -c -n stamps
        ubt-ftrace left.ubt -o left.dat
        trace-cmd report --ts-check -t -R left.dat >decoded 2>&1
        run -1 grep -i backwards decoded
        awk '/funcgraph_/ { sub(/\./, "", $3); print $3 + 0 }' decoded | cmp - <(sort -n stamps)
    done
}

@test "a trace whose sums no sink takes can be filtered down to one that they do" {
    stream 'sample a 18446744073709551615 f sample a 1 f sample b 2 g' >in.ubt
    refuses 'more than 64 bits' ubt-fold --event b in.ubt
    ubt-filter --event '^b$' in.ubt | ubt-fold | gives 'main;g 2'
}
