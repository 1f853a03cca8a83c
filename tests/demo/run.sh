#!/bin/sh
# usage: tests/demo/run.sh BUILD
# Puts a pretend boot's trace and serial log through the tools, showing each command and its result.
set -eu

PATH=$(cd "$1/bin" && pwd):$PATH
cp "$(dirname "$0")/console.log" "$(dirname "$0")/units.txt" "$1/demo"
cd "$1/demo"

# step TITLE COMMAND...
step() {
    printf '\n# %s\n' "$1"
    shift
    for command; do
        printf '$ %s\n' "$command"
        eval "$command"
    done
}

printf '# In %s/demo, with %s/bin on PATH.\n' "$1" "$1"

step "Run a pretend boot loader, which records its calls in U-Boot's format, and list its symbols." \
    './boot trace.bin' \
    "${NM:-nm} -n boot > System.map"

step 'Read the trace and name its functions.' \
    'ubt-read trace.bin | ubt-symbolize -m System.map > boot.ubt'

step 'The steps of the boot, in order:' \
    'ubt-filter --depth 3 --min-time 1ms boot.ubt | ubt-replay'

step 'Who spends the time in udelay?' \
    'ubt-report -f callers udelay -n 8 boot.ubt'

step 'Write folded stacks, and a timeline for trace-cmd report and KernelShark.' \
    'ubt-fold boot.ubt -o boot.folded' \
    'ubt-ftrace boot.ubt -o trace.dat'

step 'Where did the time go?' \
    'ubt-report -n 8 boot.ubt' \
    'ubt-flame --title "A pretend boot" boot.ubt -o boot.svg'

step 'The whole boot of a pretend board, from reset to the login prompt, by its serial log:' \
    "ubt-read --mark 'login=login:' console.log > whole.ubt" \
    'ubt-filter --min-time 40ms whole.ubt | ubt-replay' \
    "ubt-check --max '^kernel\$=2s' whole.ubt" \
    'ubt-timeline --title "A pretend board, from reset to login" whole.ubt -o timeline.svg'

step "What did a pretend board's application wait for? Its critical path, by systemctl show:" \
    "ubt-read units.txt | ubt-path --to '^app.service\$' > path.ubt" \
    'ubt-filter --min-time 100ms path.ubt | ubt-replay' \
    'ubt-flame --title "What app.service waited for" path.ubt -o path.svg'

step 'An estimate of that path if the modem took no time. It gains 780 ms, and not 2.5 s:' \
    "ubt-read units.txt | ubt-path -q --to '^app.service\$' --without '^modem' > cut.ubt" \
    'ubt-filter --min-time 100ms cut.ubt | ubt-replay'

printf '\n# In %s/demo, open boot.svg, timeline.svg and path.svg in a browser. For the tour: man man/ubt.7\n' "$1"
