# The time of each task in each state, for a schedule from random-schedule.awk, as folded stacks.
function enter(tid, now, state, woken) {
    if (tid == 0)
        return
    if (tid in since && now > since[tid])
        time["task" tid ";" (woken ? woken : states[tid])] += now - since[tid]
    since[tid] = now
    states[tid] = state
}
{ last = $2 }
$1 == "wakeup" { enter($5, $2, "[runnable]", $4 ? "[woken by task" $4 "];[blocked]" : "") }
$1 == "switch" {
    enter($4, $2, $6 == "R" ? "[runnable]" : "[sleep]")
    enter($7, $2, "[running]")
}
END {
    for (tid in since)
        enter(tid, last)
    for (stack in time)
        printf "%s %.0f\n", stack, time[stack]
}
