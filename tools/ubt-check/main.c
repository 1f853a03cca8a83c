/* ubt-check: can this trace be trusted, and is it within its limits? */
#include <sys/stat.h>
#include <unistd.h>

#include "common/tool/gate.h"
#include "tools/ubt-check/report.h"

enum {
    OPTION_MAX = OPTION_LONG_ONLY,
    OPTION_RUNS,
    OPTION_TSV,
};

static const struct option_spec OPTIONS[] = {
    {OPTION_MAX, "max", "[RE=]DUR", "limit the traced time, or each matching function's total"},
    {OPTION_RUNS, "runs", NULL, "each part is a run: limit the median, not the sum"},
    ALLOW_UNKNOWN_OPTION,
    {OPTION_TSV, "tsv", NULL, "print key<TAB>value lines"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-check",
    .summary = "Say whether a trace can be trusted. Status 1: damaged, failed or over a limit; 2: "
               "unknown.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-check --max initr_dm=50ms",
    .options = OPTIONS,
};

static bool is_standard_error(const struct output *out)
{
    struct stat report;
    struct stat messages;

    return fstat(out->fd, &report) == 0 && fstat(STDERR_FILENO, &messages) == 0 &&
           report.st_dev == messages.st_dev && report.st_ino == messages.st_ino;
}

static const char *first_unknown(const struct limit_check *check)
{
    for (size_t i = 0; i < check->outcomes.count; i++)
        if (check->outcomes.items[i].kind == OUTCOME_UNKNOWN)
            return check->outcomes.items[i].sentence;
    return NULL;
}

static void warn_of_outcomes(const struct limit_check *check, const struct trace_counts *counts)
{
    for (enum outcome_kind kind = OUTCOME_UNKNOWN; kind <= OUTCOME_OVER; kind++)
        for (size_t i = 0; i < check->outcomes.count; i++)
            if (check->outcomes.items[i].kind == kind)
                diag_warn("%s", check->outcomes.items[i].sentence);
    if (counts->failed && check->failed == 0)
        diag_warn("the trace shows that its main call failed");
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct trace_counts counts = {.profile.options.no_thread_root = true};
    struct limit_check check = {0};
    bool as_tsv = false;

    for (const struct given_option *option; (option = tool_next_option(tool));) {
        if (option->spec->key == OPTION_MAX)
            limit_check_add(&check, option);
        else if (option->spec->key == OPTION_RUNS)
            counts.has_runs = true;
        else if (option->spec->key == OPTION_ALLOW_UNKNOWN)
            check.allows_unknown = true;
        else
            as_tsv = true;
    }
    tool_read(tool, &counts.profile.trace, &COUNTS_HANDLERS, &counts);
    tool_suggest_symbolize(&counts.profile.trace);
    counts_finish(&counts);
    limit_check_run(&check, &counts);

    const enum status status = check_status(&counts, &check);

    if (status != STATUS_NO && check.unknown > 0)
        diag_flaw(first_unknown(&check));
    diag_enforce_strict();
    if (status != STATUS_TROUBLE && (as_tsv || !is_standard_error(tool->out)))
        warn_of_outcomes(&check, &counts);
    if (as_tsv)
        report_as_tsv(tool->out, &counts, &check);
    else
        report_for_people(tool->out, &counts, &check, tool_wants_colour(tool));
    output_flush(tool->out);
    if (status == STATUS_TROUBLE)
        gate_report_unknown(first_unknown(&check));
    limit_check_free(&check);
    counts_free(&counts);
    return tool_finish(tool, status);
}
