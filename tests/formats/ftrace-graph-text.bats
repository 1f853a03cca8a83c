#!/usr/bin/env bats
# ubt-read on the text of function_graph.
load ../lib/common
load ../lib/text

# Each call that ends, as "TID NAME NANOSECONDS".
calls() {
    ubt-read -q trace.txt | ubt-dump -q | awk -F '\t' '$6 == "exit" { sub(/.*=/, "", $9); print $4, $7, $9 }'
}

@test "every choice of columns gives the printed lengths" {
    local head
    for head in ' 0)' '    1.000000 |   0)' ' 0)     sh-97      |' '    1.000000 |   0)     sh-97      |  d.h.. |' ''; do
        text '# tracer: function_graph' "$head               |  read() {" "$head   1.250 us    |    copy [ext4]();" \
            "$head   ==========> |" "$head \$ 3578803 us  |    wait(); /* = 0x0 */" "$head   <========== |" \
            "$head \$ 3578810 us  |  } /* read = 0x0 */" "$head # 5869.952 us |  close();"
        calls | cut -d ' ' -f 2- | gives 'copy 1250' 'wait 3578803000' 'read 3578810000' 'close 5869952'
        counted foreign_lines | gives
    done
}

@test "trace-cmd's two forms are calls too" {
    text 'cpus=1' ' sh-97 [000] 1.000000: funcgraph_entry:              |  read() {' \
        ' sh-97 [000] 1.000001: funcgraph_entry:   2.000 us   |    copy();' \
        ' sh-97 [000] 1.000005: funcgraph_exit:    5.000 us   |  }' \
        ' sh-97 [000] 1.000006: funcgraph_entry: func=close depth=0' \
        ' sh-97 [000] 1.000009: funcgraph_exit: func=close depth=0 overrun=0 calltime=1 rettime=2'
    calls | gives '97 copy 2000' '97 read 5000' '97 close 3000'
}

@test "an exit may be one level deeper than its entry, as proftool has it" {
    text '1.000000 | 0) |  a() {' '1.000001 | 0) |    b() {' '1.000002 | 0) 1.000 us |      }' '1.000003 | 0) 3.000 us |    }'
    calls | gives '- b 1000' '- a 3000'
    warnings_of | gives
}

@test "without absolute times, the reader says that starts are unknown" {
    text ' 0)   1.000 us    |  a();' ' 0)   2.000 us    |  b();'
    contains "$(warnings_of)" 'set the option funcgraph-abstime'
    calls | gives '- a 1000' '- b 2000'
}

@test "without absolute times, nothing is measured between events" {
    printf '%s\n' 'wakeup 1000 0 0 7 a' 'switch 2000 0 0 swapper R 7 a' 'switch 3000 0 7 a S 0 swapper' | as_text kernel |
        sed -n 's|.*: \(sched_.*\)| 0)               \|  /* \1 */\n 0)   1.000 us    \|  a();|p' >trace.txt
    ubt-read -q trace.txt | ubt-dump -q | grep -c sched: | gives 3
    scheduled trace.txt | awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) is_time[i] = $i ~ /_ns$/ }
        NR > 1 { for (i = 1; i <= NF; i++) if (is_time[i] && $i + 0 > 0) print }' | gives
}

@test "stamps that are coarser than the lengths do not lengthen a caller" {
    text '1.000000 | 0) sh-97 |          |  a() {' '1.000001 | 0) sh-97 |          |    b() {' \
        '1.000001 | 0) sh-97 | 0.300 us |      c();' '1.000001 | 0) sh-97 | 0.500 us |    }' \
        '1.000001 | 0) sh-97 | 0.700 us |  }'
    calls | gives '97 c 300' '97 b 500' '97 a 700'
}

@test "banners tell the tasks apart, even before the first, and a task may change its CPU" {
    text ' 0)               |  read() {' ' ------------------------------------------' \
        ' 0)     sh-97      =>     cat-98    ' ' ------------------------------------------' '' \
        ' 0)   1.000 us    |  open();' ' 1)   2.000 us    |    copy();' ' 1) + 10.000 us   |  } /* read */' \
        ' 1)     sh-97      =>     cat-98    ' ' 1)   3.000 us    |  close();'
    calls | sort | gives '97 copy 2000' '97 read 10000' '98 close 3000' '98 open 1000'
    grep -v -e '=>' -e 'open\|close' trace.txt >one-task.txt
    ubt-read -q one-task.txt | ubt-fold -q | cut -d ' ' -f 1 | gives read 'read;copy'
}

