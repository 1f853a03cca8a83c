#!/usr/bin/env bats
# The manual and the tools agree.
load ../lib/common
load ../lib/manual

@test "every tool has a page, and every page of section 1 a tool" {
    same "$(cd "$ROOT/man" && printf '%s\n' *.1 | sed 's/\.1$//' | sort)" "$(tools)"
}

@test "the tour names every tool, and lists the options that all share" {
    for tool in $(tools); do
        contains "$(cat "$ROOT/man/ubt.7")" "Xr $tool 1"
    done
    contains "$(shared_options)" --strict
    same "$(comm -23 <(shared_options) <(options_in_page ubt.7))" ''
}

@test "a tool's own options are the same in --help and in its page" {
    shared_options >shared
    for tool in $(tools | grep -vx ubt); do
        echo "checking $tool"
        same "$(options_in_page "$tool.1" | comm -23 - shared)" \
            "$(options_in_help "$tool" | comm -23 - shared)"
    done
}

@test "every page that the manual refers to is there" {
    cat "$ROOT"/man/* | grep -oE 'Xr ubt[a-z-]* [0-9]' | sort -u | while read -r _ name section; do
        ls "$ROOT/man/$name.$section"
    done
}

@test "every section that a page refers to is in that page" {
    for page in "$ROOT"/man/*.[157]; do
        sed -n 's/^\.S[hs] //p' "$page" | sort -u >sections
        sed -nE 's/ [.,;:]$//; s/^\.(.* )?Sx //p' "$page" | sort -u | comm -23 - sections
    done | gives
}

@test "every source path that the manual or the README names is there" {
    grep -ohE '(^\.(It )?Pa |`|=)(common|formats|tests|tools)/[A-Za-z0-9_./-]*' \
        "$ROOT"/man/* "$ROOT/README.md" | sed -E 's/.*[ `=]//' | sort -u >paths
    grep -qx tools/ubt-read/readers.c paths
    # The example of a new tool is the one file that does not exist.
    while read -r path; do [ -e "$ROOT/$path" ] || echo "$path"; done <paths | gives tools/ubt-count.c
}
