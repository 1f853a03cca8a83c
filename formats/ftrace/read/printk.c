#include "formats/ftrace/read/printk.h"

#include <stdio.h>

#include "formats/linux/kernel_version.h"

enum {
    /* The kernel prints no more than a page or two for an event. */
    TEXT_SIZE_MAX = 8192,
    ERRNO_MAX = 4095,
};

static const struct finding_kind UNKNOWN_TEXTS = {
    "unformatted_printks", SEVERITY_NOTICE,
    "trace_printk records whose format is missing, or does not fit their arguments",
    "their text is empty"};

/* "%-08.3llx" */
struct printk_conversion {
    bool left, zeros, alternate;
    char sign;     /* what precedes a number that is not negative, or NUL */
    int width;     /* 0 if there is none */
    int precision; /* negative if there is none */
    size_t size;   /* of an integer */
    char letter;
};

struct printk_state {
    struct dat_printk *printk;
    struct span format; /* what is left of it */
    struct cursor arguments;
    size_t arguments_size;
};

/* `0xffffffff82000000 : "text\n"`. The kernel escapes newlines, tabs and quotes, and no more. */
static void add_format(struct dat_printk *printk, struct span line)
{
    struct output *text = &printk->text;
    uint64_t address = 0;

    if (!span_to_hex(span_take_word(&line), &address) || !span_take_prefix(&line, " : \"") ||
        !span_ends_with(line, "\""))
        return;
    output_clear(text);
    for (line.length--; line.length > 0 && text->used < TEXT_SIZE_MAX;) {
        if (span_take_prefix(&line, "\\n")) {
            output_char(text, '\n');
        } else if (span_take_prefix(&line, "\\t")) {
            output_char(text, '\t');
        } else if (span_take_prefix(&line, "\\\"")) {
            output_char(text, '"');
        } else {
            output_char(text, line.data[0]);
            line = span_after(line, 1);
        }
    }
    map_put(&printk->ids, address, names_intern(&printk->formats, output_contents(text)));
}

static int take_digits(struct span *text)
{
    int value = 0;

    for (; text->length > 0 && is_digit(text->data[0]); *text = span_after(*text, 1))
        value = (int)min_u64((uint64_t)value * 10 + (uint64_t)(text->data[0] - '0'), TEXT_SIZE_MAX);
    return value;
}

/* From "Linux HOST 6.1.0-59-amd64 x86_64". */
static void take_kernel_version(struct dat_printk *printk, struct span uname)
{
    span_take_word(&uname);
    span_take_word(&uname);
    kernel_version_parse(span_take_word(&uname), &printk->kernel_version);
}

/* NONE if the file does not list it. */
static uint32_t find_format(struct dat_printk *printk, uint64_t address)
{
    if (!printk->is_loaded) {
        struct output bytes = {0};

        for (struct span text = dat_load_text(printk->file, DAT_OPTION_PRINTK, &bytes);
             text.length > 0;)
            add_format(printk, span_take_until(&text, '\n'));
        output_free(&bytes);
        take_kernel_version(printk, printk->file->uname);
        printk->is_loaded = true;
    }
    return map_get(&printk->ids, dat_table_rebase(printk->symbols, address));
}

/* An argument is aligned to its size, but to no more than 4 bytes. */
static uint64_t take_integer(struct printk_state *printing, size_t size)
{
    const size_t offset = printing->arguments_size - printing->arguments.left;

    cursor_skip(&printing->arguments, (0 - offset) % min_u64(size, 4));
    return cursor_sized(&printing->arguments, size);
}

/* A width or a precision. */
static int take_count(struct printk_state *printing)
{
    if (!span_take_prefix(&printing->format, "*"))
        return take_digits(&printing->format);

    const int32_t count = (int32_t)take_integer(printing, 4);

    return count > TEXT_SIZE_MAX ? TEXT_SIZE_MAX : count < -TEXT_SIZE_MAX ? -TEXT_SIZE_MAX : count;
}

