/* ubt-symbolize: gives frames their names. Blocks pass through undecoded. */
#include "common/tool/tool.h"
#include "formats/elf/elf.h"
#include "formats/reader.h"
#include "tools/ubt-symbolize/firmware.h"

enum {
    OPTION_BASE = OPTION_LONG_ONLY,
    OPTION_ALL,
    OPTION_FORCE,
};

static const struct option_spec OPTIONS[] = {
    {'m', "map", "FILE", "name a U-Boot trace from System.map, u-boot.sym or nm's output"},
    {'e', "elf", "FILE", "name it from the ELF file, such as u-boot"},
    {OPTION_BASE, "base", "ADDR", "count its offsets from this address in the map"},
    {OPTION_ALL, "all", NULL, "also pass on the symbols that the trace never uses"},
    {OPTION_FORCE, "force", NULL, "use a map that seems to be another build's"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-symbolize",
    .summary = "Give the addresses in a stream their names.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-fold",
    .options = OPTIONS,
    .product = PRODUCT_STREAM,
};

struct symbolizer {
    struct writer *writer;
    struct trace trace;
    struct firmware firmware;
    size_t frames_done;
};

static void begin_part(void *context)
{
    struct symbolizer *symbolizer = context;

    writer_next_part(symbolizer->writer);
    symbolizer->frames_done = 0;
}

/* Waits until names are due, by when any that the stream brings along have been seen. */
static void name_new_frames(struct symbolizer *symbolizer)
{
    const struct trace_part *part = &symbolizer->trace.part;

    for (; symbolizer->frames_done < part->frames.count; symbolizer->frames_done++) {
        const uint32_t id = (uint32_t)symbolizer->frames_done;
        const struct frame *frame = &part->frames.items[id];

        if (frame->module != NONE && part->modules.items[frame->module].kind == MODULE_IMAGE)
            firmware_name_frame(&symbolizer->firmware, part, id, symbolizer->writer);
    }
}

static void pass_record(void *context, const struct record *record)
{
    struct symbolizer *symbolizer = context;

    if (record->type == RECORD_CALLS || record->type == RECORD_EVENTS ||
        record->type == RECORD_COUNT)
        name_new_frames(symbolizer);
    writer_copy(symbolizer->writer, record->type, record->body);
}

static void end_part(void *context)
{
    struct symbolizer *symbolizer = context;

    name_new_frames(symbolizer);
    firmware_end_part(&symbolizer->firmware, &symbolizer->trace.part, symbolizer->writer);
}

/* The stream's own reader knows no outside format, and could only say "text" or "binary". */
static void refuse_misplaced(struct input *in)
{
    if (symbol_file_recognise(in))
        fail(
            "%s: found %s where the stream should be; are the arguments swapped, or is -m missing? "
            "Use: ubt-read TRACE | ubt-symbolize -m %s",
            in->name, elf_recognise(input_peek(in, 4)) ? "an ELF file" : "a symbol map", in->name);
    if (reader_for(in))
        fail("%s: found %s, not a ubt stream; put ubt-read in front: "
             "ubt-read FILE | ubt-symbolize -m System.map",
             in->name, describe_content(in));
}

static void read_streams(struct tool *tool, struct symbolizer *symbolizer)
{
    static const struct stream_handlers handlers = {.begin_part = begin_part,
                                                    .record = pass_record,
                                                    .end_part = end_part,
                                                    .skips_blocks = true};
    const char *name = NULL;

    for (size_t i = 0; i < tool_input_count(tool); i++) {
        struct input *in = tool_open_input(tool, tool_input_path(tool, i));

        name = in->name;
        if (input_fill(in, 1) > 0 && !stream_recognise(in))
            refuse_misplaced(in);
        stream_read(in, &symbolizer->trace, &handlers, symbolizer);
        input_close(in);
    }
    tool_judge_input(tool, &symbolizer->trace, name);
}

static void load_symbols(const struct tool *tool, struct firmware *firmware)
{
    for (size_t i = 0; firmware->path && i < tool_input_count(tool); i++)
        if (strcmp(firmware->path, "-") == 0 && strcmp(tool_input_path(tool, i), "-") == 0)
            tool_refuse_usage("the symbols and the stream cannot both come from standard input");
    firmware_load(firmware);
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct symbolizer symbolizer = {.writer = tool->writer};
    struct firmware *firmware = &symbolizer.firmware;
    const char *elf_path = NULL;

    for (const struct given_option *option; (option = tool_next_option(tool));) {
        switch (option->spec->key) {
        case 'm':
            firmware->path = option->value;
            break;
        case 'e':
            elf_path = option->value;
            break;
        case OPTION_BASE:
            firmware->has_base = true;
            firmware->base = option_address(option);
            break;
        case OPTION_ALL:
            firmware->passes_all = true;
            break;
        default:
            firmware->forced = true;
        }
    }
    if (!firmware->path)
        firmware->path = elf_path;
    load_symbols(tool, firmware);
    read_streams(tool, &symbolizer);
    firmware_free(firmware);
    trace_free(&symbolizer.trace);
    return tool_finish(tool, STATUS_DONE);
}
