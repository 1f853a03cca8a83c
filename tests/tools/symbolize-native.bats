#!/usr/bin/env bats
# ubt-symbolize on programs and libraries, with recordings that mkperf writes from text.
# shellcheck disable=SC2016,SC2154 # awk has its own $; bats sets stderr
load ../lib/common
load ../lib/perf
load ../lib/symbolize

@test "sizes, gaps, nested symbols, labels and aliases" {
    assembled x86_64-linux .text 'outer: __outer: mark: .skip 4' 'nested: .skip 4' 'inside: .skip 8' \
        '.skip 16' 'label: .skip 16' 'last: .skip 16' '.skip 16' \
        '.size outer, 16' '.size __outer, 16' '.size nested, 4' '.size last, 16'
    sample_at 0x1000 0x1005 0x1009 0x1010 0x102f 0x1030 0x1040 0x9000
    stacks | gives outer nested outer '[lib.so]' label last '[lib.so]' '[lib.so]'
    gives <messages
}

@test "a label names the code after it, however many of an assembler's marks lie between" {
    assembled aarch64-linux .text 'first: nop' '.word 0' nop '.word 0' nop 'sized: nop' '.size sized, 4' \
        '.word 0' nop 'second: nop' '.word 0' nop
    sample_at 0x1010 0x1008 0x100c 0x1010 0x1014 0x101c 0x1018 0x1028 0x1020
    stacks | gives first first first first sized '[lib.so]' '[lib.so]' second second
}

@test "names that take many megabytes are read one by one, whatever their lengths" {
    need clang ld.lld
    awk 'BEGIN {
        for (pad = "x"; length(pad) < 20000; ) pad = pad pad
        for (i = 0; i < 3000; i++) {
            name = "f" i "_" substr(pad, 1, i < 2990 ? i : 6 * i)
            printf "%s: __%s: .skip 16\n.size %s, 8\n.size __%s, 16\n", name, name, name, name
            printf "sample chain=user,%d\n", 4096 + 16 * i + 12 >"samples"
            print name >"expected"
        }
    }' >functions.s
    assembled x86_64-linux .text '.include "functions.s"'
    (($(wc -c <lib.so) > 8000000))
    { echo "mmap start=0 length=0x100000 path=$PWD/lib.so" && cat samples; } | mkperf >perf.data
    stacks | cmp - expected
    gives <messages

    # A file that changes meanwhile gives no more names, and a warning.
    { echo "mmap start=0 length=0x100000 path=$PWD/lib.so" && sed '1a comm name=next' samples; } | mkperf |
        ubt-read >whole.ubt
    {
        head -c 20000 whole.ubt
        timeout 60 sh -c 'until grep -qa f0_ named.ubt; do sleep 0.05; done'
        touch -d @1 lib.so
        tail -c +20001 whole.ubt
    } | ubt-symbolize >named.ubt 2>messages
    contains "$(cat messages)" 'lib.so: the file changed while its symbols were in use'
    ubt-dump -q named.ubt | sed -n 's/.*stack=//p' | sed -n '1p;$p' | gives f0_ '[lib.so]'
}

@test "a local label with a size hides neither the function nor the label around it" {
    need clang ld.lld
    printf '%s\n' .text 'outer: .skip 16' '.Lpart: .skip 32' 'label: .skip 16' '.Lmore: .skip 32' \
        '.size outer, 48' '.size .Lpart, 16' '.size .Lmore, 16' |
        clang --target=x86_64-linux -Wa,-L -xassembler - -c -o lib.o
    ld.lld -shared --discard-none -z separate-loadable-segments -z max-page-size=4096 lib.o -o lib.so
    sample_at 0x1010 0x1020 0x1040 0x1050
    stacks | gives outer outer label label
}

@test "the stage before may run some megabytes ahead, and no byte is lost past that" {
    awk 'BEGIN {
        print "mmap start=0x10000 length=0x10000 path=/no/such/program"
        for (i = 1; i <= 8000; i++)
            print "sample time=" 100000 * i " chain=user," 65536 + i % 500
    }' | mkperf | ubt-read >part.ubt
    for ((size = 0; size < 4500000; size += $(wc -c <part.ubt))); do cat part.ubt; done >some.ubt
    ubt-symbolize -q some.ubt >expected

    { cat some.ubt && touch sent; } | ubt-symbolize -q |
        timeout 60 sh -c 'until [ -e sent ]; do sleep 0.05; done; cat' | cmp - expected
    cat some.ubt{,,,} | ubt-symbolize -q | { sleep 0.2 && cat; } | cmp - <(cat expected{,,,})
}

