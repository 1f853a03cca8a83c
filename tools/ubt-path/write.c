#include "tools/ubt-path/write.h"

#include "common/base/units.h"
#include "common/stream/arguments.h"
#include "common/stream/steps.h"

/* Each one's meaning is also the argument `uncertain` of its steps. */
static const struct finding_kind DOUBTS[DOUBT_COUNT] = {
    [DOUBT_NO_WAKER] = {"path_without_wakers", SEVERITY_NOTICE,
                        "uncertain steps, for waits whose waker was not seen",
                        "record sched_waking on every CPU, as ubt-record --wall does for root"},
    [DOUBT_NO_WAKING] = {"path_without_waking", SEVERITY_NOTICE,
                         "uncertain steps, since sched_wakeup may run outside the waker",
                         "record sched_waking"},
    [DOUBT_NO_CONTEXT] = {"path_without_flags", SEVERITY_NOTICE,
                          "uncertain steps, for wake-ups that may have been an interrupt's",
                          "record the events' flags, as trace.dat and ftrace's option irq-info do"},
    [DOUBT_NO_UNITS] = {"path_without_units", SEVERITY_NOTICE,
                        "uncertain steps, where systemd is taken to wait for whatever woke it",
                        "save systemctl show --all '*', and add it with ubt-merge --auto"},
    [DOUBT_NO_ORDERING] =
        {"path_without_ordering", SEVERITY_NOTICE,
         "uncertain steps, where After= does not say why a unit started",
         "a device, timer, path or command started it, or systemctl show was saved without --all"},
    [DOUBT_NO_TASK] = {"path_without_task", SEVERITY_NOTICE,
                       "uncertain steps, from an end that belongs to no task",
                       "end the path at an exec, a unit or a line written to trace_marker"},
    [DOUBT_THREAD_POOL] =
        {"path_in_thread_pool", SEVERITY_NOTICE,
         "uncertain steps, for sleeps while another thread of the process ran",
         "a runtime such as Go's may have moved the work between threads; see a CPU profile too"},
};
static const struct finding_kind UNKNOWN_STEPS = {
    "path_unknown", SEVERITY_DAMAGE, "stretches of the path that are [unknown]",
    "events are missing, so other steps may be too short; record every CPU and task, with a larger "
    "buffer"};

/* A call of the output. It goes on into the next step if its site and `identity` are the same. */
struct path_call {
    uint32_t site;
    uint64_t identity;
    uint32_t command_line, interrupt; /* labels, or NONE */
    uint8_t doubt;
    bool has_rivals;
};

struct waiter {
    uint32_t task;
    uint8_t flags;  /* of its STEP_PUSH */
    uint64_t since; /* when it joined the path */
};

struct path_writing {
    const struct path *path;
    const struct tasks *tasks;
    struct trace *trace;
    struct open_calls *calls;
    struct rewriter *rewriter;
    struct writer *writer;
    uint32_t thread;
    uint64_t time;
    struct map sites; /* by label */
    uint32_t state_labels[STATE_COUNT];
    ARRAY(struct waiter) waiters;
    ARRAY(struct path_call) open, wanted;
    struct output rivals, next_rivals; /* of the open step, and of the one to come */
    struct output arguments;
};

static uint32_t site_of_label(struct path_writing *writing, uint32_t label)
{
    uint32_t site = map_get(&writing->sites, label);

    if (site == NONE) {
        site = step_site(writing->writer, trace_label(writing->trace, label));
        map_put(&writing->sites, label, site);
    }
    return site;
}

static struct path_call *want(struct path_writing *writing, uint32_t site, uint64_t identity)
{
    array_push(&writing->wanted, (struct path_call){site, identity, NONE, NONE, DOUBT_NONE, false});
    return array_last(&writing->wanted);
}

static uint32_t label_of_program(struct path_writing *writing, const struct task_program *program)
{
    const struct span name = program_name(program, writing->trace);

    return names_intern(&writing->trace->labels, name.length > 0 ? name : span_of("[unnamed]"));
}

