/* ubt-report: where the time went. */
#include "common/base/percent.h"
#include "common/base/units.h"
#include "common/tool/profile_options.h"
#include "tools/ubt-report/report.h"

enum {
    OPTION_SORT = OPTION_LONG_ONLY,
    OPTION_MIN_SHARE,
    OPTION_HISTOGRAM,
    OPTION_BY,
};

enum view_kind {
    VIEW_FLAT,
    VIEW_TREE,
    VIEW_CALLERS,
    VIEW_LINES,
    VIEW_SOURCE,
    VIEW_HISTOGRAM,
    VIEW_THREADS,
};

enum subject {
    BY_FUNCTION,
    BY_FILE,
    BY_THREAD,
};

static const char *const FORMATS[] = {"flat", "tree", "callers", "lines", "source", NULL};
static const char *const SUBJECTS[] = {"function", "file", "thread", NULL};
static const char *const SORT_KEYS[] = {"self",   "total", "calls", "name",   "mean", "min",
                                        "median", "p99",   "max",   "listed", NULL};

static const struct option_spec OPTIONS[] = {
    {'f', "format", "VIEW", "flat (default), tree, callers RE, lines, or source RE"},
    {OPTION_BY, "by", "KEY", "a row for each function (default), file or thread"},
    {OPTION_HISTOGRAM, "histogram", "RE", "show the spread of the matching functions' durations"},
    {OPTION_SORT, "sort", "KEY",
     "self (default; in a tree, total), calls, name, mean, min, median, p99, max, listed"},
    {OPTION_MIN_SHARE, "min-share", "PERCENT", "in a tree, fold away smaller branches (default 1)"},
    {'D', "depth", "N", "in a tree, show only N levels; 2 gives the direct callers"},
    TABLE_OPTIONS,
    PROFILE_OPTIONS,
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-report",
    .operands = "[-f callers|source RE] [FILE...]",
    .summary = "Show where the time went: by function or line, as a call tree, or by a function's "
               "callers.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-report -f callers udelay",
    .options = OPTIONS,
};

static uint64_t option_share(const struct given_option *option)
{
    const struct span text = span_of(option->value);
    uint64_t share;

    /* The percent sign is optional. */
    if ((!parse_percentage(text, PPM_IN_PERCENT, &share) &&
         !parse_scaled(text, PPM_IN_PERCENT, &share)) ||
        share > MILLION)
        option_refuse(option, "a percentage, such as 0.5");
    return share;
}

static void check_view(const struct report *report, enum view_kind view, enum subject subject)
{
    const bool is_tree = view == VIEW_TREE || view == VIEW_CALLERS;

    if (patterns_given(&report->pattern) && (view != VIEW_FLAT || report->profile.options.event))
        tool_refuse_usage("--histogram is a view of its own, of calls; leave out -f and --event");
    if (subject != BY_FUNCTION && (view != VIEW_FLAT || patterns_given(&report->pattern)))
        tool_refuse_usage("--by is for the flat view; leave out -f and --histogram");
    if ((is_tree || subject == BY_THREAD) && report->sort >= SORT_MEAN)
        tool_refuse_usage("a %s is sorted by self, total, calls or name",
                          is_tree ? "tree" : "table of threads");
    if (!is_tree && report->depth > 0)
        tool_refuse_usage("-D is for -f tree and -f callers; to cut the calls, use ubt-filter -D");
}

static enum view_kind take_options(struct report *report)
{
    struct profile_options *events = &report->profile.options;
    enum view_kind view = VIEW_FLAT;
    enum subject subject = BY_FUNCTION;
    bool sorted = false;
    bool has_share = false;

    for (const struct given_option *option; (option = tool_next_option(report->tool));) {
        const int key = option->spec->key;

        if (key == 'f')
            view = (enum view_kind)option_choice(option, FORMATS);
        else if (key == OPTION_BY)
            subject = (enum subject)option_choice(option, SUBJECTS);
        else if (key == OPTION_HISTOGRAM)
            patterns_add(&report->pattern, option->value, PATTERN_EXTENDED, "--histogram");
        else if (key == OPTION_SORT)
            report->sort = (enum sort_key)option_choice(option, SORT_KEYS);
        else if (key == 'D')
            report->depth = (uint32_t)option_number(option, 1, NONE);
        else if (key == OPTION_MIN_SHARE)
            report->min_share = option_share(option);
        else if (!table_take_option(&report->table, option))
            profile_take_option(events, option);
        sorted |= key == OPTION_SORT;
        has_share |= key == OPTION_MIN_SHARE;
    }
    check_view(report, view, subject);

