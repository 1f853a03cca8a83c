# usage: awk -v n=COUNT -f overlapping-units.awk
# The journal of a boot in which so many units all start, and then all end.
function say(text) {
    printf "[%5d.%06d] board %s\n", now / 1e6, now % 1e6, text
    now += 10
}

BEGIN {
    say("kernel: Linux version 6.6.0")
    say("kernel: Run /sbin/init as init process")
    for (i = 0; i < n; i++)
        say("systemd[1]: Starting u" i ".service - Unit " i "...")
    for (i = 0; i < n; i++)
        say("systemd[1]: Started u" i ".service - Unit " i ".")
}
