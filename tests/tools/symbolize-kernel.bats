#!/usr/bin/env bats
# ubt-symbolize on kernels and their modules, with recordings that mkperf writes from text.
load ../lib/common
load ../lib/perf
load ../lib/symbolize

TEXT=0xffffffff81000000

kernel() {
    echo "mmap pid=-1 mode=1 start=$1 length=0x1000000 offset=$1 path=[kernel.kallsyms]_text"
}

write_kallsyms() {
    printf '%b\n' '0000000000000000 A percpu' 'ffffffff81000000 T _text' 'ffffffff81000000 T startup' \
        'ffffffff81000100 t work' 'ffffffff81000200 T _etext' 'ffffffffc0002000 t probe\t[snd_hda]' \
        'ffffffffc0002080 t remove\t[snd_hda]' 'ffffffffc0004000 t other\t[e1000]' >kallsyms
}

@test "-k names the kernel and its modules, in the same boot or another" {
    write_kallsyms
    gzip -k kallsyms
    for places in "$TEXT 0xffffffffc0002000" '0xffffffff9a000000 0xffffffffc0770000'; do
        read -r text module <<<"$places"
        recording "$(kernel "$text")" \
            "mmap pid=-1 mode=1 start=$module length=0x4000 path=/lib/modules/6.1/snd-hda.ko.xz" \
            "$(printf 'sample mode=1 chain=kernel,0x%x\n' $((text + 4)) $((text + 0x1ff)) \
                $((text + 0x200)) $((module + 0x7f)) $((module + 0x80)) $((module + 0x2000)))"
        stacks -k kallsyms.gz | gives startup work '[kernel.kallsyms]' probe remove '[snd-hda.ko.xz]'
    done
}

@test "a module ends where other code starts, whatever size it claims" {
    write_kallsyms
    local module='mmap pid=-1 mode=1 length=0x9000' order
    local lines=("$module start=0xffffffffc0002000 path=[snd_hda]" "$module start=0xffffffffc0004000 path=[e1000]"
        'record type=17 bytes=n8:0xffffffffc0003000,n4:16,n2:1,n2:0,t8:bpf_f,n8:0,n8:0,n8:0,n8:0'
        "$module start=0xffffffff80fff000 path=[below]")
    for order in '0 1 2 3' '3 2 1 0' '1 3 0 2'; do
        {
            kernel $TEXT
            for i in $order; do echo "${lines[i]}"; done
            printf 'sample mode=1 chain=kernel,0xffffffff%s\n' c0002080 c0003000 c0004000 c0020000 81000100
        } | mkperf >perf.data
        stacks -k kallsyms | gives remove bpf_f other '[kernel.kallsyms]' work
    done
}

@test "-k leaves scxtop's user frames as addresses" {
    write_kallsyms
    echo 'PERF_SAMPLE ts=2 pid=5 kernel_stack=0xffffffff81000104 user_stack=0x20,0x10' | mkscxtop sized |
        ubt-read -f scxtop-sized | ubt-symbolize -k kallsyms | ubt-fold -f samples --no-thread 2>messages |
        gives '0x10;0x20;work 1'
    gives <messages
}

@test "-k takes a vmlinux, unless it is another build; -e takes a module" {
    assembled x86_64-linux .text '_text: startup: .skip 16' 'work: .skip 16'
    ld.lld --build-id=sha1 -Ttext=$TEXT -e 0 lib.o -o vmlinux
    cp lib.o snd.ko
    lines=("$(kernel 0xffffffff9a000000)" 'mmap pid=-1 mode=1 start=0xffffffffc0000000 length=0x1000 path=/snd.ko'
        'sample mode=1 chain=kernel,0xffffffffc0000004,0xffffffff9a000014')
    recording "build_id path=[kernel.kallsyms] mode=1 id=$(build_id vmlinux)" "${lines[@]}"
    stacks -k vmlinux | gives 'work;[snd.ko]'
    stacks -e vmlinux -e snd.ko | gives 'work;startup'
    recording 'build_id path=[kernel.kallsyms] mode=1 id=0123' "${lines[@]}"
    stacks -k vmlinux | gives '[kernel.kallsyms];[snd.ko]'
    contains "$(cat messages)" 'not the recorded one: 1 (vmlinux)'
    stacks -k vmlinux --force | gives 'work;[snd.ko]'
}

