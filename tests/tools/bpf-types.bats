#!/usr/bin/env bats
# ubt-bpf: CO-RE, --set, --type and --map, and objects that were linked from several.
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common
load ../bpf/build
load ../bpf/fields
load ../bpf/host

ON_APP='SECTION("uprobe/app:probed")'

# recorded OPTION...: the events of x.o over one call.
recorded() {
    ubt-bpf x.o "$@" -- ./app calls=1 | ubt-dump
}

# kernel_has LINE...: builds kernel.o, for --btf.
kernel_has() {
    printf '%s\n' "$@" | build_bpf kernel.o -
}

# linked FIRST SECOND: builds x.o from two sources.
linked() {
    PATH=$PATH:/usr/sbin
    need bpftool
    build_bpf first.o - <<<"$1"
    build_bpf second.o - -Dlicence=second_licence <<<"$2"
    bpftool gen object x.o first.o second.o
}

@test "a field that the kernel lacks is named, unless its branch may be dead" {
    object 'struct thing___x { int gone; } RELOCATED;' \
        'SECTION("kprobe/a") int watch(struct thing___x *thing) { return thing->gone; }'
    refuses 'it uses the field thing___x.gone, which the kernel lacks' ubt-bpf -n x.o --btf core.o
    object 'struct thing { long narrow; } RELOCATED;' \
        'SECTION("kprobe/a") long watch(struct thing *thing) { return thing->narrow; }'
    refuses 'thing.narrow, which has another size in the kernel' ubt-bpf -n x.o --btf core.o
    run -0 ubt-bpf -nv core.o --btf core.o --attach ask=uprobe/app:probed
    contains "$output" 'ask loads only if it never comes to use the field thing___ours.absent'
}

@test "damaged BTF is refused, in the object and in the kernel's file" {
    need llvm-objcopy
    local plan=(ubt-bpf -n --attach ask=uprobe/app:probed)
    llvm-objcopy --dump-section .BTF=whole.btf core.o copy.o
    "${plan[@]}" core.o --btf whole.btf | cut -f 1 | gives ask
    head -c 100 whole.btf >cut.btf
    refuses 'cut.btf: offset 0: damaged BTF' "${plan[@]}" core.o --btf cut.btf
    refuses 'neither BTF nor an ELF file' "${plan[@]}" core.o --btf "$BATS_TEST_FILENAME"
    refuses 'no section .BTF' "${plan[@]}" core.o --btf app
    llvm-objcopy --update-section .BTF=cut.btf core.o cut.o
    refuses 'damaged BTF' "${plan[@]}" cut.o --btf whole.btf
}

@test "--set, --type and --map are checked against the object's types" {
    local plan=(ubt-bpf -n records.o --btf records.o --attach emit=uprobe/app:probed)
    "${plan[@]}" --set settings.negative=-32768 --set settings.bits=15 --set settings.text=hello \
        --set rings.values.max_entries=4096 --type local --map parities --map serial |
        cut -f 1 | gives emit
    refuses 'records.o has no variable absent' "${plan[@]}" --set absent=1
    refuses 'expected NAME=VALUE' "${plan[@]}" --set serial
    refuses 'from 0 to 4294967295' "${plan[@]}" --set serial=-1
    refuses 'from -32768 to 32767' "${plan[@]}" --set settings.negative=32768
    refuses 'from -16 to 15' "${plan[@]}" --set settings.bits=16
    refuses 'expected true or false' "${plan[@]}" --set settings.yes=2
    refuses '6 bytes, with a NUL' "${plan[@]}" --set settings.text=longer
    refuses 'the variable has no [2]' "${plan[@]}" --set 'settings.inner.b[2]=1'
    refuses 'neither an integer nor a string' "${plan[@]}" --set settings=1
    refuses 'describes no struct absent' "${plan[@]}" --type absent
    refuses 'has no such ring buffer' "${plan[@]}" --type parities=record
    refuses 'has no map or variable absent' "${plan[@]}" --map absent
    refuses 'listed has no entries that can be listed' "${plan[@]}" --map listed
}

