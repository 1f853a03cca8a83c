/*
 * A line of text for each entry and return: "+ PID" or "- PID", with the pid in 8 digits. -DENTRY
 * and -DRETURN name the sections, and -DRING_SIZE sizes the ring.
 */
#include "tests/bpf/helpers.h"

#ifndef ENTRY
#define ENTRY "uprobe"
#define RETURN "uretprobe"
#endif
#ifndef RING_SIZE
#define RING_SIZE (1 << 20)
#endif

RING(lines, RING_SIZE);

static OUT_OF_LINE int say(char sign)
{
    char line[] = "? 00000000\n";
    uint32_t pid = (uint32_t)(current_pid_and_tid() >> 32);

    line[0] = sign;
    for (int i = 9; i > 1; i--, pid /= 10)
        line[i] = (char)('0' + pid % 10);
    ring_output(&lines, line, sizeof line - 1, 0);
    return 0;
}

SECTION(ENTRY) int on_entry(void)
{
    return say('+');
}

SECTION(RETURN) int on_return(void)
{
    return say('-');
}