static size_t take_integer_size(struct span *format, size_t long_size)
{
    if (span_take_prefix(format, "hh"))
        return 1;
    if (span_take_prefix(format, "h"))
        return 2;
    if (span_take_prefix(format, "ll") || span_take_prefix(format, "L"))
        return 8;
    if (span_take_prefix(format, "l") || span_take_prefix(format, "z") ||
        span_take_prefix(format, "Z") || span_take_prefix(format, "t"))
        return long_size;
    return 4;
}

/* From after the percent sign. */
static struct printk_conversion take_conversion(struct printk_state *printing)
{
    struct span *format = &printing->format;
    struct printk_conversion conversion = {.precision = -1};

    for (;;) {
        if (span_take_prefix(format, "-"))
            conversion.left = true;
        else if (span_take_prefix(format, "0"))
            conversion.zeros = true;
        else if (span_take_prefix(format, "#"))
            conversion.alternate = true;
        else if (span_take_prefix(format, "+"))
            conversion.sign = '+';
        else if (span_take_prefix(format, " "))
            conversion.sign = conversion.sign == '+' ? '+' : ' ';
        else
            break;
    }
    conversion.width = take_count(printing);
    conversion.left |= conversion.width < 0;
    conversion.width = abs(conversion.width);
    if (span_take_prefix(format, ".") && format->length > 0 &&
        (is_digit(format->data[0]) || format->data[0] == '*')) {
        const int precision = take_count(printing);

        conversion.precision = precision < 0 ? 0 : precision;
    }
    conversion.size = take_integer_size(format, printing->printk->file->layout.commit_size);
    if (format->length > 0) {
        conversion.letter = format->data[0];
        *format = span_after(*format, 1);
    }
    return conversion;
}

/* Pads what has been written since `start` to the conversion's width. */
static void pad(struct output *text, size_t start, const struct printk_conversion *conversion)
{
    const size_t length = text->used - start;

    if ((size_t)conversion->width <= length)
        return;

    const size_t blanks = (size_t)conversion->width - length;

    output_repeat(text, ' ', blanks);
    if (!conversion->left) {
        memmove(text->buffer + start + blanks, text->buffer + start, length);
        memset(text->buffer + start, ' ', blanks);
    }
}

/*
 * Unlike C's printf, the kernel's always prints a digit and any 0x for 0, and pads with zeros even
 * with a precision.
 */
static void put_integer(struct printk_state *printing, const struct printk_conversion *conversion)
{
    struct output *text = &printing->printk->text;
    const size_t start = text->used;
    const char letter = conversion->letter;
    const bool is_widened =
        conversion->size < 4 && printing->printk->kernel_version >= LINUX_VERSION(6, 14);
    const uint64_t all = UINT64_MAX >> (64 - 8 * conversion->size);
    uint64_t value = take_integer(printing, is_widened ? 4 : conversion->size) & all;
    char digits[24];

    if ((letter == 'd' || letter == 'i') && value > all / 2) {
        output_char(text, '-');
        value = (0 - value) & all;
    } else if ((letter == 'd' || letter == 'i') && conversion->sign != '\0') {
        output_char(text, conversion->sign);
    } else if (conversion->alternate && (letter == 'x' || letter == 'X')) {
        output_text(text, letter == 'x' ? "0x" : "0X");
    } else if (conversion->alternate && letter == 'o' && value != 0) {
        output_char(text, '0');
    }

    const int count = snprintf(digits, sizeof digits,
                               letter == 'x'   ? "%" PRIx64
                               : letter == 'X' ? "%" PRIX64
                               : letter == 'o' ? "%" PRIo64
                                               : "%" PRIu64,
                               value);
    const int room =
        conversion->zeros && !conversion->left ? conversion->width - (int)(text->used - start) : 0;
    const int wanted = room > conversion->precision ? room : conversion->precision;

    output_repeat(text, '0', wanted > count ? (size_t)(wanted - count) : 0);
    output_text(text, digits);
}

/* The letters and digits after %p. */
static struct span take_extension(struct span *format)
{
    struct span extension = {format->data, 0};

    while (extension.length < format->length &&
           (is_letter(format->data[extension.length]) || is_digit(format->data[extension.length])))
        extension.length++;
    *format = span_after(*format, extension.length);
    return extension;
}

