#include "formats/perfetto/read/interned.h"

enum {
    ENTRY_ID = 1,
    ENTRY_TEXT = 2,
    STACK_FRAMES = 2,
    FRAME_NAME = 2,
    FRAME_MAPPING,
    FRAME_PC,
    FRAME_FILE,
    FRAME_LINE,
    MAPPING_BUILD_ID = 2,
    MAPPING_LOAD_BIAS = 6,
    MAPPING_PATH,
    INLINE_FRAMES = 1,
    INLINE_NAME = 1,
    INLINE_FILE,
    INLINE_LINE,
    PATH_SIZE_MAX = 4096,
};

#define BIT(field) (UINT64_C(1) << (field))
#define TEXTS                                                                            \
    (BIT(INTERNED_CATEGORY) | BIT(INTERNED_EVENT_NAME) | BIT(INTERNED_ARGUMENT_NAME) |   \
     BIT(INTERNED_FUNCTION_NAME) | BIT(INTERNED_BUILD_ID) | BIT(INTERNED_MAPPING_PATH) | \
     BIT(INTERNED_SOURCE_PATH) | BIT(INTERNED_ARGUMENT_TEXT))
#define MESSAGES                                                                              \
    (BIT(INTERNED_FRAME) | BIT(INTERNED_STACK) | BIT(INTERNED_MAPPING) | BIT(INTERNED_TASK) | \
     BIT(INTERNED_EXECUTION) | BIT(INTERNED_TIMEBASE))

static const struct finding_kind UNDEFINED_IDS = {
    "undefined_interned_ids", SEVERITY_DAMAGE, "uses of interned data that the trace lacks",
    "names and stacks are missing; set incremental_state_config in a trace that wraps"};

/* An id may be any 64 bits, such as a hash. */
static uint64_t key_of(uint32_t field, uint64_t id)
{
    return id ^ hash_mix(field);
}

bool interned_add(struct interned *interned, struct span message)
{
    struct cursor cursor = cursor_over(message, false);
    struct protobuf_field entry[ENTRY_TEXT + 1];

    for (struct protobuf_field field; protobuf_next(&cursor, &field);) {
        if (field.number > INTERNED_TIMEBASE || !(BIT(field.number) & (TEXTS | MESSAGES)))
            continue;
        if (!protobuf_gather(field.bytes, entry, COUNT_OF(entry)))
            return false;
        map_put(&interned->entries, key_of(field.number, entry[ENTRY_ID].value),
                track_log_name(interned->log,
                               BIT(field.number) & TEXTS ? entry[ENTRY_TEXT].bytes : field.bytes));
    }
    return !cursor.overrun;
}

uint32_t interned_name(struct interned *interned, enum interned_field field, uint64_t id)
{
    const uint32_t name = map_get(&interned->entries, key_of(field, id));

    if (name == NONE && id != 0)
        findings_add(interned->findings, &UNDEFINED_IDS, 1, "first of id %" PRIu64, id);
    return name;
}

struct span interned_bytes(struct interned *interned, enum interned_field field, uint64_t id)
{
    return track_stacks_text(track_log_stacks(interned->log), interned_name(interned, field, id));
}

/* The numbers of a repeated field. The caller frees them. */
static struct protobuf_numbers numbers_in(struct span message, uint32_t number)
{
    struct cursor cursor = cursor_over(message, false);
    struct protobuf_numbers numbers = {0};

    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (field.number == number)
            protobuf_append_numbers(&numbers, &field);
    return numbers;
}

