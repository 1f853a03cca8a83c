#include "formats/linux/cpus.h"

#include <errno.h>

#include "common/base/diag.h"
#include "formats/linux/kernel_file.h"

enum {
    CPU_LIMIT = 1 << 16
};

static const char ONLINE[] = "/sys/devices/system/cpu/online";

static bool mark_range(bool *marks, struct span range)
{
    const bool has_end = span_find(range, "-") < range.length;
    const struct span start = span_take_until(&range, '-');
    uint64_t first = 0;
    uint64_t last = 0;

    if (!span_to_decimal(start, &first) || !span_to_decimal(has_end ? range : start, &last) ||
        first > last || last >= CPU_LIMIT)
        return false;
    while (first <= last)
        marks[first++] = true;
    return true;
}

bool cpus_parse(struct cpus *cpus, struct span text)
{
    bool *marks = allocate(CPU_LIMIT, sizeof *marks);
    bool is_list = text.length > 0;

    while (is_list && text.length > 0)
        is_list = mark_range(marks, span_take_until(&text, ','));
    while (cpus->numbers.count > 0)
        marks[cpus->numbers.items[--cpus->numbers.count]] = true;
    for (uint32_t number = 0; number < CPU_LIMIT; number++)
        if (marks[number])
            array_push(&cpus->numbers, number);
    free(marks);
    return is_list;
}

char *cpus_online_text(void)
{
    char *text = kernel_file_line("%s", ONLINE);

    if (!text)
        fail("%s: %s; this needs Linux, with sysfs mounted on /sys", ONLINE, strerror(errno));
    return text;
}

struct cpus cpus_online(void)
{
    struct cpus cpus = {0};
    char *text = cpus_online_text();

    if (!cpus_parse(&cpus, span_of(text)))
        fail("%s: \"%s\" is not a list of CPUs", ONLINE, text);
    free(text);
    return cpus;
}

bool cpus_has(const struct cpus *cpus, uint32_t number)
{
    for (size_t i = 0; i < cpus->numbers.count; i++)
        if (cpus->numbers.items[i] == number)
            return true;
    return false;
}