@test "when it is killed, the stage before finds nobody reading" {
    recording 'mmap start=0x10000 length=0x10000 path=/no/such/program' 'sample chain=user,0x10008'
    ubt-read perf.data >part.ubt
    run timeout 60 sh -c 'while cat part.ubt; do sleep 0.02; done |
        sh -c "echo \$\$ >pid; exec ubt-symbolize -q" | { grep -qa no/such/program; kill -KILL "$(cat pid)"; }'
    [ "$status" -ne 124 ]
}

@test "a return address belongs to the call before it" {
    assembled x86_64-linux .text 'first: .skip 16' 'second: .skip 16'
    sample_at 0x1010,0x1010,0x1011
    stacks | gives 'second;first;second'
}

@test "Thumb code" {
    assembled thumbv7-linux .text .thumb_func 'first: .skip 16' .thumb_func 'second: .skip 16' \
        '.size first, 16' '.size second, 16'
    sample_at 0x1000 0x1010,0x1011,0x1021
    stacks | gives first 'second;first;second'
}

@test "versions are dropped, and the current one of two names wins" {
    need cc objdump
    echo 'V1 {}; V2 {};' >versions
    echo 'void _f(void) {} __asm__(".symver _f,ancient@V1; .symver _f,modern@@V2");' |
        cc -xc - -shared -fPIC -Wl,--version-script=versions -o lib.so
    sample_at "0x$(nm lib.so | sed -n 's/ T _f$//p')"
    stacks | gives modern
    strip lib.so
    stacks | gives modern
}

# stubs_are_named DISASSEMBLER: the start and the middle of each stub, as that names them.
stubs_are_named() {
    local address name samples=() expected=()
    while read -r address name; do
        samples+=("0x$address" "$((0x$address + 4))")
        expected+=("$name" "$name")
    done < <("$1" -d lib.so | sed -n 's/^0*\([0-9a-f]*\) <\([a-z_]*@plt\)>:/\1 \2/p')
    contains "${expected[*]}" two@plt
    sample_at "${samples[@]}"
    stacks | gives "${expected[@]}"
}

@test "PLT stubs of this machine's linker" {
    need cc objdump
    local flags=('' '-Wl,-z,now')
    [ "$(uname -m)" != x86_64 ] || flags+=('-fcf-protection -Wl,-z,ibtplt')
    for flag in "${flags[@]}"; do
        # shellcheck disable=SC2086
        echo 'void one(void), two(void); void *f(void) { one(); two(); return one; }' |
            cc -xc - -shared -fPIC $flag -o lib.so
        stubs_are_named objdump
    done
}

@test "PLT stubs of other processors" {
    local target header
    for target in 'x86_64 16 call' 'i386 16 call' 'aarch64 32 bl' 'armv7 32 bl' 'riscv64 32 call'; do
        read -r target header call <<<"$target"
        suffix=@plt
        [ "$call" = call ] || suffix=
        assembled "$target-linux" .text "$call one$suffix" "$call two$suffix"
        plt=$((0x$(readelf -SW lib.so | sed -n 's/.* \.plt  *PROGBITS  *\([0-9a-f]*\) .*/\1/p') + header))
        sample_at $((plt - 4)) $plt $((plt + 8)) $((plt + 16)) $((plt + 24))
        stacks | gives '[lib.so]' one@plt one@plt two@plt two@plt
    done
}

@test "a stripped file gives what it exports, and one notice" {
    sample_library lib.so
    strip lib.so
    stacks --strict | gives 'shown;[lib.so]'
    contains "$(cat messages)" "frames without a name: 1 (1 in $PWD/lib.so: stripped)"
}

@test "a debug file is found by build-id, by link or with -e" {
    sample_library lib.so
    id=$(build_id lib.so)
    objcopy --only-keep-debug lib.so lib.debug
    objcopy --strip-all --add-gnu-debuglink=lib.debug lib.so
    mv lib.debug elsewhere
    for place in "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" lib.debug .debug/lib.debug \
        ".debug/.build-id/${id:0:2}/${id:2}/debug" "root/usr/lib/debug$PWD/lib.debug"; do
        install -D elsewhere "$place"
        stacks --symfs root | gives 'shown;kept'
        rm "$place"
    done
    stacks -e elsewhere | gives 'shown;kept'
}

