#!/usr/bin/env bats
# Tries each known remedy of ubt-summary on a real boot in QEMU: the boot must gain about the cost
# that was listed, and the remedy must then be gone from the page.
load ../lib/common

GUEST_SYSTEM=${UBT_GUEST:-$ROOT/build/guest-system}
UBOOT=/usr/lib/u-boot/qemu_arm64/u-boot.bin

# linux NAME OPTION...: NAME.log is the dmesg of a boot. With -icount, the host's load plays no part.
linux() {
    mkdir -p root/dev
    cp "$GUEST_SYSTEM/busybox" root/
    printf '%s\n' '#!/busybox sh' '/busybox mount -t devtmpfs dev /dev' '/busybox dmesg >/dev/ttyS1' \
        '/busybox sleep 1' '/busybox poweroff -f' >root/init
    chmod 755 root/init
    if [[ $* == *root=* ]]; then
        mke2fs -q -F -t ext4 -d root disk 16M
        start=(-drive 'file=disk,if=none,id=disk,format=raw' -device 'nvme,drive=disk,serial=1')
    else
        (cd root && find . | cpio --quiet -o -H newc -R 0:0 >../initramfs)
        start=(-initrd initramfs)
    fi
    timeout --foreground 600 qemu-system-x86_64 -accel tcg -icount shift=0,sleep=off -m 256 -nic none \
        -nodefaults -display none -no-reboot -serial file:console -serial "file:$1.log" "${start[@]}" \
        -kernel "$GUEST_SYSTEM/vmlinuz" \
        -append "console=ttyS0 panic=-1 no_timer_check initcall_debug log_buf_len=4M init=/init ${*:2}" </dev/null
}

# uboot NAME BOOTDELAY: NAME.log is U-Boot's console until it boots, with the host's stamps.
uboot() {
    printf '%s\n' "bootdelay=$2" 'bootcmd=echo Starting kernel ...; poweroff' | mkenvimage -s 0x40000 -o flash -
    truncate -s 64M flash
    timeout --foreground 60 qemu-system-aarch64 -M virt -cpu cortex-a57 -nic none -nographic -bios "$UBOOT" \
        -drive if=pflash,index=1,format=raw,file=flash </dev/null | ts -s %.s >"$1.log"
}

# gains CAUSE PHASE LEAST MOST: from old.log to new.log, in percent of the cost that was listed.
gains() {
    local cost gain
    cost=$(ubt summary -q old.log | awk -v cause="$1" 'index($0, "  " cause) { print $1 * ($2 == "s" ? 1e9 : 1e6) }')
    gain=$(ubt diff -q --tsv --sort total old.log new.log | awk -F '\t' -v phase="$2" '$1 == phase { print -$8 }')
    awk -v cause="$1" -v cost="$cost" -v gain="$gain" -v least="$3" -v most="$4" 'BEGIN {
        printf "# %s: listed at %.0f ms, gained %.0f ms\n", cause, cost / 1e6, gain / 1e6
        exit !(cost > 0 && gain >= cost * least / 100 && gain <= cost * most / 100) }' >&3
    ubt summary -q new.log >page
    run ! grep -F "  $1" page
}

@test "bootdelay=-2 gains U-Boot's countdown" {
    need qemu-system-aarch64 mkenvimage ts
    [ -f "$UBOOT" ] || skip 'u-boot-qemu is not installed'
    uboot old 3
    uboot new -2
    gains "U-Boot's countdown" u-boot 80 120
}

@test "quiet gains the printing of the log" {
    linux old cryptomgr.notests ignore_loglevel
    linux new cryptomgr.notests quiet
    # QEMU's serial port takes no time, so much of the cost is printk's own, which stays.
    gains 'printing the log' kernel 30 150
}

@test "cryptomgr.notests gains the self-tests" {
    linux old quiet
    linux new quiet cryptomgr.notests
    gains 'crypto self-tests' kernel 95 150
}

@test "rootwait gains the sleep of rootdelay" {
    need mke2fs
    linux old quiet cryptomgr.notests root=/dev/nvme0n1 rootdelay=2
    linux new quiet cryptomgr.notests root=/dev/nvme0n1 rootwait
    gains 'a fixed wait for the root' kernel 80 110
}