# bats test_tags=kernel
@test "the running kernel names only its own recordings, wherever it was then" {
    text=$(awk '$3 == "_text" && $1 !~ /^0*$/ { print "0x" $1 }' /proc/kallsyms) || true
    [ -n "$text" ] || skip "the kernel's addresses are hidden"
    distance=$(($(awk '$3 == "vfs_read" { print "0x" $1 }' /proc/kallsyms) - text))
    id=$(od -An -v -tx1 /sys/kernel/notes | tr -d ' \n' | sed -n 's/.*03000000474e5500\(.\{40\}\).*/\1/p')
    [ -n "$id" ] || skip "the kernel has no build-id"
    recorded_at() {
        recording "$2" "$(kernel "$(printf 0x%x "$1")")" "$(printf 'sample mode=1 chain=kernel,0x%x' $(($1 + distance)))"
        stacks
    }
    recorded_at $((text + 0x200000)) "build_id path=[kernel.kallsyms] mode=1 id=$id" | gives vfs_read
    recorded_at "$text" "feature number=4 text=$(uname -r)" | gives vfs_read
    recorded_at $((text + 0x200000)) "feature number=4 text=$(uname -r)" | gives '[kernel.kallsyms]'
    recorded_at "$text" 'feature number=4 text=2.6.0' | gives '[kernel.kallsyms]'
    recorded_at "$text" 'build_id path=[kernel.kallsyms] mode=1 id=0123' | gives '[kernel.kallsyms]'
    contains "$(cat messages)" 'not known to be the running kernel'

    write_kallsyms
    install -D kallsyms ".debug/.build-id/01/23$(printf %036d 0)/kallsyms"
    distance=0x104
    recorded_at "$text" "build_id path=[kernel.kallsyms] mode=1 id=0123$(printf %036d 0)" | gives work

    # perf's copy for the running build comes first, but not for what it lacks, nor for its modules.
    install -D kallsyms ".debug/.build-id/${id:0:2}/${id:2}/kallsyms"
    recorded_at "$text" "build_id path=[kernel.kallsyms] mode=1 id=$id" | gives work
    distance=$(($(awk '$3 == "vfs_read" { print "0x" $1 }' /proc/kallsyms) - text))
    printf '%x t stale\t[old]\n' $((0xffffffff81000000 + distance)) >>".debug/.build-id/${id:0:2}/${id:2}/kallsyms"
    recorded_at "$text" "build_id path=[kernel.kallsyms] mode=1 id=$id" | gives vfs_read
}

# bats test_tags=kernel
@test "perf's copy of the running kernel's list, read in pieces, names as all of it does" {
    id=$(od -An -v -tx1 /sys/kernel/notes | tr -d ' \n' | sed -n 's/.*03000000474e5500\(.\{40\}\).*/\1/p')
    [ -n "$id" ] || skip "the kernel has no build-id"
    awk 'BEGIN {
        srand(3)
        print "ffffffff81000000 T _text"
        for (i = 0; i < 20000; i++) {
            at += rand() < 0.8 ? 16 + int(rand() * 200) : 0
            printf "ffffffff81%06x %s %sf%d\n", at, rand() < 0.5 ? "t" : "T", rand() < 0.3 ? "__" : "", i
        }
        printf "ffffffff81%06x T _etext\n", at + 16
        for (i = 0; i < 30000; i++) printf "ffffffff70%06x t m%d\t[below]\n", 16 * i, i
        for (i = 0; i < 5000; i++) printf "sample mode=1 chain=kernel,0xffffffff81%06x\n", rand() * at >"samples"
    }' >kallsyms
    install -D kallsyms ".debug/.build-id/${id:0:2}/${id:2}/kallsyms"
    { echo "build_id path=[kernel.kallsyms] mode=1 id=$id" && kernel $TEXT && cat samples; } | mkperf >perf.data
    stacks --force -k kallsyms >expected
    same "$(grep -c '^_*f[0-9]*$' expected)" 5000
    stacks | diff - expected
}

@test "the corpus: the kernel leaves of a recording from another machine" {
    need_corpus
    recorded=$CORPUS/sched/samples-offline-cpu
    by_address() {
        awk 'NR == FNR { if (!($3 in at)) at[$3] = $1; next } { sum[at[$1]] += $2 }
            END { for (address in sum) print address, sum[address] }' kallsyms - | sort
    }
    gzip -dc "$recorded.kallsyms.gz" >kallsyms
    ubt-read -q "$recorded.perf.data" | ubt-symbolize -q -k "$recorded.kallsyms.gz" |
        ubt-fold -q -f samples --kernel | sed -n 's/.*;\([^;]*\)_\[k\] /\1 /p' | by_address >ours
    by_address <"$recorded.kernel-leaf.folded" | cmp - ours
    same "$(wc -l <ours)" 235
}

