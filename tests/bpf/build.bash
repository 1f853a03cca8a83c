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
