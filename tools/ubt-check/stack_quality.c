#include "tools/ubt-check/stack_quality.h"

#include "common/base/units.h"

enum {
    /* Fewer samples cannot show whether a program has frame pointers. */
    SAMPLES_MIN = 20,
    /* The frames that are searched for user code; the kernel records no more than 127. */
    FRAMES_MAX = 256,
};

static bool is_most(uint64_t some, uint64_t all)
{
    return some > all / 2;
}

static uint64_t count_of(const struct trace *trace, const struct finding_kind *kind)
{
    return findings_count(&trace->findings, kind->key);
}

/* Without frame pointers, the kernel finds no caller, or numbers that are in no mapping. */
void stack_quality_take(struct stack_quality *quality, const struct trace *trace,
                        const struct event *sample)
{
    const struct trace_part *part = &trace->part;
    uint32_t stack = sample->stack;
    unsigned user_frames = 0;

    quality->samples++;
    if (stack == NONE)
        return;

    const struct frame *leaf = &part->frames.items[part->stacks.items[stack].frame];

    quality->nameless += leaf->looked_up && !leaf->named;
    quality->has_chains |= part->stacks.items[stack].parent != NONE;
    for (size_t i = 0; stack != NONE && user_frames < 2 && i < FRAMES_MAX; i++) {
        const uint32_t frame = part->stacks.items[stack].frame;

        user_frames +=
            part->frames.items[frame].module != NONE && !trace_frame_is_kernel(trace, frame);
        stack = part->stacks.items[stack].parent;
    }
    quality->part.samples += user_frames > 0;
    quality->part.callerless += user_frames == 1;
}

void stack_quality_end_part(struct stack_quality *quality, const struct trace *trace)
{
    const uint64_t copies =
        count_of(trace, &FINDING_STACK_COPIES) + count_of(trace, &FINDING_UNWOUND_STACKS);

    if (quality->has_chains && copies == quality->earlier_copies &&
        trace_fact(trace, FACT_MAPPINGS).length > 0 && trace_fact(trace, "filtered").length == 0) {
        quality->chains.samples += quality->part.samples;
        quality->chains.callerless += quality->part.callerless;
    }
    quality->earlier_copies = copies;
    quality->part = (struct chain_counts){0};
    quality->has_chains = false;
}

static bool has_broken_chains(const struct stack_quality *quality)
{
    return quality->chains.samples >= SAMPLES_MIN &&
           is_most(quality->chains.callerless, quality->chains.samples);
}

static bool is_mostly_nameless(const struct stack_quality *quality)
{
    return quality->samples >= SAMPLES_MIN && is_most(quality->nameless, quality->samples);
}

static uint64_t count_incomplete(const struct trace *trace)
{
    const uint64_t unwound = count_of(trace, &FINDING_UNWOUND_STACKS);

    return unwound - min_u64(unwound, count_of(trace, &FINDING_COMPLETE_STACKS));
}

void stack_quality_print(struct page *page, const struct stack_quality *quality,
                         const struct trace *trace)
{
    const uint64_t unwound = count_of(trace, &FINDING_UNWOUND_STACKS);
    const uint64_t incomplete = count_incomplete(trace);

    if (is_mostly_nameless(quality))
        page_say(page, TONE_DOUBTFUL, "warning",
                 "most samples are nameless; install the debug symbols of their files, or split "
                 "those into functions with ubt-symbolize --bounds");
    if (count_of(trace, &FINDING_STACK_COPIES) > 0)
        page_say(page, TONE_DOUBTFUL, "stacks",
                 "%s were recorded with --call-graph dwarf, and lack their callers in user code; "
                 "add ubt-unwind before ubt-symbolize",
                 format_count(count_of(trace, &FINDING_STACK_COPIES)).text);
    if (unwound > 0)
        page_say(page, is_most(incomplete, unwound) ? TONE_DOUBTFUL : TONE_PLAIN, "stacks",
                 "%s of %s (%s) are complete%s", format_count(unwound - incomplete).text,
                 format_count(unwound).text, format_share(unwound - incomplete, unwound).text,
                 incomplete > 0 ? "; the causes of the rest follow" : "");
    if (has_broken_chains(quality))
        page_say(page, TONE_DOUBTFUL, "stacks",
                 "%s of those in user code (%s) have no caller there, as without frame pointers; "
                 "record with --call-graph dwarf and add ubt-unwind, or build with "
                 "-fno-omit-frame-pointer",
                 format_count(quality->chains.callerless).text,
                 format_share(quality->chains.callerless, quality->chains.samples).text);
}

bool stack_quality_shows(const struct finding *finding)
{
    return span_is(finding->key, FINDING_STACK_COPIES.key) ||
           span_is(finding->key, FINDING_UNWOUND_STACKS.key) ||
           span_is(finding->key, FINDING_COMPLETE_STACKS.key);
}

const char *stack_quality_verdict(const struct stack_quality *quality, const struct trace *trace)
{
    if (count_of(trace, &FINDING_STACK_COPIES) > 0)
        return "undamaged, but the stacks are not unwound";
    if (has_broken_chains(quality) ||
        is_most(count_incomplete(trace), count_of(trace, &FINDING_UNWOUND_STACKS)))
        return "undamaged, but most stacks are incomplete";
    return is_mostly_nameless(quality) ? "undamaged, but most samples are nameless" : "sound";
}
