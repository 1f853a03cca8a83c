# One small file of each kind that the tools read.

# shellcheck source=tests/lib/boot.bash
. "${BASH_SOURCE[0]%/*}/boot.bash"

# Each line is what ubt-read needs to read one of them.
# shellcheck disable=SC2034 # the suites use it
SPECIMENS='trace.bin
big.bin
trace.bin.gz
console.log
boot.log
units.txt
stash.bin
bootstage.dtb
perf.data
big-pipe.data
copies.data
sched.data
v6.dat
big-32.dat
graph.dat
sched-text.txt
graph-text.txt
script-text.txt
trace.pftrace
compact.pftrace
calls.folded
stack-maps.txt
calls.json
calls.pb
calls.pftrace
-f scxtop fixed.raw
-f scxtop-sized sized.raw'

make_uboot_specimens() {
    local calls
    calls=$(random_calls 1 30 damaged)
    echo "big header=16 $calls" | mktrace >big.bin
    capture "$calls" 'list f1*90 f2*5'
    gzip -n <trace.bin >trace.bin.gz
    od -An -v -tu1 trace.bin | awk -v width=4 -v address=4096 -f "$ROOT/tests/generators/md.awk" >console.log
    echo 'exclude-func f2' >trace.cfg
    ubt-read -q trace.bin -o raw.ubt
    ubt-symbolize -q -m System.map raw.ubt -o calls.ubt
    ubt-fold -q calls.ubt -o calls.folded
    ubt-chrome -q calls.ubt -o calls.json
    ubt-pprof -q calls.ubt -o calls.pb
    ubt-perfetto -q calls.ubt -o calls.pftrace
    printf '%s\n' '@[, a]: 2' '@[' '    g+4' '    f+8' ', a]: 3' '    wait_for_completion' \
        '    submit_and_wait' '    -                worker (7)' '        5' >stack-maps.txt
}

make_perf_specimens() {
    printf '%s\n' 'ffffffff81000000 T _stext' 'ffffffff81000100 T vfs_read' \
        'ffffffff81000300 T _etext' >kallsyms.txt
    printf '%s\n' 'comm name=app' 'mmap start=0x1000 length=0x1000 path=/nowhere/app' \
        'sample chain=kernel,0xffffffff81000104,user,0x1010,0x1200' round 'fork pid=2 ppid=1 ptid=1' \
        'sample pid=2 chain=user,0x1020,0x1200' 'lost count=3' 'sample chain=user,0x5000' >perf.txt
    mkperf <perf.txt >perf.data
    mkperf big pipe <perf.txt >big-pipe.data
    printf '%s\n' 'event fields=ip,tid,time,regs,stack regs_mask=0xff0fff' 'mmap start=0x9000 length=99 path=//anon' \
        'sample stack=32 copy=n8:0,n8:0x9020 regs=0,0,0,0,0,0,0x7000,0x7000,0x9010' | mkperf >copies.data
    ubt-read -q perf.data -o raw-samples.ubt
    ubt-symbolize -q -k kallsyms.txt raw-samples.ubt -o samples.ubt
}

make_schedule_specimens() {
    awk -v seed=1 -v count=30 -v cpus=2 -v tasks=3 -f "$ROOT/tests/generators/random-schedule.awk" >sched.txt
    awk -f "$ROOT/tests/generators/schedule-perf.awk" sched.txt | mkperf >sched.data
    mkdat 6 <sched.txt >v6.dat
    mkdat 7 big 32 <sched.txt >big-32.dat
    printf '%s\n' 'enter 1000 0 7 read 0' 'enter 2000 0 7 copy 1' 'exit 3000 0 7 copy 1' \
        'work 3500 0 7 flush disk' 'stack 3500 0 7 copy read' 'exit 4000 0 7 read 0' | mkdat 7 >graph.dat
    { cat sched.txt && echo 'counter 5000 7'; } | mkperfetto scxtop >trace.pftrace
    mkperfetto compact <sched.txt >compact.pftrace
    sed '20i lost 0 3' sched.txt | awk -f "$ROOT/tests/generators/schedule-text.awk" >sched-text.txt
    printf '%s\n' '1.000000 | 0) sh-7 |          |  read() {' '1.000001 | 0) sh-7 | 1.000 us |    copy();' \
        '1.000002 | 0) sh-7 |          |    /* mine: n=1 */' '1.000003 | 0) sh-7 | 3.000 us |  }' >graph-text.txt
    printf 'app 7 %d.000000: 5 cycles: \n\t1200 leaf (/bin/app)\n\t1300 main (/bin/app)\n\n' 1 2 >script-text.txt
    mkscxtop <sched.txt >fixed.raw
    mkscxtop sized <sched.txt >sized.raw
    ubt-read -q -f scxtop fixed.raw -o sched.ubt
}

# Into the current directory. There are also streams: raw.ubt and calls.ubt of U-Boot's,
# raw-samples.ubt and samples.ubt of perf's, and sched.ubt.
make_specimens() {
    make_uboot_specimens
    make_boot_specimens
    cp "$ROOT/tests/demo/units.txt" .
    make_perf_specimens
    make_schedule_specimens
}
