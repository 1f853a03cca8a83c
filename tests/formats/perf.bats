#!/usr/bin/env bats
# ubt-read on perf.data as a file: its header, the order and framing of records, and damage.
# shellcheck disable=SC2154,SC2086 # bats sets stderr; a list of settings is split into words
load ../lib/common
load ../lib/perf

# number_at OFFSET: a 32-bit little-endian number in perf.data. At 40 is where its records start.
number_at() {
    od -An -tu1 -j "$1" -N4 perf.data | awk '{ print $1 + 256 * ($2 + 256 * ($3 + 256 * $4)) }'
}

# overwrite OFFSET BYTES: in perf.data; BYTES is in the notation of printf.
overwrite() {
    printf %b "$2" | dd of=perf.data bs=1 seek="$1" conv=notrunc 2>/dev/null
}

# The header

@test "a recording that cat has put after another is not passed over in silence" {
    recording 'sample time=5'
    cp perf.data first
    for mode in "${MODES[@]}"; do
        mkperf $mode <lines | cat first - >perf.data
        damaged 'only the first recording was read; name each file by itself' 1 5
    done
}

@test "file and pipe mode, in either byte order, give the same from a file and from a pipe" {
    recording 'comm name=app pid=7 tid=8' 'mmap pid=7 start=0x1000 offset=0x3000 path=/bin/app' \
        'sample time=1000 cpu=3 pid=7 tid=8 period=250 chain=user,0x1010,0x1020'
    for mode in "${MODES[@]}" 'big long=4' magic=PERFFILE 'big magic=PERFFILE'; do
        mkperf $mode <lines >perf.data
        shows 1- '1000 3 7 8 app event cycles weight=250 stack=app+0x3020;app+0x3010'
        feed perf.data drip ubt-read | cmp - <(ubt-read perf.data)
    done
}

@test "the flags and the list of features of a big-endian file are read" {
    SETTINGS='big long=4' recording 'event name=mine freq=4000 fields=tid,time' \
        'comm name=late time=30' 'sample time=20' 'comm name=early time=10'
    shows 5,7,8 'early mine weight=1'
    always_shows 5,7,8 'early mine weight=1'
}

@test "an attr may be shorter or longer than any that is known" {
    recording 'event name=a fields=id,time period=5' 'event name=b fields=id,time period=7' \
        'sample event=1' sample
    for size in 64 72 80 96 104 112 120 128 136 256; do
        SETTINGS=attr=$size always_shows 7,8 'b weight=7' 'a weight=5'
    done
}

@test "a pipe's events may have no ids, and any events no names" {
    SETTINGS=unnamed recording 'event config=1 ids= fields=time,id' 'sample id=55'
    SETTINGS=unnamed always_shows 7 instructions
    SETTINGS=unnamed recording 'event type=1 fields=id' 'event type=4 config=0x1c2 fields=id' \
        sample 'sample event=1'
    shows 7 cpu-clock r1c2
}

@test "a recording with no samples ends at once, as an empty trace" {
    for text in '' 'comm name=app' round; do
        for mode in "${MODES[@]}" killed; do
            [ "$mode" = killed ] && [ -n "$text" ] && continue
            echo "$text" | mkperf $mode >perf.data
            warns 'the trace is empty' 1
            same "$(($(wc -l <warnings)))" 1
        done
    done
    run -2 ubt-read --strict -o strict.ubt perf.data
}

@test "a killed recording gives every sample that reached the disk" {
    for mode in killed 'killed big'; do
        SETTINGS=$mode recording 'sample time=2' round 'sample time=3' 'sample time=1'
        damaged 'perf did not finish' 1,7 '1 cycles' '2 cycles' '3 cycles'
    done
    SETTINGS=killed recording sample sample 'raw bytes=n4:9,n2:2,n2:56,n8:0'
    damaged "at offset $(($(number_at 40) + 2 * 56))" 1 1 2
}

@test "what --threads writes is refused by name" {
    recording 'feature number=24 bytes=n8:1' sample
    mkdir threads
    cp perf.data threads/data
    : >threads/data.0
    refuses --threads ubt-read threads
    refuses --threads ubt-read threads/data
}

# Order

@test "a CPU number is a label: it may be sparse, huge, or beyond the stated count" {
    recording 'feature number=7 bytes=n4:2,n4:2' 'sample cpu=0' 'sample cpu=2' \
        'switch cpu=65536' 'sample cpu=4000000000'
    always_shows 2 0 2 65536 4000000000
    counted cpus | gives 'cpus 4'
}