/* Sets the frame's module, and makes its address an offset in the file. */
static void place_frame(struct interned *interned, struct track_frame *frame, struct span mapping)
{
    struct protobuf_numbers parts = numbers_in(mapping, MAPPING_PATH);
    struct protobuf_field fields[MAPPING_LOAD_BIAS + 1];
    struct output path = {0};

    protobuf_gather(mapping, fields, COUNT_OF(fields));
    for (size_t i = 0; i < parts.count && path.used < PATH_SIZE_MAX; i++) {
        const struct span part = interned_bytes(interned, INTERNED_MAPPING_PATH, parts.items[i]);

        output_text(&path, span_starts_with(part, "/") || span_starts_with(part, "[") ? "" : "/");
        output_span(&path, part);
    }

    const bool is_kernel = span_is(output_contents(&path), "/kernel");

    if (path.used > 0)
        frame->module = track_stacks_module(
            track_log_stacks(interned->log), is_kernel ? MODULE_KERNEL : MODULE_FILE,
            is_kernel ? span_of(KERNEL_PATH) : output_contents(&path),
            interned_bytes(interned, INTERNED_BUILD_ID, fields[MAPPING_BUILD_ID].value));
    if (frame->address >= fields[MAPPING_LOAD_BIAS].value)
        frame->address -= fields[MAPPING_LOAD_BIAS].value;
    output_free(&path);
    array_free(&parts);
}

static uint32_t frame_of(struct interned *interned, uint64_t id)
{
    struct track_stacks *stacks = track_log_stacks(interned->log);
    const uint32_t message = interned_name(interned, INTERNED_FRAME, id);
    struct protobuf_field fields[FRAME_LINE + 1];

    if (message == NONE)
        return track_stacks_named_frame(stacks,
                                        track_log_name(interned->log, span_of("[unknown]")));
    if (map_get(&interned->frames, message) != NONE)
        return map_get(&interned->frames, message);
    protobuf_gather(track_stacks_text(stacks, message), fields, COUNT_OF(fields));

    struct track_frame frame = {.address = fields[FRAME_PC].value,
                                .module = NONE,
                                .line = (uint32_t)min_u64(fields[FRAME_LINE].value, INT32_MAX)};

    frame.name = interned_name(interned, INTERNED_FUNCTION_NAME, fields[FRAME_NAME].value);
    frame.file = interned_name(interned, INTERNED_SOURCE_PATH, fields[FRAME_FILE].value);
    place_frame(interned, &frame,
                interned_bytes(interned, INTERNED_MAPPING, fields[FRAME_MAPPING].value));
    map_put(&interned->frames, message, track_stacks_frame(stacks, frame));
    return map_get(&interned->frames, message);
}

static uint32_t inline_stack_of(struct track_log *log, struct span message)
{
    struct track_stacks *stacks = track_log_stacks(log);
    struct cursor cursor = cursor_over(message, false);
    struct protobuf_field fields[INLINE_LINE + 1];
    uint32_t stack = NONE;

    for (struct protobuf_field field; protobuf_next(&cursor, &field);) {
        if (field.number != INLINE_FRAMES ||
            !protobuf_gather(field.bytes, fields, COUNT_OF(fields)))
            continue;

        struct track_frame frame = {
            .module = NONE, .line = (uint32_t)min_u64(fields[INLINE_LINE].value, INT32_MAX)};

        frame.name = track_log_name(log, fields[INLINE_NAME].bytes);
        frame.file = track_log_name(log, fields[INLINE_FILE].bytes);
        stack = track_stacks_extend(stacks, stack, track_stacks_frame(stacks, frame));
    }
    return stack;
}

uint32_t interned_stack(struct interned *interned, struct span inline_stack, uint64_t id)
{
    if (inline_stack.length > 0)
        return inline_stack_of(interned->log, inline_stack);

    struct track_stacks *stacks = track_log_stacks(interned->log);
    const uint32_t message = interned_name(interned, INTERNED_STACK, id);
    uint32_t stack = map_get(&interned->stacks, message);

    if (message == NONE || stack != NONE)
        return stack;

    struct protobuf_numbers frames = numbers_in(track_stacks_text(stacks, message), STACK_FRAMES);

    for (size_t i = 0; i < frames.count; i++)
        stack = track_stacks_extend(stacks, stack, frame_of(interned, frames.items[i]));
    if (stack != NONE)
        map_put(&interned->stacks, message, stack);
    array_free(&frames);
    return stack;
}

void interned_clear(struct interned *interned)
{
    map_free(&interned->entries);
    map_free(&interned->frames);
    map_free(&interned->stacks);
}
