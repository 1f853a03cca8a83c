#!/usr/bin/env bats
# The include rule that `make lint` enforces, and what each tool links.
load ../lib/common

# planted FILE HEADER: lints a project whose only file includes that header.
planted() {
    rm -rf project
    mkdir -p project/tests "project/${1%/*}"
    cp "$ROOT/Makefile" project
    cp "$ROOT"/tests/*.mk "$ROOT/tests/layers.awk" project/tests
    echo "#include \"$2\"" >"project/$1"
    make -s -C project lint-layers
}

@test "an include that runs down the layers passes, whichever folders are missing" {
    planted tools/ubt-x/deep/a.c tools/ubt-x/b.h
    planted tools/ubt-x.c formats/perf/data/read.h
    planted formats/pprof/write.c formats/encoding/protobuf/write.h
    planted formats/new/read.c formats/reader.h
    planted common/source/a.c common/base/map.h
}

@test "a planted include that runs up or sideways fails, and is named" {
    while read -r file header reason <&5; do
        run -2 planted "$file" "$header"
        contains "$output" "$file:1: may not include $header: $reason"
    done 5<<'END'
common/base/a.c common/io/input.h includes run down
common/profile/a.h common/source/repair.h includes run down
common/tool/a.c formats/reader.h includes run down
formats/ftrace/read/a.c common/tool/tool.h includes run down
formats/perf/a.c tools/ubt-read/readers.h includes run down
formats/perf/a.c formats/picture/flame/flame.h that edge between formats is not listed
tools/ubt-x.c tools/ubt-y/a.h no tool includes another
tools/ubt-x.c tests/lib/a.h it is in no layer
common/io/a.c ../stream/format.h name it from the top
END
}

@test "a folder that is in no layer fails" {
    run -2 planted common/other/a.c common/base/map.h
    contains "$output" 'its folder is no layer'
}

@test "each struct and enum tag is defined once" {
    grep -rhoE '^(struct|enum) [a-z_0-9]+ \{' "$ROOT"/{common,formats,tools} | sort >tags
    grep -q 'struct writer ' tags
    uniq -d tags | gives
}

@test "only ubt-read links the readers" {
    need nm
    for tool in "$UBT_BUILD"/bin/*; do
        nm "$tool" 2>/dev/null | awk -v tool="${tool##*/}" '$NF ~ /^[A-Z_]*_READER$/ { print tool }' || true
    done | uniq | gives ubt-read
}
