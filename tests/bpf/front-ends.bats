#!/usr/bin/env bats
# make test-bpf-objects BPF_OBJECTS=DIRECTORY: profile, offcputime, runqlat and biolatency of
# libbpf-tools, linked statically, beside ubt-bpf with their objects. The scenarios are in front-ends.sh.
load ../guest/guest
load build

# shellcheck disable=SC2034 # for boot_guest
GUEST_SECONDS=900 GUEST_DEVICES=(-blockdev 'driver=null-co,node-name=disk,read-zeroes=on,latency-ns=3000000'
    -device 'nvme,drive=disk,serial=1')

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build_caller caller
    boot_guest ./caller "${BPF_OBJECTS:?name a directory of objects}"/{profile,offcputime,runqlat,biolatency}{,.bpf.o}
}

# from_main: the heaviest of the folded stacks of caller, from main on.
from_main() {
    sed -n 's/^caller;.*;main;/main;/p' | sort -k 2,2n | tail -n 1
}

# alike PERCENT OURS THEIRS: two folded lines with the same stack, and weights so close.
alike() {
    echo "# ubt-bpf: $2"$'\n'"# the tool: $3" >&3
    same "${2% *}" "${3% *}"
    awk -v percent="$1" -v ours="${2##* }" -v theirs="${3##* }" \
        'BEGIN { exit !(ours > 0 && (ours - theirs) ^ 2 <= (ours * percent / 100) ^ 2) }'
}

# same_slots OURS THEIRS: two lists of "MICROSECONDS COUNT". Each program reads the clock itself, so
# a value may be in the next slot, but no further.
same_slots() {
    echo "# ubt-bpf: $(xargs <"$1")"$'\n'"# the tool: $(xargs <"$2")" >&3
    [ "$(total <"$1")" -ge 20 ]
    paste <(awk '{ while ($2--) print $1 }' "$1") <(awk '{ while ($2--) print $1 }' "$2") |
        awk 'NF != 2 || $1 > 2 * $2 + 2 || $2 > 2 * $1 + 2' | gives
}

their_slots() {
    awk '$2 == "->" && $5 > 0 { print $1, $5 }'
}

our_slots() {
    awk -F '\t' '$4 + 0 > 0 { print $2 / 1000, $4 }'
}

@test "profile: the same busy stack, with as many samples" {
    scenario profile
    alike 5 "$(ubt-fold trace.ubt | from_main)" "$(from_main <theirs)"
    ubt-flame trace.ubt | has_line spin
}

@test "offcputime: the same frames in user code and in the kernel, and as much time" {
    scenario offcputime
    alike 1 "$(ubt-fold trace.ubt | from_main | sed 's/...$//')" "$(awk '
        NF == 1 && $1 !~ /^[0-9]+$/ { stack = ";" $1 stack }
        $1 == "-" { comm = $2 }
        NF == 1 && $1 ~ /^[0-9]+$/ { print comm stack, $1; stack = "" }' theirs | from_main)"
}

@test "runqlat: the same waits of one process" {
    scenario runqlat
    grep "^$(cat pid) " ours | our_slots >ours.slots
    sed -n "/^pid = $(cat pid) /,/^\$/p" theirs | their_slots >theirs.slots
    same_slots ours.slots theirs.slots
}

@test "biolatency: the same latencies of 200 reads" {
    scenario biolatency
    our_slots <ours >ours.slots
    their_slots <theirs >theirs.slots
    total <ours.slots | gives 200
    same_slots ours.slots theirs.slots
}
