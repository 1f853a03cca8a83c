#include "formats/picture/page/data.h"

enum {
    TEXT_NODE_SIZE = 1 << 20, /* libxml2, which many viewers use, refuses one of 10 MB */
    NUMBER_SIZE = 13,
};

struct used_label {
    struct span text;
    uint32_t label;
};

struct picture_data picture_begin_data(const struct picture_page *page, const struct names *labels)
{
    const struct picture_data data = {
        page->out, labels, allocate(names_count(labels), sizeof(const struct picture_palette *)),
        allocate(names_count(labels), sizeof *data.name_of), output_offset(page->out)};

    output_text(page->out, "<metadata id=\"data\"");
    picture_set_number(&data, "margin", PICTURE_MARGIN);
    picture_set_number(&data, "gutter", page->gutter);
    picture_set_number(&data, "top", page->top);
    picture_set_number(&data, "row-height", page->style->row_height);
    picture_set_number(&data, "fluid", page->style->follows_window);
    return data;
}

void picture_set_number(const struct picture_data *data, const char *key, uint64_t value)
{
    output_format(data->out, " data-%s=\"%" PRIu64 "\"", key, value);
}

void picture_set_text(const struct picture_data *data, const char *key, const char *value)
{
    if (!value)
        return;
    output_format(data->out, " data-%s=\"", key);
    output_escaped(data->out, span_of(value), ESCAPE_XML);
    output_char(data->out, '"');
}

static void limit_text_node(struct picture_data *data)
{
    if (UNLIKELY(output_offset(data->out) - data->text_start > TEXT_NODE_SIZE)) {
        output_text(data->out, "<!--\n-->");
        data->text_start = output_offset(data->out);
    }
}

void picture_put_number(struct picture_data *data, uint64_t number)
{
    uint8_t *at = output_reserve(data->out, NUMBER_SIZE);

    for (; number >= 32; number /= 32)
        *at++ = (uint8_t)('?' + 32 + number % 32);
    *at++ = (uint8_t)('?' + number);
    output_advance(data->out, at);
    limit_text_node(data);
}

static int compare_texts(const void *a, const void *b)
{
    return span_compare(((const struct used_label *)a)->text, ((const struct used_label *)b)->text);
}

void picture_put_names(struct picture_data *data)
{
    ARRAY(struct used_label) used = {0};

    for (uint32_t label = 0; label < names_count(data->labels); label++)
        if (data->palette_of[label])
            array_push(&used, (struct used_label){names_text(data->labels, label), label});
    array_sort(&used, compare_texts);
    output_text(data->out, ">");
    for (uint32_t i = 0; i < used.count; i++) {
        struct span name = used.items[i].text;

        data->name_of[used.items[i].label] = i;
        picture_take_mark(&name);
        output_escaped(data->out, name, ESCAPE_XML);
        output_char(data->out, '\n');
        limit_text_node(data);
    }
    output_text(data->out, "</metadata>\n<metadata id=\"numbers\">");
    for (size_t i = 0; i < used.count; i++) {
        struct span name = used.items[i].text;
        const enum picture_mark mark = picture_take_mark(&name);

        picture_put_number(data,
                           (uint64_t)mark << 24 |
                               picture_colour(data->palette_of[used.items[i].label], name, mark));
    }
    array_free(&used);
}

void picture_end_data(struct picture_data *data)
{
    output_text(data->out, "</metadata>\n");
    free(data->palette_of);
    free(data->name_of);
}
