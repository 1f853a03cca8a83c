/* The report for people. */
#include "tools/ubt-check/report.h"

#include "common/base/units.h"
#include "common/io/page.h"

enum {
    HIDDEN_SHOWN = 5,
    TYPES_SHOWN = 12,
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* A layout is given once for a run of parts that share it. */
static void print_sources(struct page *page, const struct trace_counts *counts)
{
    const uint64_t count = counts->profile.trace.part_count;
    const size_t shown = (size_t)min_u64(count, PARTS_DESCRIBED);

    for (size_t i = 0; i < shown; i++) {
        const struct part_description *part = &counts->parts[i];

        if (count > 1)
            output_format(&page->paragraph, "part %zu%s", i + 1, part->source.length ? ": " : "");
        output_span(&page->paragraph, part->source);
        page_print(page, TONE_PLAIN, "source");
        if (i + 1 == shown || !span_equal(part->layout, part[1].layout)) {
            output_span(&page->paragraph, part->layout);
            page_print(page, TONE_PLAIN, "layout");
        }
    }
    if (count > shown)
        page_say(page, TONE_PLAIN, "source", "%s more part%s", format_count(count - shown).text,
                 plural(count - shown));
    if (counts->profile.is_filtered)
        page_say(page, TONE_PLAIN, "filtered",
                 "the numbers are of what ubt-filter kept; repairs are of the whole capture");
}

static void print_label_counts(struct page *page, const struct trace *trace,
                               const struct label_counts *list, size_t most)
{
    const size_t count = list->by_label.count;
    const int width = (int)strlen(format_count(list->by_label.items[0].count).text);

    for (size_t i = 0; i < count && i < most; i++) {
        const struct label_count *item = &list->by_label.items[i];

        output_format(&page->paragraph, "  %*s  ", width, format_count(item->count).text);
        output_span(&page->paragraph, trace_label(trace, item->label));
        page_print(page, TONE_PLAIN, "");
    }
    if (count > most)
        page_say(page, TONE_PLAIN, "", "  and %s more", format_count(count - most).text);
}

static void print_amounts(struct page *page, const struct trace_counts *counts)
{
    const struct trace *trace = &counts->profile.trace;

    if (counts->lacks_times)
        page_say(page, TONE_PLAIN, "span", "unknown: %s has no times",
                 trace->part_count > 1 ? "a part" : "the trace");
    else if (counts->entries > 0 || counts->events.sum > 0)
        page_say(page, TONE_PLAIN, "span", "%s, in %s thread%s%s%s%s%s",
                 format_duration(counts->span).text, format_count(counts->threads.count).text,
                 plural(counts->threads.count), counts->cpus.count ? " on " : "",
                 counts->cpus.count ? format_count(counts->cpus.count).text : "",
                 counts->cpus.count ? " CPU" : "", counts->cpus.count > 1 ? "s" : "");
    if (counts->entries > 0) {
        page_say(page, TONE_PLAIN, "traced", "%s%s inside calls",
                 counts->traced_bound != BOUND_NONE ? "at least " : "",
                 format_duration(counts->traced_time).text);
        if (counts->beside_time > 0)
            page_say(page, TONE_PLAIN, "beside",
                     "%s more in calls on other threads, which ran meanwhile",
                     format_duration(counts->beside_time).text);
        page_say(page, TONE_PLAIN, "calls", "%s, to %s function%s, at most %s deep",
                 format_count(counts->entries).text, format_count(counts->functions).text,
                 plural(counts->functions), format_count(counts->depth).text);
    } else if (trace->has_calls) {
        page_say(page, TONE_DOUBTFUL, "calls", "none: the trace has only exits");
    }
    if (trace->has_counts)
        page_say(page, TONE_PLAIN, "listed", "%s call%s to %s function%s in the function list%s",
                 format_count(counts->listed_calls).text, plural(counts->listed_calls),
                 format_count(counts->listed_functions).text, plural(counts->listed_functions),
                 trace->has_calls ? "" : ", which has no times");
    if (counts->events.sum > 0) {
        output_text(&page->paragraph, format_count(counts->events.sum).text);
        if (counts->has_summed_samples)
            output_text(&page->paragraph, ", with sums of an unknown number of samples among them");
        else
            output_format(&page->paragraph, ", with %s sample%s among them",
                          format_count(counts->samples).text, plural(counts->samples));
        page_print(page, TONE_PLAIN, "events");
        print_label_counts(page, trace, &counts->events, TYPES_SHOWN);
    }
}

static void print_runs(struct page *page, const struct trace_counts *counts)
{
    const struct run_summary *total = &counts->medians.total;

    if (counts->has_runs && counts->times)
        page_say(page, TONE_PLAIN, "runs", "%s, with a median of %s%s, from %s to %s",
                 format_count(counts->runs.runs.count).text,
                 marks_prefix(measure_marks(counts->times)), format_duration(total->median).text,
                 format_duration(total->least).text, format_duration(total->most).text);
}

static void print_names(struct page *page, const struct trace_counts *counts)
{
    const struct trace *trace = &counts->profile.trace;

    if (trace->has_frames && !trace->has_names) {
        page_say(page, TONE_DOUBTFUL, "unnamed",
                 "%s, so the symbols are unchecked; add ubt-symbolize before ubt-check",
                 trace->has_some_names ? "some frames" : "everything");
        return;
    }
    if (counts->unnamed_entries > 0)
        page_say(page, TONE_DOUBTFUL, "unnamed", "%s of the calls (%s) are shown by address",
                 format_count(counts->unnamed_entries).text,
                 format_share(counts->unnamed_entries, counts->entries).text);
    if (counts->unnamed_samples > 0)
        page_say(page, TONE_PLAIN, "unnamed",
                 "%s of the samples (%s) end in a frame without a name; their weight still counts",
                 format_count(counts->unnamed_samples).text,
                 format_share(counts->unnamed_samples, counts->samples).text);
}

static void print_hidden(struct page *page, const struct trace_counts *counts)
{
    if (counts->hidden.sum > 0) {
        page_say(page, TONE_DOUBTFUL, "hidden",
                 "%s of the listed calls (%s) are not in the log. They were below the depth limit, "
                 "where their time counts as their callers', or came after the log or the dump "
                 "was full, where it is missing.",
                 format_count(counts->hidden.sum).text,
                 format_share(counts->hidden.sum, counts->compared_calls).text);
        print_label_counts(page, &counts->profile.trace, &counts->hidden, HIDDEN_SHOWN);
    } else if (counts->compared_calls > 0) {
        page_say(page, TONE_PLAIN, "hidden", "none: every listed call is in the log");
    }
}

static void print_open_calls(struct page *page, const struct trace_counts *counts)
{
    const uint64_t open_calls = counts->profile.open_calls;

    if (bound_is_open_ended(counts->traced_bound) && open_calls > 0)
        page_say(
            page, TONE_DOUBTFUL, "open", "the traced time and %s open call%s are lower bounds: %s",
            format_count(open_calls).text, plural(open_calls), bound_reason(counts->traced_bound));
    else if (counts->traced_bound != BOUND_NONE)
        page_say(page, TONE_DOUBTFUL, "unknown", "the traced time is a lower bound: %s",
                 bound_reason(counts->traced_bound));
}

static void print_printing(struct page *page, const struct boot_facts *boot)
{
    const bool is_large = boot->printing_avoidable > boot->until_init / 20;

    if (boot->printing_boots > 0)
        page_say(page, is_large ? TONE_DOUBTFUL : TONE_PLAIN, "printing",
                 "about %s (%s of the time until init) went into printing the kernel's log; %s of "
                 "that was measured%s",
                 format_duration(boot->printing_estimated).text,
                 format_share(boot->printing_estimated, boot->until_init).text,
                 format_duration(boot->printing_measured).text,
                 is_large ? ". To avoid it, boot with 'quiet' and read dmesg" : "");
}

/* A severity from a later version is not damage. */
static enum severity severity_shown(const struct finding *finding)
{
    if (finding->severity == SEVERITY_EMPTY)
        return SEVERITY_DAMAGE;
    return finding->severity < SEVERITY_EMPTY ? (enum severity)finding->severity : SEVERITY_NOTICE;
}

static void print_findings(struct page *page, const struct trace *trace, enum severity severity,
                           enum tone tone, const char *heading)
{
    for (size_t i = 0; i < trace->findings.list.count; i++) {
        const struct finding *finding = &trace->findings.list.items[i];
        const bool empty = finding->severity == SEVERITY_EMPTY;
        const bool placed = finding->where.length > 0;

        if (severity_shown(finding) != severity || (empty && trace_is_empty(trace)) ||
            stack_quality_shows(finding))
            continue;
        page_say(page, tone, heading, "%s: %s%s%s%s; %s",
                 empty ? "empty inputs" : finding->what.data, format_count(finding->count).text,
                 placed ? " (" : "", finding->where.data, placed ? ")" : "",
                 empty ? "they add nothing to the numbers" : finding->meaning.data);
    }
}

static void print_outcomes(struct page *page, const struct limit_check *check)
{
    static const struct {
        enum tone tone;
        const char *heading;
    } styles[] = {[OUTCOME_WITHIN] = {TONE_GOOD, "within"},
                  [OUTCOME_UNKNOWN] = {TONE_DOUBTFUL, "unknown"},
                  [OUTCOME_CALL_FAILED] = {TONE_BAD, "failed"},
                  [OUTCOME_OVER] = {TONE_BAD, "over"}};

    for (size_t i = 0; i < check->outcomes.count; i++) {
        const struct limit_outcome *outcome = &check->outcomes.items[i];

        page_say(page, styles[outcome->kind].tone, styles[outcome->kind].heading, "%s",
                 outcome->sentence);
    }
}

static const char *describe_health(const struct trace_counts *counts,
                                   const struct limit_check *check)
{
    const bool damaged = counts_shows_damage(counts);

    if (trace_is_empty(&counts->profile.trace))
        return damaged ? "damaged and empty: no calls and no events are left"
                       : "empty: there are no calls and no events";
    if (damaged)
        return "damaged: some numbers are wrong or missing";
    if (counts->failed)
        return "failed: the trace shows that its main call failed";
    if (check->failed > 0)
        return "failed: a call with a limit failed";
    if (check->unknown > 0 && check->exceeded == 0)
        return "unknown";
    return stack_quality_verdict(&counts->stacks, &counts->profile.trace);
}

static void print_verdict(struct page *page, const struct trace_counts *counts,
                          const struct limit_check *check)
{
    const char *limits = check->exceeded > 0                   ? "; over the limit"
                         : check->failed > 0 || counts->failed ? ""
                         : check->unknown > 0 ? "; not known to be within the limits"
                                              : "; within the limits";

    page_say(page,
             check_status(counts, check) == STATUS_NO ? TONE_BAD
             : check->unknown > 0                     ? TONE_DOUBTFUL
                                                      : TONE_GOOD,
             "verdict", "%s%s", describe_health(counts, check),
             check->limits.count > 0 ? limits : "");
}

void report_for_people(struct output *out, const struct trace_counts *counts,
                       const struct limit_check *check, bool coloured)
{
    const struct trace *trace = &counts->profile.trace;
    struct page page = {.out = out, .coloured = coloured};

    print_sources(&page, counts);
    print_amounts(&page, counts);
    print_runs(&page, counts);
    print_names(&page, counts);
    stack_quality_print(&page, &counts->stacks, trace);
    print_hidden(&page, counts);
    print_open_calls(&page, counts);
    print_printing(&page, &counts->boot);
    print_findings(&page, trace, SEVERITY_NOTE, TONE_PLAIN, "normal");
    if (counts->entries > 0 && counts->traced_time == 0)
        page_say(&page, TONE_DOUBTFUL, "warning",
                 "no call took any time, so only counts mean anything; check that the clock runs");
    print_findings(&page, trace, SEVERITY_NOTICE, TONE_DOUBTFUL, "warning");
    print_findings(&page, trace, SEVERITY_DAMAGE, TONE_BAD, "damage");
    print_outcomes(&page, check);
    print_verdict(&page, counts, check);
    output_free(&page.paragraph);
}
