#!/usr/bin/env bats
# The tarball of make dist builds, tests and installs without git, and then needs no source.
load ../lib/common
load ../lib/manual

# afresh MAKE-ARGUMENT...: in the unpacked source, with nothing of this build or this run of bats.
afresh() {
    env -i PATH="$PWD/bin:$BATS_ROOT/bin:/usr/bin:/bin" \
        make -s -j"$(getconf _NPROCESSORS_ONLN)" -C source/ubt-* "$@" 3>&-
}

# Leaves an installation in ./prefix, and no source.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir source bin
    printf '#!/bin/sh\necho "git $*" >>%s/git-was-run; exit 1\n' "$PWD" >bin/git
    chmod +x bin/git
    tar -xzf "$UBT_BUILD"/ubt-*.tar.gz -C source
    afresh test CFLAGS='-O0 -Werror' TESTS='tests/tools/fold.bats tests/formats/stream.bats tests/project/manual.bats' >tested
    afresh install PREFIX="$PWD/prefix"
    afresh dist
    cp source/ubt-*/build/ubt-*.tar.gz again.tar.gz
    "$(echo source/ubt-*)/build/tests/generators/mktrace" System.map <<<'0 +boot 5 +probe 9 -probe 12 -boot' >trace.bin
    sed -n '/^#include/,/^\.Ed/ { /^\.Ed/d; s/\\e/\\/; p; }' "$ROOT/man/ubt-develop.7" >"$(echo source/ubt-*)/tools/ubt-count.c"
    afresh CFLAGS='-O0 -Werror' build/bin/ubt-count
    cp source/ubt-*/build/bin/ubt-count .
    rm -r source
}

setup() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
    PATH=$PWD/prefix/bin:/usr/bin:/bin
}

@test "its tests pass, and nothing asks for git" {
    tail -n 1 tested | grep -E '^[1-9][0-9]* passed, 0 failed'
    [ ! -e git-was-run ]
}

@test "it has one directory, named for the version, with every source in it" {
    version=$(ubt-read --version | cut -d ' ' -f 2)
    tar -tzf "$UBT_BUILD/ubt-$version.tar.gz" | sed -n "/[^/]$/ s,^ubt-$version/,,p" | sort >packed
    (cd "$ROOT" && find Makefile README.md common formats man tests tools -type f) | sort |
        comm -23 - packed | gives
}

@test "made again from itself, it is the same" {
    cmp again.tar.gz "$UBT_BUILD"/ubt-*.tar.gz
}

@test "the installed pipeline works" {
    ubt-read trace.bin | ubt-symbolize -m System.map | ubt-filter -D 2 | ubt-fold | gives 'boot 8' 'boot;probe 4'
    ubt-proftool -t trace.bin -o folded dump-flamegraph
    gives 'boot 1' 'boot;probe 1' <folded
    ubt-read trace.bin | ubt-symbolize -m System.map | ubt-flame | grep -c '<script' | gives 1
}

@test "the tour's new tool builds and counts" {
    ubt-read trace.bin | ./ubt-count | gives 2
}

@test "man finds the tour and each tool's page by PATH alone" {
    need man
    unset MANPATH
    contains "$(man 7 ubt)" 'trace tools that are joined by pipes'
    for page in $(tools) ubt-stream ubt-uboot; do
        contains "$(man -w "$page")" /prefix/share/man/
    done
}

@test "bash-completion finds each tool's completion" {
    [ -f /usr/share/bash-completion/bash_completion ] || skip 'bash-completion is not installed'
    for tool in $(tools); do
        printf '%s --vers\t\001echo \n' "$tool"
    done >keys
    { echo "PS1='' HISTFILE=''; . /usr/share/bash-completion/bash_completion" && cat keys; } |
        XDG_DATA_DIRS=$PWD/prefix/share INPUTRC=/dev/null TERM=dumb bash --norc -i 2>/dev/null |
        gives "$(tools | sed 's/$/ --version/')"
}
