#include "formats/uboot/md/search.h"

enum {
    ALIGNMENT = 4,
    HEADER_SIZE_MIN = 8,
    /* Room for a header and as many records as it takes to recognise it. */
    EXCERPT_SIZE = 1024,
    /* A shorter function list could be any memory, by chance. */
    LIST_RECORDS_MIN = 8,
    /* The rest of the current layout's list header is leftover memory. */
    LIST_HEADER_USED = 12,
    TEXT_BASE_MIN = 256,
};

/* A trace as read in one byte order, and the evidence for that order. */
struct trace_candidate {
    struct dumped_trace trace;
    uint64_t counts;
    uint64_t text_base;
    bool has_calls;
};

void search_fill_list_opening(uint8_t record[UBOOT_COUNT_SIZE], bool big_endian)
{
    store_u32(record, 0, big_endian);
    store_u32(record + 4, 1, big_endian);
}

/* The bytes at `address`, for a header of `header_size` bytes. */
static struct input *open_excerpt(struct image *image, uint64_t address, uint64_t region_end,
                                  bool big_endian, size_t header_size)
{
    uint8_t bytes[EXCERPT_SIZE] = {0};
    uint8_t first[UBOOT_COUNT_SIZE];
    const size_t size = (size_t)min_u64(region_end - address, sizeof bytes);

    image_read(image, address, big_endian, bytes, size);
    if (load_u32(bytes, big_endian) == UBOOT_FUNCTION_LIST &&
        image_read(image, address + header_size, big_endian, first, sizeof first) < sizeof first)
        search_fill_list_opening(bytes + header_size, big_endian);
    return input_from_memory(span_of_bytes(bytes, size), "");
}

bool search_chunk(struct image *image, const struct dumped_trace *trace, uint64_t address,
                  struct uboot_chunk *chunk)
{
    if (address >= trace->region_end)
        return false;

    struct input *excerpt = open_excerpt(image, address, trace->region_end,
                                         trace->layout->big_endian, trace->layout->header_size);
    const bool found = uboot_peek_chunk(excerpt, trace->layout, chunk);

    input_close(excerpt);
    return found;
}

/* A quick test that rules out most addresses: a type, and a count that is not 0. */
static bool may_be_header(struct image *image, uint64_t address, bool big_endian)
{
    uint8_t bytes[16];

    if (image_read(image, address, big_endian, bytes, 4) < 4 ||
        load_u32(bytes, big_endian) > UBOOT_CALLS)
        return false;
    image_read(image, address, big_endian, bytes, sizeof bytes);
    return (load_u64(bytes, big_endian) | load_u64(bytes + 8, big_endian)) != 0;
}

/* Moves the trace's end past each chunk that follows. */
static void follow_chunks(struct image *image, struct trace_candidate *candidate)
{
    struct dumped_trace *trace = &candidate->trace;
    const size_t header_size = trace->layout->header_size;
    bool after_list = false;

    while (trace->end < trace->region_end) {
        uint8_t header[UBOOT_CURRENT_HEADER_SIZE];
        struct uboot_chunk chunk;
        const size_t known = image_read(image, trace->end, false, header, header_size);
        const bool found = search_chunk(image, trace, trace->end, &chunk);
        const bool calls = found && chunk.type == UBOOT_CALLS;
        const bool short_header = found && !calls && !uboot_layout_is_old(trace->layout);

        if (known < (short_header ? LIST_HEADER_USED : header_size)) {
            trace->lost_header = trace->end + known;
            trace->has_lost_header =
                calls || (after_list && trace->lost_header < trace->region_end);
            candidate->has_calls |= calls;
            return;
        }
        if (!found || (!calls && chunk.count == 0 && trace->end == trace->start))
            return;
        candidate->has_calls |= calls;
        candidate->counts += calls ? 0 : chunk.count;
        candidate->text_base = max_u64(candidate->text_base, chunk.text_base);
        after_list = !calls;
        trace->end = add_saturating(trace->end, header_size + chunk.count * record_size_of(&chunk));
    }
}

static const struct uboot_layout *layout_at(const struct image_region *region, uint64_t address,
                                            bool big_endian)
{
    if (!may_be_header(region->image, address, big_endian))
        return NULL;
    for (size_t size = UBOOT_CURRENT_HEADER_SIZE; size >= HEADER_SIZE_MIN; size /= 2) {
        struct input *excerpt = open_excerpt(region->image, address, region->end, big_endian, size);
        const struct uboot_layout *layout = uboot_detect_layout(excerpt);

        input_close(excerpt);
        if (layout && layout->big_endian == big_endian && layout->header_size == size)
            return layout;
    }
    return NULL;
}

static bool is_calls(struct image *image, uint64_t address, bool big_endian)
{
    uint8_t type[4];

    image_read(image, address, big_endian, type, sizeof type);
    return load_u32(type, big_endian) == UBOOT_CALLS;
}