@test "a debug file alone is enough, whichever linker laid it out" {
    need ld.lld
    for flag in -fuse-ld=lld -Wl,-z,separate-code -Wl,-z,noseparate-code -Wl,--build-id=md5; do
        sample_library lib.so "$flag"
        objcopy --only-keep-debug lib.so lib.debug
        rm lib.so
        gzip -f lib.debug
        stacks -e lib.debug.gz | gives 'shown;kept'
    done
}

@test "another build gives no names and is damage, once however many modules it is" {
    library lib.so
    recording "mmap2 start=0x10000000 length=0x100000 path=$PWD/lib.so build_id=0123" \
        "mmap2 pid=2 start=0x10000000 length=0x100000 path=$PWD/./lib.so build_id=4567" \
        "sample chain=user,$(at lib.so kept)" "sample pid=2 chain=user,$(at lib.so kept)"
    stacks | gives '[lib.so]' '[lib.so]'
    same "$(wc -l <messages)" 1
    contains "$(cat messages)" "build-id is not the recorded one: 1 ($PWD/lib.so)"
    run -2 stacks --strict
}

@test "a deleted file is not the one now at its path, unless the build-id says so" {
    library lib.so
    for id in '' "build_id=$(build_id lib.so)"; do
        recording "mmap2 start=0x10000000 length=0x100000 path=$PWD/lib.so%20(deleted) $id" \
            "sample chain=user,$(at lib.so kept)"
        stacks
    done | gives '[lib.so (deleted)]' kept
}

@test "another machine's recording without build-ids is warned of" {
    library lib.so
    recording 'feature number=3 text=board' 'feature number=4 text=2.6.0' \
        "mmap start=0x10000000 length=0x100000 path=$PWD/lib.so" "sample chain=user,$(at lib.so kept)"
    stacks | gives kept
    contains "$(cat messages)" "another machine's recording: 1"
    mkdir root
    stacks --symfs root | gives '[lib.so]'
}

@test "what is no regular ELF file is passed over, and no module at all is [unknown]" {
    mkfifo fifo perf-1.map
    mkdir folder tmp
    mv perf-1.map tmp
    echo text >text
    recording "mmap start=0x1000 length=0x1000 path=/fifo" "mmap start=0x2000 length=0x1000 path=/folder" \
        "mmap start=0x3000 length=0x1000 path=/text" 'mmap start=0x4000 length=0x1000 path=//anon' \
        'sample chain=user,0x1010,0x2010,0x3010,0x4010,0x9010'
    stacks --symfs . | gives '[unknown];[perf-1.map];[text];[folder];[fifo]'
    sed -E 's/^ubt-symbolize: +//; s/in .[a-z]+:/in FILE:/' messages | gives \
        'warning: frames of JIT code without a name: 1 (no /tmp/perf-1.map)' \
        'run node with --perf-basic-prof, Java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit' \
        'warning: frames without a name: 3 (1 in FILE: not found)' \
        "give that file with -e, or the recorded machine's files with --symfs"
}

@test "a damaged ELF file is a warning with the offset, whichever bytes are changed" {
    sample_library lib.so
    cp lib.so whole
    head -c 5000 whole >lib.so
    stacks | gives '[lib.so];[lib.so]'
    contains "$(cat messages)" "damaged ELF files: 1 ($PWD/lib.so: offset "

    recording "mmap start=0 length=0x100000 path=$PWD/lib.so" 'sample chain=user,0x1100,0x1024,0x1034'
    ubt-read perf.data >in.ubt
    size=$(wc -c <whole)
    RANDOM=1
    for _ in {1..60}; do
        cp whole lib.so
        for place in $((RANDOM % 1200)) $((size - 1 - RANDOM % 2500)); do
            printf '\377' | dd of=lib.so bs=1 seek=$place conv=notrunc 2>/dev/null
        done
        ubt-symbolize -q in.ubt >out.ubt
    done
}

# inode_of FILE: as the kernel gives it in a mapping, without the generation.
inode_of() {
    stat -c 'maj=%Hd min=%Ld ino=%i' "$1"
}

# sample_inode HOST INODE: a sample in `kept` of lib.so, recorded without a build-id.
sample_inode() {
    SETTINGS=pipe recording "feature number=3 text=$1" "feature number=4 text=$(uname -r)" \
        "mmap2 start=0x10000000 length=0x100000 path=$PWD/lib.so $2" "sample chain=user,$(at lib.so kept)"
}

