# A random boot of `count` units, for systemctl-show.awk, with the last as its goal. A unit starts
# a little after the last of its After= units is ready. Those that match `without` take no time, and
# the unit `late` takes `by` ms more; nothing else depends on those three.
BEGIN {
    srand(seed)
    for (i = 1; i <= count; i++) {
        name = "u" i ".service"
        release = 0
        after = ""
        for (j = 1; j < i; j++) {
            if (rand() < 3 / i || (j == i - 1 && after == "")) {
                after = after (after == "" ? "" : ",") "u" j ".service"
                release = ready[j] > release ? ready[j] : release
            }
        }
        start = release + (i == 1 ? 100 : int(rand() * 3))
        length_ms = rand() < 0.3 ? 0 : int(rand() * 500)
        if (without != "" && name ~ without)
            length_ms = 0
        ready[i] = start + length_ms + (name == late ? by : 0)
        print name, start, ready[i], after == "" ? "-" : after
    }
}
