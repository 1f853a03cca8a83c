/*
 * The data that a page's script draws from, which data.js reads: settings, names, and numbers.
 *
 * Settings are attributes. Names are in order, one to a line. A number has five bits in each
 * character, lowest first, as an offset from '?', plus 32 if another follows. The numbers start
 * with one for each name: its mark times 2^24, plus its colour.
 */
#ifndef UBT_PICTURE_PAGE_DATA_H
#define UBT_PICTURE_PAGE_DATA_H

#include "common/base/names.h"
#include "formats/picture/page/colours.h"
#include "formats/picture/page/page.h"

struct picture_data {
    struct output *out;
    const struct names *labels;
    const struct picture_palette **palette_of; /* by label; NULL if it is not used */
    uint32_t *name_of;   /* by label; after picture_put_names(), its place among the page's names */
    uint64_t text_start; /* the offset in `out` of the current text node */
};

/* Call these in the order given. */
struct picture_data picture_begin_data(const struct picture_page *page, const struct names *labels);
void picture_set_number(const struct picture_data *data, const char *key, uint64_t value);
/* NULL sets nothing. */
void picture_set_text(const struct picture_data *data, const char *key, const char *value);

static inline void picture_use_label(struct picture_data *data, uint32_t label,
                                     const struct picture_palette *palette)
{
    data->palette_of[label] = palette;
}

void picture_put_names(struct picture_data *data);
void picture_put_number(struct picture_data *data, uint64_t number);
void picture_end_data(struct picture_data *data);

#endif