# write_map START [SIZE]: as a System.map, with 16 functions of 256 KiB.
write_map() {
    {
        printf '%x T %s\n' $(($1)) _text $(($1)) _stext $(($1 + ${2:-0x400000})) _etext
        for i in {0..15}; do printf '%x T f%d\n' $(($1 + 0x100 + i * 0x40000)) "$i"; done
        printf '%x D _edata\n' $(($1 + 0x800000))
    } >System.map
}

@test "symbols as they were linked do not name samples of a kernel whose place is unknown" {
    for start in $TEXT 0xffff800080000000 0xffffffff80000000; do
        write_map "$start"
        printf 'app 1 1.000000: 1 cpu-clock:\n\t%x [unknown] ([kernel.kallsyms])\n\n' \
            $((start + 0x200110)) >perf.data
        stacks -k System.map | gives '[kernel.kallsyms]'
        contains "$(cat messages)" 'that KASLR may have moved: 1'
        stacks -k System.map --force | gives f8
        write_map $((start + 0x200000))
        stacks -k System.map | gives f0
        gives <messages
    done
}

@test "traced functions show whether symbols are where the kernel was" {
    write_map $TEXT
    traced_at() {
        for i in $(seq "${2:-9}"); do
            printf ' 0)   1.000 us    |  0x%x();\n' $(($1 + 0x104 + i * 0x40000))
        done | ubt-read -q |
            ubt-symbolize -k System.map 2>messages | ubt-dump -q >dump
    }
    traced_at $TEXT
    grep -qw f2 dump
    gives <messages
    traced_at $TEXT 2
    contains "$(cat messages)" 'that KASLR may have moved: 2'
    traced_at $((TEXT + 0x1000))
    run -1 grep -w 'f[0-9]*' dump
    contains "$(cat messages)" 'its functions start elsewhere'
}

@test "a list of a kernel of another size names neither the kernel nor its modules" {
    mapped_with() {
        recording "mmap pid=-1 mode=1 start=0xffffffff9a000000 length=$1 offset=0xffffffff9a000000 path=[kernel.kallsyms]_text" \
            'mmap pid=-1 mode=1 start=0xffffffffc0002000 length=0x1000 path=[snd]' \
            'sample mode=1 chain=kernel,0xffffffffc0002004,0xffffffff9a000110'
    }
    write_map $TEXT 0x400ef2
    printf 'ffffffffc0002000 t probe\t[snd]\n' >>System.map
    for length in 0x400ef2 0x800000 0x65ffffff; do
        mapped_with $length
        stacks --strict -k System.map | gives 'f0;probe'
    done
    for length in 0x400ef0 0x600000; do
        mapped_with $length
        stacks -k System.map | gives '[kernel.kallsyms];[snd]'
        contains "$(cat messages)" "another kernel's: 2 (its code has another size)"
        run -2 stacks --strict -k System.map
        stacks --force -k System.map | gives 'f0;probe'
    done
}

@test "a list from another boot names a kernel of a known build only if its path has the release" {
    write_map $TEXT 0x1000000
    for start in $TEXT 0xffffffff9a000000; do
        recording 'build_id path=[kernel.kallsyms] mode=1 id=0123' 'feature number=4 text=6.1.0-5' \
            "$(kernel "$start")" "$(printf 'sample mode=1 chain=kernel,0x%x' $((start + 0x110)))"
        stacks -k System.map >>names
    done
    gives f0 '[kernel.kallsyms]' <names
    contains "$(cat messages)" "may be another build's"
    stacks --force -k System.map | gives f0
    cp System.map System.map-6.1.0-5
    cp System.map System.map-6.1.0-59
    stacks -k System.map-6.1.0-5 | gives f0
    stacks -k System.map-6.1.0-59 | gives '[kernel.kallsyms]'
}

@test "the corpus: the next build of a release, with code of the same size, gives no names" {
    need_corpus
    ubt-read -q "$CORPUS/text/perf/perf-flat.data" >in.ubt
    ubt-symbolize -q -k "$CORPUS/text/perf/kallsyms.gz" in.ubt | ubt-fold -q | has_line finish_task_switch
    ubt-symbolize -q -k "$CORPUS/path/programs/kallsyms.gz" in.ubt | ubt-fold -q --kernel |
        grep -o '[^;]*_\[k\]' | sort -u | gives '[kernel.kallsyms]_[k]'
}
