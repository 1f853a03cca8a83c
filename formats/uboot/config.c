#include "formats/uboot/config.h"

#include "common/base/diag.h"
#include "common/io/lines.h"

enum {
    SNIFF_SIZE = 256
};

static void read_line(struct uboot_config *config, struct span line, const char *place)
{
    if (memchr(line.data, '\0', line.length))
        fail("%s: found a NUL byte; is this a text file?", place);

    const struct span directive = span_take_word(&line);
    const struct span word = span_take_word(&line);
    const struct span rest = span_trim(line);
    const bool excludes = span_is(directive, "exclude-func");

    if (!excludes && !span_is(directive, "include-func"))
        fail("%s: expected include-func or exclude-func, not '%.*s'", place, SPAN_ARGS(directive));
    if (word.length == 0 || word.data[0] == '#')
        fail("%s: %.*s needs a regular expression after it", place, SPAN_ARGS(directive));
    /* Not an error, since proftool takes such a line, and reads it this way. */
    if (rest.length > 0 && rest.data[0] != '#')
        diag_warn("%s: ignoring '%.*s' after the expression; give each expression its own line",
                  place, SPAN_ARGS(rest));

    char *expression = copy_span(word);

    patterns_add(&config->patterns, expression, PATTERN_BASIC, place);
    array_push(&config->excludes, excludes);
    free(expression);
}

void uboot_config_read(struct uboot_config *config, struct input *in)
{
    if (!looks_like_text(input_peek(in, SNIFF_SIZE)))
        fail("%s: found binary data, not a configuration; "
             "that is a text file of include-func and exclude-func lines",
             in->name);

    struct lines lines = lines_open(in);

    for (struct span line; lines_next(&lines, &line);) {
        line = span_trim(line);
        if (line.length == 0 || line.data[0] == '#')
            continue;

        char *place = format_string("%s:%" PRIu64, in->name, lines.number);

        read_line(config, line, place);
        free(place);
    }
    lines_close(&lines);
}

bool uboot_config_excludes(struct uboot_config *config, const char *function)
{
    const uint32_t line = patterns_last_match(&config->patterns, function);

    return line != NONE && config->excludes.items[line];
}

void uboot_config_free(struct uboot_config *config)
{
    patterns_free(&config->patterns);
    array_free(&config->excludes);
}