/* Wants the calls that are open on a task, and began by `latest`. Returns when they next change. */
static uint64_t want_open_calls(struct path_writing *writing, uint32_t tid, uint64_t latest)
{
    uint64_t change = UINT64_MAX;

    for (uint32_t index = open_calls_first_track(writing->calls, tid); index != NONE;) {
        struct call_track *track = &writing->calls->tracks.items[index];

        change = min_u64(change, call_track_advance(track, writing->time));
        for (size_t i = 0; i < track->open.count && track->open.items[i].start <= latest; i++) {
            const struct task_call *call = &track->open.items[i];

            want(writing,
                 call->site == NONE ? site_of_label(writing, call->label)
                                    : rewrite_site(writing->rewriter, call->site),
                 call->start);
        }
        index = track->next;
    }
    return change;
}

/* Wants the calls of every task on the stack. Returns when they next change. */
static uint64_t want_tasks(struct path_writing *writing)
{
    uint64_t change = UINT64_MAX;
    uint32_t unit = NONE;

    for (size_t i = 0; i < writing->waiters.count; i++) {
        const struct waiter *waiter = &writing->waiters.items[i];
        const struct task *task = &writing->tasks->list.items[waiter->task];
        const struct task_program *program =
            tasks_program_at(writing->tasks, writing->trace, waiter->task, writing->time);
        const bool is_kernel = task->tid == INIT_TID && task->has_fork && program->file == NONE;
        /* While a child that it will wait for runs, a task makes calls that have no bearing on it.
         */
        const bool works_beside =
            i + 1 < writing->waiters.count && !(waiter[1].flags & STEP_IS_AWAITED);

        if (task->unit != NONE && task->unit != unit && !is_kernel) {
            unit = task->unit;
            want(writing, site_of_label(writing, unit), 0);
        }

        struct path_call *call =
            want(writing, site_of_label(writing, label_of_program(writing, program)), waiter->task);

        call->command_line = program->command_line;
        call->doubt = waiter->flags & STEP_DOUBT;
        change = min_u64(change, want_open_calls(writing, task->tid,
                                                 works_beside ? waiter[1].since : UINT64_MAX));
    }
    return change;
}

static void close_call(struct path_writing *writing)
{
    const struct path_call *call = &writing->open.items[--writing->open.count];
    struct output *list = &writing->arguments;

    output_clear(list);
    if (call->command_line != NONE)
        arguments_add_text(list, ARGUMENT_COMMAND_LINE,
                           trace_label(writing->trace, call->command_line));
    if (call->has_rivals)
        arguments_add_text(list, ARGUMENT_RAN, output_contents(&writing->rivals));
    if (call->interrupt != NONE)
        arguments_add_text(list, ARGUMENT_INTERRUPT, trace_label(writing->trace, call->interrupt));
    if (call->doubt != DOUBT_NONE)
        arguments_add_text(list, ARGUMENT_UNCERTAIN, span_of(DOUBTS[call->doubt].meaning));

    const struct span arguments = output_contents(list);

    step_exit(writing->writer, writing->thread,
              (struct call){.time = writing->time,
                            .site = call->site,
                            .arguments = arguments.length > 0 ? &arguments : NULL});
}

static void count_step(struct path_writing *writing, const struct finding_kind *kind)
{
    findings_add(&writing->writer->findings, kind, 1, "first %s into the path",
                 format_duration(writing->time - writing->path->start).text);
}

/* Makes the wanted calls the open ones. */
static void open_wanted(struct path_writing *writing)
{
    const struct path_call *wanted = writing->wanted.items;
    size_t kept = 0;

    while (kept < writing->open.count && kept < writing->wanted.count &&
           writing->open.items[kept].site == wanted[kept].site &&
           writing->open.items[kept].identity == wanted[kept].identity &&
           writing->open.items[kept].doubt == wanted[kept].doubt)
        kept++;
    while (writing->open.count > kept)
        close_call(writing);
    for (; kept < writing->wanted.count; kept++) {
        step_enter(writing->writer, writing->thread, wanted[kept].site, writing->time);
        array_push(&writing->open, wanted[kept]);
        if (wanted[kept].doubt != DOUBT_NONE)
            count_step(writing, &DOUBTS[wanted[kept].doubt]);
        if (writing->wanted.count == 1)
            count_step(writing, &UNKNOWN_STEPS);
    }
}

