#include "common/profile/lower_bounds.h"

static const char *const WORDS[BOUND_STATED] = {
    [BOUND_HANDOFF] = "handoff", [BOUND_TIMER_RESTART] = "restart", [BOUND_OPEN_STEP] = "open",
    [BOUND_LOST_LINE] = "lost",  [BOUND_UNSTAMPED] = "unstamped",
};

const char *lower_bound_word(enum bound_cause cause)
{
    return WORDS[cause];
}

static enum bound_cause cause_of_word(struct span word)
{
    enum bound_cause cause = BOUND_HANDOFF;

    while (cause < BOUND_STATED && !span_is(word, WORDS[cause]))
        cause++;
    return cause;
}

void lower_bounds_add(struct lower_bounds *bounds, uint32_t label, enum bound_cause cause)
{
    const enum bound_cause known = lower_bound_of(bounds, label);

    array_extend(&bounds->functions, (size_t)label + 1);
    if (known == BOUND_NONE || cause < known)
        bounds->functions.items[label] = (uint8_t)cause;
}

static void take_repaired_exit(struct lower_bounds *bounds, const struct trace *trace,
                               const struct call *call)
{
    if (call->repair == REPAIR_OPEN) {
        array_push(&bounds->part.open_sites, call->site);
        return;
    }
    bounds->part.lost_exits = true;
    if (call->duration == 0)
        lower_bounds_add(bounds, trace_site_label(trace, call->site), BOUND_NO_EXIT);
}

void lower_bounds_take_calls(struct lower_bounds *bounds, const struct trace *trace,
                             const struct call_run *run)
{
    struct bounds_part *part = &bounds->part;
    const struct call *last = NULL; /* the last that is no repair */
    uint32_t deepest = part->deepest;

    if (!span_is(trace_fact(trace, "format"), "uboot"))
        return;
    for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
        deepest = call->level > deepest ? call->level : deepest;
        if (LIKELY(call->repair == REPAIR_NONE))
            last = call;
        else if (call->kind == CALL_EXIT)
            take_repaired_exit(bounds, trace, call);
    }
    part->deepest = deepest;
    if (last) {
        part->last_level = last->level;
        part->ends_in_entry = last->kind == CALL_ENTER;
    }
}

/*
 * Without FACT_LOG_END, the end of the log is inferred from the levels of its calls. That works
 * only if they are still U-Boot's own levels, which a filter or a longjmp changes.
 */
static enum bound_cause cause_at_end(const struct bounds_part *part, const struct trace *trace)
{
    const struct span end = trace_fact(trace, FACT_LOG_END);

    if (end.length > 0)
        return span_is(end, LOG_END_AT_LIMIT) ? BOUND_LOG_END : BOUND_NONE;
    if (!span_is(trace_fact(trace, "format"), "uboot"))
        return BOUND_NONE;
    if (trace_fact(trace, "filtered").length > 0)
        return BOUND_OLDER_STREAM;
    if (!part->ends_in_entry)
        return BOUND_NONE;
    if (part->last_level == part->deepest)
        return BOUND_LOG_END;
    return part->lost_exits ? BOUND_OLDER_STREAM : BOUND_NONE;
}

static void add_open_call(struct lower_bounds *bounds, uint32_t label, enum bound_cause cause,
                          bool bounds_total)
{
    lower_bounds_add(bounds, label, cause);
    add_up(&bounds->open_calls, 1);
    if (bounds_total && bounds->total == BOUND_NONE)
        bounds->total = cause;
}

