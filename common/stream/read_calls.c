/* Decodes a block of calls into runs, pairing each exit with its entry. */
#include "common/stream/call_cursor.h"
#include "common/stream/reading.h"

static const char NO_EXIT_THERE[] = "an outcome that belongs to no exit";

struct call_decoder {
    struct stream_reader *reader;
    const uint8_t *at;
    const uint8_t *start;
    const uint8_t *end;
    const uint8_t *plain_end; /* where the next exit with an outcome is, or else the end */
    size_t next_outcome;
    uint64_t time;
    uint64_t idle;         /* the part of the time since thread->time that is outside any call */
    struct thread *thread; /* NULL until the first switch */
    struct call_run run;
};

static void require(const struct call_decoder *decoder, bool condition, const char *problem)
{
    if (UNLIKELY(!condition))
        stream_refuse(decoder->reader, problem);
}

static void deliver(struct call_decoder *decoder)
{
    struct stream_reader *reader = decoder->reader;
    struct call_run run = decoder->run;

    require(decoder, decoder->at <= decoder->end, "a call entry runs past its block");
    require(decoder, decoder->time <= TIME_MAX, "a time of 2^63 or more");
    if (decoder->thread) {
        stream_add_up(reader, &reader->trace->time_in_calls,
                      decoder->time - decoder->thread->time - decoder->idle,
                      "the durations of the calls");
        stream_extend_part(reader, decoder->time);
        decoder->thread->time = decoder->time;
        decoder->idle = 0;
    }
    decoder->run.count = 0;
    if (UNLIKELY(reader->upgrade.is_needed))
        upgrade_calls(reader, &run);
    if (run.count > 0 && reader->handlers->calls)
        reader->handlers->calls(reader->context, &run);
}

static struct call_bytes bytes_left(const struct call_decoder *decoder)
{
    return (struct call_bytes){decoder->at, decoder->plain_end, decoder->time, decoder->run.thread,
                               decoder->run.cpu};
}

/* Leaves what a call_cursor stops at to decode_any(). */
static void decode_plain(struct call_decoder *decoder)
{
    struct call_bytes bytes = bytes_left(decoder);
    struct call_cursor place = call_cursor_open(&bytes, decoder->reader->trace);
    struct call *call = decoder->run.calls + decoder->run.count;
    const struct call *const last = decoder->run.calls + RUN_SIZE;

    for (; call < last && place.at < bytes.end; call++) {
        const enum call_step step = call_cursor_next(&place, NULL);

        if (step == CALL_STEP_ENTER)
            *call = (struct call){.time = place.time,
                                  .site = place.top[-1].site,
                                  .level = (uint16_t)(call_cursor_depth(&place) - 1),
                                  .kind = CALL_ENTER};
        else if (LIKELY(step == CALL_STEP_EXIT))
            *call = (struct call){.time = place.time,
                                  .duration = place.time - place.top->time,
                                  .site = place.top->site,
                                  .level = (uint16_t)call_cursor_depth(&place),
                                  .kind = CALL_EXIT};
        else
            break;
    }
    call_cursor_close(&place, &bytes, decoder->reader->trace);
    decoder->at = bytes.at;
    decoder->time = bytes.time;
    decoder->run.count = (size_t)(call - decoder->run.calls);
}

static uint64_t take_number(struct call_decoder *decoder)
{
    uint64_t number;

    decoder->at = load_varint(decoder->at, &number);
    require(decoder, decoder->at != NULL, "a number of more than 64 bits");
    return number;
}

static void switch_thread(struct call_decoder *decoder)
{
    struct trace_part *part = &decoder->reader->trace->part;
    const uint64_t thread = take_number(decoder);
    const uint64_t cpu = take_number(decoder);
    const uint64_t step = unzigzag(take_number(decoder));

    deliver(decoder);
    require(decoder, thread < part->threads.count && cpu <= NONE, "a thread that is not defined");
    decoder->thread = &part->threads.items[thread];
    decoder->run.thread = (uint32_t)thread;
    decoder->run.cpu = (uint32_t)cpu - 1;
    decoder->time += step;
    require(decoder, decoder->time >= decoder->thread->time && decoder->time <= TIME_MAX,
            "a thread's calls are out of time order");
    if (decoder->thread->open.count == 0)
        decoder->idle = decoder->time - decoder->thread->time;
}

static void add_call(struct call_decoder *decoder, enum call_kind kind, enum call_repair repair,
                     uint64_t site)
{
    struct thread *thread = decoder->thread;
    struct call call = {.time = decoder->time,
                        .site = (uint32_t)site,
                        .kind = (uint8_t)kind,
                        .repair = (uint8_t)repair};

    if (kind == CALL_EXIT) {
        require(decoder, thread->open.count > 0, "an exit with no call open");
        call.site = array_last(&thread->open)->site;
        call.duration = call.time - array_last(&thread->open)->time;
        thread->open.count--;
    } else {
        require(decoder, site < decoder->reader->trace->part.sites.count,
                "a call site that is not defined");
    }
    call.level = (uint16_t)min_u64(thread->open.count, DEPTH_MAX - 1);
    if (kind == CALL_ENTER) {
        require(decoder, thread->open.count < DEPTH_MAX, "calls nest deeper than 65,536");
        array_push(&thread->open, (struct open_call){call.time, call.site});
    }
    if (kind != CALL_ORPHAN || decoder->reader->handlers->wants_orphans)
        decoder->run.calls[decoder->run.count++] = call;
}

