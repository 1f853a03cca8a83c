# What `systemctl show` prints, from lines "UNIT START READY AFTER KEY=VALUE..." with times in ms.
# AFTER is names with commas between them, or -. A line "manager KEY=MS..." is the manager's block,
# where Finish=5 is FinishTimestampMonotonic=5000. A KEY=VALUE replaces what a unit would have.
function stamp(ms) {
    return sprintf("%.0f", ms * 1000)
}

function set(key, value) {
    if (!(key in values))
        keys[++count] = key
    values[key] = value
}

NR > 1 { print "" }

$1 == "manager" {
    print "Version=252"
    for (i = 2; i <= NF; i++) {
        split($i, pair, "=")
        print pair[1] "TimestampMonotonic=" stamp(pair[2])
    }
    next
}

{
    split("", values)
    count = 0
    gsub(/,/, " ", $4)
    set("Id", $1)
    set("After", $4 == "-" ? "" : $4)
    set("InactiveExitTimestampMonotonic", stamp($2))
    set("ActiveEnterTimestampMonotonic", stamp($3))
    set("InactiveEnterTimestampMonotonic", 0)
    for (i = 5; i <= NF; i++) {
        split($i, pair, "=")
        if (pair[1] ~ /^(InactiveEnter|Condition|ExecMainStart|ExecMainHandoff)$/)
            set(pair[1] "TimestampMonotonic", stamp(pair[2]))
        else
            set(pair[1], pair[2])
    }
    for (i = 1; i <= count; i++)
        print keys[i] "=" values[keys[i]]
}