/* Open calls that a filter dropped by their logged time, which may be less than the real one. */
static void add_dropped_calls(struct lower_bounds *bounds, const struct trace *trace,
                              enum bound_cause cause)
{
    for (size_t i = 0; i < trace->part.facts.count; i++) {
        const struct fact *fact = &trace->part.facts.items[i];
        uint64_t site;

        if (span_starts_with(fact->key, FACT_DROPPED_OPEN) &&
            span_to_decimal(span_after(fact->key, strlen(FACT_DROPPED_OPEN)), &site) &&
            site < trace->part.sites.count) {
            const struct frame *function =
                &trace->part.frames.items[trace->part.sites.items[site].function];
            const bool is_root = span_is(fact->value, DROPPED_ROOT);

            if (function->named || site < trace->part.labelled_sites)
                add_open_call(bounds, function->label, cause, is_root);
            else if (is_root)
                bounds->total = cause;
        }
    }
}

static void add_stated_bounds(struct lower_bounds *bounds, const struct trace *trace)
{
    for (size_t i = 0; i < trace->part.facts.count; i++) {
        struct fact fact = trace->part.facts.items[i];

        if (span_take_prefix(&fact.key, FACT_LOWER_BOUND ":")) {
            const uint32_t label = names_find(&trace->labels, fact.key);

            if (label != NONE)
                lower_bounds_add(bounds, label, cause_of_word(fact.value));
        } else if (span_is(fact.key, FACT_LOWER_BOUND) && bounds->total == BOUND_NONE) {
            bounds->total = cause_of_word(fact.value);
        }
    }
}

void lower_bounds_end_part(struct lower_bounds *bounds, const struct trace *trace)
{
    struct bounds_part *part = &bounds->part;
    const enum bound_cause cause = cause_at_end(part, trace);

    if (cause != BOUND_NONE) {
        for (size_t i = 0; i < part->open_sites.count; i++)
            add_open_call(bounds, trace_site_label(trace, part->open_sites.items[i]), cause, true);
        add_dropped_calls(bounds, trace, cause);
    }
    add_stated_bounds(bounds, trace);
    array_free(&part->open_sites);
    *part = (struct bounds_part){0};
}

void lower_bounds_free(struct lower_bounds *bounds)
{
    array_free(&bounds->functions);
    array_free(&bounds->part.open_sites);
}

struct lower_bounds lower_bounds_of_samples(const struct trace *trace, const struct tree *tree)
{
    struct lower_bounds bounds = {0};

    if (findings_count(&trace->findings, FINDING_THROTTLES.key) == 0)
        return bounds;
    bounds.total = BOUND_THROTTLED;
    for (size_t id = 1; id < tree->nodes.count; id++)
        lower_bounds_add(&bounds, tree->nodes.items[id].label, BOUND_THROTTLED);
    return bounds;
}

const char *lower_bound_reason(enum bound_cause cause)
{
    static const char *const reasons[] = {
        [BOUND_LOG_END] = "the log stops inside a call at the depth limit, so its end is unknown; "
                          "raise the limit, or end the trace sooner with ubt-filter --until",
        [BOUND_OLDER_STREAM] = "the log may stop inside a call at the depth limit, and an earlier "
                               "release stored it without saying; read the capture again",
        [BOUND_NO_EXIT] = "it has calls at the depth limit, whose exits this U-Boot does not log; "
                          "raise the limit",
        [BOUND_HIDDEN_CALLS] = "the function list counts calls of it that the log lacks; raise the "
                               "depth limit, or enlarge the buffer",
        [BOUND_THROTTLED] = "the kernel throttled sampling; record at a lower rate",
        [BOUND_HANDOFF] = "the log does not show how long the hand-off to the kernel took; capture "
                          "it with host stamps, or give ubt-read --handoff",
        [BOUND_TIMER_RESTART] = "U-Boot's timer started again, and the time before that is "
                                "unknown; set limits on the other stages",
        [BOUND_OPEN_STEP] = "the boot hung, or its log is cut; capture it again, to its end",
        [BOUND_LOST_LINE] = "the log lacks the line that began or ended it; capture it again, "
                            "with log_buf_len=4M",
        [BOUND_UNSTAMPED] = "the log's stamps are missing or too coarse; see ubt-boot(7) for how "
                            "to capture",
        [BOUND_STATED] = "the stream says so, for a cause that this release does not know",
    };

    return reasons[cause];
}
