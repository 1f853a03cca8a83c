#include "common/base/escape.h"

#include <stdio.h>

static const char *markdown_replacement(char c)
{
    static const char escapes[][3] = {"\\\\", "\\`", "\\*", "\\_", "\\[", "\\]",
                                      "\\<",  "\\&", "\\|", "\\~", "\\$"};

    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (c == escapes[i][1])
            return escapes[i];
    return NULL;
}

/* The escape sequence for an ASCII character that is special in this style, or NULL. */
static const char *replacement(char c, enum escape_style style)
{
    const bool tsv = style == ESCAPE_TSV || style == ESCAPE_TSV_FRAME;
    const bool backslashes = tsv || style == ESCAPE_JSON;
    const bool xml = style == ESCAPE_XML;

    if (style == ESCAPE_MARKDOWN)
        return markdown_replacement(c);
    switch (c) {
    case '\t':
        return backslashes ? "\\t" : NULL;
    case '\n':
        return backslashes ? "\\n" : NULL;
    case '\r':
        return backslashes ? "\\r" : NULL;
    case '\\':
        return backslashes ? "\\\\" : NULL;
    case ';':
        if (style == ESCAPE_FOLDED)
            return ":";
        return style == ESCAPE_TSV_FRAME ? "\\x3b" : NULL;
    case '"':
        if (style == ESCAPE_JSON)
            return "\\\"";
        return xml ? "&quot;" : NULL;
    case '\'':
        return xml ? "&#39;" : NULL;
    case '&':
        return xml ? "&amp;" : NULL;
    case '<':
        return xml ? "&lt;" : NULL;
    case '>':
        return xml ? "&gt;" : NULL;
    default:
        return NULL;
    }
}

/* By byte: whether it stands for itself. */
static const bool *plain_bytes(enum escape_style style)
{
    static bool tables[ESCAPE_STYLES][UINT8_MAX + 1];
    bool *is_plain = tables[style];

    if (!is_plain[' '])
        for (uint8_t c = ' '; c < 0x7f; c++)
            is_plain[c] = !replacement((char)c, style);
    return is_plain;
}

size_t escape_plain_length(struct span text, enum escape_style style)
{
    const bool *is_plain = plain_bytes(style);
    size_t length = 0;

    while (length < text.length && is_plain[(uint8_t)text.data[length]])
        length++;
    return length;
}

/* The length of the UTF-8 sequence that starts `text`, or 0 if it is not a valid one. */
static size_t decode_utf8(struct span text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t first = (uint8_t)text.data[0];
    const size_t length = (size_t)2 + (first >= 0xe0) + (first >= 0xf0);

    *code = first;
    if (first < 0x80)
        return 1;
    if (first < 0xc0 || first > 0xf4 || length > text.length)
        return 0;
    *code = first & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | ((uint8_t)text.data[i] & 0x3fU);
    }
    if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
        return 0;
    return length;
}

/* Controls, line separators, marks that reverse the text after them, and what XML forbids. */
static bool is_unsafe(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

size_t escape_character(struct span *text, enum escape_style style, char result[ESCAPE_SIZE])
{
    uint32_t code;
    const size_t valid = decode_utf8(*text, &code);
    const struct span bytes = {text->data, valid > 0 ? valid : 1};
    const char *special = replacement(bytes.data[0], style);
    size_t used = 0;

    *text = span_after(*text, bytes.length);
    if (special)
        return (size_t)snprintf(result, ESCAPE_SIZE, "%s", special);
    if (valid > 0 && !is_unsafe(code)) {
        memcpy(result, bytes.data, valid);
        return valid;
    }
    if (valid > 0 && style == ESCAPE_JSON)
        return (size_t)snprintf(result, ESCAPE_SIZE, "\\u%04" PRIx32, code);
    for (size_t i = 0; i < bytes.length; i++)
        used += (size_t)snprintf(result + used, ESCAPE_SIZE - used, "%sx%02x",
                                 style == ESCAPE_JSON ? "\\\\" : "\\", (uint8_t)bytes.data[i]);
    return used;
}

bool escape_is_printable(struct span text)
{
    char escaped[ESCAPE_SIZE];

    while ((text = span_after(text, escape_plain_length(text, ESCAPE_TERMINAL))).length > 0) {
        const size_t before = text.length;

        if (escape_character(&text, ESCAPE_TERMINAL, escaped) != before - text.length)
            return false;
    }
    return true;
}

size_t escape_width(struct span text)
{
    size_t width = 0;

    while (text.length > 0) {
        char escaped[ESCAPE_SIZE];
        const size_t length = escape_character(&text, ESCAPE_TERMINAL, escaped);

        width += escaped[0] == '\\' ? length : 1;
    }
    return width;
}
