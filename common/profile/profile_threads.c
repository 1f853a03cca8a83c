#include "common/profile/profile_threads.h"

#include "common/io/output.h"

static void put_id(struct output *text, char separator, uint32_t id)
{
    output_char(text, separator);
    if (id == NONE)
        output_char(text, '?');
    else
        output_decimal(text, id);
}

/* Blanks become underscores, as stackcollapse-perf.pl has it. */
static void put_name(struct output *text, const struct profile *profile,
                     const struct thread *thread)
{
    if (thread->comm != NONE)
        output_span(text, trace_label(&profile->trace, thread->comm));
    else
        put_id(text, ':', thread->tid);
    for (size_t i = 0; i < text->used; i++)
        if (text->buffer[i] == ' ')
            text->buffer[i] = '_';
    if (profile->options.with_pid || profile->options.with_tid)
        put_id(text, '-', thread->pid);
    if (profile->options.with_tid)
        put_id(text, '/', thread->tid);
}

static void describe(struct profile *profile, uint32_t label, uint32_t thread, uint32_t inner)
{
    array_extend(&profile->threaded, (size_t)label + 1);
    profile->threaded.items[label] = (struct thread_label){thread + 1, inner};
}

static uint32_t make_label(struct profile *profile, const struct thread *thread)
{
    struct output text = {0};

    put_name(&text, profile, thread);
    /* No function's name has a NUL, so the thread does not share the label of one. */
    if (profile->options.by_thread)
        output_char(&text, '\0');

    const uint32_t label = names_intern(&profile->trace.labels, output_contents(&text));

    output_free(&text);
    if (profile->options.by_thread) {
        describe(profile, label, label, NONE);
    } else {
        array_extend(&profile->thread_names, (size_t)label + 1);
        profile->thread_names.items[label] = true;
    }
    return label;
}

uint32_t profile_thread_label(struct profile *profile, uint32_t thread)
{
    if (thread == NONE)
        return make_label(profile, trace_thread(&profile->trace, thread));
    array_extend(&profile->thread_labels, (size_t)thread + 1);
    if (profile->thread_labels.items[thread] == 0)
        profile->thread_labels.items[thread] =
            make_label(profile, trace_thread(&profile->trace, thread)) + 1;
    return profile->thread_labels.items[thread] - 1;
}

uint32_t profile_label_on_thread(struct profile *profile, uint32_t thread, uint32_t inner)
{
    const uint32_t owner = profile_thread_label(profile, thread);
    uint32_t label = map_get(&profile->threaded_labels, pair_key(owner, inner));
    struct output text = {0};

    if (label != NONE)
        return label;
    output_format(&text, "%c%" PRIu32 " %" PRIu32, '\0', owner, inner);
    label = names_intern(&profile->trace.labels, output_contents(&text));
    output_free(&text);
    describe(profile, label, owner, inner);
    map_put(&profile->threaded_labels, pair_key(owner, inner), label);
    return label;
}

struct span profile_name(const struct profile *profile, uint32_t label)
{
    struct span name = trace_label(&profile->trace, label);

    name.length -= profile_thread_of(profile, label) == label;
    return name;
}