/* An unknown step is under no task, since the path may have been in any. */
static void write_step(struct path_writing *writing, const struct spool_entry *step)
{
    while (writing->time < step->time) {
        writing->wanted.count = 0;

        const uint64_t change = step->kind == STATE_UNKNOWN ? UINT64_MAX : want_tasks(writing);

        /* `path` and the state need room too. */
        writing->wanted.count = (size_t)min_u64(writing->wanted.count, DEPTH_MAX - 2);

        struct path_call *state =
            want(writing, site_of_label(writing, writing->state_labels[step->kind]),
                 step->kind <= STATE_RUNNING ? 0 : step->time);

        state->interrupt = step->detail;
        state->doubt = step->flags;
        state->has_rivals = writing->next_rivals.used > 0;
        open_wanted(writing);
        output_clear(&writing->rivals);
        output_span(&writing->rivals, output_contents(&writing->next_rivals));
        writing->time = min_u64(change, step->time);
    }
    output_clear(&writing->next_rivals);
}

static void add_rival(struct path_writing *writing, const struct spool_entry *entry)
{
    const uint32_t label = label_of_program(
        writing, tasks_program_at(writing->tasks, writing->trace, entry->subject, writing->time));

    if (writing->next_rivals.used > 0)
        output_text(&writing->next_rivals, ", ");
    output_span(&writing->next_rivals, trace_label(writing->trace, label));
    output_char(&writing->next_rivals, ' ');
    output_text(&writing->next_rivals, format_duration(pair_key(entry->other, entry->detail)).text);
}

static void write_calls(void *context, struct rewriter *rewriter)
{
    struct path_writing *writing = context;
    const struct path *path = writing->path;
    const uint32_t site = step_main_site(writing->writer, span_of(PATH_CALL));
    struct entry_spool_reader reader = {0};

    writing->rewriter = rewriter;
    writing->thread = writer_thread(writing->writer, NONE, NONE, span_of("path"));
    step_enter(writing->writer, writing->thread, site, path->start);
    for (uint64_t left = path->steps.count; left > 0; left--) {
        const struct spool_entry *entry = spool_at(&reader, &path->steps, left - 1);

        if (entry->kind == STEP_PUSH)
            array_push(&writing->waiters,
                       (struct waiter){entry->subject, entry->flags, writing->time});
        else if (entry->kind == STEP_POP)
            writing->waiters.count--;
        else if (entry->kind == STEP_RAN)
            add_rival(writing, entry);
        else
            write_step(writing, entry);
    }
    while (writing->open.count > 0)
        close_call(writing);
    step_exit(writing->writer, writing->thread,
              (struct call){.time = path->end, .site = site, .bound = path->bound});
    array_free(&reader.entries);
}

void path_write(const struct path *path, const struct history *history, struct open_calls *calls,
                struct held_stream *held, struct writer *writer)
{
    struct path_writing writing = {path,  &history->tasks,  history->trace,
                                   calls, .writer = writer, .time = path->start};

    for (size_t i = 0; i < STATE_COUNT; i++)
        writing.state_labels[i] =
            names_intern(&history->trace->labels, span_of(time_state_name((enum time_state)i)));
    writer_start(writer, path->start);
    held_stream_write(held, path, &history->tasks, writer, write_calls, &writing);
    map_free(&writing.sites);
    array_free(&writing.waiters);
    array_free(&writing.open);
    array_free(&writing.wanted);
    output_free(&writing.rivals);
    output_free(&writing.next_rivals);
    output_free(&writing.arguments);
}
