/* ubt-sched: who waited for a CPU, and how long. */
#include "common/tool/profile_options.h"
#include "formats/folded/write/write.h"
#include "tools/ubt-sched/sched.h"

enum {
    OPTION_SORT = OPTION_LONG_ONLY,
    OPTION_UNIT,
    OPTION_CPU,
};

typedef void view_function(struct sched *sched);

static const char *const VIEW_NAMES[] = {"tasks", "cpus",   "worst",  "histogram",
                                         "dsq",   "layers", "offcpu", NULL};
static view_function *const VIEWS[] = {show_tasks,  show_cpus,   show_worst,  show_histogram,
                                       show_queues, show_layers, show_off_cpu};
static const char *const SORT_KEYS[] = {"wait",       "max", "p99",      "median",
                                        "waits",      "run", "switches", "preemptions",
                                        "migrations", "tid", "name",     NULL};

static const struct option_spec OPTIONS[] = {
    {'f', "format", "VIEW", "tasks (default), cpus, worst, histogram, dsq, layers or offcpu"},
    {OPTION_SORT, "sort", "KEY",
     "tasks: wait, max, p99, median, waits, run, switches, preemptions, migrations, tid or name"},
    {OPTION_CPU, "cpu", "LIST", "analyse every CPU, but report only on these, such as 0,2-3"},
    TABLE_OPTIONS,
    {OPTION_UNIT, "unit", "UNIT", "offcpu: us (default) or ns"},
    {OPTION_NO_THREAD, "no-thread", NULL, "offcpu: leave out the thread's name as the root"},
    {OPTION_WITH_PID, "pid", NULL, "offcpu: add the pid to the thread's name"},
    {OPTION_WITH_TID, "tid", NULL, "offcpu: add the pid and the tid"},
    {OPTION_MARK_KERNEL, "kernel", NULL, "offcpu: mark kernel frames with _[k]"},
    {0},
};

/* A view that does not exist may be offcpu, misspelt. */
static bool may_fold(const struct command_line *line)
{
    const char *view = VIEW_NAMES[0];

    for (size_t i = 0; i < line->options.count; i++)
        if (line->options.items[i].spec->key == 'f')
            view = line->options.items[i].value;
    for (size_t i = 0; VIEW_NAMES[i]; i++)
        if (strcmp(view, VIEW_NAMES[i]) == 0)
            return VIEWS[i] == show_off_cpu;
    return true;
}

static const struct tool_spec SPEC = {
    .name = "ubt-sched",
    .summary = "Show who ran, who waited for a CPU, and for how long.",
    .example = "ubt-read perf.data | ubt-sched -f worst",
    .options = OPTIONS,
    .failure_text = FOLDED_FAILURE_LINE "\n",
    .has_next_stage = may_fold,
};

static view_function *take_options(struct sched *sched)
{
    view_function *show = show_tasks;
    const char *for_stacks = NULL;
    const char *for_tables = NULL;
    bool sorted = false;

    for (const struct given_option *option; (option = tool_next_option(sched->tool));) {
        if (option->spec->key == 'f') {
            show = VIEWS[option_choice(option, VIEW_NAMES)];
        } else if (option->spec->key == OPTION_SORT) {
            sched->sort = (enum task_sort_key)option_choice(option, SORT_KEYS);
            sorted = true;
        } else if (option->spec->key == OPTION_CPU) {
            option_ids(option, &sched->cpus);
        } else if (table_take_option(&sched->table, option)) {
            for_tables = option->spec->name;
        } else {
            if (!profile_take_option(&sched->profile.options, option))
                sched->unit = option_time_unit(option);
            for_stacks = option->spec->name;
        }
    }
    if (sorted && show != show_tasks)
        tool_refuse_usage("--sort is only for -f tasks");
    if (for_stacks && show != show_off_cpu)
        tool_refuse_usage("--%s is only for -f offcpu", for_stacks);
    if (for_tables && show == show_off_cpu)
        tool_refuse_usage("-f offcpu prints folded stacks, not a table; leave out --%s",
                          for_tables);
    if (sched->table.rows > 0 && show == show_histogram)
        tool_refuse_usage("a histogram is printed whole; leave out -n");
    return show;
}

int main(int argc, char *argv[])
{
    struct sched sched = {.tool = tool_start(&SPEC, argc, argv), .unit = 1000};
    view_function *const show = take_options(&sched);

    show(&sched);
    array_free(&sched.cpus.list);
    profile_free(&sched.profile);
    return tool_finish(sched.tool, STATUS_DONE);
}