static void decode_marked(struct call_decoder *decoder)
{
    const uint8_t mark = *decoder->at++;

    require(decoder, mark <= MARK_OPEN_EXIT, "a call entry of an unknown kind");
    if (mark == MARK_OPEN_EXIT && upgrade_awaits_stop(decoder->reader, decoder->run.thread)) {
        deliver(decoder);
        upgrade_add_stop(decoder->reader, decoder->run.thread);
    }
    if (mark >= MARK_LOST_EXIT)
        add_call(decoder, CALL_EXIT, mark == MARK_LOST_EXIT ? REPAIR_LOST : REPAIR_OPEN, 0);
    else
        add_call(decoder, mark == MARK_ORPHAN ? CALL_ORPHAN : CALL_ENTER,
                 mark == MARK_LOST_ENTER ? REPAIR_LOST : REPAIR_NONE, take_number(decoder));
}

static void decode_any(struct call_decoder *decoder)
{
    const uint64_t head = take_number(decoder);

    if (head == TAG_SWITCH) {
        switch_thread(decoder);
        return;
    }
    require(decoder, (head & TAG_MASK) != TAG_SWITCH, "a switch entry with a time in its head");
    require(decoder, decoder->thread != NULL, "a block of calls that starts with no thread");
    require(decoder, head >> HEAD_SHIFT <= HEAD_DELTA_MAX && decoder->time <= TIME_MAX,
            "a step in time that is too long");
    decoder->time += step_of(head);
    if (decoder->thread->open.count == 0)
        decoder->idle += step_of(head);
    if ((head & TAG_MASK) == TAG_MARKED) {
        decode_marked(decoder);
    } else if ((head & TAG_MASK) == TAG_ENTER) {
        add_call(decoder, CALL_ENTER, REPAIR_NONE, load_u16(decoder->at, false));
        decoder->at += 2;
    } else {
        add_call(decoder, CALL_EXIT, REPAIR_NONE, 0);
    }
}

static void find_next_outcome(struct call_decoder *decoder)
{
    const struct block_extras *extras = &decoder->reader->extras;

    decoder->plain_end = decoder->end;
    if (decoder->next_outcome == extras->outcomes.count)
        return;

    const size_t offset = extras->outcomes.items[decoder->next_outcome].offset;

    require(decoder, offset < (size_t)(decoder->end - decoder->start), NO_EXIT_THERE);
    decoder->plain_end = decoder->start + offset;
}

static void decode_with_outcome(struct call_decoder *decoder)
{
    const struct outcome *outcome =
        &decoder->reader->extras.outcomes.items[decoder->next_outcome++];
    const size_t depth = decoder->thread ? decoder->thread->open.count : 0;

    require(decoder, decoder->at == decoder->plain_end && (*decoder->at & TAG_MASK) != TAG_SWITCH,
            NO_EXIT_THERE);
    decode_any(decoder);
    require(decoder, decoder->thread->open.count < depth, NO_EXIT_THERE);

    struct call *exit = &decoder->run.calls[decoder->run.count - 1];

    exit->bound = bound_unless_stopped(decoder->thread, outcome->bound);
    exit->failed = outcome->failed;
    exit->arguments = outcome->arguments.length > 0 ? &outcome->arguments : NULL;
    find_next_outcome(decoder);
}

/* False if the handler leaves the entries to be decoded. */
static bool offer_bytes(struct call_decoder *decoder)
{
    const struct stream_reader *reader = decoder->reader;
    struct call_bytes bytes = bytes_left(decoder);

    if (!reader->handlers->call_bytes || reader->upgrade.is_needed)
        return false;
    deliver(decoder);
    reader->handlers->call_bytes(reader->context, &bytes);
    if (bytes.at == decoder->at)
        return false;
    decoder->at = bytes.at;
    decoder->time = bytes.time;
    return true;
}

void read_calls(struct stream_reader *reader, struct span block)
{
    const uint8_t *start = (const uint8_t *)block.data;
    struct call_decoder decoder = {reader, start, start, start + block.length,
                                   .run.calls = reader->calls};

    find_next_outcome(&decoder);
    while (decoder.at < decoder.end) {
        if (decoder.thread && decoder.at < decoder.plain_end && !offer_bytes(&decoder))
            decode_plain(&decoder);
        if (decoder.run.count == RUN_SIZE)
            deliver(&decoder);
        else if (decoder.at < decoder.plain_end)
            decode_any(&decoder);
        else if (decoder.at < decoder.end)
            decode_with_outcome(&decoder);
        if (decoder.run.count == RUN_SIZE)
            deliver(&decoder);
    }
    deliver(&decoder);
    require(&decoder, decoder.next_outcome == reader->extras.outcomes.count, NO_EXIT_THERE);
}