@test "comments are markers and events" {
    text '1.000000 | 0) sh-97 |          |  a() {' '1.000001 | 0) sh-97 |          |    /* B|97|hello */' \
        '1.000002 | 0) sh-97 |          |    /* cpu_idle: state=1 cpu_id=0 */' '1.000003 | 0) sh-97 | 3.000 us |  }'
    shown | grep event | gives '1000001000 0 - 97 sh event ftrace:print ip=tracing_mark_write buf=B|97|hello\n' \
        '1000002000 0 - 97 sh event power:cpu_idle state=1 cpu_id=0'
}

@test "exits without entries or lengths, lost exits and open calls are counted" {
    text ' 0)               |    } /* early */' ' 0)               |  }' ' 0)               |  a() {' \
        ' 0)               |    b() {' 'CPU:0 [LOST 5 EVENTS]' ' 0)               |  c() {'
    counted orphan_exits | gives 2
    counted calls_across_gaps | gives 2
    counted open_at_end | gives 1
}

@test "a long random trace gives the calls of its trace.dat, with and without times" {
    random_calls 7 6000 | awk '
        BEGIN { print "enter 0 0 7 main 0" >"lines"; print "0.000000 | 0) a-7 | |  main() {" }
        {
            name = substr($2, 2)
            stamp = sprintf("%d.%06d | 0) a-7 |", $1 / 1e6, $1 % 1e6)
            if ($2 ~ /^\+/) {
                start[++depth] = $1
                printf "enter %d000 0 7 %s %d\n", $1, name, depth >"lines"
                printf "%s |  %" 2 * depth "s%s() {\n", stamp, "", name
            } else {
                printf "exit %d000 0 7 %s %d\n", $1, name, depth >"lines"
                printf "%s %d.000 us |  %" 2 * depth "s}\n", stamp, $1 - start[depth], ""
                depth--
            }
        }' >trace.txt
    mkdat 6 <lines >trace.dat
    ubt-read -q trace.txt | ubt-dump -q | cut -f 1,6- | gives "$(ubt-read -q trace.dat | ubt-dump -q | cut -f 1,6-)"
    calls | grep -v main >timed
    sed -i 's/^[^|]*|//' trace.txt
    calls | grep -v main | gives "$(cat timed)"
}

@test "what trace-cmd appends to a call does not hide it" {
    local tail
    for tail in ' (ret=0x0)' ' (1)' ' (ret=-22) (1)'; do
        text 'cpus=1' ' sh-97 [000] 1.000000: funcgraph_entry:              |  read(fd=3) { (0)' \
            " sh-97 [000] 1.000001: funcgraph_entry:   2.000 us   |    copy(to=0x1, n=2);$tail" \
            " sh-97 [000] 1.000005: funcgraph_exit:    5.000 us   |  }$tail"
        calls | gives '97 copy 2000' '97 read 5000'
        warnings_of | gives
    done
}

# gate FILE LIMIT: the status of ubt-check.
gate() {
    ubt-read -q "$1" | ubt-check -q --max "$2" >/dev/null 2>&1 && echo 0 || echo $?
}

@test "an exit without its entry is a call of the printed length, around the deeper calls before it" {
    text ' 0)   5.000 us    |    quick();' ' 0) $ 3000000 us  |  } /* probe */' ' 0)               |  probe() {' \
        ' 0)   1.000 us    |    quick();' ' 0)   2.000 us    |  }'
    calls | gives '- quick 5000' '- probe 3000000000' '- quick 1000' '- probe 2000'
    ubt-read -q trace.txt | ubt-fold -q --unit us | gives 'probe 2999996' 'probe;quick 6'
    gate trace.txt '^probe$=1ms' | gives 1
    gate trace.txt '^probe$=4s' | gives 0
}

