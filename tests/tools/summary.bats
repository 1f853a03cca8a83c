#!/usr/bin/env bats
# ubt-summary, and --markdown there and in ubt-diff.
# shellcheck disable=SC2016 # awk programs, and Markdown's backticks
load ../lib/common

# boot STEP...: a boot of 10 s, with those calls in the kernel's first 8 s.
boot() {
    stream '0 ++boot +u-boot 1s -u-boot +kernel' "$@" '9s -kernel +userspace 10s -userspace -boot'
}

# paragraph HEADING: on one line.
paragraph() {
    awk -v heading="$1" '/^[a-z]/ { taken = $1 == heading } taken { $1 = $1; text = text " " $0 }
        END { print substr(text, 2) }'
}

# table TITLE: the rows under the titles that end so, with single blanks.
table() {
    sed -n "/  $1\$/,/^\$/p" | sed '1d; /^$/d; s/^ *//; s/  */ /g'
}

# A console log of 10 s, whose lines from 0.1 s to 4 s are these.
console() {
    printf '%b\n' '[0.000000 0.000000] U-Boot 2024.01' "$@" '[4.000000 0.000000] Starting kernel ...' \
        '[4.100000 0.000000] [    0.000000] Linux version 6.1.0' \
        '[5.100000 0.000000] [    1.000000] Run /init as init process' '[10.000000 0.000000] board login: ' |
        ubt-read -q
}

@test "a boot has its phases, and its longest steps with the rest as one row" {
    for n in {1..10}; do
        steps+=("+step$n $((1000 + 50 * n * (n + 1)))ms -step$n")
    done
    boot "${steps[@]}" | ubt-summary >page
    head -n 1 page | gives 'boot: 10.00 s'
    table phase <page | gives '1.000 s 10.0% u-boot' '8.000 s 80.0% kernel' '1.000 s 10.0% userspace'
    table step <page | gives '2.500 s 25.0% kernel (in no step)' '1.000 s 10.0% kernel step10' \
        '1.000 s 10.0% u-boot (in no step)' '1.000 s 10.0% userspace (in no step)' \
        '900.0 ms 9.0% kernel step9' '800.0 ms 8.0% kernel step8' '700.0 ms 7.0% kernel step7' \
        '600.0 ms 6.0% kernel step6' '1.500 s 15.0% (5 more)'
}

@test "a silence between two phases is a step of the boot, and no phase" {
    stream '0 ++boot +u-boot 1s -u-boot +silence%20after:%20x 4s -silence%20after:%20x -boot' | ubt-summary >page
    table phase <page | gives '1.000 s 25.0% u-boot' '3.000 s 75.0% (the rest)'
    table step <page | gives '3.000 s 75.0% boot silence after: x' '1.000 s 25.0% u-boot (in no step)'
}

@test "several boots give means, and what ran beside them adds nothing" {
    { boot '+a 3s -a' 'thread 2 2 async 2s +side 8s -side thread 1 1 main' && boot '+a 5s -a'; } | ubt-summary >page
    head -n 1 page | gives 'boot: 10.00 s, the mean of 2'
    table step <page | grep ' a$' | gives '3.000 s 30.0% kernel a'
    paragraph beside <page | gives 'beside side 3.000 s'
}

@test "failures are named with their reason, also after a filter drops them" {
    boot 'thread - - units +app.service 2s failed arg result=timeout -app.service thread 1 1 main' >in.ubt
    ubt-summary in.ubt | paragraph failed | gives 'failed app.service (timeout)'
    ubt-filter -t 5s in.ubt | ubt-summary | paragraph failed | gives 'failed app.service'
    stream '0 ++boot +kernel 2s failed -kernel failed arg failure=Kernel%20panic -boot' | ubt-summary >page
    head -n 1 page | gives 'boot: 2.000 s, failed'
    paragraph failed <page | gives 'failed boot (Kernel panic)'
    contains "$(paragraph next <page)" 'fix the failure first'
}

@test "a lower bound is marked, with its cause under unknown and its remedy under next" {
    stream '0 ++boot +kernel +a 2s -a -kernel +userspace bound no_end -userspace bound no_end -boot' | ubt-summary >page
    head -n 1 page | gives 'boot: at least 2.000 s'
    contains "$(paragraph unknown <page)" 'does not show the end of the boot'
    contains "$(paragraph next <page)" 'next read the journal'
}

@test "the next step looks into the phase that has most time in no step" {
    contains "$(boot | ubt-summary | paragraph next)" initcall_debug
    contains "$(stream '0 ++boot +u-boot 1s -u-boot -boot' | ubt-summary | paragraph next)" CONFIG_BOOTSTAGE_REPORT
    contains "$(stream '0 ++boot +userspace 1s -userspace -boot' | ubt-summary | paragraph next)" --step
    contains "$(stream '0 ++boot +userspace 1s -userspace -boot thread - - units +a.service -a.service' |
        ubt-summary | paragraph next)" 'systemctl show'
    ubt-read "$ROOT/tests/demo/units.txt" | ubt-summary | tail -n 1 | gives '           ubt path FILE'
}

