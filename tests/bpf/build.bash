# build_bpf OBJECT SOURCE [CLANG-OPTION...]: SOURCE is a name in tests/bpf, or - for standard input.
build_bpf() {
    local source=$ROOT/tests/bpf/$2.bpf.c
    [ "$2" != - ] || source=-
    clang -target bpf -O2 -g -ffreestanding -I"$ROOT" -include tests/bpf/helpers.h "${@:3}" \
        -c -o "$1" -x c "$source"
}

# build_libbpf_loader PROGRAM: static, for the guest.
build_libbpf_loader() {
    "${CC:-cc}" -O2 -static -o "$1" "$ROOT/tests/bpf/libbpf-loader.c" -lbpf -lelf -lz
}

# build_bpf_matching OBJECT SOURCE: with each relocation that asks whether a type exists (kind 8)
# made one that asks whether it matches (12), which clang can do itself only from version 15 on.
build_bpf_matching() {
    build_bpf "$1.ll" "$2" -S -emit-llvm -Wno-unused-command-line-argument
    sed -E 's/(@"llvm\.[a-z_]+):8:/\1:12:/g' "$1.ll" | clang -target bpf -O2 -c -o "$1" -x ir -
}

# build_caller PROGRAM [CC-OPTION...]: static, for the guest.
build_caller() {
    "${CC:-cc}" -O0 -g -static -pthread -o "$1" "${@:2}" "$ROOT/tests/bpf/caller.c"
}

# add_newer_type OBJECT KIND [unlisted]: gives its BTF a header of 40 bytes, a list of the layouts of
# kinds 0 to KIND, or of one fewer, and a last type of that kind with 70,000 members.
add_newer_type() {
    llvm-objcopy --dump-section .BTF=older.btf "$1" /dev/null
    perl -0777 -e 'my ($kind, $unlisted) = @ARGV;
        my $btf = <STDIN>;
        my ($size, @parts) = unpack "x4 V5", $btf;
        my $types = substr($btf, $size + $parts[0], $parts[1]) .
            pack("V3", 0, $kind << 24 | 70000, 0xdeadbeef) . "\xff" x (8 + 4 * 70000);
        my $layout = "\0" x (4 * $kind) . ($unlisted ? "" : pack "CCv", 8, 4, 0);
        my ($t, $l) = (length $types, length $layout);
        print pack("vCC V9", 0xeb9f, 1, 0, 40, 0, $t, $t + $l, $parts[3], $t, $l, 0, 0),
            $types, $layout, substr($btf, $size + $parts[2], $parts[3])' "${@:2}" <older.btf >newer.btf
    llvm-objcopy --update-section .BTF=newer.btf "$1"
}