@test "a round releases only what is older than the end of the round before it" {
    recording 'sample time=10' 'sample time=50' round 'sample time=20 cpu=1' 'sample time=70' round \
        'sample time=60 cpu=1' round
    always_shows 1 10 20 50 60 70
}

@test "without rounds everything is sorted, and equal times keep their order" {
    recording 'sample time=9 period=1' 'sample time=5 period=2' 'sample time=5 period=3' \
        'sample time=1 period=4' 'sample time=5 period=5'
    always_shows 8 weight={4,2,3,5,1}
}

@test "a recording without rounds that is too large to hold is still sorted" {
    for ((i = 1; i <= 400; i++)); do
        echo "sample time=$((i % 200 * 2 + (i > 200) + 1)) raw=t60000:"
    done >samples
    recording 'event fields=time,raw' "$(cat samples)"
    shows 1 {1..400}
    mkperf pipe <lines | ubt-read | columns 1 | gives {1..400}
}

@test "names, mappings and forks take effect at their time, and made-up ones at the start" {
    recording 'sample time=10 ip=0x1001' 'sample time=30 ip=0x1001' 'sample time=50 ip=0x1001 pid=2' \
        'fork time=40 pid=2' 'comm time=20 name=new' 'mmap time=20 start=0x1000 path=/new' \
        'comm time=0 name=old' 'mmap time=0 start=0x1000 path=/old'
    always_shows 1,5,9 '10 old stack=old+0x1' '30 new stack=new+0x1' '50 new stack=new+0x1'
}

@test "samples without times keep the order of the file" {
    recording 'event fields=tid,period id_all=0' 'comm name=a' 'sample period=3' 'comm name=b' \
        'sample period=2'
    always_shows 5,8 'a weight=3' 'b weight=2'
}

@test "a sample that breaks the promise of a round is kept, with a warning" {
    recording 'sample time=10' 'sample time=50' round round 'sample time=20'
    warns warning 1 10 50 50
}

@test "random buffers and rounds come out in time order and whole, in every mode" {
    need zstd
    for seed in 1 2 3 4; do
        awk -v seed=$seed -v count=400 -v rounds=$((seed % 4)) -v expected=expected \
            -f "$ROOT/tests/generators/random-recording.awk" >lines
        same "$(($(wc -l <expected)))" 400
        for settings in '' 'zip=81 piece=333' 'zip=83 piece=1001'; do
            SETTINGS=$settings always_shows 1,2,4,5,8,9 "$(cat expected)"
        done
        ubt-read perf.data | ubt-fold -q | total | gives "$(cut -d= -f2 expected | cut -d' ' -f1 | total)"
    done
}

@test "perf itself reads those random recordings as ubt does" {
    need perf
    awk -v seed=9 -v count=200 -v expected=expected -f "$ROOT/tests/generators/random-recording.awk" >lines
    for mode in '' big pipe; do
        mkperf $mode <lines >perf.data
        perf script -i perf.data --ns -G -F comm,tid,time,period |
            awk 'NF { sub(/^0\.0*/, "", $3); print $3 + 0, $2, $1, "weight=" $4 }' >theirs
        shows 1,4,5,8 "$(cat theirs)"
    done
}

# Records

@test "unknown records are skipped, and may leave the rest unaligned" {
    recording sample 'record type=60 bytes=t3:abc' sample 'record type=200' \
        'record type=32769 bytes=t13:' sample
    always_shows 1 1 2 3
}

@test "the payload of a hardware trace is skipped, even if it looks like a record" {
    for mode in "${MODES[@]}"; do
        SETTINGS=$mode recording 'event fields=time' sample 'auxtrace bytes=n4:9,n2:2,n2:16,n8:77' sample
        warns 'hardware trace' 1 1 2
    done
}

@test "perf's own messages at the end of a pipe are not damage" {
    SETTINGS=pipe recording sample sample
    echo '[ perf record: Woken up 1 times to write data ]' >>perf.data
    shows 1 1 2
}

