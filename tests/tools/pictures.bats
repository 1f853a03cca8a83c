#!/usr/bin/env bats
# The pages of ubt-flame and ubt-timeline in Chromium and Firefox, by mouse and by keyboard.
# bats file_tags=kernel
load ../lib/common

# One browser serves all the tests, in turn.
setup_file() {
    export BATS_NO_PARALLELIZE_WITHIN_FILE=true
    command -v chromium >/dev/null && has_node || return 0
    mkfifo "$BATS_FILE_TMPDIR"/{requests,replies}
    CHROMIUM=$(command -v chromium) node "$ROOT/tests/node/picture.js" \
        --serve "$BATS_FILE_TMPDIR"/{requests,replies} 3>&- &
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    need chromium
    need_node
}

teardown_file() {
    [ ! -p "$BATS_FILE_TMPDIR/requests" ] || timeout 10 tee "$BATS_FILE_TMPDIR/requests" </dev/null
}

# browse VIEW STEP...: opens out.svg with VIEW after its name; see tests/node/picture.js.
browse() {
    request "open $PWD/out.svg$1" "${@:2}"
}

request() {
    printf '%s\n' "$@" | timeout 60 tee "$BATS_FILE_TMPDIR/requests" >/dev/null
    timeout 120 cat "$BATS_FILE_TMPDIR/replies"
}

# flame 'a;b 3' ...
flame() {
    printf '%s\n' "$@" | ubt-flame --unit ms >out.svg
}

small_flame() {
    flame 'main;walk;walk;leaf 30' 'main;walk 10' 'main;idle;leaf 20' 'main;rest 40'
    WHOLE='all 100%, main 100%, idle 20%, leaf 20%, rest 40%, walk 40%, walk 30%, leaf 30%'
}

small_timeline() {
    stream '0 +main +load 200 +read 400 -read -load +load 500 -load 600 +run 1000 -run -main' \
        'thread 1 2 worker 700 +job 900 -job' | ubt-timeline >out.svg
    WHOLE='main 100%, load 40%, read 20%, load 10%, run 40%, job 20%'
}

# 60 rows: main calls a1 to a59 in a chain that gets narrower, and b.
tall_flame() {
    awk 'BEGIN { print "main;b 20"; for (i = 1; i < 60; i++) { s = s ";a" i; print "main" s, 1 } }' |
        ubt-flame --unit ms >out.svg
}

# 80 rows: 40 threads, each with the calls aN, bN and cN in its first, middle and last tenth.
tall_timeline() {
    awk 'BEGIN { for (i = 1; i <= 40; i++)
        print "thread 1", i, "t 0 +a" i, "100 -a" i, "450 +b" i, "550 -b" i, "900 +c" i, "1000 -c" i }' |
        mkstream | ubt-timeline >out.svg
}

@test "flame: the mouse gives details, zooms, pans and resets" {
    small_flame
    browse '' frames 'hover idle' 'text details' 'click walk' frames 'click main' frames \
        'button reset' 'wheel -200 main' address 'drag -292 main' address 'resize 1700' edge |
        gives "$WHOLE" 'Function: idle (20.00 ms, 20.0%, self 0 ns)' \
            'all 100%, main 100%, walk 100%, walk 75%, leaf 75%' "$WHOLE" '#x=24,75' '#x=37,88' 1683
}

@test "flame: details and searches keep lower bounds, failures and what ran beside a boot" {
    stream '0 ++boot +init_a 20 failed -init_a +init_b 50 bound log_cut -init_b bound log_cut -boot' \
        'thread 1 2 units 0 +init_c 25 -init_c' >in.ubt
    ubt-flame in.ubt >out.svg
    browse '' 'hover init_a' 'text details' 'hover init_b' 'text details' 'hover init_c' \
        'text details' 'press /' 'type init' 'text matched' |
        gives 'Function: init_a (20.00 us, 40.0%, self 20.00 us, 1 call, failed)' \
            'Function: init_b (at least 30.00 us, 60.0%, self at least 30.00 us, 1 call)' \
            'Function: init_c (25.00 us, 50.0%, self 25.00 us, 1 call, beside the main call)' \
            '3 matches: at least 50.00 us, 100.0% · beside the main call 25.00 us, 50.0%'
    for options in '' --reverse; do
        ubt-flame $options in.ubt >out.svg
        request "open-without-scripts $PWD/out.svg" titles | sort >static
        browse '' titles | sort | gives "$(cat static)"
    done
}

