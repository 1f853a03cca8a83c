#!/usr/bin/env bats
# Real boots, against what a separate script has made of the same logs.
load ../lib/common
load ../lib/boot

BOOTS=$CORPUS/boot

# expected_steps EXPECTED.TSV: NAME=NANOSECONDS by the rules of ubt-boot(7), sorted.
expected_steps() {
    awk -F '\t' '
        $4 == "stage" { if (mark != "") printf "%s..%s=%s\n", mark, $1, took; mark = $1; took = $3 }
        $4 == "mark" && /Switched to/ { switched = 1 }
        $4 == "probe" { sub(/^probe (of )?/, "", $1); print "probe " $1 "=" $3 }
        $4 ~ /^(initcall|module|async)$/ { n++; exact[n] = switched; name[n] = $1; from[n] = $2; span[n] = $3; kind[n] = $4; printed[n] = $8 }
        END {
            for (i = 1; i <= n; i++) {
                if (kind[i] == "async") {
                    sub(/^[0-9]+_/, "", name[i])
                    printed[i] *= 1.024
                }
                sound = exact[i] && printed[i] <= span[i] + 1e7
                for (j = 1; kind[i] == "module" && j <= n; j++)
                    if (j != i && kind[j] == "module" && from[j] < from[i] + span[i] && from[i] < from[j] + span[j])
                        sound = 0
                printf "%s=%.0f\n", name[i], sound ? printed[i] : (span[i] > 0 ? span[i] : 0)
            }
        }' "$1" | sort
}

steps() {
    durations "$1" | grep -vE '^(boot|u-boot|handoff|kernel|userspace|initrd|silence after: .*|.*\.(service|mount))=' | sort
}

@test "each console log gives its stages, initcalls, modules, async work and probes" {
    need_corpus
    for boot in arm32-v2022.04 arm64-{funcgraph,plain,whole} x86-{systemd,6.12-badclock}; do
        same "$(steps "$BOOTS/$boot/console.log")" "$(expected_steps "$BOOTS/$boot/expected.tsv")"
    done
}

@test "every form of one boot gives the same steps" {
    need_corpus
    ln -s "$BOOTS"/arm64-whole/* .
    steps console.log >all
    grep -v '\.\.' all >kernel
    for log in console.*.log; do
        steps "$log" | cmp - all
    done
    for log in dmesg{,.busybox,-d,-e,-iso,-r}.txt kmsg.txt; do
        steps "$log" | cmp - kernel
    done
    for log in dmesg-[tT].txt; do
        same "$(steps "$log" | sed 's/=.*//' | sort)" "$(sed 's/=.*//' kernel | sort)"
    done
}

@test "host stamps join the clocks to within 5 ms of the processor's counter" {
    need_corpus
    ln -s "$BOOTS"/arm64-whole/* .
    for log in console.{grabserial-{t,t-m,T},picocom-ts-s,tio-24hour}.log; do
        durations "$log" >found
        while read -r phase _ duration; do
            near "$(sed -n "s/^$phase=//p" found)" "$duration" 5000000
        done < <(sed -n 2,4p expected-join.tsv)
        ubt-read --strict "$log" 2>&1 >/dev/null | gives ''
    done
    checked unknown_handoff console.log | gives 1
    checked unknown_handoff console.tio-24hour-delta.log | gives 1
    checked wrong_clock_rate "$BOOTS/x86-6.12-badclock/console.picocom-ts-s.log" | gives 1
    durations --handoff 414662168ns "$BOOTS/arm64-plain/console.log" | grep -E '^(u-boot|handoff|kernel)=' |
        gives "$(sed -n 2,4p "$BOOTS/arm64-plain/expected-join.tsv" | cut -f 1,3 | tr '\t' =)"
}

@test "stashes and device trees give the report's stages" {
    need_corpus
    for file in {arm32-v2022.04,arm64-plain,arm64-whole}/stash.bin arm64-whole/fdt.dtb; do
        same "$(steps "$BOOTS/$file")" "$(expected_steps "$BOOTS/${file%/*}/expected.tsv" | grep '\.\.')"
    done
    same "$(steps "$BOOTS/arm64-plain/fdt.dtb")" \
        "$(expected_steps "$BOOTS/arm64-plain/expected.tsv" | grep '\.\.' | grep -v board_init_f)"
    checked lost_bootstage "$BOOTS/arm64-plain/other-boot-silent-cut.dtb" | gives 1
    durations "$BOOTS/small/timer-restart.log" | sed -n 2,4p |
        gives 'SPL..end phase=180250000' 'end phase..board_init_f=6000000' 'board_init_f..board_init_r=404000000'
}

@test "the journal's units last as long as systemctl shows, to within 35 ms" {
    need_corpus
    durations "$BOOTS/x86-systemd/journal-short-monotonic.txt" | tr '=' '\t' >found
    awk -F '\t' 'NR == FNR { exact[$1] = $3; next }
        $1 in exact { units++; near += ($2 - exact[$1]) ^ 2 < 35e6 ^ 2 }
        END { print units, near; exit !(units >= 30 && near == units) }' "$BOOTS/x86-systemd/expected-units.tsv" found
    checked open_steps "$BOOTS/x86-systemd/journal-k-short-precise.txt" | gives ''
}

@test "a planted 30 ms is the first row, and fails a budget through the noise" {
    need_corpus
    for kind in quiet noisy; do
        for build in base slow; do
            ubt-read -q "$BOOTS/repeats-$kind/$build"-?.log -o $kind-$build.ubt
        done
    done
    contains "$(ubt-diff -q --runs --tsv quiet-{base,slow}.ubt | sed -n 2p)" board_init_r..eth_common_init
    run -1 ubt-diff --runs --budget '^board_init_r\.\.=15ms' noisy-{base,slow}.ubt
    run -0 ubt-diff --runs --budget '^board_init_r\.\.=15ms' noisy-{slow,base}.ubt
}