@test "a remedy appears only with its cost in the log" {
    local key='[0.100000 0.000000] Hit any key to stop autoboot:' again='\033[2K\rHit any key to stop autoboot:'
    console "$key  2 \b\b\b 1 \b\b\b 0 " | ubt-summary | table 'known remedy' |
        gives "2.000 s U-Boot's countdown setenv bootdelay -2; saveenv"
    console "$key 3$again 2$again 1$again 0" | ubt-summary | table 'known remedy' | cut -c 1-7 | gives '3.000 s'
    console "$key  0 " | ubt-summary | table 'known remedy' | gives
    console "$key  3 \b\b\b 0 " | ubt-summary | table 'known remedy' | gives
    printf '%s\n' '[    0.000000] Linux version 6.1.0' '[    1.000000] Waiting 3 sec before mounting root device...' \
        '[    2.000000] tsc: Refined' '[    4.100000] Run /sbin/init as init process' | ubt-read -q | ubt-summary |
        table 'known remedy' | gives '3.000 s a fixed wait for the root replace rootdelay= by rootwait'
    boot 'fact printing 1%20300000000%209000000000' '+crypto_algapi_init 3s -crypto_algapi_init' | ubt-summary |
        table 'known remedy' | gives '2.000 s crypto self-tests boot with cryptomgr.notests' \
        '300.0 ms printing the log (an estimate) boot with quiet'
    boot 'fact printing 1%20300000000%209000000000 fact quiet 1' | ubt-summary | table 'known remedy' | gives
    boot '+crypto_algapi_init 1001ms -crypto_algapi_init' | ubt-summary | table 'known remedy' | gives
}

@test "a path says what to cut, why it is slow, and the most that it can gain" {
    stream '0 ++path +make +cc +[running] 400ms -[running] arg cmdline=cc%20big.c -cc' \
        '+cc +[running] 450ms -[running] arg cmdline=cc%20small.c -cc' \
        '+ld +[runnable] 750ms arg ran=hog%20300.0%20ms -[runnable] -ld' \
        '+cp +[io] 950ms arg interrupt=mmc0 arg uncertain=record%20sched_waking -[io] -cp -make' \
        '+[unknown] 1s -[unknown] -path' 'thread 2 2 cc sample cpu-clock 3 main;parse sample cpu-clock 1 main' |
        ubt-summary >page 2>err
    gives <err
    table state <page | gives '450.0 ms 45.0% [running]' '300.0 ms 30.0% [runnable]' \
        '200.0 ms 20.0% [io]' '50.00 ms 5.0% [unknown]'
    table 'step < what waited for it' <page | gives '450.0 ms 45.0% [running] cc < make' \
        '300.0 ms 30.0% [runnable] ld < make' '200.0 ms 20.0% [io] cp < make' '50.00 ms 5.0% [unknown] [unknown]'
    paragraph cut <page | sed 's/ cut /\n/g' | gives \
        'cut cc, under make, computes, most in parse (75.0%): do less, or do it off the path. Longest: cc big.c' \
        'ld, under make, waits for a CPU, longest behind hog 300.0 ms: start the others later' \
        'cp, under make, waits for a device, woken by mmc0: read less, or read ahead'
    contains "$(paragraph unknown <page)" 'what took 50.00 ms of the path'
    paragraph next <page | gives 'next record sched_waking'
}

@test "a profile has the place where its stacks divide, and its functions" {
    stream 'sample cycles 60 main;run;parse;copy' 'sample cycles 39 main;run;draw;copy' 'sample cycles 1 main' |
        ubt-summary >page
    head -n 1 page | gives 'cycles: 100'
    table 'outer function' <page | gives '60 60.0% parse' '39 39.0% draw' '1 1.0% (the rest)'
    table function <page | gives '99 99.0% copy' '1 1.0% main'
    stream 'count a 30 count b 10' | ubt-summary | table function | gives '30 75.0% a' '10 25.0% b'
}

@test "events are counted by type" {
    schedule 'switch 0 0 1 a R 2 b' 'wakeup 500 0 2 3 c' 'switch 1000 0 2 b R 3 c' | ubt-summary >page
    head -n 1 page | gives 'events: 3, in 1.000 us'
    table event <page | cut -d ' ' -f 1,2 | gives '2 66.7%' '1 33.3%'
    contains "$(paragraph next <page)" 'ubt sched'
}

