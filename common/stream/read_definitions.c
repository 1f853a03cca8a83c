/* The records that are not blocks. Bytes after the known fields are a later version's. */
#include "common/stream/record_body.h"

static struct span take_kept(struct record_body *body)
{
    return pool_copy(&body->part->pool, cursor_counted(&body->cursor));
}

static uint32_t take_label(struct record_body *body)
{
    const struct span text = cursor_counted(&body->cursor);

    return text.length > 0 ? names_intern(&body->trace->labels, text) : NONE;
}

static void read_fact(struct record_body *body, struct record *record)
{
    const struct span key = take_kept(body);

    record->id = (uint32_t)body->part->facts.count;
    map_put(&body->part->last_facts, hash_bytes(key), record->id);
    array_push(&body->part->facts, (struct fact){key, take_kept(body)});
}

static void read_finding(struct record_body *body, struct record *record)
{
    struct finding finding;

    finding.severity = take_below(body, NONE);
    finding.count = take_number(body);
    record->text = finding.key = cursor_counted(&body->cursor);
    finding.what = cursor_counted(&body->cursor);
    finding.where = cursor_counted(&body->cursor);
    finding.meaning = cursor_counted(&body->cursor);
    findings_merge(&body->trace->findings, &finding);
    finding_note_flaw(&finding);
}

struct module take_module(struct cursor *cursor)
{
    struct module module = {0};

    module.kind = (uint32_t)min_u64(cursor_varint(cursor), NONE);
    module.base = cursor_varint(cursor);
    module.granule = cursor_varint(cursor);
    module.path = cursor_counted(cursor);
    module.build_id = cursor_counted(cursor);
    module.anchor = cursor_counted(cursor);
    module.size = cursor->left > 0 ? cursor_varint(cursor) : 0;
    return module;
}

static void read_module(struct record_body *body, struct record *record)
{
    struct pool *pool = &body->part->pool;
    struct module module = take_module(&body->cursor);

    require(body, module.kind != NONE, "an id that is not defined, or a number out of range");
    module.path = pool_copy(pool, module.path);
    module.build_id = pool_copy(pool, module.build_id);
    module.anchor = pool_copy(pool, module.anchor);
    record->id = (uint32_t)body->part->modules.count;
    array_push(&body->part->modules, module);
}

static void read_inode(struct record_body *body, struct record *record)
{
    record->id = take_below(body, body->part->modules.count);

    struct module *module = &body->part->modules.items[record->id];

    module->device = take_number(body);
    module->inode = take_number(body);
    module->generation = take_number(body);
    module->version = body->cursor.left > 0 ? take_number(body) : 0;
}

static void read_frame(struct record_body *body, struct record *record)
{
    struct trace_part *part = body->part;
    struct frame frame = {.label = NONE};

    frame.kind = (uint8_t)take_below(body, UINT8_MAX + 1);
    frame.module = take_optional(body, part->modules.count);
    frame.linked = frame.address = take_number(body);
    if (frame.module != NONE && part->modules.items[frame.module].kind == MODULE_IMAGE)
        frame.linked += part->modules.items[frame.module].base;
    record->id = (uint32_t)part->frames.count;
    array_push(&part->frames, frame);
}

static void read_name(struct record_body *body, struct record *record)
{
    record->id = take_below(body, body->part->frames.count);
    require(body, record->id >= body->part->labelled_frames,
            "a name comes after its frame's block");

    struct frame *frame = &body->part->frames.items[record->id];

    frame->linked = take_number(body);
    frame->offset = (uint32_t)min_u64(take_number(body), UINT32_MAX);
    frame->label = take_label(body);
    frame->looked_up = true;
    frame->named = frame->label != NONE;
}

static void read_line(struct record_body *body, struct record *record)
{
    struct source_line line;

    record->id = take_below(body, body->part->frames.count);
    require(body, record->id >= body->part->labelled_frames,
            "a line comes after its frame's block");
    line.number = take_below(body, NONE);
    line.file = take_label(body);
    require(body, line.number > 0 && line.file != NONE, "a line without a number or a file");
    array_extend(&body->part->lines, (size_t)record->id + 1);
    body->part->lines.items[record->id] = line;
}

static void read_symbol(struct record_body *body, struct record *record)
{
    record->id = take_below(body, body->part->modules.count);
    record->number = take_number(body);
    record->text = cursor_counted(&body->cursor);
}

