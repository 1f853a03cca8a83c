#!/usr/bin/env bats
# The output of systemctl show: the boot, its phases, and units with their times and ordering.
load ../lib/common
load ../lib/systemd

@test "a unit lasts until it is ready, has ended or failed; one that never started is left out" {
    units 'a.service 10 30 - ExecMainPID=7 ExecMainStart=9.5' 'once.service 20 0 a.service InactiveEnter=45' \
        'bad.service 25 0 - InactiveEnter=50 Result=exit-code' 'never.service 0 0 a.service' \
        'again.service 60 5 - InactiveEnter=8' 'b.target 70 70 a.service,never.service' | steps units | gives \
        'a.service 10 20 arg_after= arg_main_pid=7 arg_exec_start_ns=-500000' \
        'once.service 20 25 arg_after=a.service' 'bad.service 25 25 failed=1 arg_after= arg_result=exit-code' \
        'again.service 60 10 lower_bound=open arg_after=' 'b.target 70 0 arg_after=a.service never.service'
}

@test "the manager's block gives the phases and an exact end, before or after the units" {
    manager='manager Firmware=900 Loader=200 InitRD=1000 Userspace=1500 SecurityStart=1501 Finish=4000'
    { show_text "$manager" && show_text 'a.service 2000 3000 -'; } | ubt-read >first.ubt
    steps boot first.ubt | gives 'firmware 0 700' 'loader 700 200' 'kernel 900 1000' 'initrd 1900 500' \
        'userspace 1900 3000' 'boot 0 4900'
    steps units first.ubt | gives 'a.service 2900 1000 arg_after='
    units 'a.service 2000 3000 -' "$manager" | cmp - first.ubt
}

@test "a container's boot starts with its systemd" {
    units 'manager Userspace=90000 SecurityStart=0 Finish=90400' 'a.service 90100 90300 -' >in.ubt
    steps boot in.ubt | gives 'userspace 0 400' 'boot 0 400'
    steps units in.ubt | gives 'a.service 100 200 arg_after='
}

@test "without its end the boot is a lower bound, which a unit that starts later does not lengthen" {
    units 'multi-user.target 500 500 -' 'backup.service 9000 9900 -' >in.ubt
    steps boot in.ubt | gives 'boot 0 500 lower_bound=no_finish'
    run -2 ubt-check --max '^boot$=1s' in.ubt
    units 'manager Userspace=100 Finish=0' 'kiosk.target 400 400 - Names=default.target' 'multi-user.target 900 900 -' |
        steps boot | tail -n 1 | gives 'boot 0 400 lower_bound=no_finish'
}

@test "ordering passes through a unit whose condition failed, and quoted names are unquoted" {
    units 'a\x2db.mount 1 5 -' 'skipped.service 0 0 "a\\x2db.mount",c.service Condition=6' 'c.service 7 9 skipped.service' |
        steps units | tail -n 1 | gives 'c.service 7 2 arg_after=skipped.service a\\x2db.mount'
}

@test "outputs with no empty line between them, CRLF and UTF-16 read alike" {
    need iconv
    show_text 'a.service 10 30 -' 'b.service 30 35 a.service' >plain.txt
    ubt-read plain.txt | steps units >expected
    grep . plain.txt | ubt-read | steps units | cmp - expected
    sed 's/$/\r/' plain.txt | iconv -f UTF-8 -t UTF-16 | ubt-read | steps units | cmp - expected
}

@test "a cut or garbled file gives no time that it does not show" {
    show_text 'a.service 10 30 -' 'b.service 30 3500 a.service' >whole.txt
    printf '%s' "$(sed '$d' whole.txt | sed '$s/000$//')" >cut.txt
    run -0 ubt-read cut.txt -o cut.ubt
    contains "$output" 'has no newline'
    steps units cut.ubt | tail -n 1 | gives 'b.service 30 0 lower_bound=lost arg_after=a.service'
    sed 's/=3500000/=35x0000/' whole.txt | ubt-read -q | steps units | cmp - <(steps units cut.ubt)
}

@test "two boots in a file, and properties without times, are refused" {
    show_text 'a.service 10 30 -' 'a.service 11 30 -' >two.txt
    refuses 'a.service comes twice' ubt-read two.txt
    printf '%s\n' Id=a.service After=b.service >few.txt
    refuses "systemctl show --all '*'" ubt-read few.txt
}

@test "real units last as long as systemd-analyze blame says" {
    need_corpus
    ubt-read --strict "$CORPUS/startup/systemd/show.txt" | steps units >found
    awk 'NR == FNR { ms[$1] = $3; next }
        { said = $1 * ($1 ~ /ms$/ ? 1 : 1000); print (ms[$2] >= said - 0.001 && ms[$2] < said + 1 ? "same" : $0) }' \
        found "$CORPUS/startup/systemd/analyze-blame.txt" | sort -u | gives same
    grep failed found | cut -d ' ' -f 1 | gives flaky.service
}
