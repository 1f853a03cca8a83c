# build_bpf OBJECT SOURCE [CLANG-OPTION...]: SOURCE is a name in tests/bpf, or - for standard input.
build_bpf() {
    local source=$ROOT/tests/bpf/$2.bpf.c
    [ "$2" != - ] || source=-
    clang -target bpf -O2 -g -ffreestanding -I"$ROOT" -include tests/bpf/helpers.h "${@:3}" \
        -c -o "$1" -x c "$source"
}