@test "with IDENTIFIER, events may differ in their fields" {
    recording 'event name=a fields=identifier,time ids=1,2' \
        'event name=b fields=identifier,ip,tid,time,addr,stream_id,cpu,period ids=3,4' \
        'sample event=1 id=4 time=30 cpu=2 pid=5 period=9 ip=0x77 addr=0xabc' 'sample time=10 id=2' \
        'comm event=1 time=40 pid=5 name=late' 'comm time=20 pid=5 name=early'
    always_shows 1- '10 - - - - event a weight=1' '30 2 5 5 early event b weight=9 stack=0x77 addr=0xabc'
}

@test "an ID is found among whatever fields there are, in a sample and at a record's end" {
    for fields in time,id,tid ip,tid,time,addr,id,stream_id,cpu,period tid,time,id,cpu; do
        recording "event name=a fields=$fields" "event name=b fields=$fields" \
            'sample time=30 event=1' 'sample time=10' 'comm event=1 time=20 name=app'
        always_shows 1,5,7 '10 - a' '30 app b'
    done
}

@test "a call chain is found after counters, and before raw data, branches and user state" {
    recording 'event fields=ip,time,read,callchain,raw,branches,regs,stack,weight read=enabled,running,id,lost branch_type=0x20008 regs_mask=7' \
        'sample counts=40 chain=user,0x1,0x2 raw=t9:x branches=0x5,0x6 stack=16' \
        'sample counts=100 chain=user,0x3'
    for mode in "${MODES[@]}"; do
        mkperf $mode <lines | ubt-read -q | columns 8,9 |
            gives 'weight=40 stack=0x2;0x1' 'weight=60 stack=0x3'
    done
}

# Compression

@test "compressed records are one stream, which records straddle and which does not end" {
    need zstd
    recording 'comm name=app' 'sample time=20 chain=user,0x1,0x2' round 'sample time=10 ip=0x3' round
    for settings in zip={81,83}' 'piece={1,7,4096}; do
        SETTINGS=$settings always_shows 1,5,9 '10 app stack=0x3' '20 app stack=0x2;0x1'
    done
}

@test "a killed compressed recording gives its samples" {
    need zstd
    SETTINGS='zip=81 killed' recording sample round sample
    damaged 'perf did not finish' 1 1 2
}

@test "compressed data that is damaged gives what came before it" {
    need zstd
    # zstd drops the last 128 KiB that it unpacked before an error.
    SETTINGS='zip=81 piece=4096' recording sample sample 'mmap path=/'{1..3000} \
        'record type=81 bytes=x:ffffffffffffffff' sample
    damaged 'of the unpacked records' 1 1 2
}

@test "without zstd, a compressed recording is refused with the reason" {
    SETTINGS=zip=81 recording sample
    refuses zstd env PATH=/nonexistent "$UBT_BUILD/bin/ubt-read" perf.data
}

# Bad input

@test "a record of less than 8 bytes ends the reading, with its offset" {
    for size in 0 7; do
        recording sample "sample size=$size" sample
        damaged "at offset $(($(number_at 40) + 56))" 1 1
        SETTINGS=pipe recording sample "sample size=$size" sample
        damaged "at offset $(($(wc -c <perf.data) - 2 * 56))" 1 1
    done
}

@test "the leaf is the sample's own IP, where the chain starts elsewhere" {
    recording 'sample ip=0x15 chain=user,0x10,0x20,0x30' \
        'sample ip=0xf5 chain=kernel,0xf0,0xf1,user,0x10,0x20' \
        'sample ip=0x15 mode=2 chain=kernel,0xf0,0xf1,user,0x10,0x20' \
        'sample ip=0x15 mode=2 chain=kernel,0xf0,0xf1' \
        'sample ip=0xf5 mode=1 chain=user,0x10,0x20'
    always_shows 9 'stack=0x30;0x20;0x15' 'stack=0x20;0x10;0xf1;0xf5' 'stack=0x20;0x15' stack=0x15 \
        'stack=0x20;0x10;0xf5'
}

@test "a call chain longer than its record costs only that sample" {
    for length in 2 0x2000000000000001 -1; do
        recording sample "sample chain=0x1 chain_length=$length" sample
        damaged "at offset $(($(number_at 40) + 56))" 1 1 3
    done
    recording sample 'deferred chain=0x1 chain_length=2' sample
    damaged "at offset $(($(number_at 40) + 56))" 1 1 3
}

