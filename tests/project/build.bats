#!/usr/bin/env bats
# The Makefile and the demo. Nothing here changes the build that the other suites are using.
load ../lib/common

# A small project with the real Makefile: a tool, a library file and a header.
small_project() {
    mkdir -p tools common/base formats tests man
    cp "$ROOT/Makefile" .
    cp "$ROOT"/tests/*.mk tests
    echo 'int answer(void);' >common/base/answer.h
    printf '#include "common/base/answer.h"\nint answer(void) { return ANSWER; }\n' \
        >common/base/answer.c
    printf 'int spare(void);\nint spare(void) { return 0; }\n' >common/base/spare.c
    printf '#include "common/base/answer.h"\nint main(void) { return answer(); }\n' >tools/ubt-x.c
    touch man/ubt-x.1 man/ubt-stream.5 man/ubt.7
    unset BUILD CFLAGS CPPFLAGS LDFLAGS
    make -s -j4 CFLAGS=-DANSWER=3
}

# The files that make would compile.
would_compile() {
    make -n "$@" | sed -n 's/.* -c -o [^ ]* //p' | sort
}

@test "a second make does nothing, and a changed header rebuilds what includes it" {
    small_project
    make -q CFLAGS=-DANSWER=3
    would_compile CFLAGS=-DANSWER=3 -W common/base/answer.h |
        gives common/base/answer.c tools/ubt-x.c
}

@test "other flags rebuild, and a removed file leaves the library" {
    small_project
    run -3 build/bin/ubt-x
    # File times may be as coarse as a second.
    find . -type f -exec touch -t 200001010000 {} +
    make -s CFLAGS=-DANSWER=4
    run -4 build/bin/ubt-x
    rm common/base/spare.c
    find . -type f -exec touch -t 200001010000 {} +
    make -s CFLAGS=-DANSWER=4
    ar t build/libubt.a | grep '\.o$' | gives answer.o
    make -s clean
    [ ! -e build ]
}

@test "files are found at any depth, and so are the headers that they include" {
    small_project
    mkdir -p formats/a/b/c tools/ubt-y/d/e
    echo 'int deep(void);' >formats/a/b/c/deep.h
    printf '#include "formats/a/b/c/deep.h"\nint deep(void) { return 7; }\n' >formats/a/b/c/deep.c
    printf '#include "formats/a/b/c/deep.h"\nint main(void) { return deep(); }\n' >tools/ubt-y/d/e/main.c
    make -s CFLAGS=-DANSWER=3
    run -7 build/bin/ubt-y
    would_compile CFLAGS=-DANSWER=3 -W formats/a/b/c/deep.h |
        gives formats/a/b/c/deep.c tools/ubt-y/d/e/main.c
}

@test "make prints a short line for each file, the commands with V=1, and nothing with -s" {
    small_project
    make CFLAGS=-DANSWER=3 -W tools/ubt-x.c | gives '  CC    tools/ubt-x.c' '  LINK  build/bin/ubt-x'
    make CFLAGS=-DANSWER=3 -W tools/ubt-x.c V=1 >out
    contains "$(cat out)" '-c -o build/obj/tools/ubt-x.o tools/ubt-x.c'
    run -1 grep '^  CC ' out
    make -s CFLAGS=-DANSWER=3 -W tools/ubt-x.c | gives
}

@test "a plain make install takes the build as it is, and one with flags rebuilds" {
    small_project
    would_compile install | gives
    would_compile install CFLAGS=-DANSWER=4 |
        gives common/base/answer.c common/base/spare.c tools/ubt-x.c
}

@test "install puts every tool and page under DESTDIR and PREFIX, and uninstall removes them" {
    local settings=(-s -C "$ROOT" BUILD="${UBT_BUILD#"$ROOT/"}" DESTDIR="$PWD/a stage" PREFIX=/opt/u)
    would_compile "${settings[@]}" install | gives
    make "${settings[@]}" install
    cd 'a stage/opt/u'
    same "$(ls bin)" "$(cd "$ROOT/tools" && printf '%s\n' * | sed 's/\..*//' | sort -u)"
    for page in "$ROOT"/man/*.[157]; do
        cmp "$page" "share/man/man${page##*.}/${page##*/}"
    done
    stream '0 +a 5 -a' | bin/ubt-fold | gives 'a 5'
    make "${settings[@]}" uninstall
    same "$(find . ! -type d)" ''
}

@test "the demo shows its commands and their results, without a warning" {
    need nm
    mkdir -p build/demo
    ln -s "$UBT_BUILD/bin" build/bin
    cp "$UBT_BUILD/demo/boot" build/demo
    run -0 --separate-stderr sh "$ROOT/tests/demo/run.sh" build
    # shellcheck disable=SC2154 # bats sets it
    same "$stderr" ''
    contains "$output" '$ ubt-read trace.bin | ubt-symbolize -m System.map'
    contains "$output" 'function <- caller'
    contains "$output" 'median'
    contains "$output" 'kernel: 1.000 s, within the limit'
    grep -q '^boot;board_init_f;dram_init;dram_train_lane;udelay [0-9]*$' build/demo/boot.folded
    grep -q dram_train_lane build/demo/boot.svg
    [ -s build/demo/trace.dat ]
    grep -q modem.service build/demo/path.svg
    ubt-check -q --max '^path$=3680ms' build/demo/cut.ubt
    # The README's picture. After a change to it, run make demo and copy the new one.
    cmp build/demo/timeline.svg "$ROOT/man/timeline.svg"
}

@test "the demo's trace gets its names and callers from gcc and clang, PIE or not" {
    need gcc clang nm
    for compiler in 'gcc -fPIE -pie' 'gcc -fno-PIE -no-pie' 'clang -fPIE -pie' 'clang -fno-PIE -no-pie'; do
        (unset CFLAGS LDFLAGS && make -s -C "$ROOT" BUILD="$PWD" CC="$compiler" "$PWD/demo/boot")
        demo/boot trace.bin
        nm demo/boot >System.map
        ubt-read trace.bin | ubt-symbolize --strict -m System.map | ubt-dump |
            awk '$6 == "enter" && $7 == "udelay" { print $9 }' | sort -u | gives \
            caller={clock_init,device_probe,dram_train_lane,mmc_init,mmc_send_command,phy_reset,serial_putc}
        rm -r demo
    done
}

@test "get-bats says what to install when it cannot fetch, and reuses what it has" {
    mkdir bin
    printf '#!/bin/sh\nexit 1\n' | tee bin/apt-get >bin/npm
    chmod +x bin/*
    PATH=$PWD/bin:$PATH run -2 sh "$ROOT/tests/get-bats.sh" fetched
    contains "$output" 'apt-get install bats'
    printf '#!/bin/sh\necho Bats 1.10.0\n' >fetched/npm/bats
    chmod +x fetched/npm/bats
    PATH=$PWD/bin:$PATH sh "$ROOT/tests/get-bats.sh" fetched | gives "$PWD/fetched/npm/bats"
}