@test "--type says when the DWARF that it needs was stripped" {
    need llvm-strip
    llvm-strip -g -o stripped.o records.o
    local plan=(ubt-bpf -n stripped.o --btf records.o --attach emit=uprobe/app:probed)
    "${plan[@]}" --type record | cut -f 1 | gives emit
    refuses 'no struct local in its BTF, and no DWARF' "${plan[@]}" --type local
}

@test "a field whose bits differ in the kernel is refused, unless it is read as a bitfield" {
    kernel_has 'struct thing { unsigned low : 3, flag : 1; } thing;'
    local read='SECTION("kprobe/a") int watch(struct thing *thing) { return thing->flag; }'
    for members in 'unsigned flag' 'unsigned flag : 1' 'unsigned low : 3, flag : 2'; do
        object "struct thing { $members; } RELOCATED;" "$read"
        refuses 'thing.flag, which has other bits in the kernel' ubt-bpf -n x.o --btf kernel.o
    done
    object 'struct thing { unsigned low : 3, flag : 1; } RELOCATED;' "$read"
    ubt-bpf -nv x.o --btf kernel.o 2>&1 | cut -f 1 | gives watch
    object 'struct thing { unsigned flag; } RELOCATED;' \
        'SECTION("kprobe/a") int watch(struct thing *thing) {' \
        '    return __builtin_preserve_field_info(thing->flag, 0) << __builtin_preserve_field_info(thing->flag, 4); }'
    ubt-bpf -nv x.o --btf kernel.o 2>&1 | cut -f 1 | gives watch
}

@test "a load of a field or an element has the size that the kernel gives it" {
    need_uprobes
    local thing='struct thing { unsigned short field, neighbour; unsigned char list[4], grid[2][2]; } thing'
    kernel_has "$thing;"
    object "$thing = {1, 2, {3, 4, 5, 6}, {{7, 8}, {9, 10}}};" \
        'struct thing___ours { unsigned long field; unsigned list[4], grid[2][2]; } RELOCATED;' \
        'struct loads { unsigned whole, part, first, third, corner, row; } loads;' "$ON_APP" \
        'int watch(void) { struct thing___ours *ours = (void *)&thing;' \
        '    loads = (struct loads){ours->field, *(volatile unsigned *)&ours->field, *ours->list,' \
        '        ours->list[2], **ours->grid, *ours->grid[1]}; return 0; }'
    recorded --btf kernel.o --map loads | field value.{whole,part,first,third,corner,row} | gives '1 1 3 5 7 9'
}

# reading MEMBER EXPRESSION: builds x.o, which returns that of a thing with that member.
reading() {
    object "struct thing { $1; long aligner; } RELOCATED;" \
        "SECTION(\"kprobe/a\") long watch(struct thing *thing, long i) { return $2; }"
}

@test "a load that would take in other bytes of the kernel's is refused" {
    local plan=(ubt-bpf -n x.o --btf kernel.o)
    kernel_has 'struct thing { short number; unsigned char list[4]; struct pair { char a, b; } pair; } thing;'
    reading 'int list[4]' '*thing->list'
    refuses 'thing.list, which has another size in the kernel, and is not unsigned' "${plan[@]}"
    reading 'unsigned list[4]' '*(long *)thing->list'
    refuses 'is not accessed as one number' "${plan[@]}"
    reading 'unsigned list[4]' 'thing->list[i & 3]'
    refuses 'has elements of another size' "${plan[@]}"
    reading 'unsigned char list[8]' '*(long *)thing->list'
    refuses 'is shorter in the kernel' "${plan[@]}"
    reading 'long number' '*(int *)&thing->number'
    refuses 'thing.number, which has another size' "${plan[@]}"
    reading 'struct pair { int a, b; } pair' '*(int *)&thing->pair'
    refuses 'thing.pair, which has another size' "${plan[@]}"
    reading 'unsigned char list[8]' '*(int *)thing->list + thing->list[i & 3]'
    "${plan[@]}" | cut -f 1 | gives watch
}

