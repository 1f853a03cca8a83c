/*
 * ubt-symbolize: gives frames their names. Unless it adds frames or lines, blocks pass undecoded.
 */
#include <errno.h>
#include <unistd.h>

#include "common/io/backlog.h"
#include "common/tool/tool.h"
#include "formats/binary/elf/elf.h"
#include "formats/identify.h"
#include "tools/ubt-symbolize/sources.h"
#include "tools/ubt-symbolize/waiting.h"

enum {
    OPTION_BASE = OPTION_LONG_ONLY,
    OPTION_ALL,
    OPTION_FORCE,
    OPTION_SYMFS,
    OPTION_NO_DEMANGLE,
    OPTION_INLINE,
    OPTION_LINES,
    OPTION_BOUNDS,
    OPTION_NO_WAIT,
};

static const struct option_spec OPTIONS[] = {
    {'m', "map", "FILE", "name a U-Boot trace from System.map, u-boot.sym or nm's output"},
    {'e', "elf", "FILE", "use this ELF file: u-boot, a program or a library (repeatable)"},
    {'k', "kallsyms", "FILE", "name the kernel from its kallsyms, System.map or vmlinux"},
    {OPTION_SYMFS, "symfs", "DIR", "look for the recorded machine's files under DIR"},
    {OPTION_INLINE, "inline", NULL, "make a frame of each inlined call"},
    {OPTION_LINES, "lines", NULL, "give each frame its source file and line"},
    {OPTION_BOUNDS, "bounds", NULL, "split what has no name into functions, by the unwind tables"},
    {OPTION_NO_DEMANGLE, "no-demangle", NULL, "leave C++ and Rust names as the linker has them"},
    {OPTION_NO_WAIT, "no-wait", NULL, "do not hold a live stream back for a JIT map"},
    {OPTION_BASE, "base", "ADDR", "count a U-Boot trace's offsets from this address in the map"},
    {OPTION_ALL, "all", NULL, "also pass on the symbols that the trace never uses"},
    {OPTION_FORCE, "force", NULL,
     "use a cut jitdump, or symbols that seem of another build or boot"},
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
    const struct tool *tool;
    struct stream_handlers handlers;
    struct trace trace;
    struct firmware firmware;
    struct native native;
    struct sources sources;
    size_t frames_done;
    struct names earlier_findings; /* the keys of those that the part came with */
    bool never_waits;
};

static bool rewrites(const struct symbolizer *symbolizer)
{
    return !symbolizer->handlers.skips_blocks;
}

static void begin_part(void *context)
{
    struct symbolizer *symbolizer = context;

    search_begin_part(&symbolizer->native.search, symbolizer->tool->in);
    writer_next_part(symbolizer->tool->writer);
    symbolizer->frames_done = 0;
    symbolizer->handlers.skips_blocks = !sources_are_wanted(&symbolizer->sources);
    if (rewrites(symbolizer))
        sources_begin_part(&symbolizer->sources);
}

/* Called just before frames are first used, so any names in the stream itself have been read. */
static void name_new_frames(struct symbolizer *symbolizer)
{
    const struct trace_part *part = &symbolizer->trace.part;

    for (; symbolizer->frames_done < part->frames.count; symbolizer->frames_done++) {
        const uint32_t id = (uint32_t)symbolizer->frames_done;

        if (firmware_has_frame(part, id))
            firmware_name_frame(&symbolizer->firmware, part, id, id, symbolizer->tool->writer);
        else
            native_name_frame(&symbolizer->native, &symbolizer->trace, id, id,
                              symbolizer->tool->writer);
    }
    native_end_batch(&symbolizer->native, symbolizer->tool->writer);
}

/*
 * A jitdump names frames by the times of their events, so the rest of the part is decoded. That can
 * begin only where no frame waits for its name, and no call may be open.
 */
static void decode_for_jitdump(struct symbolizer *symbolizer)
{
    const struct trace *trace = &symbolizer->trace;

    if (symbolizer->frames_done < trace->part.frames.count || trace->part.sites.count > 0 ||
        trace_fact(trace, FACT_JITDUMP).length == 0)
        return;
    symbolizer->handlers.skips_blocks = false;
    sources_begin_in_part(&symbolizer->sources);
}

static void pass_record(void *context, const struct record *record)
{
    struct symbolizer *symbolizer = context;

    /* Such symbols are loaded when first needed, which can take longer than all the rest. */
    if (record->type == RECORD_MODULE &&
        symbolizer->trace.part.modules.items[record->id].kind != MODULE_IMAGE)
        input_allow_backlog(symbolizer->tool->in);
    if (record->type == RECORD_FINDING)
        names_intern(&symbolizer->earlier_findings, record->text);
    if (rewrites(symbolizer)) {
        sources_record(&symbolizer->sources, record);
    } else {
        if (record_needs_names(record->type))
            name_new_frames(symbolizer);
        writer_copy(symbolizer->tool->writer, record->type, record->body);
        if (record->type == RECORD_FACT || record->type == RECORD_EVENTS)
            decode_for_jitdump(symbolizer);
    }
    /* Last, since it overwrites the record's body. */
    if (record->type == RECORD_FRAME && !symbolizer->never_waits)
        wait_for_jit_map(&symbolizer->native, &symbolizer->trace, record->id, symbolizer->tool->in);
}

static void pass_calls(void *context, struct call_run *run)
{
    sources_calls(&((struct symbolizer *)context)->sources, run);
}

