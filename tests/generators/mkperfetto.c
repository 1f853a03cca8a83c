/*
 * mkperfetto [plain|compact|scxtop] [EVENTS-PER-BUNDLE] <lines >file
 *
 * Writes a schedule as a Perfetto trace. The lines, with times in nanoseconds:
 *
 *     switch TIME CPU PREV_TID PREV_COMM R|S|D NEXT_TID NEXT_COMM
 *     wakeup TIME CPU WAKER_TID TID COMM
 *     softirq ENTRY_TIME EXIT_TIME CPU TID VEC
 *     counter TIME VALUE
 *
 * All of one CPU's bundles come before the next CPU's; by default each has one. In `compact` a
 * wake-up is a sched_waking, and `scxtop` has that program's quirks. The field numbers are not
 * taken from the reader, and tests/formats/perfetto.bats has protoc check them.
 */
#include <unistd.h>

#include "common/base/diag.h"
#include "common/base/names.h"
#include "common/io/lines.h"
#include "formats/encoding/protobuf/write.h"

enum {
    SWITCH = 4,
    WAKEUP = 17,
    SOFTIRQ_ENTRY = 24,
    SOFTIRQ_EXIT = 25,
    PRIO = 120,
    COLUMNS = 12,
    COUNTER_TRACK = 7,
};

struct entry {
    uint64_t time, cpu, order;
    uint32_t kind;
    uint32_t running, other; /* tids; `other` is the next or the woken */
    uint32_t running_comm, other_comm;
    uint32_t number; /* prev_state or vec */
};

static ARRAY(struct entry) entries;
static struct names comms;
static struct output out, packet, bundle, event, body;
static bool compact, scxtop;

static _Noreturn void leave(void)
{
    exit(2);
}

static uint64_t take_number(struct span *line)
{
    const struct span word = span_take_word(line);
    uint64_t number;

    if (!span_to_decimal(word, &number))
        fail("expected a number, not '%.*s'", SPAN_ARGS(word));
    return number;
}

static void put_packet(uint32_t field, struct output *data)
{
    protobuf_put_message(&packet, field, data);
    protobuf_put_message(&out, 1, &packet);
}

static void put_counter(struct span line)
{
    static bool described;

    if (!described) {
        protobuf_put_number(&body, 1, COUNTER_TRACK);
        protobuf_put_bytes(&body, 2, span_of("counter"));
        protobuf_put_bytes(&body, 8, span_of(""));
        put_packet(60, &body);
        described = true;
    }
    output_varint(&packet, 8 << 3); /* even a time of 0 must be there */
    output_varint(&packet, take_number(&line));
    protobuf_put_number(&body, 9, 4);
    protobuf_put_number(&body, 11, COUNTER_TRACK);
    protobuf_put_number(&body, 30, take_number(&line));
    put_packet(11, &body);
}

static void take_event(struct span word, struct span line)
{
    struct entry entry = {.time = take_number(&line), .order = entries.count};
    const uint64_t exit_time = span_is(word, "softirq") ? take_number(&line) : 0;

    entry.cpu = take_number(&line);
    entry.running = (uint32_t)take_number(&line);
    if (span_is(word, "softirq")) {
        entry.kind = SOFTIRQ_ENTRY;
        entry.number = (uint32_t)take_number(&line);
        array_push(&entries, entry);
        entry.kind = SOFTIRQ_EXIT;
        entry.time = exit_time;
        entry.order++;
    } else {
        entry.kind = span_is(word, "switch") ? SWITCH : WAKEUP;
        if (entry.kind == SWITCH) {
            entry.running_comm = names_intern(&comms, span_take_word(&line));

            const struct span state = span_take_word(&line);

            entry.number = span_is(state, "R") ? 0 : span_is(state, "S") ? 1 : 2;
        } else if (!span_is(word, "wakeup")) {
            fail("unknown word '%.*s'", SPAN_ARGS(word));
        }
        entry.other = (uint32_t)take_number(&line);
        entry.other_comm = names_intern(&comms, span_take_word(&line));
    }
    array_push(&entries, entry);
}

