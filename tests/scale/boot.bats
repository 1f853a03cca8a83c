#!/usr/bin/env bats
# Boot logs that run on long after their boot, or have very many steps.
load scale

@test "a journal of a million lines needs little memory, from a file and from a pipe" {
    for form in form=short form=json 'form=short -v cut=1'; do
        # shellcheck disable=SC2086 # several assignments
        awk -v $form -v late=1000000 -f "$ROOT/tests/generators/journal.awk" >log
        capped 64 ubt-read -q log -o file.ubt
        capped 64 ubt-read -q -o pipe.ubt < <(cat log)
        cmp file.ubt pipe.ubt
        ubt-report -q file.ubt | has_line ' u4.service '
    done
}

@test "200,000 units that all overlap" {
    awk -v n=200000 -f "$ROOT/tests/generators/overlapping-units.awk" >log
    capped 512 ubt-read -q log -o boot.ubt
    ubt-dump boot.ubt | grep -c $'exit\tu[0-9]*.service' | gives 200000
}