@test "property: without its first entries, or without any, a trace keeps its calls" {
    local form
    # exits FILE: each call as "TIME NAME DEPTH DURATION".
    exits() {
        ubt-read -q "$1" | ubt-dump -q | awk -F '\t' '$6 == "exit" { print $1, $7, $8, $9, $10 }'
    }
    for seed in 1 2 3; do
        random_calls "$seed" 5000 | awk -v depth=0 '{ time = ($1 + NR + 1e6) * 1000; name = substr($2, 2) }
            $2 ~ /^\+/ { start[depth] = time; printf "enter %.0f 0 7 %s %d\n", time, name, depth++; next }
            { depth--; printf "exit %.0f 0 7 %s %d %.0f %.0f\n", time, name, depth, start[depth], time }' >lines
        mkdat 6 <lines >whole.dat
        exits whole.dat >expected
        for form in '/^exit/' 'NR > 2500'; do
            awk "$form" lines >kept
            mkdat 6 <kept >trace.dat
            awk '{ printf "%.6f | 0) a-7 | %s |  %" 2 * $6 "s%s\n", $2 / 1e9, $1 == "exit" ? ($8 - $7) / 1000 ".000 us" : "", "",
                $1 == "exit" ? "} /* " $5 " */" : $5 "() {" }' kept >trace.txt
            tail -n "$(grep -c exit kept)" expected >wanted
            exits trace.dat | diff - wanted
            exits trace.txt | diff - wanted
            sed 's/^[^|]*|//' trace.txt >untimed.txt
            exits untimed.txt | cut -d ' ' -f 2- | diff - <(cut -d ' ' -f 2- wanted)
        done
    done
}

@test "trace-cmd's raw exits give their lengths too" {
    text 'cpus=1' ' sh-97 [000] 1.000009: funcgraph_exit: func=copy depth=1 overrun=0 calltime=1000 rettime=1010' \
        ' sh-97 [000] 1.000010: funcgraph_exit: func=read depth=0 overrun=0 calltime=10 rettime=1010'
    ubt-read --strict trace.txt | ubt-fold --unit ns | gives 'read 4080' 'read;copy 16'
}

@test "a call whose length was neither seen nor printed is a lower bound" {
    bounds() {
        ubt-read -q trace.txt | ubt-dump -q | awk -F '\t' '/lower_bound=/ { print $7, $9, $NF }'
    }
    text ' 0)               |  init() {' ' 0)   5.000 us    |    quick();' ' 0)               |    hung() {' \
        ' 0)   1.000 us    |      lock();' ' 1) $ 9000000 us  |  other();'
    bounds | gives 'hung duration_ns=1000 lower_bound=open' 'init duration_ns=6000 lower_bound=open'
    text '1.000000 | 0) sh-97 |  a() {' '1.000001 | 0) sh-97 |    leaf();' '1.000005 | 0) sh-97 |  }'
    bounds | gives 'leaf duration_ns=0 lower_bound=no_duration'
    text ' 0)  a() {' ' 0)  }'
    bounds | gives 'a duration_ns=0 lower_bound=no_duration'
}

@test "a call whose exit was lost ends at its thread's last record" {
    text '1.000000 | 0) sh-97 | |  a() {' '1.000001 | 0) sh-97 | 2.000 us |    b();' 'CPU:0 [LOST 5 EVENTS]' \
        '9.000000 | 0) sh-97 | 1.000 us |  c();'
    printf '%s\n' 'enter 1000 0 97 a 0' 'enter 2000 0 97 b 1' 'exit 4000 0 97 b 1' 'lost 0 5' 'enter 900000 0 97 c 0' | mkdat 6 >trace.dat
    for file in trace.txt trace.dat; do
        ubt-read -q "$file" | ubt-dump -q | grep 'exit.a' | has_line 'duration_ns=3000.*=lost'
    done
}

@test "no gate passes a call that is open, or whose exit alone is seen and has no length" {
    text ' 0)               |  hung() {' ' 0)   1.000 us    |    lock();'
    gate trace.txt '^hung$=10ms' | gives 2
    text ' 0)               |  } /* probe */' ' 0)   1.000 us    |  probe();'
    gate trace.txt '^probe$=10ms' | gives 2
}