@test "timeline: details and searches keep lower bounds and failures" {
    stream '0 +a 20 failed -a +b 50 bound lost -b' | ubt-timeline >out.svg
    browse '' 'hover a' 'text details' 'press /' 'type b' 'text matched' |
        gives 'a (failed, 20.00 us, at 0 ns)' '1 match: at least 30.00 us'
}

@test "flame: the keyboard reaches and zooms every frame, even one without weight" {
    stream '0 +main +a 10 -a +b +none -none 40 -b -main' | ubt-flame >out.svg
    browse '' 'press ArrowUp ArrowUp ArrowUp' 'text details' 'press ArrowLeft Enter' frames \
        'press ArrowRight' frames 'press ArrowUp' 'text details' 'press ArrowDown Enter' address \
        'press Backspace' address 'press w d' address 'press Escape' address |
        gives 'Function: b (30.00 us, 75.0%, self 30.00 us, 1 call)' 'all 100%, main 100%, a 100%' \
            'all 100%, main 100%, a 25%, b 75%' 'Function: none (0 ns, 0.0%, self 0 ns, 1 call)' \
            '#z=all;main;b' '#z=all;main' '#x=15000,35000' ''
}

@test "flame: a zoom shows what was too narrow, and a search counts it exactly" {
    flame 'wide 1000000' 'thin;a;leaf 3' 'thin;b 1'
    run ! grep 'data-name="thin"' out.svg
    browse '#z=all;thin' frames 'press /' 'type leaf' 'text matched' |
        gives 'all 100%, thin 100%, a 75%, leaf 75%, b 25%' \
            '1 match: 3.000 ms, 0.0% · 75.0% of this view'
}

@test "flame: in a real boot every function is found, and shares are exact" {
    need_corpus
    ubt-read "$CORPUS/uboot/sandbox/trace.bin" |
        ubt-symbolize -m "$CORPUS/uboot/sandbox/System.map" >boot.ubt
    ubt-flame boot.ubt >out.svg
    paths=$(ubt-fold -f calls boot.ubt | grep -c .)
    browse '?s=of_find_property' 'click dm_autoprobe' 'text matched' 'go s=^.' 'text matched' |
        tr -d , | sed '1s/.* · //; 2s/:.*//' | gives '24.0% of this view' "$paths matches"
}

@test "flame: the script gives each frame the tooltip and colour that it has without scripts" {
    random_calls 7 40 | mkstream -q >in.ubt
    ubt-fold --unit ns in.ubt | awk '{ print $1, NR % 3 * 1.25, NR % 4 * 2 }' >two.folded
    printf '%s\n' 'a;b_[k] 1500' 'a;b 2500.5' >marks.folded
    stream '1 sample cycles 3000 a;b 2 sample cycles 1000 a' >samples.ubt
    for arguments in in.ubt '--reverse in.ubt' two.folded '--reverse --negate two.folded' \
        '--unit us --total 5ms --inverted marks.folded' samples.ubt; do
        # shellcheck disable=SC2086 # several words
        ubt-flame --width 2400 --height 4 $arguments >out.svg
        request "open-without-scripts $PWD/out.svg" titles >static
        [ "$(grep -c '%' static)" -ge 4 ]
        browse '' titles | diff static -
    done
}

@test "flame: the view is in the address, through Back, Forward and a reload" {
    small_flame
    zoomed='all 100%, main 100%, walk 100%, walk 75%, leaf 75%'
    browse '' 'click walk' 'press /' 'type a f&' 'press Backspace Backspace Backspace f' address \
        reload frames matches back frames matches forward frames matches |
        gives '#z=all;main;walk&s=af' "$zoomed" leaf "$WHOLE" '' "$zoomed" leaf
    browse '?s=walk%7Cidle' matches 'press Escape' reload matches |
        gives 'idle, walk, walk' ''
}

@test "flame: a stale or garbled link opens the whole graph" {
    small_flame
    for view in 'z=all;main;gone' 'z=all;main;walk@9' 'z=%E0%A4%A' 'z=all@x;;' 'z=__proto__' \
        'x=50,20' 'x=0,1e99' 'x=NaN,' 's=%' '=&&='; do
        steps+=('go z=all;main;rest' "go $view" frames)
    done
    browse '#z=gone' frames "${steps[@]}" | uniq -c | sed 's/^ *//' | gives "11 $WHOLE"
}