@test "without a build-id, another file at the path gives no names; a copy elsewhere does" {
    library lib.so
    inode=$(inode_of lib.so)
    sample_inode "$(uname -n)" "$inode"
    stacks --strict | gives kept
    mv lib.so old
    cp old lib.so
    stacks | gives '[lib.so]'
    contains "$(cat messages)" "changed since they were recorded: 1 ($PWD/lib.so)"
    run -2 stacks --strict
    stacks --strict -e lib.so | gives kept
    install -D lib.so "root$PWD/lib.so"
    stacks --strict --symfs root | gives kept
    sample_inode another-machine "$inode"
    stacks --strict | gives kept
}

@test "without a build-id, a file written after the stream gives no names" {
    library lib.so
    sample_inode "$(uname -n)" "$(inode_of lib.so)"
    ubt-read perf.data >in.ubt
    ubt-symbolize --strict in.ubt | ubt-fold -f samples --no-thread | gives 'kept 1'
    touch -d '1 minute ago' in.ubt
    ubt-symbolize in.ubt 2>messages | ubt-fold -q -f samples --no-thread | gives '[lib.so] 1'
    contains "$(cat messages)" 'changed since they were recorded: 1'
}

# overwritten_library: lib.so, and new.so with the same layout and other names.
overwritten_library() {
    library lib.so
    sed 's/kept/else/g' lib.so >new.so
    touch -d '1 hour ago' new.so
}

@test "a file that is overwritten in place gives no names, whenever that happens" {
    for copy in cp 'cp -p'; do
        overwritten_library
        sample_inode "$(uname -n)" "$(inode_of lib.so)"
        ubt-read perf.data >in.ubt
        stacks --strict | gives kept
        sleep 0.03
        $copy new.so lib.so
        stacks | gives '[lib.so]'
        contains "$(cat messages)" 'changed since they were recorded: 1'
        touch in.ubt
        ubt-filter -q in.ubt | ubt-symbolize -q --inline | ubt-fold -q -f samples --no-thread | gives '[lib.so] 1'
    done
}

@test "a new link to a file is no change" {
    library lib.so
    sample_inode "$(uname -n)" "$(inode_of lib.so)"
    sleep 0.03
    ln lib.so link
    stacks --strict | gives kept
}

@test "what ran before a file was rebuilt during the recording has no names" {
    library lib.so
    mapping="mmap2 start=0x10000000 length=0x100000 path=$PWD/lib.so $(inode_of lib.so)"
    sample="sample chain=user,$(at lib.so kept)"
    for listed in comm "build_id path=$PWD/lib.so id=$(build_id lib.so) mode=2"; do
        recording "feature number=3 text=$(uname -n)" "$listed" "$mapping time=1000" "$sample" \
            "$mapping time=4000000000000000000" "$sample"
        stacks | gives '[lib.so]' kept
    done
}

@test "a piped recording does not name a file that is newer than the mapping" {
    library lib.so
    recording "feature number=3 text=$(uname -n)" "sample chain=user,$(at lib.so kept) time=1000000001" \
        "mmap2 start=0x10000000 length=0x100000 path=$PWD/lib.so $(inode_of lib.so) time=1000000000"
    gzip <perf.data | ubt-read | ubt-symbolize -q | ubt-fold -q -f samples --no-thread | gives '[lib.so] 1'
}

@test "neither .. nor a link leads out of --symfs" {
    sample_library lib.so
    mkdir -p root/lib root/tmp
    ln -s "$PWD/lib.so" root/lib/absolute.so
    ln -s ../../lib.so root/lib/relative.so
    ln -s circle.so root/lib/circle.so
    for path in /../lib.so /lib/../../lib.so /lib/{absolute,relative,circle}.so; do
        echo "mmap start=0x10000000 length=0x100000 path=$path"
        echo "sample chain=user,$(at lib.so kept)"
    done | mkperf >perf.data
    stacks --symfs root | gives '[lib.so]' '[lib.so]' '[absolute.so]' '[relative.so]' '[circle.so]'
    install -D lib.so "root$PWD/lib.so"
    cp lib.so root
    stacks --symfs root | gives kept kept kept kept '[circle.so]'

    echo '1000 10 outside' >perf-1.map
    ln -s "$PWD/perf-1.map" root/tmp/perf-999999999.map
    recording 'mmap pid=999999999 start=0x1000 length=0x1000 path=//anon' 'sample pid=999999999 chain=user,0x1000'
    stacks --symfs root | gives '[perf-999999999.map]'
}

