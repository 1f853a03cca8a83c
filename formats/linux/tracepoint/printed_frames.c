#include "formats/linux/tracepoint/printed_frames.h"

#include "formats/encoding/text/scan.h"
#include "formats/linux/tracepoint/findings.h"

enum {
    USER_KIND = FRAME_LEFT + 1,
    SHORT_ADDRESS_DIGITS = 8,
    LONG_ADDRESS_DIGITS = 16,
};

uint32_t text_frames_kernel(struct text_frames *frames)
{
    const struct module kernel = {.kind = MODULE_KERNEL, .path = span_of(KERNEL_PATH)};

    if (frames->kernel_plus_one == 0)
        frames->kernel_plus_one = writer_module(frames->writer, &kernel) + 1;
    return frames->kernel_plus_one - 1;
}

uint64_t take_symbol_offset(struct span *symbol)
{
    const size_t start = symbol->length - last_hex_digits(*symbol, SIZE_MAX).length;
    uint64_t offset = 0;

    if (start > 3 && span_ends_with((struct span){symbol->data, start}, "+0x") &&
        span_to_hex(span_after(*symbol, start), &offset))
        symbol->length = start - 3;
    return offset;
}

/* A name such as "add" is no address, though it has only hexadecimal digits. */
static bool parse_address(struct span word, uint64_t *address)
{
    if (word.length > 2 && (word.data[0] == '<' || word.data[0] == '('))
        return span_to_hex((struct span){word.data + 1, word.length - 2}, address);
    return (span_starts_with(word, "0x") || span_is(word, "0") ||
            word.length == SHORT_ADDRESS_DIGITS || word.length == LONG_ADDRESS_DIGITS) &&
           span_to_hex(word, address);
}

static uint32_t define_kernel_frame(struct text_frames *frames, enum frame_kind kind,
                                    struct span text)
{
    struct span word = span_take_word(&text);
    struct frame_name name = {0};

    if (!parse_address(word, &name.address)) {
        name.text = span_starts_with(word, "[") ? word : span_take_until(&word, '/');
        name.offset = take_symbol_offset(&name.text);
        while ((word = span_take_word(&text)).length > 0)
            parse_address(word, &name.address);
    }

    const uint32_t frame =
        writer_frame(frames->writer, kind, text_frames_kernel(frames), name.address);

    if (name.text.length > 0)
        writer_name(frames->writer, frame, &name);
    else if (kind == FRAME_FUNCTION)
        findings_add(&frames->writer->findings, &TRACEPOINT_UNNAMED_FUNCTIONS, 1,
                     "first at 0x%" PRIx64, name.address);
    return frame;
}

static bool is_new(struct text_frames *frames, uint32_t kind, struct span text, uint32_t *frame)
{
    const uint32_t next = frames->writer->part.frames;

    *frame =
        map_find_or_add(&frames->ids, pair_key(names_intern(&frames->texts, text), kind), next);
    return *frame == next;
}

uint32_t text_kernel_frame(struct text_frames *frames, enum frame_kind kind, struct span text)
{
    uint32_t frame;

    return is_new(frames, kind, text, &frame) ? define_kernel_frame(frames, kind, text) : frame;
}

uint32_t text_user_frame(struct text_frames *frames, struct span text)
{
    uint64_t address = 0;
    const bool is_address = parse_address(text, &address);
    uint32_t frame;

    if (span_is(text, "??") ||
        (is_address && (address == 0 || address == UINT32_MAX || address == UINT64_MAX)))
        return NONE;
    if (is_new(frames, USER_KIND, text, &frame)) {
        writer_frame(frames->writer, FRAME_RETURN, NONE, address);
        if (!is_address)
            writer_name(frames->writer, frame, &(struct frame_name){.text = span_basename(text)});
    }
    return frame;
}

void text_frames_free(struct text_frames *frames)
{
    names_free(&frames->texts);
    map_free(&frames->ids);
}