@test "flame: names and the address are never markup" {
    odd='</script><img src=x onerror="throw 1">&]]>@2#%'
    flame "main;$odd;leaf 20" 'main;rest 60'
    browse '' "click $odd" reload 'text details' frames 'press /' "paste $odd" reload matches \
        'texts img' | gives "Function: $odd (20.00 ms, 25.0%, self 0 ns)" \
        "all 100%, main 100%, $odd 100%, leaf 100%" "$odd" ''
}

@test "flame: narrow matches are marked, counted and stepped through, widest first" {
    flame 'a;hit 2' 'b 500000' 'c;hit 5' 'd 500000' 'e;hit 1'
    browse '' 'press /' 'type hit' marks 'text matched' 'press Enter' address 'text details' \
        'button next' 'text matched' 'press n' address 'press n N' address in-sight |
        gives '2, 2, 2' '3 matches: 8.000 ms, 0.0%' '#z=all;c&s=hit' \
            'Function: hit (5.000 ms, 0.0%, self 5.000 ms)' \
            '2 of 3 matches: 8.000 ms, 0.0% · 100.0% of this view' '#z=all;e&s=hit' \
            '#z=all;e&s=hit' '#title, #frames, #selected, #details'
}

@test "flame: a pasted name stands for itself, and other text is a regular expression" {
    flame 'operator[] 1' 'push_back(int const&) 1' 'operator| 1' 'Other 1'
    local searches=()
    for text in 'operator[]' 'push_back(int const&)' 'operator|' 'back(' '^o.*r$' Op; do
        searches+=('press Control+f' "paste $text" matches)
    done
    browse '' "${searches[@]}" 'text matched' 'type (' 'text matched' |
        gives 'operator[]' 'push_back(int const&)' 'operator|' 'push_back(int const&)' Other '' \
            '0 matches' 'No match, and not a regular expression'
}

@test "flame: a differential graph labels a frame once, and a search says how matches changed" {
    flame 'main;f;old 100 0' 'main;f;new 0 150'
    browse '' 'labels f' 'go s=^f' 'text matched' 'go s=old' 'text matched' |
        gives '#ee9d93 f +50.00 ms, #d5d0c8 f' \
            '2 matches: 150.0 ms, 100.0% · was 100.0 ms, change +50.00 ms · vanished 100.0 ms, 100.0% of the old total' \
            '1 match: 0 ns, 0.0% · was 100.0 ms, change -100.0 ms · vanished 100.0 ms, 100.0% of the old total'
}

@test "flame: at 640 pixels the title, the controls and the details keep clear of each other" {
    echo 'main;uclass_get_device_by_phandle 4' |
        ubt-flame --title 'A long title, which would run through the controls of the page' >out.svg
    browse '#z=all;main&s=device' 'resize 640' 'hover uclass_get_device_by_phandle' overlaps \
        'text details' | gives '' 'Function: uclass_get_device_by_phandle (4, 100.0%, self 4)'
}

@test "flame: labels fit with and without scripts, and a tall graph opens at its root" {
    awk 'BEGIN {
        split("WWWWmmmm@@@@MMMM dm_scan_fdt_node ===>>>&&&+++ OGQDNH_OGQDNH 0123456789abdq", word)
        for (i = 0; i < 300; i++) {
            stack = (i % 60 ? stack ";" : "") word[i % 5 + 1] word[i % 3 + 1] int(i / 60)
            print stack, 100
        }
        print stack ";top 100"
    }' | ubt-flame >out.svg
    request "open-without-scripts $PWD/out.svg" spills | gives 'many labels, 0 spill'
    browse '' in-sight spills 'resize 700' spills edge 'go s=top' 'press n' in-sight matches |
        gives '#title, #frames, #details' 'many labels, 0 spill' 'many labels, 0 spill' 683 \
            '#title, #selected, #details' top
}

@test "timeline: the mouse gives details, zooms and pans, and the axis follows" {
    small_timeline
    browse '' frames 'texts .lane' 'hover load' 'text details' 'click read' frames \
        'texts #axis text' 'drag -584 read' frames address back back frames |
        gives "$WHOLE" 'worker (2)' 'load (400.0 us, at 0 ns, self 200.0 us)' \
            'main 100%, load 100%, read 100%' "$(seq -s ', ' -f '%g us' 200 20 380)" \
            'main 100%, load 50%, read 50%, load 50%' '#x=300000,500000' "$WHOLE"
}

