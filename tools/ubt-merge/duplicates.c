#include "tools/ubt-merge/duplicates.h"

#include "common/base/units.h"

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
    return (base->tid == NONE || other->tid == NONE || base->tid == other->tid) &&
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

void drop_duplicates(struct survey surveys[SIDES], int64_t shift)
{
    struct survey *base = &surveys[BASE], *other = &surveys[OTHER];

    for (uint32_t i = 0; i < base->steps.count; i++) {
        const uint32_t j = names_find(&other->step_names, names_text(&base->step_names, i));

        if (j != NONE)
            pair_steps(&base->steps.items[i], &other->steps.items[j], shift);
    }
}
