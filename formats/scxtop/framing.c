#include "formats/scxtop/framing.h"

#include "common/base/diag.h"
#include "common/stream/format.h"
#include "formats/identify.h"

enum {
    CPU_LIMIT = 65536,
    /* How many records are read to tell the layout. */
    RECORDS_CHECKED = 4,
};

static enum scxtop_flaw flaw_of(const struct scxtop_header *header)
{
    if (header->size < SCXTOP_HEADER_SIZE || header->size > SCXTOP_RECORD_SIZE)
        return SCXTOP_BAD_SIZE;
    if (header->type >= SCXTOP_TYPE_COUNT)
        return SCXTOP_BAD_TYPE;
    if (header->size < SCXTOP_TYPES[header->type].size)
        return SCXTOP_BAD_SIZE;
    /* Zeroed memory would otherwise look like the first type. */
    if (header->time > TIME_MAX || (header->time == 0 && header->type == 0))
        return SCXTOP_BAD_TIME;
    if (header->cpu >= CPU_LIMIT && !SCXTOP_TYPES[header->type].lacks_cpu)
        return SCXTOP_BAD_CPU;
    return SCXTOP_SOUND;
}

bool scxtop_peek_header(struct input *in, struct scxtop_layout layout, size_t ahead,
                        struct scxtop_header *header)
{
    if (input_fill(in, ahead + SCXTOP_HEADER_SIZE) < ahead + SCXTOP_HEADER_SIZE)
        return false;

    const uint8_t *at = input_data(in) + ahead;
    const bool big_endian = layout.big_endian;

    header->type = load_u32(at + SCXTOP_AT_TYPE, big_endian);
    header->size = layout.sized ? load_u32(at + SCXTOP_AT_SIZE, big_endian) : SCXTOP_RECORD_SIZE;
    header->time = load_u64(at + SCXTOP_AT_TIME, big_endian);
    header->cpu = load_u32(at + SCXTOP_AT_CPU, big_endian);
    header->flaw = flaw_of(header);
    if (header->type < SCXTOP_TYPE_COUNT && SCXTOP_TYPES[header->type].lacks_cpu)
        header->cpu = NONE;
    return true;
}

static bool ends_after(struct input *in, size_t count)
{
    return input_fill(in, count + 1) == count;
}

static uint32_t padded(uint32_t size)
{
    return (size + 7) / 8 * 8;
}

/* The size of a sound record that is just as long as its type needs, which chance seldom gives. */
static uint32_t exact_size(struct input *in, struct scxtop_layout layout, size_t ahead)
{
    struct scxtop_header header;

    layout.sized = true;
    if (!scxtop_peek_header(in, layout, ahead, &header) || header.flaw != SCXTOP_SOUND)
        return 0;
    return header.size <= padded(SCXTOP_TYPES[header.type].size) ? header.size : 0;
}

/* A sample is the same in both layouts, so it does not count. */
static bool starts_sized_records(struct input *in, struct scxtop_layout layout)
{
    size_t ahead = 0;

    for (int i = 0; i < RECORDS_CHECKED && ahead < SCXTOP_RECORD_SIZE; i++) {
        const uint32_t size = exact_size(in, layout, ahead);

        if (size == 0)
            return ahead > 0 && ends_after(in, ahead);
        if (size == SCXTOP_RECORD_SIZE)
            return ahead > 0;
        ahead += size;
    }
    return true;
}

void scxtop_refuse_sized(struct input *in, struct scxtop_layout layout)
{
    if (starts_sized_records(in, layout))
        fail("%s: found records with sizes at offset %" PRIu64
             ", as scxtop sends them from 1.1.1 on; use -f scxtop-sized",
             in->name, input_offset(in));
}

bool scxtop_contains_next(struct input *in, struct scxtop_layout layout,
                          const struct scxtop_header *header)
{
    const uint32_t needed = SCXTOP_TYPES[header->type].size;

    if (header->size <= padded(needed) || header->size == SCXTOP_RECORD_SIZE)
        return false;
    return exact_size(in, layout, needed) > 0 || exact_size(in, layout, padded(needed)) > 0;
}

/* How many of the first few records are sound. */
static unsigned count_sound(struct input *in, struct scxtop_layout layout)
{
    struct scxtop_header header;
    size_t ahead = 0;
    unsigned count = 0;

    for (int i = 0; i < RECORDS_CHECKED && scxtop_peek_header(in, layout, ahead, &header) &&
                    header.flaw != SCXTOP_BAD_SIZE;
         i++) {
        count += header.flaw == SCXTOP_SOUND;
        ahead += header.size;
    }
    return count;
}

static bool starts_sound(struct input *in, struct scxtop_layout layout)
{
    struct scxtop_header header;

    return scxtop_peek_header(in, layout, 0, &header) && header.flaw == SCXTOP_SOUND;
}

static struct scxtop_layout with_byte_order(struct input *in, bool sized)
{
    const struct scxtop_layout little = {sized, false};
    const struct scxtop_layout big = {sized, true};

    return count_sound(in, big) > count_sound(in, little) ? big : little;
}

/* The start of another kind of file can pass for one record, but not for several. */
static bool is_other_content(struct input *in, struct scxtop_layout layout)
{
    if (starts_sound(in, layout) && count_sound(in, layout) >= 2)
        return false;
    return content_is_trace(identify_content(in)) ||
           span_starts_with(input_peek(in, SCXTOP_HEADER_SIZE), "\177ELF");
}

static bool is_fixed_layout(struct input *in)
{
    const struct scxtop_layout fixed = with_byte_order(in, false);

    /* A lone sample with its size is the same in both layouts. */
    if (exact_size(in, fixed, 0) == SCXTOP_RECORD_SIZE && ends_after(in, SCXTOP_RECORD_SIZE))
        return false;
    return input_fill(in, SCXTOP_RECORD_SIZE) >= SCXTOP_RECORD_SIZE && starts_sound(in, fixed) &&
           !is_other_content(in, fixed) && !starts_sized_records(in, fixed);
}

struct scxtop_layout scxtop_identify(struct input *in, bool sized)
{
    const struct scxtop_layout layout = with_byte_order(in, sized);
    const bool has_sound_pair = count_sound(in, layout) >= 2;

    if (!sized)
        scxtop_refuse_sized(in, layout);
    if (sized && !has_sound_pair && is_fixed_layout(in))
        fail("%s: found records of %d bytes without sizes at offset 0, as scxtop 1.1.0 sends "
             "them; use -f scxtop",
             in->name, SCXTOP_RECORD_SIZE);
    if ((!has_sound_pair && !starts_sound(in, layout)) || is_other_content(in, layout))
        fail("%s: found %s at offset 0; expected scxtop's raw records; %s", in->name,
             describe_content(in),
             content_is_trace(identify_content(in)) ? "leave out -f"
             : sized ? "those of scxtop 1.1.0 need -f scxtop, and other traces no -f"
                     : "those of scxtop 1.1.1 and later need -f scxtop-sized, and other "
                       "traces no -f");
    return layout;
}