@test "timeline: the keyboard crosses lanes, matches come in time order, and links work" {
    small_timeline
    browse '' 'press ArrowDown ArrowDown ArrowRight Enter' address 'press ArrowDown' 'text details' \
        'press Escape /' 'type load|job' 'text matched' 'press Enter Enter' 'text details' |
        gives '#z=main;load@2' 'job (200.0 us, at 700.0 us)' '3 matches: 700.0 us' \
            'load (100.0 us, at 400.0 us)'
    browse '#z=main;load@2' frames 'go z=main;load@3' frames | gives 'main 100%, load 100%' "$WHOLE"
}

@test "timeline: a CPU's lane has its runs, and what was lost is unknown" {
    for switch in '0 0 7' '100 7 0' '200 0 8' '300 8 9' loss '900 9 7' '1000 7 0'; do
        awk 'NF == 1 { print; next } { print $1, "event sched:sched_switch - prev_state=1,prev_pid=" $2 \
            ",next_pid=" $3 ",next_comm=task" $3 }' <<<"$switch"
    done | mkstream | ubt-timeline -q >out.svg
    browse '' frames 'labels unknown' 'hover task8' 'text details' |
        gives 'task7 10%, task8 10%, unknown 60%, task7 10%' 'url(#hatched) unknown 600.0 us' \
            'task8 (100.0 us, at 200.0 us, tid 8)'
}

@test "timeline: merged calls are counted in their box, and a search says that it cannot see all" {
    awk 'BEGIN { print "0 +main"; for (i = 0; i < 150000; i++) print i, "+a +b -b", i + 1, "-a"
        print "+long 300000 -long -main" }' | mkstream | ubt-timeline >out.svg
    browse '?s=^a' frames 'hover a ×150,000' 'text details' 'text matched' |
        gives 'main 100%, a ×150,000 50%, long 50%' \
            'a ×150,000 (150.0 ms, at 0 ns, merged, busy for 150.0 ms, 150,000 calls inside not drawn)' \
            '1 match: at least 150.0 ms · not all that is merged can be searched'
}

@test "timeline: a boot shows its hand-off as unknown, finds a line of its log, and counts a step once" {
    need_corpus
    ubt-read -q "$CORPUS/boot/arm64-whole/console.log" | ubt-timeline >out.svg
    browse '' 'texts .beside:text-matches("^(handoff|crypto_algapi)")' 'go s=crypto_algapi_init' \
        'text matched' 'go s=evm: HMAC' 'press n' 'text details' | sed '3s/ (at .*//' |
        gives 'handoff unknown, crypto_algapi_init 554.7 ms' '1 match: 554.7 ms' 'evm: HMAC attrs: 0x1'
}

@test "timeline: a task's sleep names its waker and leads to it, and a search sums its states" {
    schedule 'switch 0 0 0 i R 1 app' 'switch 100 0 1 app S 2 server' \
        'thread 2 2 server 600ns event sched:sched_waking - comm=app,pid=1' \
        'switch 800 0 2 server D 1 app' 'switch 1000 0 1 app S 0 i' >in.ubt
    ubt-timeline -f tasks in.ubt >out.svg
    browse '' 'resize 1200 300' 'texts .task' cause 'click sleeping' 'text details' 'text matched' cause \
        'press c' 'text details' 'press Escape /' 'type app' 'text matched' 'look sleeping' |
        gives 'app 1, server 2' 'no line' 'sleeping (500 ns, at 100 ns, app 1, woken by server 2)' \
            'C goes to the task that woke it' line 'running (700 ns, at 100 ns, server 2)' \
            '6 matches: tasks running 300 ns, runnable 200 ns' 'rgb(211,224,239) rgb(166,61,240)'
    ubt-timeline in.ubt >out.svg
    browse '?s=app' 'text matched' | gives '3 matches: 300 ns · waited 200 ns'
}

@test "timeline: the script gives each box of a path, a wait and a task its colour without scripts" {
    schedule 'switch 0 0 0 i R 1 app' 'switch 100 0 1 app D 2 server' 'waking 400 0 2 1 app' \
        'switch 800 0 2 server S 1 app' 'switch 1000 0 1 app S 0 i' \
        'thread - - path 0ns ++path +app +[running] 100ns -[running] +[io] 400ns -[io] +[blocked] 1000ns' \
        '-[blocked] -app -path' >in.ubt
    for view in calls tasks; do
        ubt-timeline -f "$view" in.ubt >out.svg
        request "open-without-scripts $PWD/out.svg" titles | sed 's/(.*)//' >static
        [ "$(grep -c '#' static)" -ge 10 ]
        browse '' titles | sed 's/(.*)//' | diff static -
    done
}

