#include "formats/pprof/read/frames.h"

struct pprof_module {
    uint32_t id;     /* or NONE */
    uint64_t offset; /* added to an address, modulo 2^64, gives that in the module */
};

struct pprof_frames {
    const struct pprof_tables *tables;
    struct writer *writer;
    ARRAY(struct pprof_module) modules; /* by place */
    struct pprof_location *locations;   /* by place; the count is 0 until it is defined */
    struct pprof_location unknown;
    ARRAY(struct span) lines; /* of the current location, the innermost first */
};

/* A build-id is written in hexadecimal. Any other text, such as Go's own id, is none. */
static struct span decode_build_id(struct span text, uint8_t bytes[BUILD_ID_SIZE])
{
    const size_t size = (size_t)min_u64(text.length / 2, BUILD_ID_SIZE);

    for (size_t i = 0; i < text.length; i++)
        if (hex_digit(text.data[i]) < 0)
            return (struct span){0};
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(hex_digit(text.data[2 * i]) * 16 + hex_digit(text.data[2 * i + 1]));
    return span_of_bytes(bytes, size);
}

static struct pprof_module define_module(struct pprof_frames *frames, struct span mapping)
{
    struct protobuf_field fields[PPROF_MAPPING_BUILD_ID + 1];
    uint8_t build_id[BUILD_ID_SIZE];

    protobuf_gather(mapping, fields, COUNT_OF(fields));

    struct module module = {
        MODULE_FILE, .path = pprof_string(frames->tables, fields[PPROF_MAPPING_FILE].value),
        .build_id = decode_build_id(
            pprof_string(frames->tables, fields[PPROF_MAPPING_BUILD_ID].value), build_id)};
    const uint64_t start = fields[PPROF_MAPPING_START].value;

    if (module.path.length == 0 || span_is(module.path, PPROF_OWN_MAPPING))
        return (struct pprof_module){NONE, 0};
    /* perf's converter appends the name of the symbol at the mapping's start. */
    if (span_starts_with(module.path, KERNEL_PATH)) {
        module.kind = MODULE_KERNEL;
        module.anchor = span_after(module.path, strlen(KERNEL_PATH));
        module.base = module.anchor.length > 0 ? start : 0;
        module.path = span_of(KERNEL_PATH);
        return (struct pprof_module){writer_module(frames->writer, &module), 0};
    }
    return (struct pprof_module){writer_module(frames->writer, &module),
                                 fields[PPROF_MAPPING_OFFSET].value - start};
}

static void gather_lines(struct pprof_frames *frames, struct span location)
{
    struct cursor cursor = cursor_over(location, false);

    frames->lines.count = 0;
    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (field.number == PPROF_LOCATION_LINE && frames->lines.count < DEPTH_MAX)
            array_push(&frames->lines, field.bytes);
}

struct pprof_frames *pprof_frames_new(const struct pprof_tables *tables, struct writer *writer)
{
    struct pprof_frames *frames = allocate(1, sizeof *frames);

    frames->tables = tables;
    frames->writer = writer;
    frames->locations = allocate(tables->locations.messages.count, sizeof *frames->locations);
    for (size_t i = 0; i < tables->locations.messages.count && frames->lines.count < 2; i++)
        gather_lines(frames, tables->locations.messages.items[i]);
    if (frames->lines.count > 1)
        writer_fact(writer, "inlined_calls", "yes");
    for (size_t i = 0; i < tables->mappings.messages.count; i++)
        array_push(&frames->modules, define_module(frames, tables->mappings.messages.items[i]));
    return frames;
}

static void name_frame(struct pprof_frames *frames, uint32_t frame, uint64_t address,
                       struct span message)
{
    const struct pprof_tables *tables = frames->tables;
    struct protobuf_field line[PPROF_LINE_NUMBER + 1], function[PPROF_FUNCTION_FILE + 1];

    protobuf_gather(message, line, COUNT_OF(line));

    const uint64_t id = line[PPROF_LINE_FUNCTION].value, number = line[PPROF_LINE_NUMBER].value;
    const uint32_t place = id == 0 ? NONE : pprof_find(tables, &tables->functions, id);

    if (place == NONE)
        return;
    protobuf_gather(tables->functions.messages.items[place], function, COUNT_OF(function));

    struct span name = pprof_string(tables, function[PPROF_FUNCTION_NAME].value);
    const struct span file = pprof_string(tables, function[PPROF_FUNCTION_FILE].value);

    if (name.length == 0)
        name = pprof_string(tables, function[PPROF_FUNCTION_SYSTEM_NAME].value);
    if (name.length > 0)
        writer_name(frames->writer, frame, &(struct frame_name){address, 0, name});
    if (file.length > 0 && number > 0 && number < NONE)
        writer_line(frames->writer, frame, file, (uint32_t)number);
}

/* A caller's address is already within its call, so no frame is a return address. */
static struct pprof_location define_location(struct pprof_frames *frames, struct span message)
{
    const struct pprof_tables *tables = frames->tables;
    struct protobuf_field fields[PPROF_LOCATION_ADDRESS + 1];

    protobuf_gather(message, fields, COUNT_OF(fields));
    gather_lines(frames, message);

    const uint64_t mapping = fields[PPROF_LOCATION_MAPPING].value;
    const uint64_t address = fields[PPROF_LOCATION_ADDRESS].value;
    const uint32_t place = mapping == 0 ? NONE : pprof_find(tables, &tables->mappings, mapping);
    const struct pprof_module module =
        place == NONE ? (struct pprof_module){NONE, 0} : frames->modules.items[place];
    const struct pprof_location location = {frames->writer->part.frames,
                                            (uint32_t)max_u64(frames->lines.count, 1)};

    for (uint32_t i = 0; i < location.count; i++) {
        writer_frame(frames->writer, FRAME_INSTRUCTION, module.id,
                     address == 0 ? 0 : address + module.offset);
        if (frames->lines.count > 0)
            name_frame(frames, location.first + i, address,
                       frames->lines.items[location.count - 1 - i]);
    }
    return location;
}

static struct pprof_location unknown_location(struct pprof_frames *frames)
{
    if (frames->unknown.count == 0) {
        frames->unknown =
            (struct pprof_location){writer_frame(frames->writer, FRAME_INSTRUCTION, NONE, 0), 1};
        writer_name(frames->writer, frames->unknown.first,
                    &(struct frame_name){.text = span_of("[unknown]")});
    }
    return frames->unknown;
}

struct pprof_location pprof_frames_of(struct pprof_frames *frames, uint64_t location_id)
{
    const struct pprof_table *table = &frames->tables->locations;
    const uint32_t place = pprof_find(frames->tables, table, location_id);

    if (UNLIKELY(place == NONE))
        return unknown_location(frames);
    if (UNLIKELY(frames->locations[place].count == 0))
        frames->locations[place] = define_location(frames, table->messages.items[place]);
    return frames->locations[place];
}

void pprof_frames_free(struct pprof_frames *frames)
{
    array_free(&frames->modules);
    array_free(&frames->lines);
    free(frames->locations);
    free(frames);
}
