#include "formats/systemd/read.h"

#include "common/base/diag.h"
#include "common/schedule/units.h"
#include "common/stream/arguments.h"
#include "common/stream/step_names.h"
#include "common/stream/steps.h"
#include "formats/systemd/show.h"

struct show_writing {
    struct show show;
    struct writer *writer;
    uint64_t firmware, zero; /* the stream's time is systemd's plus the first, minus the second */
    uint64_t latest;         /* of all stamps */
    uint32_t boot_thread;
    struct step_threads threads;
    struct output after, arguments;
    ARRAY(uint32_t) pending; /* skipped units whose ordering is still to be added */
    uint32_t *listed_for;    /* by unit: one more than the last unit to inherit it */
};

static uint64_t stream_time(const struct show_writing *writing, uint64_t stamp)
{
    return max_u64(stamp, writing->zero) - writing->zero + writing->firmware;
}

/* 0 if the unit has not started. */
static uint64_t unit_start(const struct show_block *unit)
{
    const uint64_t start = unit->numbers[SHOW_INACTIVE_EXIT];

    return start != 0 ? start : unit->numbers[SHOW_ACTIVE_ENTER];
}

static bool list_has(struct span list, const char *name)
{
    while (list.length > 0)
        if (span_is(span_take_word(&list), name))
            return true;
    return false;
}

/* A time at which the boot had not ended. Other units may start at any time after it has. */
static uint64_t last_boot_target(const struct show *show)
{
    static const char *const targets[] = {"-.slice", "sysinit.target", "basic.target",
                                          "multi-user.target", "graphical.target"};
    uint64_t last = show->manager.numbers[SHOW_USERSPACE];

    for (size_t i = 0; i < show->units.count; i++) {
        const struct show_block *unit = &show->units.items[i];

        if (list_has(unit->names, "default.target") && unit->numbers[SHOW_ACTIVE_ENTER] != 0)
            return max_u64(unit->numbers[SHOW_ACTIVE_ENTER], show->manager.numbers[SHOW_USERSPACE]);
        for (size_t j = 0; j < COUNT_OF(targets); j++)
            if (span_is(unit->id, targets[j]))
                last = max_u64(last, unit->numbers[SHOW_ACTIVE_ENTER]);
    }
    return last;
}

static void write_phase(const struct show_writing *writing, const char *name, uint64_t start,
                        uint64_t end)
{
    if (start < end)
        step_write(writing->writer, writing->boot_thread, span_of(name), start,
                   (struct call){.time = end});
}

/* `exit` is that of the boot. */
static void write_phases(const struct show_writing *writing, struct call exit)
{
    const uint64_t *stamps = writing->show.manager.numbers;
    const uint64_t loader = writing->firmware - min_u64(stamps[SHOW_LOADER], writing->firmware);
    const uint64_t root = stream_time(writing, stamps[SHOW_USERSPACE]);
    const uint64_t init =
        stamps[SHOW_INITRD] != 0 ? min_u64(stream_time(writing, stamps[SHOW_INITRD]), root) : root;

    write_phase(writing, "firmware", 0, loader);
    write_phase(writing, "loader", loader, writing->firmware);
    if (stamps[SHOW_USERSPACE] == 0)
        return;
    write_phase(writing, KERNEL_PHASE, writing->firmware, init);
    exit.site = step_site(writing->writer, span_of(USERSPACE_PHASE));
    step_enter(writing->writer, writing->boot_thread, exit.site, init);
    write_phase(writing, "initrd", init, root);
    step_exit(writing->writer, writing->boot_thread, exit);
}

static void write_boot(struct show_writing *writing)
{
    struct writer *writer = writing->writer;
    const uint64_t *stamps = writing->show.manager.numbers;
    const bool has_end = stamps[SHOW_FINISH] != 0 && stamps[SHOW_FINISH] >= stamps[SHOW_USERSPACE];
    const struct call exit = {
        .time =
            stream_time(writing, has_end ? stamps[SHOW_FINISH] : last_boot_target(&writing->show)),
        .site = step_main_site(writer, span_of(BOOT_CALL)),
        .bound = has_end ? BOUND_NONE : BOUND_NO_FINISH};

    writing->boot_thread = writer_thread(writer, NONE, NONE, span_of("boot"));
    step_enter(writer, writing->boot_thread, exit.site, 0);
    write_phases(writing, exit);
    step_exit(writer, writing->boot_thread, exit);
}

/*
 * A unit whose condition failed never started, but its job waited for its After= units, and others
 * waited for that job. So those units are added to the list of each unit that comes after it.
 */
static struct span list_after(struct show_writing *writing, uint32_t index)
{
    const struct show *show = &writing->show;

    output_clear(&writing->after);
    output_span(&writing->after, show->units.items[index].after);
    writing->listed_for[index] = index + 1;
    array_push(&writing->pending, index);
    for (size_t next = 0; next < writing->pending.count; next++) {
        for (struct span list = show->units.items[writing->pending.items[next]].after;
             list.length > 0;) {
            const struct span name = span_take_word(&list);
            const uint32_t other = names_find(&show->ids, name);

            if (other == NONE || writing->listed_for[other] == index + 1)
                continue;
            writing->listed_for[other] = index + 1;

            const struct show_block *unit = &show->units.items[other];

            if (unit_start(unit) == 0 && unit->numbers[SHOW_CONDITION] != 0) {
                array_push(&writing->pending, other);
            } else if (unit_start(unit) != 0 && next > 0) {
                output_span(&writing->after, span_of(" "));
                output_span(&writing->after, name);
            }
        }
    }
    writing->pending.count = 0;
    return output_contents(&writing->after);
}

