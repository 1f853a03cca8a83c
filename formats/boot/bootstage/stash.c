/* The stash: bootstage's records as the target's compiler laid them out, and then their names. */
#include "common/base/cursor.h"
#include "common/base/diag.h"
#include "formats/boot/bootstage/bootstage.h"
#include "formats/boot/recognise.h"

/* The header does not give the layout, so it is inferred. */
struct stash_layout {
    size_t header_size;
    size_t word_size;
    uint64_t count;
    bool big_endian;
};

static size_t record_size(const struct stash_layout *layout)
{
    return layout->word_size == 4 ? 20 : 32;
}

static struct cursor names_of(struct span stash, const struct stash_layout *layout)
{
    struct cursor names = cursor_over(stash, layout->big_endian);

    cursor_skip(&names, layout->header_size + layout->count * record_size(layout));
    return names;
}

/* Whether there is a name for each record, and the last ends where the stash does. */
static bool layout_fits(struct span stash, const struct stash_layout *layout)
{
    struct cursor names = names_of(stash, layout);

    for (uint64_t i = 0; i < layout->count; i++) {
        const struct span name = cursor_string(&names);

        if (name.length == 0)
            return false;
        for (size_t at = 0; at < name.length; at++)
            if ((uint8_t)name.data[at] < ' ')
                return false;
    }
    return !names.overrun && names.left == 0;
}

static void read_records(struct bootstage *records, struct span stash,
                         const struct stash_layout *layout)
{
    struct cursor table = cursor_over(span_after(stash, layout->header_size), layout->big_endian);
    struct cursor names = names_of(stash, layout);

    for (uint64_t i = 0; i < layout->count; i++) {
        const uint64_t time = cursor_sized(&table, layout->word_size);
        const bool is_accumulator = cursor_u32(&table) != 0;
        const struct span name = cursor_string(&names);

        cursor_skip(&table, record_size(layout) - layout->word_size - 4);
        if (time > 0 || is_accumulator || span_is(name, "reset"))
            bootstage_add(records, name, time, is_accumulator);
    }
}

void stash_read(struct bootstage *records, struct span bytes, const char *name)
{
    const bool big_endian = load_u32((const uint8_t *)bytes.data + 12, true) == STASH_MAGIC;
    struct cursor header = cursor_over(bytes, big_endian);
    const uint32_t version = cursor_u32(&header);
    const uint64_t count = cursor_u32(&header);
    const uint32_t size = cursor_u32(&header);

    if (version != 0)
        fail("%s: found a bootstage stash of version %" PRIu32 "; only 0 is known", name, version);
    if (size == 0)
        fail("%s: the bootstage stash did not fit; raise CONFIG_BOOTSTAGE_STASH_SIZE", name);
    if (size > bytes.length) {
        diag_cut_input();
        fail("%s: the bootstage stash is cut: it has %zu of %" PRIu32 " bytes; save it again", name,
             bytes.length, size);
    }
    bytes.length = size;
    /*
     * The shorter header comes first, since the longer would fit too, with the first name cut.
     * From v2017.07 to v2019.10, the count leaves out a record with id 0.
     */
    for (unsigned choice = 0; choice < 8; choice++) {
        const struct stash_layout layout = {choice & 1 ? 20 : 16, choice & 2 ? 4 : 8,
                                            count + choice / 4, big_endian};

        if (layout_fits(bytes, &layout)) {
            read_records(records, bytes, &layout);
            return;
        }
    }
    fail("%s: the bootstage stash is garbled: in no known layout do %" PRIu64 " records and their "
         "names take %" PRIu32 " bytes; was its memory overwritten?",
         name, count, size);
}
