# The definitions of ubt-sched(1), for what untidy-schedule.awk writes. `wake` is the word that
# wakes. Prints "run CPU TID START LENGTH", "wait TID START LENGTH" and "off TID STACK LENGTH".
# After a loss, a task may be waiting already unless it has been seen to leave a CPU.
$1 == wake && !($5 in ready) && !($5 in where) && (!has_lost || $5 in left) { ready[$5] = $2 }
$3 == "loss" {
    if ($2 in on)
        delete where[on[$2]]
    delete on[$2]
    has_lost = 1
    split("", ready)
    split("", left)
}
$1 == "switch" {
    if ($3 in on)
        print "run", $3, $4, since[$3], $2 - since[$3]
    delete where[$4]
    delete ready[$4]
    if ($4) {
        left[$4] = $2
        stack[$4] = $9
        if ($6 == "R")
            ready[$4] = $2
    }
    if ($7 in ready)
        print "wait", $7, ready[$7], $2 - ready[$7]
    if ($7 in left)
        print "off", $7, stack[$7], $2 - left[$7]
    delete ready[$7]
    delete left[$7]
    on[$3] = $7
    where[$7] = $3
    since[$3] = $2
}
