#include "formats/picture/page/script.h"

/* The bytes of each file and a NUL, which the Makefile compiles in. */
extern const unsigned char formats_picture_page_numbers_js[], formats_picture_page_dom_js[],
    formats_picture_page_data_js[], formats_picture_page_boxes_js[],
    formats_picture_page_heading_js[], formats_picture_page_page_js[],
    formats_picture_page_draw_js[], formats_picture_page_expression_js[],
    formats_picture_page_search_js[], formats_picture_page_address_js[],
    formats_picture_page_history_js[], formats_picture_page_list_js[],
    formats_picture_page_footer_js[], formats_picture_page_view_js[],
    formats_picture_page_moves_js[], formats_picture_page_input_js[];

static const unsigned char *const MODULES[] = {formats_picture_page_numbers_js,
                                               formats_picture_page_dom_js,
                                               formats_picture_page_data_js,
                                               formats_picture_page_boxes_js,
                                               formats_picture_page_heading_js,
                                               formats_picture_page_page_js,
                                               formats_picture_page_draw_js,
                                               formats_picture_page_expression_js,
                                               formats_picture_page_search_js,
                                               formats_picture_page_address_js,
                                               formats_picture_page_history_js,
                                               formats_picture_page_list_js,
                                               formats_picture_page_footer_js,
                                               formats_picture_page_view_js,
                                               formats_picture_page_moves_js,
                                               formats_picture_page_input_js,
                                               NULL};

static bool is_left_out(struct span line)
{
    return line.length == 0 || span_take_prefix(&line, "import ") ||
           span_take_prefix(&line, "//") || span_take_prefix(&line, "/**") ||
           span_take_prefix(&line, "*");
}

/* Leaves out lines that start as comments do, which must hold no code. */
static void put_modules(struct output *out, const unsigned char *const *modules)
{
    for (; *modules; modules++) {
        for (struct span text = span_of((const char *)*modules); text.length > 0;) {
            struct span line = span_trim(span_take_until(&text, '\n'));

            if (is_left_out(line))
                continue;
            span_take_prefix(&line, "export ");
            output_span(out, line);
            output_char(out, '\n');
        }
    }
}

void picture_put_script(struct output *out, const unsigned char *const *own)
{
    output_text(out, "<script><![CDATA[\n(() => {\n'use strict';\n");
    put_modules(out, MODULES);
    put_modules(out, own);
    output_text(out, "})();\n]]></script>\n");
}
