#include "formats/boot/message/suspend_message.h"

#include "formats/encoding/text/scan.h"

struct opening {
    const char *text;
    enum suspend_event event;
};

static bool parse_opening(struct span text, const struct opening *openings, size_t count,
                          struct suspend_message *message)
{
    for (size_t i = 0; i < count; i++) {
        if (span_starts_with(text, openings[i].text)) {
            *message = (struct suspend_message){.event = openings[i].event};
            return true;
        }
    }
    return false;
}

/* "DRIVER DEVICE: PM: VERB FUNCTION+0x0/0x70 [module]", where "PM: " and the verb may be absent. */
static bool name_callback(struct span text, const char *verb, struct suspend_message *message)
{
    struct span function;

    if (!span_take_last(&text, ": ", &function) || !span_take_prefix(&function, verb))
        return false;
    if (span_ends_with(text, ": PM"))
        text.length -= strlen(": PM");
    message->name = span_trim(text);
    message->function = span_take_until(&function, '+');
    return true;
}

/* Before Linux 4.15, "VERB DEVICE+". */
static bool name_old_callback(struct span text, const char *verb, struct suspend_message *message)
{
    if (!span_take_prefix(&text, verb) || !span_ends_with(text, "+"))
        return false;
    text.length--;
    message->name = span_trim(text);
    return true;
}

static bool parse_calling(struct span text, struct suspend_message *message)
{
    struct span rest;

    *message = (struct suspend_message){.event = SUSPEND_CALLING};
    return span_take_last(&text, " @ ", &rest) && scan_id(&rest, &message->thread) &&
           span_starts_with(rest, ", parent: ") &&
           (name_old_callback(text, "calling ", message) ||
            name_callback(text, "calling ", message));
}

static bool parse_returned(struct span text, struct suspend_message *message)
{
    struct span rest;
    uint64_t result, microseconds;

    if (!span_ends_with(text, " usecs") || !span_take_last(&text, " returned ", &rest))
        return false;

    const bool is_negative = scan_char(&rest, '-');

    if (!scan_digits(&rest, &result) || !span_take_prefix(&rest, " after ") ||
        !scan_digits(&rest, &microseconds))
        return false;
    *message = (struct suspend_message){.event = SUSPEND_RETURNED,
                                        .duration = time_of_units(microseconds, ONE_MICROSECOND),
                                        .result = is_negative ? -(int64_t)result : (int64_t)result};
    return name_old_callback(text, "call ", message) || name_callback(text, "", message);
}

/* "PM: late suspend of devices complete after 2.272 msecs". The names are the power events'. */
static bool parse_phase(struct span text, struct suspend_message *message)
{
    static const char *const phases[][2] = {
        {"PM: suspend", "dpm_suspend"},
        {"PM: late suspend", "dpm_suspend_late"},
        {"PM: noirq suspend", "dpm_suspend_noirq"},
        {"PM: noirq resume", "dpm_resume_noirq"},
        {"PM: early resume", "dpm_resume_early"},
        {"PM: resume", "dpm_resume"},
    };
    struct span rest;
    uint64_t duration;

    if (!span_ends_with(text, " msecs") || !span_take_last(&text, " of devices ", &rest) ||
        !scan_past(&rest, " after ") || !scan_time(&rest, MILLISECOND_DIGITS, &duration))
        return false;
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        if (span_is(text, phases[i][0])) {
            *message = (struct suspend_message){SUSPEND_PHASE, span_of(phases[i][1]),
                                                .duration = time_of_units(duration, 1),
                                                .is_of_resume = span_ends_with(text, "resume")};
            return true;
        }
    }
    return false;
}

bool suspend_message_parse(struct span text, struct suspend_message *message)
{
    static const struct opening openings[] = {
        {"PM: suspend entry", SUSPEND_ENTRY},
        {"PM: Syncing filesystems", SUSPEND_SYNC},
        {"Freezing user space processes failed", SUSPEND_ABORTED},
        {"Freezing user space processes aborted", SUSPEND_ABORTED},
        {"Freezing remaining freezable tasks failed", SUSPEND_ABORTED},
        {"Freezing of tasks ", SUSPEND_ABORTED},
        {"PM: Some devices failed to suspend", SUSPEND_ABORTED},
        {"PM: late suspend of devices failed", SUSPEND_ABORTED},
        {"PM: noirq suspend of devices failed", SUSPEND_ABORTED},
        {"Freezing user space processes", SUSPEND_FREEZING},
        {"Freezing remaining freezable tasks completed", SUSPEND_FROZEN},
        {"ACPI: PM: Low-level resume complete", SUSPEND_WOKEN},
        {"ACPI: Low-level resume complete", SUSPEND_WOKEN},
        {"ACPI: PM: Restoring platform NVS memory", SUSPEND_WOKEN},
        {"PM: Restoring platform NVS memory", SUSPEND_WOKEN},
        {"Enabling non-boot CPUs", SUSPEND_RESUMING},
        {"PM: resume from suspend-to-idle", SUSPEND_RESUMING},
        {"Restarting tasks", SUSPEND_THAWED},
        {"PM: suspend exit", SUSPEND_EXIT},
    };

    return parse_calling(text, message) ||
           parse_opening(text, openings, COUNT_OF(openings), message) ||
           parse_returned(text, message) || parse_phase(text, message);
}
