#include "formats/boot/extras/suspend.h"

#include "formats/boot/steps/pairing.h"

static const struct finding_kind UNTRACED_SUSPENDS = {
    "untraced_suspends", SEVERITY_NOTE, "cycles of suspend and resume after a boot",
    "they were left out; write 1 to /sys/power/pm_print_times, or read the log without its boot"};

/* Makes the steps of one cycle. Times count from its first line. */
struct cycle_steps {
    struct boot *boot;
    const struct suspend_line *lines;
    size_t count;
    int64_t end;
    struct map open; /* callbacks by their device's name, whose address is unique */
};

static bool is_under_way(const struct suspend_log *log)
{
    return log->cycles.count > 0 && !array_last(&log->cycles)->has_ended;
}

/* Older kernels do not log the entry, and start with the sync. */
static bool begins_cycle(const struct suspend_log *log, enum suspend_event event)
{
    return event == SUSPEND_ENTRY || !is_under_way(log) ||
           (event == SUSPEND_SYNC && array_last(&log->lines)->message.event != SUSPEND_ENTRY);
}

static struct span keep_name(struct suspend_log *log, struct span name)
{
    return names_text(&log->names, names_intern(&log->names, name));
}

void suspend_log_take(struct suspend_log *log, const struct boot_line *line, struct span text)
{
    struct suspend_message message;
    const int64_t time = line->prefix.stamp;

    if ((line->message.kind != MESSAGE_SUSPEND && !is_under_way(log)) || time == NO_TIME ||
        line->prefix.source != SOURCE_KERNEL)
        return;

    const bool is_known = suspend_message_parse(text, &message);

    if (is_known && begins_cycle(log, message.event))
        array_push(&log->cycles, (struct suspend_cycle){log->lines.count, .last_time = time});
    if (!is_under_way(log))
        return;

    struct suspend_cycle *cycle = array_last(&log->cycles);

    /* If the cycle's last line is lost, other lines may have come long after it. */
    if (is_known || !cycle->is_ending)
        cycle->last_time = later_of(cycle->last_time, time);
    cycle->lacks_time |= line->prefix.lost_delta && cycle->line_count > 0;
    if (!is_known)
        return;
    message.name = keep_name(log, message.name);
    message.function = keep_name(log, message.function);
    array_push(&log->lines, (struct suspend_line){message, time});
    cycle->line_count++;
    cycle->has_callbacks |= message.event == SUSPEND_CALLING;
    cycle->is_ending |= message.event == SUSPEND_THAWED || message.event == SUSPEND_ABORTED ||
                        (message.event == SUSPEND_PHASE && span_is(message.name, "dpm_resume"));
    cycle->has_ended = message.event == SUSPEND_EXIT ||
                       (message.event == SUSPEND_THAWED &&
                        log->lines.items[cycle->first_line].message.event == SUSPEND_SYNC);
}

static int64_t time_at(const struct cycle_steps *steps, size_t line)
{
    return later_of(0, steps->lines[line].time - steps->lines[0].time);
}

/* When the resume began, or NO_TIME if the log does not show it. */
static int64_t find_resume(const struct cycle_steps *steps)
{
    int64_t woken = NO_TIME;

    for (size_t i = 0; i < steps->count; i++) {
        const struct suspend_message *message = &steps->lines[i].message;
        const bool is_resume_callback =
            message->event == SUSPEND_CALLING && contains(message->function, "resume");

        if (message->event == SUSPEND_WOKEN)
            woken = time_at(steps, i);
        else if (message->event == SUSPEND_RESUMING || message->is_of_resume || is_resume_callback)
            return woken != NO_TIME ? woken : later_of(0, time_at(steps, i) - message->duration);
    }
    return woken;
}

/* `halves` are where the phases of a suspend and of a resume go. */
static void add_phases(const struct cycle_steps *steps, struct child_list *halves[2])
{
    int64_t freezing = NO_TIME;

    for (size_t i = 0; i < steps->count; i++) {
        const struct suspend_message *message = &steps->lines[i].message;
        const int64_t time = time_at(steps, i);

        if (message->event == SUSPEND_FREEZING && freezing == NO_TIME)
            freezing = time;
        else if (message->event == SUSPEND_FROZEN && freezing != NO_TIME)
            boot_add_child(steps->boot, halves[0],
                           boot_add_step(steps->boot, STEP_PHASE, span_of("freeze_processes"),
                                         freezing, time));
        else if (message->event == SUSPEND_PHASE)
            boot_add_child(steps->boot, halves[message->is_of_resume],
                           boot_add_step(steps->boot, STEP_PHASE, message->name,
                                         later_of(0, time - message->duration), time));
        step_at(steps->boot, steps->boot->root)->failed |= message->event == SUSPEND_ABORTED;
    }
}