    const bool is_tree = view == VIEW_TREE || view == VIEW_CALLERS;

    if (view == VIEW_SOURCE && sorted)
        tool_refuse_usage("source is in the order of its lines; -f lines can be sorted");
    if (is_tree && !sorted)
        report->sort = SORT_TOTAL;
    if (!has_share && report->table.style == TABLE_TEXT)
        report->min_share = PPM_IN_PERCENT;
    /* A thread is not a function. */
    events->no_thread_root |= !is_tree && !events->with_pid && !events->with_tid;
    events->by_line = view == VIEW_LINES || view == VIEW_SOURCE;
    events->by_caller = view == VIEW_SOURCE;
    events->by_file = subject == BY_FILE;
    events->by_thread = subject == BY_THREAD;
    if (subject == BY_THREAD)
        return VIEW_THREADS;
    return patterns_given(&report->pattern) ? VIEW_HISTOGRAM : view;
}

static void take_pattern(struct report *report, const char *view)
{
    const char *expression = tool_take_operand(report->tool);

    if (!expression || tool_path_is_stream(expression))
        tool_refuse_usage("-f %s needs a pattern before any file: ubt-report -f %s udelay boot.ubt",
                          view, view);
    patterns_add(&report->pattern, expression, PATTERN_EXTENDED, view);
}

static void flat_take_calls(void *context, struct call_run *run)
{
    call_durations_add(((struct report *)context)->durations, run);
}

static void flat_take_call_bytes(void *context, struct call_bytes *bytes)
{
    call_durations_add_bytes(((struct report *)context)->durations, bytes);
}

static void histograms_take_calls(void *context, struct call_run *run)
{
    histogram_view_add(((struct report *)context)->histograms, run);
}

static void report_free(struct report *report)
{
    call_durations_free(report->durations);
    histogram_view_free(report->histograms);
    patterns_free(&report->pattern);
    pool_free(&report->keys);
    profile_free(&report->profile);
}

int main(int argc, char *argv[])
{
    static const struct {
        void (*take_calls)(void *context, struct call_run *run);
        void (*take_call_bytes)(void *context, struct call_bytes *bytes);
        void (*print)(struct report *report);
    } views[] = {
        [VIEW_FLAT] = {flat_take_calls, flat_take_call_bytes, print_flat},
        [VIEW_TREE] = {profile_calls, profile_call_bytes, print_tree},
        [VIEW_CALLERS] = {profile_calls, profile_call_bytes, print_callers},
        [VIEW_LINES] = {flat_take_calls, flat_take_call_bytes, print_flat},
        [VIEW_SOURCE] = {profile_calls, profile_call_bytes, print_source},
        [VIEW_THREADS] = {profile_calls, profile_call_bytes, print_flat},
        [VIEW_HISTOGRAM] = {histograms_take_calls, NULL, print_histograms},
    };
    struct report report = {.tool = tool_start(&SPEC, argc, argv)};
    struct stream_handlers handlers = PROFILE_HANDLERS;
    const enum view_kind view = take_options(&report);

    if (view == VIEW_CALLERS || view == VIEW_SOURCE)
        take_pattern(&report, FORMATS[view]);
    report.durations = call_durations_new(&report.profile);
    report.histograms = histogram_view_new(&report.profile, &report.pattern);
    handlers.calls = views[view].take_calls;
    handlers.call_bytes = views[view].take_call_bytes;
    tool_read(report.tool, &report.profile.trace, &handlers, &report);
    if (!profile_finds_named_calls(&report.profile, CHOOSE_ANY))
        tool_suggest_symbolize(&report.profile.trace);
    report.measure =
        profile_choose(&report.profile, view == VIEW_HISTOGRAM ? CHOOSE_CALLS : CHOOSE_ANY);
    if (report.sort == SORT_CALLS)
        measure_require_counts(report.measure);
    views[view].print(&report);
    if (measure_has_data(report.measure))
        patterns_warn_unmatched(&report.pattern, "function");
    report_free(&report);
    return tool_finish(report.tool, STATUS_DONE);
}
