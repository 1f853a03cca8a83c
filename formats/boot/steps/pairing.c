#include "formats/boot/steps/pairing.h"

#include "formats/boot/steps/probes.h"

enum {
    OPEN_STEPS_MAX = 1024
};

const struct finding_kind FINDING_UNPAIRED_LINES = {
    "unpaired_lines", SEVERITY_DAMAGE, "steps with a missing or garbled line",
    "one without its end is a lower bound, and one without its start lasts as long as was printed"};
const struct finding_kind FINDING_OPEN_STEPS = {
    "open_steps", SEVERITY_DAMAGE, "steps that never returned",
    "the log ends within them; each is an open call, up to the log's last stamp"};

void pairing_count_unpaired(struct pairing *pairing, const struct boot_step *step)
{
    findings_add(&pairing->boot->findings, &FINDING_UNPAIRED_LINES, 1, "%.*s",
                 SPAN_ARGS(step->name));
}

void pairing_remove(struct pairing *pairing, struct open_step *open)
{
    memmove(open, open + 1, (size_t)(array_last(&pairing->open) - open) * sizeof *open);
    pairing->open.count--;
}

void pairing_lose_end(struct pairing *pairing, struct open_step *open)
{
    struct boot_step *step = step_of(pairing, open);

    step->repair = REPAIR_LOST;
    step->bound = BOUND_LOST;
    probes_settle(pairing->boot, open->step, false);
    pairing_count_unpaired(pairing, step);
    pairing_remove(pairing, open);
}

struct open_step *pairing_open(struct pairing *pairing, const struct boot_line *line, uint32_t step)
{
    const struct span text = boot_line_text(pairing->boot, line);

    if (pairing->open.count == OPEN_STEPS_MAX)
        pairing_lose_end(pairing, pairing->open.items);
    array_push(&pairing->open,
               (struct open_step){.step = step,
                                  .name = text_in_range(text, line->message.name),
                                  .module = text_in_range(text, line->message.module),
                                  .line_length = line->text_length + STAMP_WIDTH,
                                  .is_on_ticks = pairing->is_on_ticks,
                                  .has_estimate = line->has_estimate});
    return array_last(&pairing->open);
}

struct open_step *pairing_find(struct pairing *pairing, const struct boot_line *line)
{
    const struct span text = boot_line_text(pairing->boot, line);

    for (size_t i = pairing->open.count; i-- > 0;) {
        struct open_step *open = &pairing->open.items[i];

        if (span_equal(open->name, text_in_range(text, line->message.name)) &&
            span_equal(open->module, text_in_range(text, line->message.module)))
            return open;
    }
    return NULL;
}

void pairing_close_all(struct pairing *pairing)
{
    struct boot *boot = pairing->boot;

    while (pairing->open.count > 0) {
        struct open_step *open = array_last(&pairing->open);
        struct boot_step *step = step_of(pairing, open);

        if (open->may_have_ended || (step->kind == STEP_INITCALL && boot->kernel.init != NO_TIME)) {
            pairing_lose_end(pairing, open);
        } else {
            step->end = later_of(step->start, pairing->now);
            step->repair = REPAIR_OPEN;
            step->bound = BOUND_LOG_CUT;
            probes_settle(boot, open->step, false);
            findings_add(&boot->findings, &FINDING_OPEN_STEPS, 1, "%.*s", SPAN_ARGS(step->name));
            pairing->open.count--;
        }
    }
}