static void add_tree(const struct cycle_steps *steps)
{
    struct boot *boot = steps->boot;
    const int64_t resume = find_resume(steps);
    struct child_list root = {
        boot_add_step(boot, STEP_PHASE, span_of("suspend cycle"), 0, steps->end), NONE};

    boot->root = root.parent;
    if (resume == NO_TIME) {
        add_phases(steps, (struct child_list *[]){&root, &root});
        return;
    }

    struct child_list first = {boot_add_step(boot, STEP_PHASE, span_of("suspend"), 0, resume),
                               NONE};
    struct child_list second = {
        boot_add_step(boot, STEP_PHASE, span_of("resume"), resume, steps->end), NONE};

    boot_add_child(boot, &root, first.parent);
    boot_add_child(boot, &root, second.parent);
    add_phases(steps, (struct child_list *[]){&first, &second});
}

/* Until its closing line is found, a callback is one whose line is lost. */
static void begin_callback(struct cycle_steps *steps, size_t line)
{
    const struct suspend_message *message = &steps->lines[line].message;
    const struct span name = boot_join_name(
        steps->boot, message->name, message->function.length > 0 ? " " : "", message->function);
    const uint32_t index = boot_add_step(steps->boot, STEP_CALLBACK, name, time_at(steps, line), 0);
    struct boot_step *step = step_at(steps->boot, index);

    step->tid = message->thread;
    step->repair = REPAIR_LOST;
    step->bound = BOUND_LOST;
    map_put(&steps->open, (uintptr_t)message->name.data, index);
}

static void end_callback(struct cycle_steps *steps, const struct suspend_message *message)
{
    const uint32_t index = map_get(&steps->open, (uintptr_t)message->name.data);

    if (index == NONE || step_at(steps->boot, index)->bound == BOUND_NONE)
        return;

    struct boot_step *step = step_at(steps->boot, index);

    step->end = bounded_time(step->start + message->duration);
    step->repair = REPAIR_NONE;
    step->bound = BOUND_NONE;
    step->failed = message->result < 0;
    if (message->result != 0)
        boot_add_number(steps->boot, index, "ret", message->result);
}

static void add_callbacks(struct cycle_steps *steps, bool has_ended)
{
    struct boot *boot = steps->boot;
    const size_t first = boot->steps.count;

    for (size_t i = 0; i < steps->count; i++) {
        if (steps->lines[i].message.event == SUSPEND_CALLING)
            begin_callback(steps, i);
        else if (steps->lines[i].message.event == SUSPEND_RETURNED)
            end_callback(steps, &steps->lines[i].message);
    }
    for (size_t i = first; i < boot->steps.count; i++) {
        struct boot_step *step = &boot->steps.items[i];

        if (step->bound == BOUND_NONE)
            continue;
        findings_add(&boot->findings, has_ended ? &FINDING_UNPAIRED_LINES : &FINDING_OPEN_STEPS, 1,
                     "%.*s", SPAN_ARGS(step->name));
        if (!has_ended) {
            step->end = later_of(step->start, steps->end);
            step->repair = REPAIR_OPEN;
            step->bound = BOUND_LOG_CUT;
        }
    }
    map_free(&steps->open);
}

static void add_cycle(struct boot *boot, const struct suspend_cycle *cycle,
                      const struct suspend_line *lines)
{
    struct cycle_steps steps = {boot, lines, cycle->line_count,
                                .end = bounded_time(cycle->last_time - lines[0].time)};

    add_tree(&steps);
    add_callbacks(&steps, cycle->has_ended);

    const uint32_t root = boot->root;
    const bool has_halves = find_resume(&steps) != NO_TIME;

    /* The halves are the two steps after the root. */
    if (!cycle->has_ended)
        boot_set_bound(boot, has_halves ? root + 2 : root, BOUND_LOG_CUT);
    if (lines[0].message.event == SUSPEND_CALLING)
        boot_set_bound(boot, has_halves ? root + 1 : root, BOUND_LOST);
    for (uint32_t i = 0; cycle->lacks_time && i < (has_halves ? 3U : 1U); i++)
        boot_set_bound(boot, root + i, BOUND_UNSTAMPED);
}

uint64_t suspend_log_write(struct suspend_log *log, struct writer *writer, bool follows_boot)
{
    struct boot boot = {0};
    uint64_t written = 0;

    for (size_t i = 0; i < log->cycles.count; i++) {
        const struct suspend_cycle *cycle = &log->cycles.items[i];

        if (follows_boot && !cycle->has_callbacks) {
            findings_add(&writer->findings, &UNTRACED_SUSPENDS, 1, NULL);
            continue;
        }
        add_cycle(&boot, cycle, &log->lines.items[cycle->first_line]);
        boot_write_steps(&boot, writer);
        boot_clear(&boot);
        written++;
    }
    boot_free(&boot);
    array_free(&log->cycles);
    array_free(&log->lines);
    names_free(&log->names);
    *log = (struct suspend_log){0};
    return written;
}
