#include "formats/uboot/layout.h"

#include "common/base/cursor.h"

enum {
    VERSION = 1,
    CALLS_CHECKED = 64,
    COUNTS_CHECKED = 1 << 16,
    /* A shorter list could be chance, unless a chunk or the file's end follows it. */
    LIST_RECORDS_MIN = 4,
    OFFSET_LIMIT = 1 << 30,
    /* A score is the number of plausible records, plus this for a fixed pattern of bytes. */
    SIGNATURE_SCORE = 1 << 20,
};

static const struct uboot_layout LAYOUTS[] = {
    {32, 16, false, "2023.04 and later"},
    {32, 16, true, "2023.04 and later"},
    {16, 4, false, "2019.10 to 2023.01, 64-bit"},
    {16, 4, true, "2019.10 to 2023.01, 64-bit"},
    {8, 4, false, "before 2023.04"},
    {8, 4, true, "before 2023.04"},
};

/* The `size` bytes that are `ahead` bytes on, or as many of them as there are. */
static struct span peek_ahead(struct input *in, size_t ahead, size_t size)
{
    const struct span bytes = input_peek(in, ahead + size);

    return span_after(bytes, (size_t)min_u64(ahead, bytes.length));
}

/* In a function list's header only the type and the count are set; the rest is leftover memory. */
static bool parse_header(struct span bytes, const struct uboot_layout *layout,
                         struct uboot_chunk *chunk)
{
    struct cursor cursor = cursor_over(bytes, layout->big_endian);
    const uint32_t type = cursor_u32(&cursor);
    const uint32_t second = cursor_u32(&cursor);
    bool valid = type <= UBOOT_CALLS;

    *chunk = (struct uboot_chunk){type == 0 ? UBOOT_FUNCTION_LIST : UBOOT_CALLS, second, 0};
    if (layout->header_size == 16) {
        chunk->count = cursor_u64(&cursor);
    } else if (!uboot_layout_is_old(layout)) {
        chunk->count = cursor_u32(&cursor);

        const uint32_t spare = cursor_u32(&cursor);
        const uint64_t text_base = cursor_u64(&cursor);
        const uint64_t more_spare = cursor_u64(&cursor);

        if (type == UBOOT_CALLS) {
            valid = second == VERSION && spare == 0 && more_spare == 0;
            chunk->text_base = text_base;
        }
    }
    return valid && !cursor.overrun && chunk->count <= UINT32_MAX;
}

/* An old header has little to check, so its records have to look like calls. */
static uint32_t score_old_calls(struct span records, const struct uboot_layout *layout)
{
    const size_t count = records.length / UBOOT_CALL_SIZE;
    uint32_t sound = 0;
    uint32_t odd = 0;
    uint32_t time = 0;
    bool marked = false;
    bool entered = false;

    for (size_t i = 0; i < count; i++) {
        const struct uboot_call call =
            uboot_call_at((const uint8_t *)records.data + i * UBOOT_CALL_SIZE, layout->big_endian);

        if (call.kind == UBOOT_TEXT_BASE && call.caller == 0 && call.time == 0) {
            marked |= i == 0;
        } else if (!uboot_call_is_zero(call)) {
            const bool aligned = (call.function | call.caller) % layout->granule == 0;

            if (call.kind <= UBOOT_ENTER && aligned && call.time >= time)
                sound++;
            else
                odd++;
            entered |= call.kind == UBOOT_ENTER;
            time = call.time;
        }
    }
    if (marked)
        return odd <= 1 + sound / 4 ? SIGNATURE_SCORE / 2 + sound : 0;
    return entered && sound >= 2 && odd <= sound / 16 ? sound : 0;
}

static bool is_blank_memory(struct span bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        if (bytes.data[i] != bytes.data[0] ||
            (bytes.data[0] != 0 && (uint8_t)bytes.data[0] != 0xff))
            return false;
    return true;
}

static uint32_t score_calls(struct input *in, size_t ahead, const struct uboot_layout *layout)
{
    struct uboot_chunk chunk;

    if (!parse_header(peek_ahead(in, ahead, layout->header_size), layout, &chunk) ||
        chunk.type != UBOOT_CALLS)
        return 0;
    if (!uboot_layout_is_old(layout))
        return SIGNATURE_SCORE;
    ahead += layout->header_size;
    if (chunk.count == 0)
        return is_blank_memory(peek_ahead(in, ahead, (size_t)CALLS_CHECKED * UBOOT_CALL_SIZE));
    return score_old_calls(
        peek_ahead(in, ahead, (size_t)min_u64(chunk.count, CALLS_CHECKED) * UBOOT_CALL_SIZE),
        layout);
}

/* A list has rising offsets and no count of 0; zeros after its first row are a gap in a dump. */
static uint32_t score_counts(struct span records, const struct uboot_layout *layout)
{
    struct cursor cursor = cursor_over(records, layout->big_endian);
    uint32_t least = 0;
    uint32_t sound = 0;

    while (cursor.left >= UBOOT_COUNT_SIZE) {
        const uint32_t offset = cursor_u32(&cursor);
        const uint32_t calls = cursor_u32(&cursor);

        if (sound > 0 && (offset == 0 || calls == 0))
            continue;
        if (offset < least || offset >= OFFSET_LIMIT || offset % layout->granule != 0 || calls == 0)
            return 0;
        least = offset + 1;
        sound++;
    }
    return sound;
}

static uint32_t score_list(struct input *in, const struct uboot_layout *layout, uint64_t count)
{
    const size_t size = (size_t)min_u64(count, COUNTS_CHECKED) * UBOOT_COUNT_SIZE;
    const size_t end = layout->header_size + size;
    const uint32_t sound = score_counts(peek_ahead(in, layout->header_size, size), layout);
    const uint32_t next = sound > 0 || count == 0 ? score_calls(in, end, layout) : 0;

    if (next > 0)
        return next + sound;
    if (sound > 0 && input_peek(in, end + 1).length == end)
        return sound + 1;
    return sound >= LIST_RECORDS_MIN || (sound == count && !uboot_layout_is_old(layout)) ? sound
                                                                                         : 0;
}

static uint32_t score_chunk(struct input *in, const struct uboot_layout *layout,
                            struct uboot_chunk *chunk)
{
    if (!parse_header(input_peek(in, layout->header_size), layout, chunk))
        return 0;
    return chunk->type == UBOOT_CALLS ? score_calls(in, 0, layout)
                                      : score_list(in, layout, chunk->count);
}

static const struct uboot_layout *best_layout(struct input *in, uint32_t best_score)
{
    const struct uboot_layout *best = NULL;

    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++) {
        struct uboot_chunk chunk;
        const uint32_t score = score_chunk(in, &LAYOUTS[i], &chunk);

        if (score > best_score) {
            best = &LAYOUTS[i];
            best_score = score;
        }
    }
    return best;
}

const struct uboot_layout *uboot_detect_layout(struct input *in)
{
    return best_layout(in, 0);
}

const struct uboot_layout *uboot_detect_next_layout(struct input *in)
{
    return best_layout(in, SIGNATURE_SCORE / 2);
}

bool uboot_peek_chunk(struct input *in, const struct uboot_layout *layout,
                      struct uboot_chunk *chunk)
{
    return score_chunk(in, layout, chunk) > 0;
}

bool uboot_header_is_cut(struct input *in, const struct uboot_layout *layout)
{
    const struct span rest = input_peek(in, layout->header_size);

    return rest.length >= sizeof(uint32_t) && rest.length < layout->header_size &&
           load_u32(input_data(in), layout->big_endian) == UBOOT_CALLS;
}
