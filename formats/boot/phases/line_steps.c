/* Makes steps of the lines that --step matches, and puts them in the phases. */
#include "formats/boot/phases/account.h"

static const struct finding_kind UNTIMED_STEPS = {
    "untimed_steps", SEVERITY_DAMAGE, "lines of --step that have no time",
    "they were left out; capture with host stamps (grabserial -t, tio -t)"};

/* Whether the time from the one line to the other is all the loader's, or all after init. */
static bool is_same_phase(const struct account *account, const struct boot_line *line,
                          const struct boot_line *next)
{
    const struct boot *boot = account->boot;
    const struct boot_line *loader_end = account->lines.loader_end;

    if (!loader_end || next <= loader_end)
        return true;
    if (account->lines.user_space && line >= account->lines.user_space)
        return true;
    return boot->kernel.init != NO_TIME && account->shares_clock &&
           boot_line_time(boot, line) >= boot->kernel_zero + boot->kernel.init;
}

/* The last step has no other to end it. A line that holds its result shows the end. */
static void end_last_step(struct boot *boot, uint32_t index, const struct boot_line *line)
{
    const struct span text = boot_line_text(boot, line);
    const struct boot_line *end = line;

    if (line_has_host_time(line) && line->prefix.host_at_line_start)
        while (end < array_last(&boot->lines) && !line_has_host_time(++end))
            continue;
    if (!line_has_host_time(end) || end->is_replayed)
        end = line;

    struct boot_step *step = step_at(boot, index);

    step->end = later_of(step->start, boot_line_time(boot, end));
    if (length_before_result(text) == text.length || step->end == step->start)
        step->bound = BOUND_QUIET;
}

/* A step lasts from the start of its line to the start of the next step's. */
void account_find_steps(struct account *account)
{
    struct boot *boot = account->boot;
    const struct boot_line *previous = NULL, *open_line = NULL;
    const struct boot_line *loader_end = account->lines.loader_end;
    struct output text = {0};
    uint32_t open = NONE;

    for (size_t i = 0; account->options->steps && i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];
        const struct boot_line *before =
            previous && is_same_phase(account, previous, line) ? previous : NULL;
        struct span name;

        previous = boot_line_time(boot, line) != NO_TIME ? line : previous;
        output_clear(&text);
        output_span(&text, boot_line_text(boot, line));
        output_char(&text, '\0');
        if (!patterns_find_group(account->options->steps, (const char *)text.buffer, &name) ||
            name.length == 0)
            continue;

        const int64_t start =
            line_start_time(boot, line, before ? boot_line_time(boot, before) : NO_TIME);

        findings_add(&boot->findings, &UNTIMED_STEPS, start == NO_TIME, "%.*s", SPAN_ARGS(name));
        if (start < 0)
            continue;
        if (open != NONE && (!loader_end || open_line >= loader_end || line <= loader_end))
            step_at(boot, open)->end = later_of(step_at(boot, open)->start, start);
        else if (open != NONE)
            end_last_step(boot, open, open_line);
        open = boot_add_step(boot, STEP_LINE, pool_copy(&boot->names, name), start, start);
        open_line = line;
        if (boot->clocks.host_is_coarse && line_has_host_time(line))
            step_at(boot, open)->bound = BOUND_UNSTAMPED;
        else if (!before && line_start_time(boot, line, start - 1) < start)
            step_at(boot, open)->bound = BOUND_QUIET;
    }
    if (open != NONE)
        end_last_step(boot, open, open_line);
    output_free(&text);
}

static uint32_t next_loose_step(const struct boot *boot, uint32_t index)
{
    while (index < boot->steps.count &&
           (step_at(boot, index)->kind != STEP_LINE || step_at(boot, index)->parent != NONE))
        index++;
    return index;
}

/*
 * Links in each step, from `next` on, that fits between the parent's children. The others stay
 * beside the tree. Returns the first step that is later than the parent.
 */
/* NOLINTNEXTLINE(misc-no-recursion): phases are three deep */
static uint32_t place_steps(struct boot *boot, uint32_t parent, uint32_t next)
{
    int64_t from = step_at(boot, parent)->start;
    uint32_t previous = NONE;

    for (uint32_t child = step_at(boot, parent)->first_child;;) {
        const int64_t until =
            child == NONE ? step_at(boot, parent)->end : step_at(boot, child)->start;

        for (; next < boot->steps.count && step_at(boot, next)->start < until + (child == NONE);
             next = next_loose_step(boot, next + 1)) {
            if (step_at(boot, next)->start < from || step_at(boot, next)->end > until) {
                if (step_at(boot, next)->start == until)
                    break;
                continue;
            }
            boot_insert_child(boot, parent, previous, next);
            previous = next;
            from = step_at(boot, next)->end;
        }
        if (child == NONE)
            return next;
        if (step_at(boot, child)->is_divisible)
            next = place_steps(boot, child, next);
        from = step_at(boot, child)->end;
        previous = child;
        child = step_at(boot, child)->next_sibling;
    }
}

void account_place_steps(struct account *account)
{
    place_steps(account->boot, account->boot->root, next_loose_step(account->boot, 0));
}