@test "flame: the vertical place outlasts a smaller window and a reload, and a reset shows the root" {
    tall_flame
    browse '' 'resize 1920 950' 'click b' 'resize 1280 633' seen 'button reset' 'scroll -400' seen \
        'click a30' 'click a32' seen reload seen 'button reset' seen back seen |
        gives 'all, b' 'a22, a48' 'a22, a48' 'a22, a48' 'all, b' 'a22, a48'
    browse '#z=all;main;a1;a2&y=500' in-sight 'press Escape' 'scroll -400' address 'press w d d d d' seen |
        gives '#title, #frames, #selected, #details' '#y=400' 'all, b'
}

@test "timeline: Back, Forward, a reload and a link keep the vertical place" {
    tall_timeline
    browse '' 'scroll 720' 'click b25' 'scroll 180' address back address scrolled forward scrolled \
        reload scrolled 'button reset' scrolled |
        gives '#z=b25&y=900' '#y=720' 720 900 900 900
    browse '#y=720' seen | gives 'a21, c32'
}

@test "timeline: keys start from what is in sight, and zoom on the selection" {
    tall_timeline
    browse '#x=400000,1000000&y=720' 'press ArrowRight' 'text details' 'press ArrowRight ArrowDown' \
        'text details' 'hover b21' 'press w w' 'text details' address |
        gives 'b21 (100.0 us, at 450.0 us)' 'c22 (100.0 us, at 900.0 us)' 'c22 (100.0 us, at 900.0 us)' \
            '#x=850000,1000000&y=720'
    browse '#x=400000,600000&y=720&s=^.22$' 'press n' 'text details' address 'press n' 'text details' |
        gives 'b22 (100.0 us, at 450.0 us)' '#x=400000,600000&y=720&s=%5E.22%24' \
            'c22 (100.0 us, at 900.0 us)'
}

@test "flame: steps start with the matches in the zoom, a reload keeps the match, and a click may slip" {
    flame 'main;big;hit 60' 'main;small;x;hit 10' 'main;small;y;hit 20' 'main;small 10'
    browse '#z=all;main;small&s=hit' 'resize 1200 200' 'press n' 'text details' address reload \
        'text details' 'press n' 'text details' 'press n' 'text details' 'press Escape' 'click small' \
        'drag 6 small' address | sed 's/, self.*//; s/&y=[0-9]*//' |
        gives 'Function: hit (20.00 ms, 20.0%' '#z=all;main;small&s=hit' 'Function: hit (20.00 ms, 20.0%' \
            'Function: hit (10.00 ms, 10.0%' 'Function: hit (60.00 ms, 60.0%' '#z=all;main;small'
}

@test "calls and frames that hide each other are counted, and can be listed and chosen" {
    stream '0 +main +first 100 -first +x -x +y -y +z -z 900 +last 1000 -last -main' >in.ubt
    ubt-timeline in.ubt >out.svg
    browse '' 'resize 1200 200' 'text summary' 'texts #frames > .quiet:not(.lane)' 'point 116 first' \
        'text matched' 'click-at 116 first' 'texts #list > *' 'press ArrowDown Enter' 'text details' \
        'texts #list' 'press l Escape' 'texts #list' 'text details' |
        gives 'Spans 1.000 ms · 6 calls in 1 thread, 3 of 0 ns' '3 calls of 0 ns' \
            '3 calls share this pixel: a click or L lists them' \
            '3 calls, x (0 ns, at 100.0 us), y (0 ns, at 100.0 us), z (0 ns, at 100.0 us)' \
            'y (0 ns, at 100.0 us)' '' '' 'y (0 ns, at 100.0 us)'
    ubt-flame in.ubt >out.svg
    browse '' 'hover main' 'text matched' 'press l' 'texts #list p' 'press Enter' 'text details' |
        gives 'Too narrow to see: 3 frames in it, which L lists' '3 frames' \
            'Function: x (0 ns, 0.0%, self 0 ns, 1 call)'
}

