#include "tools/ubt-path/goal.h"

#include "common/base/diag.h"
#include "common/base/units.h"
#include "common/stream/command_facts.h"

static bool may_be_first(const struct goal_search *search, uint64_t time)
{
    return patterns_given(&search->request->to) &&
           (!search->match.is_found || time < search->match.time);
}

void goal_search_take(struct goal_search *search, const struct trace *trace, struct span name,
                      uint32_t thread, uint64_t time)
{
    if (!may_be_first(search, time))
        return;

    char *text = copy_span(name);

    if (patterns_match(&search->request->to, text))
        search->match = (struct moment_of_thread){true, time, trace_thread(trace, thread)->tid};
    free(text);
}

static bool site_matches(struct goal_search *search, const struct trace *trace, uint32_t site)
{
    array_extend(&search->site_matches, (size_t)site + 1);

    uint8_t *matches = &search->site_matches.items[site];

    if (*matches == 0)
        *matches =
            1 + trace_label_matches(trace, trace_site_label(trace, site), &search->request->to);
    return *matches == 2;
}

void goal_search_take_calls(struct goal_search *search, const struct trace *trace,
                            const struct call_run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        const struct call *call = &run->calls[i];

        if (call->kind != CALL_EXIT || call->repair != REPAIR_NONE)
            continue;
        if (trace->part.sites.items[call->site].is_main && call->bound == BOUND_NONE)
            search->boot_end = (struct moment_of_thread){true, call->time, NONE};
        if (may_be_first(search, call->time) && site_matches(search, trace, call->site))
            search->match =
                (struct moment_of_thread){true, call->time, trace_thread(trace, run->thread)->tid};
    }
}

void goal_search_free(struct goal_search *search)
{
    array_free(&search->site_matches);
}

/* PID 1, if the trace has its fork, as that of a boot does. Otherwise NULL. */
static const struct task *init_of_boot(const struct history *history)
{
    const uint32_t init = map_get(&history->tasks.by_tid, INIT_TID);

    return init != NONE && history->tasks.list.items[init].has_fork
               ? &history->tasks.list.items[init]
               : NULL;
}

static struct goal goal_at(const struct history *history, uint64_t time, uint32_t task,
                           uint32_t unit)
{
    const struct task *init = init_of_boot(history);
    const uint64_t start = init ? init->fork_time : history->first_time;

    if (time < start || time > history->time)
        fail("the path's end, at %s, is outside the scheduler's events, which run from %s to %s; "
             "record for longer, or choose another end with --to",
             format_duration(time).text, format_duration(start).text,
             format_duration(history->time).text);
    return (struct goal){start, time, task, unit, .has_start = init != NULL};
}

static struct goal goal_of_moment(const struct history *history, struct moment_of_thread moment)
{
    return goal_at(history, moment.time, tasks_find_at(&history->tasks, moment.tid, moment.time),
                   NONE);
}

static struct goal goal_of_process(const struct history *history,
                                   const struct task_program *program)
{
    const struct task *task = &history->tasks.list.items[program->task];
    const uint32_t last = tasks_last_to_exit(&history->tasks, task->leader);
    const bool has_exec = program->file != NONE;

    return (struct goal){
        .start = has_exec ? program->start : max_u64(task->fork_time, history->first_time),
        .end = last == NONE ? history->time : history->tasks.list.items[last].exit_time,
        .task = last == NONE ? program->task : last,
        .unit = NONE,
        .has_start = has_exec || task->has_fork,
        .is_open = last == NONE};
}

/* A pattern may match the file's whole path, or its last part. */
static bool file_matches(const struct history *history, const struct task_program *program,
                         struct patterns *patterns)
{
    if (program->file == NONE)
        return false;

    const struct span file = trace_label(history->trace, program->file);

    return file.length > 0 && (patterns_match(patterns, file.data) ||
                               patterns_match(patterns, span_basename(file).data));
}

static const struct task_program *first_exec(const struct history *history,
                                             struct patterns *patterns)
{
    for (size_t i = 0; i < history->tasks.programs.count; i++)
        if (file_matches(history, &history->tasks.programs.items[i], patterns))
            return &history->tasks.programs.items[i];
    return NULL;
}

static struct goal choose_process(const struct history *history, struct patterns *patterns)
{
    const struct task_program *program = first_exec(history, patterns);

