# usage: awk -v seed=N -v names=FORM -v channels=LIST -f systemd-boot.awk
# A boot whose units overlap at random, as systemd reports it. FORM is "description", "id" or
# "combined". LIST is "journal", or one or both of "kmsg" and "console"; a console has host stamps,
# colours and cut lines. The file "expected" gets each unit's NUMBER NANOSECONDS FAILED.

function seconds(us) {
    return sprintf("%d.%06d", us / 1e6, us % 1e6)
}

function stamped(us, tag, text) {
    if (channels == "journal")
        printf "[%12s] board %s: %s\n", seconds(us), tag, text
    else
        printf "%s[%12s] %s%s\n", channels ~ /console/ ? seconds(us + 500000) " " : "", seconds(us),
            tag == "kernel" ? "" : tag ": ", text
}

function id(unit) {
    return sprintf("u%03d-worker.service", unit)
}

function name(unit, bold, normal,    description) {
    description = sprintf("Task u%03d of a board that has a long description for number %d", unit, unit)
    if (names == "combined")
        return bold id(unit) normal " - " description
    return bold (names == "id" ? id(unit) : description) normal
}

# systemd counts the bytes of its escape sequences, and may cut one of them.
function shortened(text,    head) {
    if (length(text) <= 70)
        return text
    head = 28 + int(rand() * 16)
    return substr(text, 1, head) "…" substr(text, length(text) - 68 + head)
}

function report(us, status, verb, unit, end) {
    if (channels != "console")
        stamped(us, "systemd[1]", verb " " name(unit) end)
    if (channels ~ /console/)
        printf "%s %s %s\r\r\n", seconds(us + 500000), status,
            shortened(verb " " name(unit, "\033[0;1;39m", "\033[0m") end)
}

BEGIN {
    srand(seed)
    stamped(0, "kernel", "Linux version 6.1.0")
    stamped(now = 900000, "kernel", "Run /sbin/init as init process")
    while (begun < 40 || open > 0) {
        now += 1000 * (1 + int(rand() * 300))
        if (begun < 40 && (open == 0 || rand() < 0.6)) {
            started[running[++open] = ++begun] = now
            report(now, "        ", "Starting", begun, "...")
            continue
        }
        unit = running[place = 1 + int(rand() * open)]
        running[place] = running[open--]
        if ((fails = rand() < 0.15))
            report(now, "[\033[0;1;31mFAILED\033[0m]", "Failed to start", unit, ".")
        else
            report(now, "[\033[0;32m  OK  \033[0m]", rand() < 0.5 ? "Started" : "Finished", unit, ".")
        printf "u%03d %.0f %d\n", unit, (now - started[unit]) * 1000, fails >"expected"
    }
}
