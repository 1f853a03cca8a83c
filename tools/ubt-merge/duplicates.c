#include "tools/ubt-merge/duplicates.h"

#include "common/base/units.h"
#include "common/io/output.h"

enum {
    CLOSE = 10 * MILLISECOND,
    /* The first initcalls on x86, and units in the journal, are some tenths of a second out. */
    FAR = 1000 * MILLISECOND,
};

static uint64_t shifted(uint64_t time, int64_t shift)
{
    return shift < 0 && time < (uint64_t)-shift ? 0 : time + (uint64_t)shift;
}

static bool are_same_step(const struct step *base, const struct step *other, int64_t shift,
                          uint64_t tolerance)
{
    return !base->is_dropped && !other->is_dropped &&
           (base->tid == NONE || other->tid == NONE || base->tid == other->tid) &&
           base->start <= add_saturating(shifted(other->end, shift), tolerance) &&
           shifted(other->start, shift) <= add_saturating(base->end, tolerance);
}

static void drop_one(struct step *base, struct step *other)
{
    const bool keeps_other = base->has_ordering != other->has_ordering
                                 ? other->has_ordering
                                 : other->in_main_call && !base->in_main_call;

    (keeps_other ? base : other)->is_dropped = true;
    base->failed = other->failed = base->failed || other->failed;
}

/* If both streams have as many calls of a name, they are likely to be the same ones. */
static void pair_steps(struct steps *base, struct steps *other, int64_t shift)
{
    const uint64_t tolerance = base->list.count == other->list.count ? FAR : CLOSE;
    size_t next = 0;

    for (size_t i = 0; i < base->list.count; i++) {
        for (size_t j = next; j < other->list.count; j++) {
            if (are_same_step(&base->list.items[i], &other->list.items[j], shift, tolerance)) {
                drop_one(&base->list.items[i], &other->list.items[j]);
                next = j + 1;
                break;
            }
        }
    }
}

/* A trace has a module's initcall as "init_module [loop]", and a log as "loop_init [loop]". */
static void pair_module_initcalls(struct survey surveys[SIDES], size_t log, int64_t shift)
{
    struct output traced_name = {0};

    for (uint32_t i = 0; i < surveys[log].steps.count; i++) {
        const struct span name = names_text(&surveys[log].step_names, i);

        output_clear(&traced_name);
        output_text(&traced_name, "init_module");
        output_span(&traced_name, span_after(name, span_find(name, " [")));

        const uint32_t j = names_find(&surveys[!log].step_names, output_contents(&traced_name));

        if (j != NONE && span_ends_with(name, "]") &&
            names_find(&surveys[!log].step_names, name) == NONE)
            pair_steps(&surveys[BASE].steps.items[log == BASE ? i : j],
                       &surveys[OTHER].steps.items[log == BASE ? j : i], shift);
    }
    output_free(&traced_name);
}

void drop_duplicates(struct survey surveys[SIDES], int64_t shift)
{
    struct survey *base = &surveys[BASE], *other = &surveys[OTHER];

    for (uint32_t i = 0; i < base->steps.count; i++) {
        const uint32_t j = names_find(&other->step_names, names_text(&base->step_names, i));

        if (j != NONE)
            pair_steps(&base->steps.items[i], &other->steps.items[j], shift);
    }
    pair_module_initcalls(surveys, BASE, shift);
    pair_module_initcalls(surveys, OTHER, shift);
}
