#!/bin/sh
# usage: planted ROLE [SECONDS]
# What the guest's units run. The one whose role is $CUT does not sleep.
set -eu

pause() {
    [ "${CUT:-}" = "$1" ] || sleep "$2"
}

case $1 in
keyd)
    read -r _ </request
    pause "$@"
    echo key >/reply
    ;;
app)
    echo please >/request
    read -r _ </reply
    exec /usr/local/bin/app-ready
    ;;
collect)
    while [ "$(systemctl show -P FinishTimestampMonotonic)" = 0 ]; do sleep 1; done
    mkdir /results
    cd /results
    (systemctl show && systemctl show --all '*') >units.txt
    cat /sys/kernel/tracing/trace >trace.txt
    dmesg >dmesg.txt
    stty -F /dev/ttyS1 raw 115200
    tar -czf /dev/ttyS1 .
    busybox poweroff -f
    ;;
*) pause "$@" ;;
esac