static bool has_failed(const struct show_block *unit)
{
    /* The last two are what systemd says of a service that its ExecCondition= skipped. */
    return unit->result.length > 0 && !span_is(unit->result, "success") &&
           !span_is(unit->result, "exec-condition") && !span_is(unit->result, "skip-condition");
}

static struct span unit_arguments(struct show_writing *writing, uint32_t index)
{
    const struct show_block *unit = &writing->show.units.items[index];
    struct output *list = &writing->arguments;

    output_clear(list);
    if (show_has(unit, SHOW_AFTER))
        arguments_add_text(list, UNIT_AFTER, list_after(writing, index));
    if (unit->numbers[SHOW_MAIN_PID] != 0)
        arguments_add_signed(list, UNIT_MAIN_PID, (int64_t)unit->numbers[SHOW_MAIN_PID]);
    if (unit->numbers[SHOW_EXEC_START] != 0)
        arguments_add_signed(list, UNIT_EXEC_START,
                             (int64_t)unit->numbers[SHOW_EXEC_START] - (int64_t)unit_start(unit));
    if (unit->numbers[SHOW_EXEC_HANDOFF] != 0)
        arguments_add_signed(list, UNIT_EXEC_HANDOFF,
                             (int64_t)unit->numbers[SHOW_EXEC_HANDOFF] - (int64_t)unit_start(unit));
    if (has_failed(unit))
        arguments_add_text(list, ARGUMENT_RESULT, unit->result);
    return output_contents(list);
}

/* A stamp from before the unit's start is that of an earlier activation. */
static struct call unit_exit(const struct show_writing *writing, const struct show_block *unit)
{
    const uint64_t start = unit_start(unit);
    struct call exit = {.time = start, .failed = has_failed(unit)};

    if (unit->numbers[SHOW_ACTIVE_ENTER] >= start) {
        exit.time = unit->numbers[SHOW_ACTIVE_ENTER];
    } else if (!show_has(unit, SHOW_ACTIVE_ENTER) || !show_has(unit, SHOW_INACTIVE_ENTER)) {
        exit.bound = BOUND_LOST;
    } else if (unit->numbers[SHOW_INACTIVE_ENTER] >= start) {
        exit.time = unit->numbers[SHOW_INACTIVE_ENTER];
    } else {
        exit.time = writing->latest;
        exit.bound = BOUND_OPEN;
    }
    exit.time = stream_time(writing, exit.time);
    return exit;
}

static void write_unit(struct show_writing *writing, uint32_t index)
{
    const struct show_block *unit = &writing->show.units.items[index];
    const struct span arguments = unit_arguments(writing, index);
    const uint64_t start = stream_time(writing, unit_start(unit));
    struct call exit = unit_exit(writing, unit);
    const uint32_t thread =
        step_free_thread(writing->writer, &writing->threads, NONE, UNITS_THREAD, start, exit.time);

    exit.arguments = arguments.length > 0 ? &arguments : NULL;
    step_write(writing->writer, thread, unit->id, start, exit);
}

/* A manager in a container, or a user's, sets up no security module, and booted no kernel. */
static void find_zero(struct show_writing *writing)
{
    const struct show_block *manager = &writing->show.manager;

    if (show_has(manager, SHOW_SECURITY) && manager->numbers[SHOW_SECURITY] == 0)
        writing->zero = manager->numbers[SHOW_USERSPACE];
    else
        writing->firmware = max_u64(manager->numbers[SHOW_FIRMWARE], manager->numbers[SHOW_LOADER]);
}

static void read_show(struct input *in, struct writer *writer, const struct read_options *options)
{
    struct show_writing writing = {.show = show_parse(in, &writer->findings), .writer = writer};
    const struct show *show = &writing.show;
    struct heap starts = {0};

    (void)options;
    for (uint32_t i = 0; i < show->units.count; i++) {
        for (enum show_key key = SHOW_INACTIVE_EXIT; key < SHOW_MAIN_PID; key++)
            writing.latest = max_u64(writing.latest, show->units.items[i].numbers[key]);
        if (unit_start(&show->units.items[i]) != 0)
            heap_push(&starts, unit_start(&show->units.items[i]), i);
    }
    if (heap_is_empty(&starts) && show->manager.numbers[SHOW_USERSPACE] == 0)
        fail("%s: found no unit with an Id and a time of its start; save all properties: "
             "(systemctl show; systemctl show --all '*') > units.txt",
             in->name);
    find_zero(&writing);
    writer_fact(writer, "format", "systemctl-show");
    writer_start(writer, 0);
    write_boot(&writing);
    writing.listed_for = allocate(show->units.count, sizeof *writing.listed_for);
    for (; !heap_is_empty(&starts); heap_pop(&starts))
        write_unit(&writing, (uint32_t)heap_top(&starts).value);
    free(writing.listed_for);
    array_free(&writing.pending);
    output_free(&writing.after);
    output_free(&writing.arguments);
    step_threads_free(&writing.threads);
    heap_free(&starts);
    show_free(&writing.show);
}

const struct reader SYSTEMCTL_READER = {"systemctl-show", CONTENT_SYSTEMCTL, read_show};
