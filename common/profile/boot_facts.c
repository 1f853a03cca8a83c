#include "common/profile/boot_facts.h"

void boot_facts_end_part(struct boot_facts *facts, const struct trace *trace)
{
    struct span printing = trace_fact(trace, "printing");
    uint64_t measured, estimated, until_init, wait;

    if (span_to_decimal(trace_fact(trace, "countdown"), &wait))
        add_up(&facts->countdown, wait);
    if (span_to_decimal(trace_fact(trace, "root_delay"), &wait))
        add_up(&facts->root_delay, wait);
    if (!span_to_decimal(span_take_word(&printing), &measured) ||
        !span_to_decimal(span_take_word(&printing), &estimated) ||
        !span_to_decimal(span_take_word(&printing), &until_init))
        return;
    facts->printing_boots++;
    add_up(&facts->printing_measured, measured);
    add_up(&facts->printing_estimated, estimated);
    add_up(&facts->printing_avoidable, trace_fact(trace, "quiet").length > 0 ? 0 : estimated);
    add_up(&facts->until_init, until_init);
}