/* Whether these are calls under an old header, which no text-base record follows. */
static bool is_unmarked(struct image *image, uint64_t address, const struct uboot_layout *layout)
{
    uint8_t bytes[UBOOT_CURRENT_HEADER_SIZE + UBOOT_CALL_SIZE];

    image_read(image, address, layout->big_endian, bytes, sizeof bytes);
    return uboot_layout_is_old(layout) && is_calls(image, address, layout->big_endian) &&
           uboot_call_at(bytes + layout->header_size, layout->big_endian).kind != UBOOT_TEXT_BASE;
}

/* A stray 1 shortly before a trace looks like an old header, because valid records follow it. */
static bool contains_header(const struct image_region *region, const struct dumped_trace *trace)
{
    const uint64_t end = min_u64(min_u64(region->end, trace->end), trace->start + EXCERPT_SIZE);

    for (uint64_t at = trace->start + ALIGNMENT; at < end; at += ALIGNMENT) {
        for (int big_endian = 0; big_endian <= 1; big_endian++) {
            const struct uboot_layout *layout = layout_at(region, at, big_endian);

            if (layout && is_calls(region->image, at, big_endian) &&
                !is_unmarked(region->image, at, layout))
                return true;
        }
    }
    return false;
}

static bool read_as(const struct image_region *region, uint64_t address, bool big_endian,
                    struct trace_candidate *candidate)
{
    const struct uboot_layout *layout = layout_at(region, address, big_endian);

    if (!layout)
        return false;
    *candidate = (struct trace_candidate){
        .trace = {.layout = layout, .start = address, .end = address, .region_end = region->end}};
    follow_chunks(region->image, candidate);
    if (is_unmarked(region->image, address, layout) &&
        (candidate->trace.end - address == layout->header_size ||
         contains_header(region, &candidate->trace)))
        return false;
    return candidate->has_calls || candidate->counts >= LIST_RECORDS_MIN ||
           (candidate->counts > 0 && region->is_whole_dump && address == region->start);
}

/* Distinguishes the byte orders where the word size changes after the header. */
static uint64_t count_valid_records(struct image *image, const struct dumped_trace *trace)
{
    const struct uboot_layout *layout = trace->layout;
    const uint64_t end = min_u64(trace->end, trace->region_end);
    struct uboot_chunk chunk;
    uint64_t sound = 0;

    for (uint64_t at = trace->start; at < end && search_chunk(image, trace, at, &chunk);) {
        const size_t size = record_size_of(&chunk);

        at += layout->header_size;
        for (uint64_t i = 0; i < chunk.count && at < end; i++, at += size) {
            uint8_t record[UBOOT_CALL_SIZE];

            if (image_read(image, at, layout->big_endian, record, size) == size) {
                const uint32_t offset = load_u32(record, layout->big_endian);

                sound += offset % layout->granule == 0 && offset >> 24 == 0;
            }
        }
    }
    return sound;
}

/*
 * In the wrong byte order a text base is huge or tiny, so the order with the lower result is more
 * likely.
 */
static uint64_t base_or_max_if_tiny(uint64_t base)
{
    return base > 0 && base < TEXT_BASE_MIN ? UINT64_MAX : base;
}

/* Under md.l every 32-bit field reads the same in both orders. */
static bool big_is_likelier(const struct image_region *region, const struct trace_candidate *little,
                            const struct trace_candidate *big)
{
    const uint32_t little_header = little->trace.layout->header_size;
    const uint32_t big_header = big->trace.layout->header_size;

    if (little_header != big_header)
        return big_header > little_header;
    if (region->has_big_column != region->has_little_column)
        return region->has_big_column;

    const int validity = compare_u64(count_valid_records(region->image, &big->trace),
                                     count_valid_records(region->image, &little->trace));

    if (validity != 0)
        return validity > 0;
    return base_or_max_if_tiny(big->text_base) < base_or_max_if_tiny(little->text_base);
}

bool search_next(const struct image_region *region, uint64_t from, struct dumped_trace *trace)
{
    for (uint64_t address = from; address < region->end; address++) {
        struct trace_candidate little;
        struct trace_candidate big;

        if (address % ALIGNMENT != 0 && address != region->start)
            continue;

        const size_t unknown = image_unknown_length(region->image, address);

        if (unknown > 0) {
            address += min_u64(unknown, region->end - address) - 1;
            continue;
        }

        const bool as_little = read_as(region, address, false, &little);
        const bool as_big = read_as(region, address, true, &big);

        if (as_little || as_big) {
            *trace = !as_little || (as_big && big_is_likelier(region, &little, &big))
                         ? big.trace
                         : little.trace;
            return true;
        }
    }
    return false;
}
