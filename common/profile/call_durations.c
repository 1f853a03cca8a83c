#include "common/profile/call_durations.h"

#include "common/profile/profile_calls.h"
#include "common/profile/profile_lines.h"

struct call_durations {
    struct profile *profile;
    ARRAY(struct histogram) by_label;
    uint64_t part;           /* the number of the part that `labelled_sites` belongs to */
    uint32_t labelled_sites; /* only by line or file */
};

struct call_durations *call_durations_new(struct profile *profile)
{
    struct call_durations *durations = allocate(1, sizeof *durations);

    durations->profile = profile;
    return durations;
}

/* Makes room for every label that the calls to come can have. */
static struct histogram *reserve_labels(struct call_durations *durations)
{
    struct profile *profile = durations->profile;

    if (durations->part != profile->trace.part_count)
        durations->labelled_sites = 0;
    durations->part = profile->trace.part_count;
    while ((profile->options.by_line || profile->options.by_file) &&
           durations->labelled_sites < profile->trace.part.sites.count)
        profile_site_label(profile, durations->labelled_sites++);
    array_extend(&durations->by_label, names_count(&profile->trace.labels));
    return durations->by_label.items;
}

static ALWAYS_INLINE void add_duration(void *histograms, uint32_t label, uint64_t duration)
{
    histogram_add((struct histogram *)histograms + label, duration);
}

void call_durations_add(struct call_durations *durations, struct call_run *run)
{
    struct histogram *histograms = reserve_labels(durations);

    profile_calls(durations->profile, run);
    for (const struct call *call = run->calls; call < run->calls + run->count; call++)
        if (call->kind == CALL_EXIT)
            add_duration(histograms, profile_site_label(durations->profile, call->site),
                         call->duration);
}

void call_durations_add_bytes(struct call_durations *durations, struct call_bytes *bytes)
{
    profile_add_calls(durations->profile, bytes, add_duration, reserve_labels(durations));
}

const struct histogram *call_durations_of(const struct call_durations *durations, uint32_t label)
{
    static const struct histogram empty;

    return label < durations->by_label.count ? &durations->by_label.items[label] : &empty;
}

void call_durations_free(struct call_durations *durations)
{
    if (!durations)
        return;
    for (size_t i = 0; i < durations->by_label.count; i++)
        histogram_free(&durations->by_label.items[i]);
    array_free(&durations->by_label);
    free(durations);
}