@test "timeline: lines of one stamp are listed, a long one is read in full, and repeated steps match" {
    long=$(seq -s _ 1000 1100)
    stream "thread - - boot 0 ++boot +kernel event log - text=one event log - text=$long" \
        '+slow 900 -slow 1000 -kernel -boot' | ubt-timeline >out.svg
    browse '' 'resize 1200 260' 'press ArrowDown' 'text details' overlaps 'press l' 'texts #list button' \
        'go s=slow' 'text matched' matches |
        gives "$long (at 0 ns)" '' "one (at 0 ns), $long (at 0 ns)" '1 match: 900.0 us' 'slow, slow'
}

@test "flame: on a differential graph a match keeps its colour, and gets an outline" {
    flame 'main;grew 100 200' 'main;shrank 200 100'
    browse '' 'resize 1200 190' 'look grew' 'go s=grew' 'look grew' 'look shrank' |
        gives 'rgb(245,107,94) none' 'rgb(245,107,94) rgb(166,61,240)' 'rgb(92,159,240) none faded'
}

@test "in a narrow window and on a phone the heading and the footer wrap, and lose nothing" {
    flame 'main;f;old 100 0' 'main;f;new 0 150' "main$(seq -f ';g%g' -s '' 40) 100 100"
    summary=$(sed -n 's/^<text id="summary"[^>]*>\(.*\)<.*/\1/p' out.svg)
    details='Function: f (150.0 ms, 60.0%, was 100.0 ms, change +50.00 ms, self 0 ns, self change 0 ns)'
    browse '#z=all;main;f&s=f' 'resize 540' overlaps 'resize 375' overlaps 'text summary' 'text details' \
        'width search' seen | gives '' '' "$summary" "$details" 189 'all, new'
    request "open-on-phone $PWD/out.svg" 'width search' overlaps 'tap f' 'text details' overlaps |
        gives 343 '' "$details" ''
    stream 'thread - - boot 0 ++boot +u-boot 200 -u-boot +kernel 700 -kernel +userspace 900 -userspace -boot' |
        ubt-timeline >out.svg
    browse '' 'resize 375 280' overlaps 'text highlights' 'texts #highlights tspan' |
        gives '' 'boot 900.0 us: u-boot 200.0 us · kernel 500.0 us · userspace 200.0 us' 'userspace 200.0 us'
}

@test "a search cannot hang, ignores blanks around it, and says when it is taken as text" {
    name=$(printf 'a_%.0s' {1..40})
    flame "${name}x 1" "${name}init 1" 'glob.* 1'
    local searches=()
    for text in '(\w+_?)+init$' 'glob.* ' '.*' '(.*)' '(a)\1+' '(a{99}){99}'; do
        searches+=('press Control+f' "paste $text" 'text matched')
    done
    browse '' 'resize 1200 140' "${searches[@]}" |
        gives '1 match: 1.000 ms, 33.3%' '1 match: 1.000 ms, 33.3%' \
            '1 match: 1.000 ms, 33.3% · taken as text, which a name contains; (.*) is the expression' \
            '3 matches: 3.000 ms, 100.0%' 'No match, and back-references and flags are not supported' \
            'No match, and the expression is too large'
}

@test "property: the pages' regular expressions match what JavaScript's own do" {
    node "$ROOT/tests/node/expressions.js" "$ROOT/formats/picture/page/expression.js" | gives 'no differences'
}

@test "in Firefox too: the history on file://, the search box and Ctrl-wheel" {
    need firefox-esr
    tall_timeline
    FIREFOX=firefox-esr CHROMIUM='' timeout 200 node "$ROOT/tests/node/picture.js" "open $PWD/out.svg" \
        'scroll 720' 'click b25' address back address scrolled forward reload scrolled 'text details' \
        'press Escape /' 'type ^b2.$' 'text matched' 'press Backspace Backspace 3 Enter' 'text details' \
        'press Escape Escape' 'wheel -200 b25' address 3>&- |
        awk -F '[=,&]' '/^#x/ { $0 = int(($3 - $2) / 1000) " us in view" } 1' |
        gives '#z=b25&y=720' '#y=720' 720 720 'b25 (100.0 us, at 450.0 us)' '10 matches: 1.000 ms' \
            'b23 (100.0 us, at 450.0 us)' '500 us in view'
}

@test "empty input gives pages that say so" {
    for tool in ubt-flame ubt-timeline; do
        "$tool" -q </dev/null >out.svg
        browse '#z=all' 'text empty' | gives 'There is no data to show.'
    done
}