@test "a relocation that has moved to another instruction, or out of its section, is refused" {
    need objdump
    object 'struct thing { long first, second; } RELOCATED;' \
        'SECTION("kprobe/a") long watch(struct thing *thing) { return thing->second + 100; }'
    ubt-bpf -n x.o --btf x.o | cut -f 1 | gives watch
    local size start at offset
    # The one relocation is the last 16 bytes of .BTF.ext, and starts with its offset.
    read -r size start < <(objdump -h x.o | awk '$2 == ".BTF.ext" { print $3, $6 }')
    at=$((16#$start + 16#$size - 16))
    offset=$(od -An -tu1 -j $at -N 1 x.o)
    for moved in $((offset + 8)) 248; do
        cp x.o changed.o
        printf '%b' "\\0$(printf %o $moved)" | dd of=changed.o bs=1 seek=$at conv=notrunc status=none
        refuses 'damaged BTF' ubt-bpf -n changed.o --btf x.o
    done
}

@test "--set refuses what it would store wrongly" {
    object 'enum number { ONE = 1, FIVE = 5 }; struct { enum number two_bits : 2; } bits = {0};' \
        'struct { int count, tail[0]; } head = {1}; int after = 1; _Bool flags[4];' \
        "$ON_APP int watch(void) { static volatile int own = 1; return own; }"
    ubt-bpf -n x.o --set bits.two_bits=ONE --set 'flags[3]=true' --set watch.own=2 --set after=0 |
        cut -f 1 | gives watch
    refuses 'does not fit its type, of 2 bits' ubt-bpf -n x.o --set bits.two_bits=FIVE
    refuses 'lies outside the variable' ubt-bpf -n x.o --set 'head.tail[0]=1'
    refuses 'neither an integer nor a string' ubt-bpf -n x.o --set flags=1
    refuses 'may be meant as octal' ubt-bpf -n x.o --set after=0644
}

@test "an enum of 64 bits never gets another value's name" {
    need_uprobes
    object 'enum wide { SMALL = 1, BIG = 0x100000002 } values[2] = {2, BIG};' \
        "$ON_APP int watch(void) { return 0; }"
    recorded --map values | field value | sed 's/BIG/4294967298/' | gives 2 4294967298
}

@test "an array of arrays has the same fields from DWARF as from BTF" {
    need_uprobes
    for global in '' 'struct event described;'; do
        object 'struct event { char words[2][4]; short cube[2][1][3]; };' "$global" 'RING(ring, 4096);' \
            "$ON_APP int watch(void) {" \
            '    struct event event = {{"one", "two"}, {{{1, 2, 3}}, {{4, 5, 6}}}};' \
            '    return ring_output(&ring, &event, sizeof event, 0); }'
        recorded --type event | cut -f 8- | tr '\t' ' ' | gives 'words[0]=one words[1]=two '\
'cube[0][0][0]=1 cube[0][0][1]=2 cube[0][0][2]=3 cube[1][0][0]=4 cube[1][0][1]=5 cube[1][0][2]=6'
    done
}

@test "--type refuses a name with two meanings, and a second type for a ring" {
    local emit='return ring_output(&ring, &e, sizeof e, 0); }'
    object 'RING(ring, 4096);' "$ON_APP int a(void) { struct event { int x, y; } e = {1}; $emit" \
        "$ON_APP int b(void) { struct event { long z; } e = {2}; $emit" \
        "$ON_APP int c(void) { struct twin { long z; } e = {3}; $emit" \
        "$ON_APP int d(void) { struct twin { long z; } e = {4}; $emit"
    refuses 'several different types named event' ubt-bpf -n x.o --type event
    ubt-bpf -n x.o --type twin | cut -f 1 | gives a b c d
    refuses 'ring have a type already' ubt-bpf -n x.o --type twin --type twin
    refuses 'ring have a type already' ubt-bpf -n x.o --type ring=twin --type ring=twin
}

@test "a typedef that the BTF only declares is taken from DWARF, and a longer record is warned of" {
    need_uprobes
    object 'typedef struct event { int number; } event_t;' 'struct holder { event_t *pointer; } holder;' \
        'RING(ring, 4096);' "$ON_APP int watch(void) { event_t events[2] = {{7}, {8}};" \
        '    return ring_output(&ring, events, sizeof events, 0); }'
    recorded --type event_t 2>said | field number | gives 7
    contains "$(cat said)" 'longer than their struct: 1 (first in ring, 8 bytes for the 4 of event_t)'
}

@test "the name of a map that lists its rings stands for them" {
    need_uprobes
    object 'struct event { int number; } event = {42};' \
        'struct ring { NUMBER(type, 27); NUMBER(max_entries, 4096); } inner SECTION(".maps");' \
        'struct { NUMBER(type, 12); NUMBER(max_entries, 1); TYPE(key, int); struct ring *values[]; }' \
        '    outer SECTION(".maps") = {.values = {&inner}};' \
        "$ON_APP int watch(void) { return ring_output(&inner, &event, sizeof event, 0); }"
    recorded --type outer=event | field number | gives 42
}

@test "--map refuses a map that cannot be listed before anything runs" {
    object 'struct { NUMBER(type, 29); NUMBER(map_flags, 1); TYPE(key, int); TYPE(value, int); }' \
        '    storage SECTION(".maps");' "$ON_APP int watch(void) { return 0; }"
    refuses 'it takes a hash, an array' ubt-bpf -n x.o --map storage
}

@test "linked sources keep their static variables apart, and such a name is refused" {
    need_uprobes
    linked "static volatile long own = 5000000000; long wide; $ON_APP int a(void) { wide = ++own; return 0; }" \
        "static volatile int own = -1; int narrow = 1; $ON_APP int b(void) { narrow = --own; return 0; }"
    recorded --map wide --map narrow 2>said | field value | gives 5000000001 -2
    gives <said
    refuses 'several static variables named own' ubt-bpf -n x.o --map own
    refuses 'several static variables named own' ubt-bpf -n x.o --set own=1
    local emit='(void) { char letter = 71; return ring_output(&own, &letter, 1, 0); }'
    linked "static RING(own, 4096); $ON_APP int a$emit" "static RING(own, 8192); $ON_APP int b$emit"
    refuses 'several different maps named own' ubt-bpf -n x.o
    linked "static RING(own, 4096); $ON_APP int a$emit" "static RING(own, 4096); $ON_APP int b$emit"
    ubt-bpf x.o -- ./app calls=1 | gives GG
    refuses 'several static maps named own' ubt-bpf -n x.o --set own.max_entries=8192
}

@test "a weak function that another source overrides is left out" {
    need_uprobes
    linked "int seen; __attribute__((weak)) int note(void) { return seen = 1; } $ON_APP int a(void) { return note(); }" \
        'extern int seen; int note(void) { return seen = 2; }'
    recorded --map seen | field value | gives 2
}

@test "BTF with a longer header and a newer kind of type is read, if it lists the layouts" {
    need llvm-objcopy perl
    local plan=(ubt-bpf -n --attach ask=uprobe/app:probed)
    cp core.o newer.o
    add_newer_type newer.o 40
    "${plan[@]}" core.o --btf core.o >expected
    "${plan[@]}" newer.o --btf newer.btf | cmp - expected
    head -c -1 newer.btf >cut.btf
    refuses 'damaged BTF' "${plan[@]}" core.o --btf cut.btf
}

@test "BTF that is too new to read is not called damaged" {
    need llvm-objcopy perl
    local plan=(ubt-bpf -n --attach ask=uprobe/app:probed)
    cp core.o newer.o
    add_newer_type newer.o 20 unlisted
    refuses 'BTF with a type of kind 20 is newer than ubt-bpf' "${plan[@]}" newer.o --btf core.o
    printf '\2' | dd of=older.btf bs=1 seek=2 conv=notrunc status=none
    refuses 'BTF with version 2 is newer than ubt-bpf' "${plan[@]}" core.o --btf older.btf
}

@test "a ring buffer that overwrites is refused, also inside another map" {
    local ring='struct ring { NUMBER(type, 27); NUMBER(max_entries, 4096); NUMBER(map_flags, 1 << 19); };'
    object "$ring" 'struct ring events SECTION(".maps");' "$ON_APP int watch(void) { return 0; }"
    refuses 'map events is a ring buffer that overwrites its records' ubt-bpf -n x.o
    object "$ring" 'struct { NUMBER(type, 12); TYPE(key, int); struct ring *values[]; } rings SECTION(".maps");' \
        "$ON_APP int watch(void) { return 0; }"
    refuses 'map rings is a ring buffer that overwrites its records' ubt-bpf -n x.o
}

@test "the settings of --map are checked" {
    build_bpf x.o profiles
    ubt-bpf -n x.o --map counts --map times,unit=us --map unusual,user=key.where,weight=calls 2>&1 |
        cut -f 1 | gives count_call
    refuses 'the settings are user, kernel,' ubt-bpf -n x.o --map counts,colour=red
    refuses 'expected SETTING=VALUE' ubt-bpf -n x.o --map counts,unit
    refuses 'no such integer; it has key.pid, key.user_stack_id,' ubt-bpf -n x.o --map counts,pid=name
    refuses 'no such text; it has key.name' ubt-bpf -n x.o --map counts,comm=pid
    refuses 'stacks= names no map of stack traces' ubt-bpf -n x.o --map counts,stacks=times
    refuses 'add ,user=MEMBER or ,kernel=MEMBER' ubt-bpf -n x.o --map unusual,unit=ms
    run -0 ubt-bpf -n x.o --map unusual,user=where
    contains "$output" 'each entry of unusual counts once'
}

@test "stack ids that cannot be used get a warning that says what to do" {
    local traces='struct { NUMBER(type, 7); NUMBER(key_size, 4);' watch="$ON_APP int watch(void) { return 0; }"
    local counts='struct key { int ID; }; struct { NUMBER(type, 1); TYPE(key, struct key); TYPE(value, long); }'
    object "$traces } one SECTION(\".maps\"), two SECTION(\".maps\");" \
        "${counts/ID/kstack} counts SECTION(\".maps\");" "$watch"
    contains "$(ubt-bpf -n x.o --map counts 2>&1)" 'add ,stacks=MAP to its name'
    ubt-bpf -n x.o --map counts,stacks=two 2>&1 | cut -f 1 | gives watch
    object "$traces NUMBER(map_flags, 32); } one SECTION(\".maps\");" \
        "${counts/ID/stack_id} counts SECTION(\".maps\");" "$watch"
    contains "$(ubt-bpf -n x.o --map counts 2>&1)" 'add ,user=MEMBER or ,kernel=MEMBER'
    refuses 'without BPF_F_STACK_BUILD_ID' ubt-bpf -n x.o --map counts,user=stack_id
}

@test "--histogram takes only what has slots" {
    object 'struct { int reads[8], writes[8]; } both; int one; long keyed[8];' "$ON_APP int watch(void) { return 0; }"
    ubt-bpf -n x.o --histogram both,slots=writes,unit=ms --tsv | cut -f 1 | gives watch
    refuses 'has several arrays of integers; add ,slots=MEMBER' ubt-bpf -n x.o --histogram both
    refuses 'has no such array' ubt-bpf -n x.o --histogram both,slots=read
    refuses 'one has no slots' ubt-bpf -n x.o --histogram one
    refuses 'takes the unit ns, us, ms or s' ubt-bpf -n x.o --histogram keyed,unit=bytes
    refuses 'can be given once' ubt-bpf -n x.o --histogram keyed --histogram keyed
    refuses 'cannot go with --map' ubt-bpf -n x.o --histogram keyed --map one
    refuses 'are for --histogram' ubt-bpf -n x.o --tsv
}
