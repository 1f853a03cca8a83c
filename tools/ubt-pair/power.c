#include "tools/ubt-pair/power.h"

#include "formats/encoding/text/scan.h"

enum {
    SUSPEND_TO_IDLE = 1, /* a state, in which the machine may sleep several times in a cycle */
};

static const char CYCLE[] = "suspend cycle";

/* An event's fields; from ftrace's text, it has only one. */
struct power_event {
    const struct event_type *type;
    const struct event *event;
};

struct phase {
    struct span action;
    uint64_t value;
    bool starts;
};

static struct span text_field(struct power_event power, const char *name)
{
    const uint32_t field = pair_text_field(power.type, name);

    return field == NONE ? (struct span){0} : value_span(power.event->values[field]);
}

static uint64_t number_field(struct power_event power, const char *name)
{
    return schedule_number(power.event, schedule_number_field(power.type, name), 0);
}

static struct started_call call_named(const struct event *event, uint32_t pair, struct span name)
{
    return (struct started_call){hash_bytes(name), pair, event->type, .has_key = true};
}

static void start(struct power_cycle *cycle, struct pair_thread *thread, const struct event *event,
                  struct span name)
{
    matching_start(cycle->matching, thread, call_named(event, PAIR_POWER_PHASE, name),
                   span_is(name, CYCLE) ? site_of_main_call(cycle->sites, name)
                                        : site_of_name(cycle->sites, name));
}

static bool end(struct power_cycle *cycle, struct pair_thread *thread, const struct event *event,
                struct span name)
{
    return matching_end(cycle->matching, thread, call_named(event, PAIR_POWER_PHASE, name)) ==
           END_MATCHED;
}

static void end_cycle(struct power_cycle *cycle, struct pair_thread *thread,
                      const struct event *event)
{
    if (cycle->half == POWER_RESUMING) {
        end(cycle, thread, event, span_of("resume"));
        end(cycle, thread, event, span_of(CYCLE));
    }
    cycle->half = POWER_AWAKE;
    cycle->awaits_marker = false;
}

static void begin_resume(struct power_cycle *cycle, struct pair_thread *thread,
                         const struct event *event)
{
    if (cycle->half != POWER_SUSPENDING)
        return;
    end(cycle, thread, event, span_of("suspend"));
    start(cycle, thread, event, span_of("resume"));
    cycle->half = POWER_RESUMING;
}

/* As text, "dpm_suspend[2] begin". The action is empty if the trace has only its address. */
static struct phase phase_of(struct power_event power)
{
    struct span text = text_field(power, "text");
    struct phase phase = {text_field(power, "action"), number_field(power, "val"),
                          number_field(power, "start") != 0};

    if (text.length > 0) {
        phase.action = span_take_until(&text, '[');
        scan_digits(&text, &phase.value);
        phase.starts = span_ends_with(text, " begin");
    }
    return phase;
}

/* As in pm-graph, the machine's own suspend is part of the first half. */
static bool take_phase(struct power_cycle *cycle, struct pair_thread *thread,
                       struct power_event power)
{
    const struct event *event = power.event;
    const struct phase phase = phase_of(power);
    const bool thaws = span_is(phase.action, "thaw_processes");

    /* To idle, the last CPU to sleep starts this one, and the first to wake ends it. */
    if (phase.action.length == 0 || span_is(phase.action, "timekeeping_freeze"))
        return false;
    if (!phase.starts) {
        const bool is_paired = end(cycle, thread, event, phase.action);

        if (span_is(phase.action, "machine_suspend") && phase.value != SUSPEND_TO_IDLE)
            begin_resume(cycle, thread, event);
        else if (thaws && !cycle->awaits_marker)
            end_cycle(cycle, thread, event);
        return is_paired;
    }
    if (span_is(phase.action, "suspend_enter")) {
        start(cycle, thread, event, span_of(CYCLE));
        start(cycle, thread, event, span_of("suspend"));
        cycle->half = POWER_SUSPENDING;
    } else if (thaws || span_starts_with(phase.action, "dpm_resume")) {
        begin_resume(cycle, thread, event);
    }
    start(cycle, thread, event, phase.action);
    return true;
}

/* The kernel's PM_EVENT_ bits, from the lowest. */
static struct span transition_of(uint64_t message)
{
    static const char *const names[] = {"[freeze]", "[suspend]", "[hibernate]", "[quiesce]",
                                        "[resume]", "[thaw]",    "[restore]",   "[recover]"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (message == UINT64_C(1) << i)
            return span_of(names[i]);
    return (struct span){0};
}

/* As text, "DRIVER DEVICE, parent: PARENT, bus [suspend]" and "DRIVER DEVICE, err=0". */
static bool take_callback(struct power_cycle *cycle, struct pair_thread *thread,
                          struct power_event power, bool starts)
{
    struct output *name = &cycle->sites->text;
    struct span device = text_field(power, "text"), rest = {0};
    struct span transition = transition_of(number_field(power, "event"));
    struct span driver = text_field(power, "driver");

    if (span_take_last(&device, starts ? ", parent: " : ", err=", &rest))
        transition = span_after(rest, span_find(rest, "["));
    else
        device = text_field(power, "device");
    output_clear(name);
    if (driver.length > 0)
        output_format(name, "%.*s ", SPAN_ARGS(driver));
    output_span(name, device);

    /* Callbacks do not nest, and one may unbind its driver, so the end need not name it. */
    const struct started_call call = {.pair = PAIR_POWER_CALLBACK, .type = power.event->type};

    if (!starts)
        return matching_end(cycle->matching, thread, call) == END_MATCHED;
    if (transition.length > 0)
        output_format(name, " %.*s", SPAN_ARGS(transition));
    matching_start(cycle->matching, thread, call,
                   site_of_name(cycle->sites, output_contents(name)));
    return true;
}

bool power_take_event(struct power_cycle *cycle, struct pair_thread *thread,
                      const struct event *event, enum power_role role)
{
    const struct trace *trace = cycle->matching->rewriter->trace;
    const struct power_event power = {&trace->part.types.items[event->type], event};

    return role == POWER_PHASE ? take_phase(cycle, thread, power)
                               : take_callback(cycle, thread, power, role == POWER_CALLBACK_START);
}

void power_take_marker(struct power_cycle *cycle, struct pair_thread *thread,
                       const struct event *event, struct span text)
{
    if (span_starts_with(text, "SUSPEND START"))
        cycle->awaits_marker = true;
    else if (span_starts_with(text, "RESUME COMPLETE"))
        end_cycle(cycle, thread, event);
}