@test "a debug file is not sought outside --symfs, by its name or through a link" {
    library lib.so
    recording 'mmap start=0x10000000 length=0x100000 path=/lib.so' "sample chain=user,$(at lib.so kept)"
    mkdir root
    objcopy --only-keep-debug lib.so up_lib.debug
    objcopy --strip-all --add-gnu-debuglink=up_lib.debug lib.so
    sed 's,up_lib.debug,../lib.debug,' lib.so >root/lib.so
    mv up_lib.debug lib.debug
    ln -s "$PWD/lib.debug" root/lib.debug
    stacks --symfs root | gives '[lib.so]'
    install -D lib.debug "root$PWD/lib.debug"
    stacks --symfs root | gives kept
}

@test "thousands of modules, and a second part, need few descriptors" {
    library lib.so
    awk -v folder="$PWD" -v at="$(at lib.so kept)" 'BEGIN { for (i = 1; i <= 3000; i++) {
        path = folder
        for (n = i; n > 0; n = int(n / 2)) path = path (n % 2 ? "/." : "/./")
        print "mmap pid=" i " start=0x10000000 length=0x100000 path=" path "/lib.so"
        print "sample pid=" i " chain=user," at } }' | mkperf | ubt-read >in.ubt
    (ulimit -n 32 && ubt-symbolize in.ubt in.ubt) | ubt-fold -f samples --no-thread | gives 'kept 6000'
}

@test "files that are of no use are refused" {
    sample_library lib.so
    ubt-read perf.data >in.ubt
    printf '%s\n' '0000000000000000 T _text' '0000000000000000 t work' >zeros
    refuses kptr_restrict ubt-symbolize -k zeros in.ubt
    refuses 'perf.data: found no code symbols' ubt-symbolize -k perf.data in.ubt
    refuses 'zeros: is not an ELF file' ubt-symbolize -e zeros in.ubt
    refuses 'absent: cannot open' ubt-symbolize -e absent in.ubt
    refuses 'zeros: is not a directory' ubt-symbolize --symfs zeros in.ubt
}

@test "names that the stream has are kept, and a second pass fills in the rest" {
    sample_library lib.so
    mv lib.so whole
    strip -o lib.so whole
    ubt-read perf.data | ubt-symbolize -q >half.ubt
    rm lib.so
    objcopy --redefine-sym shown=renamed whole
    ubt-symbolize -e whole half.ubt -o named.ubt
    ubt-fold -f samples --no-thread named.ubt | gives 'shown;kept 1'
    ubt-symbolize named.ubt 2>messages | ubt-fold -f samples --no-thread | gives 'shown;kept 1'
    gives <messages
}

@test "a frame in no mapping is unknown only if the source knew the mappings, in any version" {
    recording 'sample chain=user,0x1000'
    ubt-read perf.data >in.ubt
    stacks | gives '[unknown]'
    LC_ALL=C sed 's/\x06format\x04perf/\x06format\x04frep/' in.ubt | ubt-symbolize | columns 9 | gives 'stack=[unknown]'
    LC_ALL=C sed 's/mappings/sgnippam/' in.ubt >unmapped.ubt
    ubt-symbolize unmapped.ubt | columns 9 | gives stack=0x1000
    printf '\1' | dd of=unmapped.ubt bs=1 seek=10 conv=notrunc status=none
    ubt-symbolize unmapped.ubt | columns 9 | gives 'stack=[unknown]'
}

@test "a program that is overwritten while perf records lends no names to its earlier run" {
    need cc perf
    perf record -q -N -e cpu-clock -o probe.data true || skip 'perf may not record'
    for name in first later; do
        echo "void $name(void) { for (volatile int i = 0; i < 1e8; i++); } int main(void) { $name(); }" |
            cc -xc - -Wl,--build-id -o $name
    done
    cp first program
    perf record -q -N -e cpu-clock -o perf.data sh -c './program; cp later program; sleep 0.1; ./program'
    stacks >names
    grep -qx '\[program\]' names
    grep -qx later names
}

@test "a stream that is named again has the same findings, and no second warning" {
    recording 'mmap start=0x1000 length=0x1000 path=/missing' 'sample chain=user,0x1010,0x1020'
    ubt-read perf.data | ubt-symbolize -q --inline --lines -o once.ubt
    ubt-symbolize --inline --lines once.ubt -o twice.ubt 2>&1 | gives
    ubt-check --tsv twice.ubt | cmp - <(ubt-check --tsv once.ubt)
    ubt-check --tsv twice.ubt | grep unnamed_frames | gives $'unnamed_frames\t2'
}