    /* It may have been running already, or have named itself. */
    for (size_t i = 0; !program && i < history->tasks.programs.count; i++) {
        const struct task_program *next = &history->tasks.programs.items[i];

        if (next->comm != NONE &&
            patterns_match(patterns, trace_label(history->trace, next->comm).data))
            program = next;
    }
    if (!program)
        fail("--process: no program or task in the trace matches; ubt-sched lists the tasks");
    return goal_of_process(history, program);
}

static struct goal choose_moment(struct goal_search *search, const struct history *history,
                                 const struct units *units)
{
    struct patterns *patterns = &search->request->to;
    const struct task_program *program = first_exec(history, patterns);
    uint64_t time = program ? program->start : UINT64_MAX;
    uint32_t unit = NONE;

    for (uint32_t i = 0; i < units->list.count; i++) {
        const struct unit *next = &units->list.items[i];

        if (next->bound == BOUND_NONE && next->ready < time &&
            patterns_match(patterns, next->name.data)) {
            unit = i;
            time = next->ready;
        }
    }
    if (search->match.is_found && search->match.time < time)
        return goal_of_moment(history, search->match);
    if (unit != NONE)
        return goal_at(history, time, NONE, unit);
    if (!program)
        fail("--to: no exec, milestone, unit or finished call matches; record until it happens, "
             "with sched_process_exec; ubt-dump shows what there is");
    return goal_at(history, time, program->task, NONE);
}

static const struct task_program *last_exec(const struct history *history)
{
    for (size_t i = history->tasks.programs.count; i-- > 0;)
        if (history->tasks.programs.items[i].file != NONE)
            return &history->tasks.programs.items[i];
    return NULL;
}

/* The unit that ended the boot, or NONE if their ordering is not known. */
static uint32_t last_unit(const struct units *units, uint64_t end)
{
    const struct unit *list = units->list.items;
    uint32_t last = NONE;

    for (uint32_t i = 0; units->has_ordering && i < units->list.count; i++)
        if (unit_holds_up_boot(&list[i], end) && (last == NONE || list[i].ready > list[last].ready))
            last = i;
    return last;
}

static struct goal choose_end_of_boot(const struct goal_search *search,
                                      const struct history *history, const struct units *units)
{
    static const char *const TARGETS[] = {"graphical.target", "multi-user.target"};
    const struct task_program *program = last_exec(history);

    if (search->boot_end.is_found && search->boot_end.time <= history->time)
        return goal_at(history, search->boot_end.time, NONE,
                       last_unit(units, search->boot_end.time));
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        const uint32_t index = units_find(units, span_of(TARGETS[i]));
        const struct unit *unit = index == NONE ? NULL : &units->list.items[index];

        if (unit && unit->bound == BOUND_NONE && unit->ready <= history->time)
            return goal_at(history, unit->ready, NONE, index);
    }
    if (!program)
        return goal_at(history, history->time, NONE, NONE);
    diag_warn("the trace does not show the boot's end, so the path ends at the last exec, of "
              "%.*s; choose the end with --to",
              SPAN_ARGS(trace_label(history->trace, program->file)));
    return goal_at(history, program->start, program->task, NONE);
}

/* The first exec of the command that the recorder started, or else of any. */
static struct goal choose_command(const struct history *history)
{
    const uint32_t pid = trace_pid_fact(history->trace, FACT_COMMAND_PID);
    const bool is_known = pid != NONE;

    for (size_t i = 0; i < history->tasks.programs.count; i++) {
        const struct task_program *program = &history->tasks.programs.items[i];

        if (program->file == NONE ||
            (is_known && history->tasks.list.items[program->task].tid != pid))
            continue;
        if (!is_known)
            diag_warn("the trace names no command, so the path is that of the first program that "
                      "starts, %.*s; choose one with --process, or an end with --to",
                      SPAN_ARGS(trace_label(history->trace, program->file)));
        return goal_of_process(history, program);
    }
    fail("the trace has neither a boot nor the exec of a command; record sched_process_exec, or "
         "name a task with --process");
}

struct goal goal_choose(struct goal_search *search, const struct history *history,
                        const struct units *units)
{
    if (patterns_given(&search->request->process))
        return choose_process(history, &search->request->process);
    if (patterns_given(&search->request->to))
        return choose_moment(search, history, units);
    return init_of_boot(history) || units->list.count > 0
               ? choose_end_of_boot(search, history, units)
               : choose_command(history);
}
