#include "tools/ubt-path/chain.h"

#include "common/base/diag.h"
#include "common/base/units.h"
#include "common/stream/arguments.h"
#include "common/stream/bounds.h"
#include "common/stream/step_names.h"
#include "common/stream/steps.h"
#include "tools/ubt-path/slack.h"

#define SAVE_UNITS "(systemctl show; systemctl show --all '*') > units.txt"

static const struct finding_kind ORDERING_CYCLE = {
    "ordering_cycle", SEVERITY_NOTICE, "goals with a cycle in the ordering before them",
    "the chain follows the order in which the units did start, which may change from boot to boot; "
    "remove one After= or Before=, as 'systemd-analyze verify' shows"};
static const struct finding_kind ESTIMATED_PATH = {
    "estimated_path", SEVERITY_NOTICE, "paths that are an estimate, from the units' ordering alone",
    "it sees neither shared CPUs nor waits inside a unit; make the cut, and compare real boots"};

struct chain_writing {
    const struct chain *chain;
    struct writer *writer;
    struct unit_timing *timings;
    uint32_t thread;
    uint64_t time;          /* how far the path is written */
    enum bound_cause bound; /* of the path */
    struct output arguments;
};

/* `userspace` is left to the units. */
static void take_boot_exit(struct chain *chain, struct span name, const struct call *exit)
{
    const struct chain_phase phase = {name, exit->time - exit->duration, exit->time, exit->bound,
                                      exit->failed};

    if (exit->level == 0) {
        chain->boot = phase;
        chain->has_boot = true;
        chain->boot_thread = 0;
    } else if (exit->level == 1 ? !span_is(name, USERSPACE_PHASE) : span_is(name, "initrd")) {
        array_push(&chain->phases, phase);
    }
}

bool chain_take_calls(struct chain *chain, const struct trace *trace, const struct call_run *run)
{
    if (units_take_calls(&chain->units, trace, run))
        return true;
    for (const struct call *call = run->calls; call < run->calls + run->count && !chain->has_boot;
         call++) {
        if (call->kind == CALL_ENTER && call->level == 0 && chain->boot_thread == 0 &&
            trace->part.sites.items[call->site].is_main)
            chain->boot_thread = run->thread + 1;
        else if (call->kind == CALL_EXIT && call->level <= 2 &&
                 chain->boot_thread == run->thread + 1)
            take_boot_exit(chain, trace_label(trace, trace_site_label(trace, call->site)), call);
    }
    return false;
}

/* Adds a unit without a name, which is after all that the boot waited for. */
static uint32_t add_end_of_boot(struct chain *chain)
{
    struct units *units = &chain->units;
    uint32_t *after = pool_allocate(&units->pool, units->list.count * sizeof *after);
    struct unit end = {
        .name = span_of(""), .start = chain->boot.end, .ready = chain->boot.end, .after = after};

    for (uint32_t i = 0; i < units->list.count; i++)
        if (unit_holds_up_boot(&units->list.items[i], chain->boot.end))
            after[end.after_count++] = i;
    if (!chain->has_boot || end.after_count == 0)
        fail("the units do not show the end of the boot; name a unit with --to, or save them "
             "all: " SAVE_UNITS);
    array_push(&units->list, end);
    return (uint32_t)units->list.count - 1;
}

static uint32_t find_goal(struct chain *chain, struct path_request *request)
{
    const struct unit *list = chain->units.list.items;
    uint32_t goal = NONE;

    if (!chain->units.has_ordering)
        fail("a chain of units needs their ordering, which only systemctl has; read the output "
             "of: " SAVE_UNITS);
    if (patterns_given(&request->process))
        fail("--process needs a trace of the scheduler, and cannot go with --without; to end a "
             "chain of units, name a unit with --to");
    if (!patterns_given(&request->to))
        return add_end_of_boot(chain);
    for (uint32_t i = 0; i < chain->units.list.count; i++)
        if (patterns_match(&request->to, list[i].name.data) &&
            (goal == NONE || list[i].ready < list[goal].ready))
            goal = i;
    if (goal == NONE)
        fail("--to matches no unit that has started, and a chain of units can end at nothing else; "
             "ubt-report lists the units, and one that has ended is saved only with: " SAVE_UNITS);
    return goal;
}

static void write_until(struct chain_writing *writing, struct span name, struct call exit)
{
    step_write(writing->writer, writing->thread, name, writing->time, exit);
    writing->time = exit.time;
    if (bound_affects_callers(exit.bound))
        writing->bound = bound_combine(writing->bound, exit.bound);
}

static void fill_until(struct chain_writing *writing, const char *name, uint64_t time)
{
    if (writing->time < time)
        write_until(writing, span_of(name), (struct call){.time = time});
}

static uint64_t first_start(const struct units *units)
{
    uint64_t first = UINT64_MAX;

    for (size_t i = 0; i < units->list.count; i++)
        first = min_u64(first, units->list.items[i].start);
    return first;
}