static void pass_event(void *context, const struct event *event)
{
    sources_event(&((struct symbolizer *)context)->sources, event);
}

static void end_part(void *context)
{
    struct symbolizer *symbolizer = context;

    if (rewrites(symbolizer))
        sources_catch_up(&symbolizer->sources);
    else
        name_new_frames(symbolizer);
    firmware_end_part(&symbolizer->firmware, &symbolizer->trace.part, symbolizer->tool->writer);
    native_end_part(&symbolizer->native, &symbolizer->trace, symbolizer->tool->writer);
    sources_end_part(&symbolizer->sources);
    /* What an earlier ubt-symbolize found is not counted twice. */
    findings_subtract(&symbolizer->tool->writer->findings, &symbolizer->earlier_findings);
    names_free(&symbolizer->earlier_findings);
}

/* The stream's own reader knows no outside format, and could only say "text" or "binary". */
static void refuse_misplaced(struct input *in)
{
    if (symbol_file_recognise(in))
        fail(
            "%s: found %s where the stream should be; are the arguments swapped, or is -m missing? "
            "Use: ubt-read TRACE | ubt-symbolize -m %s",
            in->name, elf_recognise(input_peek(in, 4)) ? "an ELF file" : "a symbol map", in->name);
    if (content_is_trace(identify_content(in)))
        fail("%s: found %s, not a ubt stream; put ubt-read in front: "
             "ubt-read FILE | ubt-symbolize (for U-Boot, with -m System.map)",
             in->name, describe_content(in));
}

static void take_option(struct symbolizer *symbolizer, const struct given_option *option)
{
    struct firmware *firmware = &symbolizer->firmware;
    struct native *native = &symbolizer->native;

    switch (option->spec->key) {
    case 'm':
        firmware->path = option->value;
        break;
    case 'e':
        array_push(&native->search.given_paths, option->value);
        break;
    case 'k':
        native->kernels.given_path = option->value;
        break;
    case OPTION_SYMFS:
        native->search.root = option->value;
        break;
    case OPTION_NO_DEMANGLE:
        native->keeps_mangled = true;
        break;
    case OPTION_INLINE:
        symbolizer->sources.wants_inlines = true;
        break;
    case OPTION_LINES:
        symbolizer->sources.wants_lines = true;
        break;
    case OPTION_BOUNDS:
        native->wants_bounds = true;
        break;
    case OPTION_NO_WAIT:
        symbolizer->never_waits = true;
        break;
    case OPTION_BASE:
        firmware->has_base = true;
        firmware->base = option_address(option);
        break;
    case OPTION_ALL:
        firmware->passes_all = true;
        break;
    default:
        firmware->forced = native->kernels.forced = native->forces_jitdumps = true;
    }
}

/* Reports a wrong path at once, though the file may be needed late or never. */
static void check_path(const struct tool *tool, const char *path)
{
    const bool is_standard = path && strcmp(path, "-") == 0;

    for (size_t i = 0; is_standard && i < tool_input_count(tool); i++)
        if (strcmp(tool_input_path(tool, i), "-") == 0)
            tool_refuse_usage("the symbols and the stream cannot both come from standard input");
    if (path && !is_standard && access(path, R_OK) != 0)
        fail("%s: cannot open: %s", path, strerror(errno));
}

static void load_symbols(const struct tool *tool, struct symbolizer *symbolizer)
{
    struct firmware *firmware = &symbolizer->firmware;
    struct search *search = &symbolizer->native.search;

    check_path(tool, firmware->path);
    check_path(tool, symbolizer->native.kernels.given_path);
    for (size_t i = 0; i < search->given_paths.count; i++)
        check_path(tool, search->given_paths.items[i]);
    search_check_paths(search);
    firmware_load(firmware);
    kernels_load_given(&symbolizer->native.kernels, &search->files);
    /* Only the stream shows whether that is firmware, so it is read when a frame needs it. */
    if (!firmware->path && search->given_paths.count > 0)
        firmware->path = *array_last(&search->given_paths);
}

static void apply_options(struct symbolizer *symbolizer)
{
    struct native *native = &symbolizer->native;

    native->search.wants_dwarf = sources_are_wanted(&symbolizer->sources);
    symbolizer->sources.firmware = &symbolizer->firmware;
    symbolizer->sources.native = native;
    symbolizer->sources.rewriter.writer = symbolizer->tool->writer;
    symbolizer->sources.rewriter.trace = &symbolizer->trace;
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct symbolizer symbolizer = {.tool = tool,
                                    .handlers = {.begin_part = begin_part,
                                                 .record = pass_record,
                                                 .calls = pass_calls,
                                                 .event = pass_event,
                                                 .end_part = end_part,
                                                 .other_file = refuse_misplaced,
                                                 .wants_orphans = true,
                                                 .allows_large_sums = true}};

    for (const struct given_option *option; (option = tool_next_option(tool));)
        take_option(&symbolizer, option);
    apply_options(&symbolizer);
    load_symbols(tool, &symbolizer);
    tool_read(tool, &symbolizer.trace, &symbolizer.handlers, &symbolizer);

    /* Large tables are slow to free, and the next stage need not wait for that. */
    const int status = tool_finish(tool, STATUS_DONE);

    sources_free(&symbolizer.sources);
    firmware_free(&symbolizer.firmware);
    native_free(&symbolizer.native);
    trace_free(&symbolizer.trace);
    return status;
}
