#include "common/profile/boot_facts.h"

void boot_facts_end_part(struct boot_facts *facts, const struct trace *trace)
{
    struct span printing = trace_fact(trace, "printing");
    uint64_t measured, estimated, until_init, countdown;

    if (span_to_decimal(trace_fact(trace, "countdown"), &countdown))
        add_up(&facts->countdown, countdown);
    if (!span_to_decimal(span_take_word(&printing), &measured) ||
        !span_to_decimal(span_take_word(&printing), &estimated) ||
        !span_to_decimal(span_take_word(&printing), &until_init))
        return;
    facts->printing_boots++;
    add_up(&facts->printing_measured, measured);
    add_up(&facts->printing_estimated, estimated);
    add_up(&facts->until_init, until_init);
}
