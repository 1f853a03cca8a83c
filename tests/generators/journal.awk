# usage: awk -v form=FORM [-v seed=N] [-v step=SECONDS] [-v late=LINES] -f journal.awk
# The journal of a boot of 20 s that begins just before midnight, in one of journalctl's forms or
# as a syslog file. The file "expected" gets each unit as NAME=NANOSECONDS.
# step: the wall clock is set by so much while across.service starts. announce=1 logs that.
# late: so many lines follow the boot, a second apart. cut=1 leaves out "Startup finished".
# boot: the boot's id.

function seconds(us) {
    return sprintf("%d.%06d", us / 1e6, us % 1e6)
}

function clock(us) {
    us %= 86400e6
    return sprintf("%02d:%02d:%02d", us / 3600e6, us / 60e6 % 60, us / 1e6 % 60)
}

function date(us,    day, fraction) {
    day = int(us / 86400e6) % 28 + 1
    fraction = sprintf(".%06d", us % 1e6)
    if (form == "short") return sprintf("Mar %02d %s", day, clock(us))
    if (form == "short-full") return sprintf("Sat 2027-03-%02d %s UTC", day, clock(us))
    if (form == "short-iso") return sprintf("2027-03-%02dT%s+0100", day, clock(us))
    if (form == "short-iso-precise") return sprintf("2027-03-%02dT%s%s+01:00", day, clock(us), fraction)
    if (form == "short-unix") return sprintf("%d%s", 1800000000 + int(us / 1e6), fraction)
    if (form == "french") return sprintf("f\303\251vr. %02d %s%s", day, clock(us), fraction)
    if (form == "japanese") return sprintf(" 3\346\234\210 %02d %s%s", day, clock(us), fraction)
    return sprintf("Mar %2d %s%s", day, clock(us), fraction)
}

function field(name, value) {
    if (form == "export")
        return name "=" value "\n"
    return form == "json" ? "\"" name "\":\"" value "\"," : "\t\"" name "\" : \"" value "\",\n"
}

# journald receives each message a little after it was sent.
function entry(us, received, name, pid, text,    fields) {
    fields = field("__CURSOR", "s=1") field("_BOOT_ID", boot) field("SYSLOG_IDENTIFIER", name) \
        field("__MONOTONIC_TIMESTAMP", sprintf("%.0f", received)) \
        field("__REALTIME_TIMESTAMP", sprintf("%.0f", wall + received))
    if (pid)
        fields = fields field("_PID", pid) field("_SOURCE_REALTIME_TIMESTAMP", sprintf("%.0f", wall + us))
    else
        fields = fields field("_SOURCE_MONOTONIC_TIMESTAMP", sprintf("%.0f", us))
    if (form == "export")
        print fields field("MESSAGE", text)
    else
        print (form == "json" ? "{" : "{\n") fields "\"MESSAGE\":\"" text (form == "json" ? "\"}" : "\"\n}")
}

# The kernel's first lines are read when journald starts.
function say(us, name, pid, text,    received, tag) {
    received = us < 4e6 ? 4e6 : us
    tag = (form == "no-hostname" ? " " : " board ") name (pid ? "[" pid "]" : "") ": "
    if (form ~ /^(json|export)/)
        entry(us, received + int(rand() * 5000), name, pid, text)
    else if (form == "short-monotonic")
        printf "[%12s]%s%s\n", seconds(us), tag, text
    else if (form == "syslog" && !pid)
        printf "%s%s[%12s] %s\n", date(wall + received), tag, seconds(us), text
    else
        print date(wall + received) tag text
}

function unit(name, us, took) {
    say(us, "systemd", 1, "Starting " name " - A unit...")
    if (name == "across.service") {
        wall += step * 1e6
        if (announce)
            say(us + 1e5, "systemd-resolved", 88, "Clock change detected. Flushing caches.")
    }
    say(us + took, "systemd", 1, "Finished " name " - A unit.")
    printf "%s=%.0f\n", name, took * 1000 >"expected"
}

BEGIN {
    srand(seed)
    if (boot == "")
        boot = "b1"
    wall = 11 * 86400e6 - 7e6
    say(0, "kernel", 0, "Linux version 6.6.0")
    say(1e5, "kernel", 0, "clocksource: Switched to clocksource tsc")
    say(3e6, "kernel", 0, "Run /sbin/init as init process")
    say(4e6, "systemd-journald", 77, "Journal started")
    for (i = 0; i < 5; i++)
        unit(i == 3 ? "across.service" : "u" i ".service", 5e6 + i * 3e6, 1e6 + int(rand() * 8e5))
    if (!cut)
        say(20e6, "systemd", 1, "Startup finished in 3.000s (kernel) + 17.000s (userspace) = 20.000s.")
    for (i = 1; i <= late; i++) {
        if (i % 10 > 1)
            say((20 + i) * 1e6, "server", 900, "request " i " was answered after a look at the cache and at the database")
        else
            say((20 + i) * 1e6, "systemd", 1, i % 10 ? "Finished job.service - Job." : "Starting job.service - Job...")
    }
}