static void read_site(struct record_body *body, struct record *record)
{
    struct site site = {.label = NONE};

    site.function = take_below(body, body->part->frames.count);
    site.caller = take_optional(body, body->part->frames.count);
    site.is_main = body->cursor.left > 0 && (take_number(body) & SITE_MAIN) != 0;
    record->id = (uint32_t)body->part->sites.count;
    array_push(&body->part->sites, site);
}

static void read_thread(struct record_body *body, struct record *record)
{
    struct thread thread = {0};

    thread.pid = take_optional(body, NONE);
    thread.tid = take_optional(body, NONE);
    thread.comm = take_label(body);
    record->id = (uint32_t)body->part->threads.count;
    array_push(&body->part->threads, thread);
}

static void read_rename(struct record_body *body, struct record *record)
{
    record->id = take_below(body, body->part->threads.count);
    body->part->threads.items[record->id].pid = take_optional(body, NONE);
    body->part->threads.items[record->id].comm = take_label(body);
}

static void read_stack(struct record_body *body, struct record *record)
{
    struct trace_part *part = body->part;
    uint32_t parent = take_optional(body, part->stacks.count);
    const uint64_t count = take_number(body);

    require(body, count > 0 && count <= DEPTH_MAX, "a stack of no frames, or over 65,536");
    require(body, count <= STACKS_MAX - part->stacks.count,
            "more stacks than the limit of 4,194,304 between resets");
    for (uint64_t i = 0; i < count; i++) {
        const uint32_t frame = take_below(body, part->frames.count);

        array_push(&part->stacks, (struct stack){.parent = parent, .frame = frame});
        parent = (uint32_t)part->stacks.count - 1;
    }
    record->id = parent;
}

/* Parents are scattered over a large table. A tight loop lets the cache misses overlap. */
void measure_stacks(struct stream_reader *reader)
{
    struct stack *stacks = reader->trace->part.stacks.items;
    const size_t count = reader->trace->part.stacks.count;

    for (size_t id = reader->stacks_measured; id < count; id++) {
        stacks[id].depth = stacks[id].parent == NONE ? 1 : stacks[stacks[id].parent].depth + 1;
        if (stacks[id].depth > DEPTH_MAX)
            stream_refuse(reader, "a stack defined before here has over 65,536 frames");
    }
    reader->stacks_measured = count;
}

static void reset_stacks(struct stream_reader *reader)
{
    measure_stacks(reader);
    reader->trace->part.stacks.count = reader->stacks_measured = 0;
}

static uint32_t sample_id_of(struct trace *trace, const struct event_type *type)
{
    if (type->class != EVENT_SAMPLE)
        return NONE;

    const uint32_t id = names_intern(&trace->sample_names, type->name);

    array_extend(&trace->weights, (size_t)id + 1);
    return id;
}

static void read_event_type(struct record_body *body, struct record *record)
{
    struct event_type type;

    type.class = take_below(body, EVENT_COUNTER + 1);
    type.name = take_kept(body);
    type.unit = take_kept(body);
    type.field_count = take_below(body, body->cursor.left / 2 + 1);

    struct field *fields = pool_allocate(&body->part->pool, type.field_count * sizeof *fields);

    for (size_t i = 0; i < type.field_count; i++) {
        fields[i].kind = take_below(body, FIELD_BYTES + 1);
        fields[i].name = take_kept(body);
    }
    require(body,
            type.class != EVENT_COUNTER || (type.field_count > 0 && fields[0].kind <= FIELD_REAL),
            "a counter whose first field is not a number");
    type.fields = fields;
    record->id = (uint32_t)body->part->types.count;
    array_push(&body->part->types, type);
    array_push(&body->part->sample_ids, sample_id_of(body->trace, &type));
}

static void read_count(struct record_body *body, struct record *record)
{
    struct trace *trace = body->trace;

    record->id = take_below(body, body->part->frames.count);
    record->number = take_number(body);
    trace->has_counts = true;
    if (body->reader->handlers->skips_blocks)
        return;
    trace_label_frames(trace);

    const uint32_t label = body->part->frames.items[record->id].label;

    stream_add_up(body->reader, &trace->listed_sum, record->number,
                  "the counts of the function list");
    array_extend(&trace->listed, (size_t)label + 1);
    trace->listed.items[label] += record->number;
}

