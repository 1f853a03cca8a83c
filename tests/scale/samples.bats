#!/usr/bin/env bats
# Huge recordings of samples.
load scale

# read_named MIB [UBT-SYMBOLIZE OPTION...]: the lines for mkperf on standard input, to in.ubt.
read_named() {
    mkperf >perf.data
    capped "$1" ubt-read -q perf.data -o raw.ubt
    capped "$1" ubt-symbolize -q "${@:2}" raw.ubt -o in.ubt
}

@test "100,000 threads, in as many processes" {
    { echo 'mmap start=0x1000 length=0x1000 path=/nowhere/app' &&
        numbers 100000 '"fork ppid=1 ptid=1 pid=" i + 1 "\ncomm name=t" i " pid=" i + 1' &&
        numbers 100000 '"sample chain=user,0x1010 pid=" i + 1'; } | read_named 256
    through_every_sink 256 in.ubt
    capped 256 ubt-filter --comm 't5$' --pid 1-50000 in.ubt | ubt-fold -f samples | gives 't5;[app] 1'
    wc -l <fold.out | gives 100000
}

@test "100,000 mappings, made in rising, falling or scattered order between samples" {
    for place in i '(n + 1 - i)' '(i * 7919 % n + 1)'; do
        numbers 100000 "sprintf(\"mmap start=0x%x000 length=0x1000 path=/nowhere/l%d\\nsample chain=user,0x%x010\",
            $place, i, $place)" | read_named 256
        ubt-fold -q --no-thread in.ubt | grep -c '^\[l[0-9]*\] ' | gives 100000
    done
    through_every_sink 256 in.ubt
}

@test "100,000 mappings, inherited by 100,000 children that each add one" {
    { numbers 100000 'sprintf("mmap start=0x%x000 length=0x1000 path=/nowhere/l%d", i, i)' &&
        numbers 100000 'sprintf("fork ppid=1 ptid=1 pid=%d\nmmap pid=%d start=0x%x000 length=0x800 path=/nowhere/own\n" \
            "sample pid=%d chain=user,0x%x010,0x%x900", i + 1, i + 1, i, i + 1, i, i)'; } | read_named 512
    ubt-fold -q --no-thread in.ubt | grep -c '^\[l[0-9]*\];\[own\] ' | gives 100000
}

@test "a million kernel functions, each sampled" {
    { echo 'ffffffff80000000 T _stext' && numbers 1000000 'sprintf("ffffffff8%06x0 T f%d", i, i)' &&
        echo 'ffffffff90000000 T _etext'; } >kallsyms
    numbers 1000000 'sprintf("sample chain=kernel,0xffffffff8%06x4%s", i, i % 1000 ? "" : "\nround")' |
        read_named 512 -k kallsyms
    capped 512 ubt-fold -q --no-thread in.ubt | grep -c '^f[0-9]* ' | gives 1000000
}

@test "100,000 kinds of event, of counter and of fact" {
    numbers 100000 'i, "event e" i, "f k" i "=1 counter c" i, i, "fact k" i, "v sample s 1 f"' | mkstream >in.ubt
    through_every_sink 256 in.ubt
    checked samples | gives 100000
    capped 256 ubt-filter --event '^e5$' in.ubt | ubt-dump | cut -f 7 | gives e5
}

@test "perf's text with more stacks than a table keeps, whose callers come back afterwards" {
    awk 'BEGIN {
        for (i = 0; i < 90000; i++) {
            printf "app 97 1.000000: 1 cycles: \n\t%16x leaf%d (/bin/app)\n", 1, i % 2
            for (depth = 0; depth < (i % 3 ? 20 : 0); depth++) printf "\t%16x f (/bin/app)\n", 2
            printf "\t%16x %s (/bin/app)\n\n", i % 3 ? i : 3, i % 3 ? "root" : "main"
        }
    }' | capped 256 ubt-read -o in.ubt
    ubt-fold in.ubt | sed 's/\(;f\)\{20\};/;...;/' | sort |
        gives 'app;main;leaf0 15000' 'app;main;leaf1 15000' 'app;root;...;leaf0 30000' 'app;root;...;leaf1 30000'
}
