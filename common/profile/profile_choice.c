/* Picks the one measure that a sink shows. */
#include "common/base/diag.h"
#include "common/io/output.h"
#include "common/profile/profile.h"

enum {
    NAMES_SHOWN = 12
};

static bool is_of_events(const struct measure *measure)
{
    return measure->kind == MEASURE_SAMPLES || measure->kind == MEASURE_EVENTS;
}

enum measure_kind measure_rank(const struct measure *measure)
{
    return span_starts_with(measure->name, "sched:") || span_is(measure->name, "context-switches")
               ? MEASURE_EVENTS
               : measure->kind;
}

static bool comes_before(const struct measure *a, const struct measure *b)
{
    return measure_rank(a) != measure_rank(b) ? measure_rank(a) < measure_rank(b)
                                              : a->kind < b->kind;
}

/* "cycles" also names "cycles:u", and "sched_switch" also "sched:sched_switch". */
static bool name_matches(struct span name, const char *wanted)
{
    struct span after = name;
    const struct span before = span_take_until(&after, ':');

    return span_is(before, wanted) || span_is(after, wanted);
}

static struct measure *find_named(const struct profile *profile, const char *wanted)
{
    struct measure *loose = NULL;

    for (size_t i = 0; i < profile->measures.count; i++) {
        struct measure *measure = &profile->measures.items[i];

        if (!is_of_events(measure) || !measure_has_data(measure))
            continue;
        if (span_is(measure->name, wanted))
            return measure;
        if (!loose && name_matches(measure->name, wanted))
            loose = measure;
    }
    return loose;
}

static struct measure *find_first(const struct profile *profile, enum measure_choice choice)
{
    struct measure *best = NULL;

    for (size_t i = 0; i < profile->measures.count; i++) {
        struct measure *measure = &profile->measures.items[i];
        const bool chosen =
            choice == CHOOSE_ANY || is_of_events(measure) == (choice == CHOOSE_EVENTS);

        if (chosen && measure_has_data(measure) && (!best || comes_before(measure, best)))
            best = measure;
    }
    return best;
}

/* The other events that have data. If calls or samples were chosen, only samples are listed. */
static char *list_others(const struct profile *profile, const struct measure *chosen)
{
    struct output text = {0};
    size_t count = 0;

    for (size_t i = 0; i < profile->measures.count; i++) {
        const struct measure *other = &profile->measures.items[i];

        if (other == chosen || !is_of_events(other) || !measure_has_data(other) ||
            (chosen && measure_rank(other) == MEASURE_EVENTS && comes_before(chosen, other)))
            continue;
        if (count < NAMES_SHOWN)
            output_format(&text, "%s%.*s", count > 0 ? ", " : "", SPAN_ARGS(other->name));
        if (count++ == NAMES_SHOWN)
            output_text(&text, " and more");
    }
    output_char(&text, '\0');
    return (char *)text.buffer;
}

uint32_t profile_find(const struct profile *profile, enum measure_choice choice)
{
    const char *wanted = profile->options.event;
    const struct measure *found =
        wanted ? find_named(profile, wanted) : find_first(profile, choice);

    return found ? (uint32_t)(found - profile->measures.items) : NONE;
}

bool profile_finds_named_calls(struct profile *profile, enum measure_choice choice)
{
    profile_finish(profile);

    const uint32_t index = profile_find(profile, choice);

    return index != NONE && profile->measures.items[index].kind == MEASURE_CALLS &&
           !profile->trace.calls_lack_names;
}

struct measure *profile_choose(struct profile *profile, enum measure_choice choice)
{
    const char *wanted = profile->options.event;

    profile_finish(profile);

    const uint32_t index = profile_find(profile, choice);
    struct measure *chosen = index == NONE ? NULL : &profile->measures.items[index];
    char *others = list_others(profile, chosen);

    if (!chosen && wanted && find_first(profile, CHOOSE_ANY))
        fail("the trace has no event '%s'; it has %s", wanted, others[0] ? others : "only calls");
    if (!chosen && find_first(profile, CHOOSE_ANY))
        fail("the trace has no %s, only %s", choice == CHOOSE_CALLS ? "calls" : "events",
             choice == CHOOSE_CALLS ? others : "calls");
    if (chosen && !wanted && others[0] && choice != CHOOSE_CALLS)
        diag_warn("showing %s; the trace also has %s, which --event chooses", chosen->name.data,
                  others);
    free(others);
    return chosen ? chosen : &profile->measures.items[0];
}

void measure_require_counts(const struct measure *measure)
{
    if (measure->lacks_counts)
        fail("the trace has a sum for each stack, and not the number of samples; use their weight");
}
