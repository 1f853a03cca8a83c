# Chrome's JSON: `count` complete events on 8 threads, each written when it ends, a quarter with
# arguments. Each of 400 functions calls four others, some more often, so that many calls share a
# stack, as they do in a trace of Chromium or clang.
function pick(limit) {
    state = (state * 16807) % 2147483647
    return int(state / 7) % limit
}

function call(name, depth,    start, calls) {
    start = time
    for (calls = depth < 8 ? pick(depth < 4 ? 6 : 3) : 0; calls > 0; calls--) {
        time += pick(3) ? pick(20000) : 0
        call((name * 31 + pick(1 + pick(4)) * 97 + 1) % 400, depth + 1)
    }
    time += pick(40) ? pick(20000) : pick(2000000)
    if (count-- > 0)
        printf "{\"pid\":4021,\"tid\":%d,\"ts\":%.3f,\"ph\":\"X\",\"cat\":\"toplevel\",\"name\":\"Scheduler::Run_%d\",\"dur\":%.3f,\"args\":{%s}},\n",
            thread, start / 1000, name, (time - start) / 1000,
            count % 4 ? "" : "\"src_file\":\"base/task.cc\",\"line\":" name
}

# Threads run side by side, and their events are written a buffer at a time.
BEGIN {
    state = 1
    print "["
    while (count > 0) {
        thread = 4021 + pick(8)
        time = clock[thread]
        for (goal = count - 2000; count > goal && count > 0; time += pick(50000))
            call(pick(4), 1)
        clock[thread] = time
    }
}