static int by_cpu_and_time(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    if (a->cpu != b->cpu)
        return compare_u64(a->cpu, b->cpu);
    return a->time != b->time ? compare_u64(a->time, b->time) : compare_u64(a->order, b->order);
}

/* A task's comm, pid and prio, which are always three fields in a row. */
static void put_task(uint32_t first_field, uint32_t tid, uint32_t comm)
{
    if (scxtop && tid == 0)
        return;
    protobuf_put_bytes(&body, first_field, names_text(&comms, comm));
    protobuf_put_number(&body, first_field + 1, tid);
    protobuf_put_number(&body, first_field + 2, PRIO);
}

static void put_plain(const struct entry *entry)
{
    if (entry->kind == SWITCH) {
        put_task(1, entry->running, entry->running_comm);
        protobuf_put_number(&body, 4, entry->number);
        put_task(5, entry->other, entry->other_comm);
    } else if (entry->kind == WAKEUP) {
        put_task(1, entry->other, entry->other_comm);
        protobuf_put_number(&body, 5, entry->cpu);
    } else {
        protobuf_put_number(&body, 1, entry->number);
    }
    output_varint(&event, 1 << 3);
    output_varint(&event, entry->time);
    protobuf_put_number(&event, 2, scxtop && entry->kind == WAKEUP ? entry->other : entry->running);
    protobuf_put_message(&event, entry->kind, &body);
    protobuf_put_message(&bundle, 2, &event);
}

static void put_bundle(const struct entry *first, const struct entry *end)
{
    struct output columns[COLUMNS] = {0};
    struct names table = {0};
    uint64_t times[2] = {0};

    protobuf_put_number(&bundle, 1, first->cpu);
    for (const struct entry *entry = first; entry < end; entry++) {
        const bool wakes = entry->kind == WAKEUP;

        if (!compact || entry->kind > WAKEUP) {
            put_plain(entry);
            continue;
        }
        output_varint(&columns[wakes ? 7 : 1], entry->time - times[wakes]);
        output_varint(&columns[wakes ? 9 : 2], wakes ? entry->cpu : entry->number);
        output_varint(&columns[wakes ? 8 : 3], entry->other);
        output_varint(&columns[wakes ? 10 : 4], PRIO);
        output_varint(&columns[wakes ? 11 : 6],
                      names_intern(&table, names_text(&comms, entry->other_comm)));
        times[wakes] = entry->time;
    }
    for (uint32_t i = 0; i < names_count(&table); i++)
        protobuf_put_bytes(&body, 5, names_text(&table, i));
    for (uint32_t i = 0; i < COLUMNS; i++) {
        if (columns[i].used > 0)
            protobuf_put_message(&body, i, &columns[i]);
        output_free(&columns[i]);
    }
    if (compact)
        protobuf_put_message(&bundle, 4, &body);
    put_packet(1, &bundle);
    names_free(&table);
}

int main(int argc, char *argv[])
{
    diag_configure(&(struct diag_settings){.program = "mkperfetto", .on_failure = leave});

    struct input *in = input_open("-");
    struct lines lines = lines_open(in);
    struct span line, limit_text = span_of(argc > 2 ? argv[2] : NULL);
    const uint64_t limit = argc > 2 ? max_u64(take_number(&limit_text), 1) : UINT64_MAX;

    compact = argc > 1 && strcmp(argv[1], "compact") == 0;
    scxtop = argc > 1 && strcmp(argv[1], "scxtop") == 0;
    out = output_to_descriptor(STDOUT_FILENO, "standard output");
    while (lines_next(&lines, &line)) {
        const struct span word = span_take_word(&line);

        if (span_is(word, "counter"))
            put_counter(line);
        else if (word.length > 0)
            take_event(word, line);
    }
    array_sort(&entries, by_cpu_and_time);
    for (size_t first = 0, end = 0; first < entries.count; first = end) {
        while (end < entries.count && end - first < limit &&
               entries.items[end].cpu == entries.items[first].cpu)
            end++;
        put_bundle(entries.items + first, entries.items + end);
    }
    output_flush(&out);
    lines_close(&lines);
    input_close(in);
    return 0;
}
