#include "formats/ftrace/read_frames.h"

static const struct finding_kind UNNAMED_FUNCTIONS = {
    "unnamed_kernel_functions", SEVERITY_NOTICE, "traced functions that the file has no symbol for",
    "they appear as addresses; name them with ubt-symbolize -k KALLSYMS"};

/* ubt-ftrace writes a blank in a name as \x20, since trace-cmd would end the name there. */
static struct span restore_blanks(struct span name, struct output *copy)
{
    if (name.length == 0 || !memchr(name.data, '\\', name.length))
        return name;
    output_clear(copy);
    while (name.length > 0) {
        if (span_take_prefix(&name, "\\x20")) {
            output_char(copy, ' ');
        } else {
            output_char(copy, name.data[0]);
            name = span_after(name, 1);
        }
    }
    return output_contents(copy);
}

/* "ffffffffc0001000 t name\t[module]". Data counts too, as %ps prints any symbol. */
static void add_symbol(struct symbols *symbols, struct span line, struct output *copy)
{
    struct symbol symbol = {0};
    const bool has_address = span_to_hex(span_take_word(&line), &symbol.address);
    const struct span type = span_take_word(&line);

    /* Every address is 0 for a user who may not see them; absolute symbols are not places. */
    if (!has_address || symbol.address == 0 || type.length != 1 || (type.data[0] | 0x20) == 'a')
        return;
    line = span_trim(line);
    symbol.name = restore_blanks(span_take_until(&line, '\t'), copy);
    symbol.binding = type.data[0] == 'T'   ? BINDING_GLOBAL
                     : type.data[0] == 'W' ? BINDING_WEAK
                                           : BINDING_LOCAL;
    symbols_add(symbols, symbol);
}

static void load_symbols(struct dat_frames *frames)
{
    const struct dat_file *file = frames->file;
    struct output bytes = {0};
    struct output name = {0};
    struct span text;

    if (file->version == 7) {
        text = dat_load_kallsyms_7(file, &bytes);
    } else {
        dat_load(file, file->kallsyms, &bytes);
        text = output_contents(&bytes);
    }
    while (text.length > 0)
        add_symbol(&frames->symbols, span_take_until(&text, '\n'), &name);
    output_free(&bytes);
    output_free(&name);
    symbols_finish(&frames->symbols);
    frames->has_symbols = true;
}

static uint32_t define_kernel_frame(struct dat_frames *frames, enum frame_kind kind,
                                    uint64_t address)
{
    struct writer *writer = frames->writer;

    if (!frames->has_symbols)
        load_symbols(frames);
    if (frames->kernel_plus_one == 0)
        frames->kernel_plus_one =
            1 + writer_module(
                    writer, &(struct module){.kind = MODULE_KERNEL, .path = span_of(KERNEL_PATH)});

    const uint32_t frame = writer_frame(writer, kind, frames->kernel_plus_one - 1, address);
    const struct symbol *symbol = symbols_at_or_below(&frames->symbols, address);

    if (symbol)
        writer_name(writer, frame,
                    &(struct frame_name){address, address - symbol->address, symbol->name});
    else if (kind == FRAME_FUNCTION)
        findings_add(&writer->findings, &UNNAMED_FUNCTIONS, 1, "first at 0x%" PRIx64, address);
    return frame;
}

uint32_t dat_kernel_frame(struct dat_frames *frames, enum frame_kind kind, uint64_t address)
{
    uint32_t frame = map_get(&frames->kernel[kind], address);

    if (UNLIKELY(frame == NONE)) {
        frame = define_kernel_frame(frames, kind, address);
        map_put(&frames->kernel[kind], address, frame);
    }
    return frame;
}

uint32_t dat_user_frame(struct dat_frames *frames, uint64_t address)
{
    uint32_t frame = map_get(&frames->user, address);

    if (frame == NONE) {
        frame = writer_frame(frames->writer, FRAME_RETURN, NONE, address);
        map_put(&frames->user, address, frame);
    }
    return frame;
}

void dat_frames_end_part(struct dat_frames *frames)
{
    for (size_t kind = 0; kind < COUNT_OF(frames->kernel); kind++)
        map_free(&frames->kernel[kind]);
    map_free(&frames->user);
    frames->kernel_plus_one = 0;
}

void dat_frames_free(struct dat_frames *frames)
{
    dat_frames_end_part(frames);
    symbols_free(&frames->symbols);
}