/* What comes before the first unit of the chain, which starts at `end`. */
static void write_phases(struct chain_writing *writing, uint64_t end)
{
    const struct chain *chain = writing->chain;

    for (size_t i = 0; i < chain->phases.count && chain->phases.items[i].end <= end; i++) {
        const struct chain_phase *phase = &chain->phases.items[i];

        if (phase->start < writing->time)
            continue;
        fill_until(writing, time_state_name(STATE_UNKNOWN), phase->start);
        write_until(writing, phase->name, (struct call){.time = phase->end, .bound = phase->bound});
    }
    fill_until(writing, "before the first unit", min_u64(first_start(&chain->units), end));
}

/* `arguments` is set to what the result points to. */
static struct call unit_exit(struct chain_writing *writing, uint32_t index, struct span *arguments)
{
    const struct unit *unit = &writing->chain->units.list.items[index];

    output_clear(&writing->arguments);
    arguments_add_signed(&writing->arguments, UNIT_SLACK, (int64_t)writing->timings[index].slack);
    *arguments = output_contents(&writing->arguments);
    return (struct call){.time = writing->timings[index].ready,
                         .bound = unit->bound,
                         .failed = unit->failed,
                         .arguments = arguments};
}

/* Each unit that is written gets unlimited slack, which leaves the others to write_beside(). */
static void write_chain(struct chain_writing *writing, uint32_t goal)
{
    ARRAY(uint32_t) links = {0};
    struct span arguments;

    for (uint32_t index = goal; index != NONE; index = writing->timings[index].cause)
        array_push(&links, index);
    write_phases(writing, writing->timings[*array_last(&links)].start);
    while (links.count > 0) {
        const uint32_t index = links.items[--links.count];
        const struct span name = writing->chain->units.list.items[index].name;

        fill_until(writing, time_state_name(STATE_UNKNOWN), writing->timings[index].start);
        if (name.length > 0)
            write_until(writing, name, unit_exit(writing, index, &arguments));
        writing->timings[index].slack = SLACK_UNLIMITED;
    }
    array_free(&links);
}

static void write_beside(struct chain_writing *writing)
{
    const struct units *units = &writing->chain->units;
    struct heap starts = {0};
    struct step_threads threads = {0};
    struct span arguments;

    for (uint32_t i = 0; i < units->list.count; i++)
        if (writing->timings[i].slack != SLACK_UNLIMITED)
            heap_push(&starts, writing->timings[i].start, i);
    for (; !heap_is_empty(&starts); heap_pop(&starts)) {
        const uint32_t index = (uint32_t)heap_top(&starts).value;
        const struct unit_timing *timing = &writing->timings[index];
        const uint32_t thread = step_free_thread(writing->writer, &threads, NONE, UNITS_THREAD,
                                                 timing->start, timing->ready);

        step_write(writing->writer, thread, units->list.items[index].name, timing->start,
                   unit_exit(writing, index, &arguments));
    }
    heap_free(&starts);
    step_threads_free(&threads);
}

static void add_findings(const struct chain_writing *writing, uint32_t goal, bool is_estimate)
{
    const struct units *units = &writing->chain->units;
    const struct unit *list = units->list.items;
    const uint64_t ready = writing->timings[goal].ready;
    uint32_t cycle[2];

    if (find_ordering_cycle(units, goal, cycle))
        findings_add(&writing->writer->findings, &ORDERING_CYCLE, 1,
                     "%.*s is both after and before %.*s", SPAN_ARGS(list[cycle[0]].name),
                     SPAN_ARGS(list[cycle[1]].name));
    if (is_estimate)
        findings_add(&writing->writer->findings, &ESTIMATED_PATH, 1, "a gain of %s, from %s to %s",
                     format_duration(list[goal].ready - ready).text,
                     format_duration(list[goal].ready - writing->time).text,
                     format_duration(ready - writing->time).text);
}

void chain_write(struct chain *chain, struct path_request *request, struct writer *writer)
{
    units_link(&chain->units);

    const uint32_t goal = find_goal(chain, request);
    const struct unit *last = &chain->units.list.items[goal];
    const bool ends_with_boot = !patterns_given(&request->to);
    struct chain_writing writing = {
        .chain = chain,
        .writer = writer,
        .timings = time_units(&chain->units, goal, &request->without),
        .thread = writer_thread(writer, NONE, NONE, span_of("path")),
        .time = min_u64(first_start(&chain->units), chain->has_boot ? chain->boot.start : TIME_MAX),
        .bound = ends_with_boot ? chain->boot.bound : last->bound};
    const uint32_t site = step_main_site(writer, span_of(PATH_CALL));

    add_findings(&writing, goal, patterns_given(&request->without));
    writer_start(writer, writing.time);
    step_enter(writer, writing.thread, site, writing.time);
    write_chain(&writing, goal);
    step_exit(writer, writing.thread,
              (struct call){.time = writing.time,
                            .site = site,
                            .bound = (uint8_t)writing.bound,
                            .failed = ends_with_boot ? chain->boot.failed : last->failed});
    write_beside(&writing);
    free(writing.timings);
    output_free(&writing.arguments);
}

void chain_free(struct chain *chain)
{
    units_free(&chain->units);
    array_free(&chain->phases);
    *chain = (struct chain){0};
}