/* From Linux 4.16 on, a record has the text of what a pointer points to, as for %pI4 and %pM. */
static void put_pointer(struct printk_state *printing)
{
    struct dat_printk *printk = printing->printk;
    const struct span extension = take_extension(&printing->format);
    const char kind = *(extension.length > 0 ? extension.data : "x");
    const bool is_old =
        printk->kernel_version != 0 && printk->kernel_version < LINUX_VERSION(4, 16);
    const bool is_symbol =
        (strchr("SsFf", kind) && !span_starts_with(extension, "fw")) || (is_old && kind == 'B');

    if (!is_symbol && !is_old && !strchr("xKe", kind)) {
        output_span(&printk->text, cursor_string(&printing->arguments));
        return;
    }

    const size_t size = printk->file->layout.commit_size;
    const uint64_t address = take_integer(printing, size);
    const uint64_t error = (0 - address) & UINT64_MAX >> (64 - 8 * size);
    const struct frame_name name =
        is_symbol ? dat_table_name(printk->symbols, address, true) : (struct frame_name){0};

    output_span(&printk->text, name.text);
    if (name.text.length > 0 && kind != 's' && kind != 'f')
        output_format(&printk->text, "+0x%" PRIx64, name.offset);
    else if (kind == 'e' && error > 0 && error <= ERRNO_MAX)
        output_format(&printk->text, "-%" PRIu64, error);
    else if (name.text.length == 0)
        output_format(&printk->text, "0x%" PRIx64, address);
}

/* False for a conversion that the kernel does not know; it ends the text there. */
static bool put_conversion(struct printk_state *printing,
                           const struct printk_conversion *conversion)
{
    struct output *text = &printing->printk->text;
    const size_t start = text->used;

    if (conversion->letter == '%') {
        output_char(text, '%');
        return true;
    }
    if (conversion->letter == 'c') {
        output_char(text, (char)take_integer(printing, 1));
    } else if (conversion->letter == 's') {
        struct span string = cursor_string(&printing->arguments);

        if (conversion->precision >= 0)
            string.length = (size_t)min_u64(string.length, (uint64_t)conversion->precision);
        output_span(text, string);
    } else if (conversion->letter == 'p') {
        put_pointer(printing);
    } else if (conversion->letter != '\0' && strchr("diuxXo", conversion->letter)) {
        put_integer(printing, conversion);
    } else {
        return false;
    }
    pad(text, start, conversion);
    return true;
}

static struct span without_newline(struct span text)
{
    text.length -= span_ends_with(text, "\n");
    return text.length > 0 ? text : span_of("");
}

static struct span unknown_text(const struct dat_printk *printk, uint64_t address)
{
    findings_add(printk->file->findings, &UNKNOWN_TEXTS, 1, "the first format is at 0x%" PRIx64,
                 address);
    return span_of("");
}

struct span dat_printk_string(struct dat_printk *printk, uint64_t address)
{
    const uint32_t id = find_format(printk, address);

    return id == NONE ? unknown_text(printk, address)
                      : without_newline(names_text(&printk->formats, id));
}

struct span dat_printk_format(struct dat_printk *printk, uint64_t address, struct span arguments)
{
    const uint32_t id = find_format(printk, address);

    if (id == NONE)
        return unknown_text(printk, address);

    struct printk_state printing = {printk, names_text(&printk->formats, id),
                                    cursor_over(arguments, printk->file->big_endian),
                                    arguments.length};

    output_clear(&printk->text);
    while (printing.format.length > 0 && printk->text.used < TEXT_SIZE_MAX) {
        output_span(&printk->text, span_take_until(&printing.format, '%'));

        const struct printk_conversion conversion = take_conversion(&printing);

        if (!put_conversion(&printing, &conversion))
            break;
    }
    return printing.arguments.overrun ? unknown_text(printk, address)
                                      : without_newline(output_contents(&printk->text));
}

void dat_printk_free(struct dat_printk *printk)
{
    names_free(&printk->formats);
    map_free(&printk->ids);
    output_free(&printk->text);
}
