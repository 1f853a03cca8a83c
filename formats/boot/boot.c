#include "formats/boot/boot.h"

#include "common/stream/arguments.h"

uint32_t boot_add_step(struct boot *boot, enum step_kind kind, struct span name, int64_t start,
                       int64_t end)
{
    array_push(&boot->steps, (struct boot_step){.name = name,
                                                .start = start,
                                                .end = later_of(start, end),
                                                .tid = NONE,
                                                .parent = NONE,
                                                .first_child = NONE,
                                                .next_sibling = NONE,
                                                .kind = (uint8_t)kind});
    return (uint32_t)(boot->steps.count - 1);
}

void boot_insert_child(struct boot *boot, uint32_t parent, uint32_t previous, uint32_t child)
{
    uint32_t *link = previous == NONE ? &step_at(boot, parent)->first_child
                                      : &step_at(boot, previous)->next_sibling;

    step_at(boot, child)->next_sibling = *link;
    step_at(boot, child)->parent = parent;
    *link = child;
}

void boot_add_child(struct boot *boot, struct child_list *children, uint32_t child)
{
    boot_insert_child(boot, children->parent, children->last, child);
    children->last = child;
}

void boot_move_steps(struct boot *boot, uint32_t first, uint32_t end, int64_t shift)
{
    for (uint32_t i = first; i < end; i++) {
        step_at(boot, i)->start += shift;
        step_at(boot, i)->end += shift;
    }
}

void boot_set_bound(struct boot *boot, uint32_t index, enum bound_cause cause)
{
    for (; index != NONE; index = step_at(boot, index)->parent)
        if (step_at(boot, index)->bound == BOUND_NONE)
            step_at(boot, index)->bound = (uint8_t)cause;
}

static struct span keep_scratch(struct boot *boot)
{
    const struct span kept = pool_copy(&boot->names, output_contents(&boot->scratch));

    output_clear(&boot->scratch);
    return kept;
}

void boot_add_number(struct boot *boot, uint32_t index, const char *name, int64_t number)
{
    output_span(&boot->scratch, step_at(boot, index)->arguments);
    arguments_add_signed(&boot->scratch, name, number);
    step_at(boot, index)->arguments = keep_scratch(boot);
}

void boot_add_text(struct boot *boot, uint32_t index, const char *name, struct span text)
{
    output_span(&boot->scratch, step_at(boot, index)->arguments);
    arguments_add_text(&boot->scratch, name, text);
    step_at(boot, index)->arguments = keep_scratch(boot);
}

struct span boot_join_name(struct boot *boot, struct span first, const char *middle,
                           struct span last)
{
    output_span(&boot->scratch, first);
    output_text(&boot->scratch, middle);
    output_span(&boot->scratch, last);
    return keep_scratch(boot);
}

int64_t boot_line_time(const struct boot *boot, const struct boot_line *line)
{
    if (line->prefix.stamp != NO_TIME && !line->has_estimate)
        return boot->kernel_zero + line->prefix.stamp;
    if (line->prefix.loader != NO_TIME)
        return line->prefix.loader;

    const bool is_later = boot->kernel.first_line && line >= boot->kernel.first_line;
    const int64_t zero = is_later ? boot->later_host_zero : boot->host_zero;

    return line->prefix.host == NO_TIME || zero == NO_TIME ? NO_TIME : zero + line->prefix.host;
}

void boot_clear(struct boot *boot)
{
    bootstage_free(&boot->bootstage);
    pool_free(&boot->names);
    findings_clear(&boot->findings);
    output_clear(&boot->text);
    boot->lines.count = boot->milestones.count = boot->steps.count = 0;
}

void boot_free(struct boot *boot)
{
    boot_clear(boot);
    output_free(&boot->text);
    output_free(&boot->scratch);
    array_free(&boot->lines);
    array_free(&boot->milestones);
    array_free(&boot->steps);
}