@test "a sample of an unknown event, or a mapping too short for its fields, is dropped" {
    recording 'event fields=time,id' 'event fields=time,id' sample 'sample id=9' sample
    damaged "at offset $(($(number_at 40) + 24))" 1 1 3
    recording sample 'record type=1 bytes=t32:' sample
    damaged "at offset $(($(number_at 40) + 56))" 1 1 2
}

@test "a record or a payload that runs past the end gives all before it" {
    for line in 'sample size=60000' 'auxtrace length=-1' 'record type=66 bytes=n4:-1,n4:0'; do
        recording sample "$line"
        damaged "at offset $(($(number_at 40) + 56))" 1 1
    done
}

@test "a payload that runs past the records does not swallow them in silence" {
    recording sample 'auxtrace length=64' sample
    damaged "at offset $(($(number_at 40) + 56))" 1 1
}

@test "sizes and offsets beyond the file: the samples are kept if they can be read at all" {
    local huge='\377\377\377\377\377\377\377\177' table
    recording sample sample
    cp perf.data whole.data
    table=$(($(number_at 40) + $(number_at 48)))
    # The size of the records; where the event's ids are, and their size; the same of a feature.
    for offset in 48 240 248 $table $((table + 8)); do
        cp whole.data perf.data
        overwrite "$offset" "$huge"
        damaged 'at offset' 1 1 2
    done
    cp whole.data perf.data
    overwrite 40 "$huge"
    damaged 'at offset' 1
    # The size of the header and of an attr; where the attrs are, and their size.
    for offset in 8 16 24 32; do
        cp whole.data perf.data
        overwrite "$offset" "$huge"
        refuses offset ubt-read perf.data
    done
}

@test "a mapping that names a FIFO or a device is not read" {
    mkfifo fifo
    recording "mmap start=0x1000 path=${PWD// /%20}/fifo" 'mmap start=0x2000 path=/dev/null' \
        'sample chain=user,0x1001,0x2002'
    ubt-read perf.data | ubt-symbolize -q | columns 9 | grep -E '^stack=.*null.*;.*fifo'
}

@test "a cut at any byte gives every whole sample, and says so unless it is between records" {
    for mode in '' pipe; do
        SETTINGS="$mode attr=64 unnamed" recording 'event fields=time,callchain' \
            'sample chain=0x1' 'sample chain=0x2' 'sample chain=0x3'
        size=$(($(wc -c <perf.data)))
        start=$((size - 3 * 32))
        [ -n "$mode" ] || start=$(number_at 40)
        # shellcheck disable=SC2016 # a shell of its own is several times quicker than bats
        bash -c 'for ((cut = 1; cut < $1; cut++)); do
            head -c $cut perf.data | ubt-read 2>&3 | ubt-dump -q 2>&3
            echo "cut $cut ${PIPESTATUS[1]}"
        done 3>&1' _ $size | awk -v start="$start" -v size=$size -v piped="$mode" '
            /^ubt-read: / { told = 1; next }
            $1 != "cut" { if ($1 != ++samples || $NF != "stack=0x" samples) print; next }
            {
                whole = $2 < start ? 0 : int(($2 - start) / 32)
                between = piped && whole > 0 && ($2 - start) % 32 == 0
                if (samples != (whole > 3 ? 3 : whole) || told == between || ($3 != 0 && ($3 != 2 || $2 >= start)))
                    print $0, "samples", samples, "told", told
                samples = told = 0
                cuts++
            }
            END { print size - cuts }' | gives 1
    done
}

# Limits

@test "a header that makes no sense is refused before a pipe is copied" {
    recording sample
    # endless BYTES: the start of perf.data, then zeros without end, and no room to store them.
    endless() {
        head -c "$1" perf.data | cat - /dev/zero | (ulimit -f 64 && ubt-read >/dev/null)
    }
    refuses 'the header gives 0 bytes of events' endless 16
    overwrite 32 '\0\0\0\1'
    refuses 'the limit is 65536 events' endless 104
}

@test "a description or a list of events past its limit is refused" {
    for line in 'record type=66 bytes=n4:0x4000001,n4:0' 'record type=32777 misc=0x401' \
        'record type=32772 misc=0x401'; do
        SETTINGS=pipe recording "$line"
        refuses 'more than 64 MiB' ubt-read -o out.ubt perf.data
    done
    seq -f 'record type=64 bytes=t64:%g' 65536 | mkperf pipe >perf.data
    refuses 'more than 65536 events' ubt-read -o out.ubt perf.data
}