# Every part of a page at once, with long names.
crowded() {
    awk -v seed="$1" -v main="$2" 'function name(text, n) {
            for (n = 1 + int(rand() * 150); n > 0; n--) text = text (rand() < 0.1 ? "%20" : "w")
            return "n" text int(rand() * 1000)
        }
        function after(most) { return (now += 1 + int(rand() * most)) "ms" }
        BEGIN {
            srand(seed)
            split("running runnable sleep io blocked unknown", states)
            print "fact countdown 90000000000 fact printing 1%2090000000000%201 0 ++" main
            for (phase = 0; phase < 9; phase++) {
                outer = name(); inner = phase ? name() : "crypto_algapi_init"
                state = main == "path" ? "[" states[1 + phase % 6] "]" : name()
                print "+" outer, "+" inner, "+" state, after(100000), "arg ran=" name(), "arg interrupt=" name()
                print "arg uncertain=" name(), "-" state, "arg cmdline=" name(), "failed arg result=" name()
                print "-" inner, "bound lost -" outer
            }
            print "bound log_full -" main, "thread 2 2 side"
            for (i = 0; i < 5; i++) { side = name(); print "+" side, after(1000), "-" side }
        }' | mkstream
}

@test "any stream fits in 40 lines of 80 columns, and each table adds up" {
    for seed in {1..12}; do
        for main in boot path other; do
            crowded "$seed" "$main" | ubt-summary -q >page
            awk 'length > 80 || NR > 40 { print "line " NR ": " $0; exit 1 }' page
            awk '/ share / { rows = sum = 0 } $3 ~ /%$/ { sum += $3; rows++ }
                /^$/ && rows { tables++; if (sum < 100 - rows * 0.05 || sum > 100 + rows * 0.05) exit 1; rows = 0 }
                END { if (tables != 2) exit 1 }' page || { cat page && false; }
        done
    done
}

NAMES=('a|b' '`x`' 'a\|b' '<img src=x>' '[a](http://b)' '*a*_b_' '@user #1 www.a.org' ' a' '&amp;' 'a``b' "a\\")

hex() {
    printf '%s' "$1" | od -An -v -tx1 | tr -d '\n' | tr ' ' %
}

# The text of each code span that GitHub's renderer makes, or "markup" for any other inline element.
rendered() {
    cmark-gfm -e table -e autolink -e strikethrough --unsafe |
        sed -E 's/<(a|em|img|del)[ >]/\n<code>markup<\/code>\n/g; s/<code>/\n&/g' |
        sed -nE 's/^<code>([^<]*)<\/code>.*/\1/p' | sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g'
}

@test "names stay text in Markdown, in tables and in paragraphs" {
    need cmark-gfm
    boot >old.ubt
    for name in "${NAMES[@]}"; do
        boot "+$(hex "$name") 9s failed -$(hex "$name")" >new.ubt
        in_table=$name
        [ "$name" != 'a\|b' ] || in_table='a\\x7cb'
        ubt-summary --markdown new.ubt | rendered | grep -vx 'u-boot\|kernel\|userspace\|ubt .*' | gives "$in_table" "$name"
        ubt-diff --markdown old.ubt new.ubt | rendered | grep -vx 'u-boot\|kernel\|userspace\|--runs' | gives "$in_table"
    done
}

# runs MS...: boots of that length, most of it in the step a.
runs() {
    for ms; do
        stream "0 ++boot +kernel +a $((ms - 1000))ms -a -kernel +userspace +b $((ms - 1000 + ms % 7))ms -b ${ms}ms -userspace -boot"
    done
}

@test "a diff in Markdown has one sentence, the phases, and only the changes that are real" {
    runs 5000 5010 5020 5030 5040 >old.ubt
    runs 4500 4510 4520 4530 4540 >new.ubt
    ubt-diff --runs --markdown old.ubt new.ubt | gives '**boot: 5.020 s to 4.520 s (-10.0%), p=0.008**' '' \
        '| phase | old | new | change |' '|:--|--:|--:|--:|' '| `kernel` | 4.020 s | 3.520 s | -500.0 ms |' \
        '| `userspace` | 1.000 s | 1.000 s |  |' '' '| function | old | new | change in self | chance | note |' \
        '|:--|--:|--:|--:|:--|:--|' '| `a` | 4.020 s | 3.520 s | -500.0 ms | p=0.008 |  |' '' \
        'Medians of 5 old and 5 new runs. Changes that stand out from the noise: 1.'
    contains "$(ubt-diff --runs --markdown old.ubt old.ubt)" 'which may be noise'
    stream '0 ++boot 1s bound no_end -boot' | ubt-diff --markdown <(runs 2000) - | sed -n 1p |
        gives '**boot: 2.000 s to at least 1.000 s (-50.0% in the known part)**'
    run -1 ubt-diff --runs --markdown --budget 5% new.ubt old.ubt
    refuses 'cannot be combined' ubt-diff --markdown --tsv old.ubt new.ubt
}

@test "a great change is real among many steps that take one tick or two" {
    for side in 0 1; do
        awk -v side="$side" 'BEGIN {
            srand(7 + side)
            for (run = 0; run < 5; run++) {
                now = (side ? 2000 : 1500000) + run * 3
                print run ? "part" : "", "0 ++boot +slow", now, "-slow"
                for (step = 0; step < 600; step++) print "+s" step, now += 1 + (rand() < 0.5), "-s" step
                print "-boot"
            }
        }' | mkstream >"$side.ubt"
    done
    ubt-diff --runs --tsv 0.ubt 1.ubt | grep -w real | cut -f 1 | gives slow
}
