#!/bin/sh
# usage: tests/demo/run.sh BUILD
# Traces a pretend boot and puts the trace through the tools, showing each command and its result.
set -eu

PATH=$(cd "$1/bin" && pwd):$PATH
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

step 'Where did the time go? The five heaviest stacks, in microseconds:' \
    'ubt-fold boot.ubt | sort -k 2,2nr | head -n 5'

step 'The steps of the boot, each with the time of all that it calls:' \
    'ubt-filter --depth 3 boot.ubt | ubt-fold'

step 'Who calls udelay, and how often?' \
    'ubt-filter --path-to udelay boot.ubt | ubt-fold -f calls | grep udelay'

step 'Write a timeline for trace-cmd report and KernelShark.' \
    'ubt-ftrace boot.ubt -o trace.dat'

printf '\n# The files are in %s/demo. For the tour: man man/ubt.7\n' "$1"
