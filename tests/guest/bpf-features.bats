#!/usr/bin/env bats
# ubt-bpf: CO-RE, the kinds of section and of map, and events. The scenarios are in bpf-features.sh.
load guest
load ../bpf/build
load ../bpf/fields

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for name in core hooks places records typed; do
        build_bpf "$name.o" "$name"
    done
    build_bpf unguarded.o core -DUNGUARDED
    build_bpf kernel.o core -DKERNEL_ONLY
    build_bpf_matching matches.o matches
    build_bpf matched.o matches -DKERNEL_ONLY
    # How far the second instruction of probed() is from the first.
    read -r first second < <(objdump --disassemble=probed --no-show-raw-insn "$(command -v bpf-target)" |
        awk -F '[ :]+' '/^ +[0-9a-f]+:/ { print $2 }' | head -n 2 | xargs)
    echo $((16#$second - 16#$first)) >distance
    build_bpf kprobe.o - <<<'SECTION("kprobe") int watch(void) { return 0; }'
    build_bpf ambiguous.o - <<<'extern const void type_show __attribute__((section(".ksyms")));
        SECTION("kprobe/vfs_read") long watch(void) { return (long)&type_show; }'
    build_libbpf_loader libbpf-loader
    boot_guest bpf-target ./libbpf-loader "$ROOT/tests/bpf/inspect.sh" ./*.o ./distance
}

# refused SCENARIO PART
refused() {
    scenario "$1" 2
    contains "$(cat stderr)" "$2"
    [ ! -e ran ]
}

# events NAME: those of trace.ubt.
events() {
    ubt-dump trace.ubt | grep $'\t'"$1"$'\t'
}

@test "each kind of relocation gives what the kernel's layout has" {
    scenario core
    events answers | field nested element narrow bits size guarded | gives '11 22 33 -44 2 55'
    events answers | field has_absent has_pointer has_past_end | gives '0 0 0'
    events answers | field type_size has_type has_absent_type has_id | gives '24 1 0 1'
    events answers | field green has_green has_purple | gives '9 1 0'
}

@test "a type matches if all that the object declares of it is in the kernel's, and alike" {
    scenario matches
    events matches |
        field value.{reordered,opaque_pointer,fewer_enumerators,nested_part,same_function} |
        gives '1 1 1 1 1'
    events matches | field value.{extra_member,wider,with_sign,longer_array} | gives '0 0 0 0'
    events matches | field value.{other_pointer,more_enumerators,nested_other,nested_union} \
        value.other_function | gives '0 0 0 0 0'
}

@test "the instructions are those that libbpf loads" {
    scenario judged
    for name in core matches records; do
        [ -s "$name.ubt.tags" ]
        diff "$name.ubt.tags" "$name.libbpf.tags"
    done
}

@test "what the kernel lacks is named, and the command never starts" {
    refused missing_field 'it uses the field thing___ours.absent, which the kernel lacks'
    refused missing_function 'it uses the function replaced_function, which the kernel lacks'
    refused missing_hook 'on fentry/placeholder: this kernel has no such function'
    refused missing_raw_tracepoint 'on raw_tp/absent: this kernel has no such tracepoint'
}

@test "each kind of section sees each of 30 sleeps" {
    scenario hooks
    events counts | field value.{typed,raw,entry,exit,call,call_return,optional,unwanted} |
        gives '30 30 30 30 30 30 30 0'
    events counts | field value.sleeping value.sleeping_return | gives '1 1'
    [ "$(events samples | field value)" -gt 0 ]
}

@test "a probe with an offset is hit that far into its function" {
    scenario places
    read -r start later < <(events places | field value.start value.later)
    same $((later - start)) "$(cat "$BATS_FILE_TMPDIR/distance")"
    refused inside_instruction 'on kprobe/vfs_read+1: no instruction starts at that offset'
}

@test "an unsigned enumerator with its top bit set stays positive" {
    scenario places
    events places | field value.top_bit value.negative | gives '2147483648 -2'
}

@test "a kernel symbol with several addresses is refused" {
    refused ambiguous_symbol 'the kernel has several symbols named type_show'
}

@test "what --set puts in a struct comes out of each kind of ring, while a CPU is offline" {
    scenario records
    events record | field serial | sort -n | diff - <(seq 101 110 | sed p)
    events record | field tgid negative flag bits state yes inner.{a,'b[0]','b[1]'} pointer bytes text |
        sort -u | gives "$((10#$(head -n 1 stderr))) -300 1 -16 AWAKE 1 255 0 65535 0x1234 00ab hello"
}

@test "a struct that only DWARF describes, and a per-CPU map, give their fields" {
    scenario records
    events local | field serial | diff - <(seq 101 110)
    events local | field negative flag bits state | sort -u | gives '-300 1 -16 AWAKE'
    events parities | field key value | sort | xargs | gives '0 0 0 0 0 5 1 0 1 0 1 5'
}

@test "records that go round a CPU's ring arrive whole" {
    scenario wrapped
    events record | field serial | sort -n | diff - <(seq 8000 | sed 'p;p')
}

@test "each of 100 keys of a map of rings gets a ring, and 8,193 are refused" {
    scenario many_keys
    events record | field serial | sort -n | diff - <(seq 200 | sed 'p;p')
    refused too_many_keys 'map rings is to hold 8193 ring buffers, and the limit is 8192'
}

@test "an entry that the kernel refuses is named" {
    refused refused_entry 'cannot fill entry 1 of map list'
}

@test "the records that a CPU's ring loses are counted exactly" {
    scenario lost
    local kept
    kept=$(events record | cut -f 2 | grep -cx 1)
    [ "$kept" -lt 15000 ]
    run -1 ubt-check --tsv trace.ubt
    grep ^lost_records <<<"$output" | cut -f 2 | gives $((16000 - kept))
}

@test "a record that is shorter than its struct fails the stream" {
    refused short_record 'bytes, and struct longer needs 160'
    run -2 ubt-dump trace.ubt
}

@test "timers, callbacks, locks, task storage and the kernel's symbols work" {
    scenario typed
    events results | field value.{fired,looped,locked,stored,has_key,has_missing,active,replaced} |
        gives '1 200 20 20 1 0 0 -7'
    events results | field value.{address,wrapper,hz} | gives "0x$(cut -d ' ' -f 1 address) 1 123"
    events results | field value.version | gives "$(grep -o 'Debian [0-9.]*' version |
        awk -F '[ .]' '{ print $2 * 65536 + $3 * 256 + ($4 > 255 ? 255 : $4) }')"
}