static void read_start(struct record_body *body, struct record *record)
{
    record->number = take_number(body);
    require(body, !body->part->started && record->number <= TIME_MAX,
            "a second start record, or a time of 2^63 or more");
    trace_set_start(body->trace, record->number);
}

static void read_gap(struct record_body *body, struct record *record)
{
    struct gap *gap = &record->gap;

    *gap = (struct gap){take_optional(body, NONE), GAP_LOST, .edge = GAP_WHOLE};
    /* Version 1.0 has only the CPU, and 1.1 ends with the tid. */
    if (body->cursor.left > 0) {
        gap->cause = take_below(body, NONE);
        gap->edge = take_below(body, GAP_ENDS + 1);
        gap->tid = take_optional(body, NONE);
        gap->of_one_task = gap->tid != NONE && gap->edge == GAP_WHOLE;
        gap->lacks_own_events = body->cursor.left > 0 && take_number(body) == 1;
    }
    open_gaps_take(&body->part->gaps, gap);
}

static void read_mappings(struct record_body *body, struct record *record)
{
    struct stream_reader *reader = body->reader;
    uint64_t end = 0;

    record->id = take_below(body, body->part->threads.count);
    record->number = take_number(body);
    reader->mappings.count = 0;
    for (uint64_t i = 0; i < record->number; i++) {
        struct code_mapping mapping = {.start = take_number(body)};

        mapping.end = mapping.start + take_number(body);
        mapping.module = take_below(body, body->part->modules.count);
        mapping.offset = take_number(body);
        require(body, end <= mapping.start && mapping.start < mapping.end,
                "mappings that are empty, overlap or are out of order");
        end = mapping.end;
        array_push(&reader->mappings, mapping);
    }
    record->mappings = reader->mappings.items;
}

static void read_stack_copy(struct record_body *body, struct record *record)
{
    struct pending_copy *pending = &body->reader->pending;
    struct stack_copy *copy = &pending->copy;

    record->id = pending->thread = take_below(body, body->part->threads.count);
    pending->time = take_number(body);
    copy->machine = take_below(body, NONE);

    const uint64_t flags = take_number(body);

    copy->big_endian = flags & COPY_BIG_ENDIAN;
    copy->is_full = flags & COPY_FULL;
    copy->pc = take_number(body);
    copy->known = take_number(body);

    struct cursor rest = body->cursor;

    for (uint64_t left = copy->known; left != 0; left &= left - 1)
        copy->registers[lowest_bit(left)] = cursor_varint(&rest);
    copy->bytes = cursor_counted(&rest);
    body->cursor = rest;
    if (!stream_has_block_ready(body->reader)) {
        output_clear(&pending->bytes);
        output_span(&pending->bytes, copy->bytes);
        copy->bytes = output_contents(&pending->bytes);
    }
    pending->is_pending = true;
}

void read_definition(struct stream_reader *reader, struct record *record)
{
    static void (*const readers[])(struct record_body *, struct record *) = {
        [RECORD_FACT] = read_fact,
        [RECORD_FINDING] = read_finding,
        [RECORD_MODULE] = read_module,
        [RECORD_FRAME] = read_frame,
        [RECORD_NAME] = read_name,
        [RECORD_SYMBOL] = read_symbol,
        [RECORD_SITE] = read_site,
        [RECORD_THREAD] = read_thread,
        [RECORD_RENAME] = read_rename,
        [RECORD_STACK] = read_stack,
        [RECORD_EVENT_TYPE] = read_event_type,
        [RECORD_COUNT] = read_count,
        [RECORD_START] = read_start,
        [RECORD_GAP] = read_gap,
        [RECORD_INODE] = read_inode,
        [RECORD_LINE] = read_line,
        [RECORD_MAPPINGS] = read_mappings,
        [RECORD_STACK_COPY] = read_stack_copy,
        [RECORD_OUTCOMES] = read_outcomes,
        [RECORD_CONTEXTS] = read_contexts,
        [RECORD_OMITTED] = read_omitted,
        [RECORD_STOP] = read_stop,
    };
    struct record_body body = {cursor_over(record->body, false), reader, reader->trace,
                               &reader->trace->part};

    if (record->type < COUNT_OF(readers) && readers[record->type])
        readers[record->type](&body, record);
    else if (record->type == RECORD_STACK_RESET)
        reset_stacks(reader);
    require(&body, true, NULL);
}
