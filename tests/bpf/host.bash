# What the suites of ubt-bpf outside the guest share. Load it after build.
# shellcheck disable=SC2154 # bats sets output

setup_file() {
    command -v clang >/dev/null || return 0
    cd "$BATS_FILE_TMPDIR" || return
    for name in sched lines linking core hooks records; do
        build_bpf "$name.o" "$name"
    done
}

# A uprobe is on a file, so each test has a copy of its own.
setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    need clang
    cp "$BATS_FILE_TMPDIR"/*.o .
    cp "$(command -v bpf-target)" app
    LINES_ON_APP=(lines.o --attach on_entry=uprobe/app:probed --attach on_return=uretprobe/app:probed)
}

need_uprobes() {
    run ubt-bpf "${LINES_ON_APP[@]}" -- true
    [[ $output != *'no permission'* && $output != *' has no '* ]] || skip "$output"
}

# object LINE...: builds x.o.
object() {
    printf '%s\n' "$@" | build_bpf x.o -
}

# in_section NAME: builds x.o, with one program.
in_section() {
    object "SECTION(\"$1\") int watch(void) { return 0; }"
}
