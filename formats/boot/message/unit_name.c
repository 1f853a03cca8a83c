#include "formats/boot/message/unit_name.h"

#include "formats/encoding/text/scan.h"

enum {
    AGREEMENT_MIN = 6 /* characters that two cut names must both show */
};

static bool has_unit_type(struct span word)
{
    static const char *const types[] = {"service", "mount", "device", "socket",    "target", "swap",
                                        "timer",   "path",  "slice",  "automount", "scope"};
    struct span type;

    if (!span_take_last(&word, ".", &type) || word.length == 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (span_is(type, types[i]))
            return true;
    return false;
}

/* The ellipsis may have replaced the start of the escape sequence that follows the unit's id. */
static struct span without_escape(struct span tail)
{
    static const char *const remains[] = {"[0m", "0m", "m"};

    for (size_t i = 0; i < COUNT_OF(remains); i++) {
        struct span rest = tail;

        if (span_take_prefix(&rest, remains[i]) && span_starts_with(rest, " - "))
            return rest;
    }
    return tail;
}

/* Splits the text at its first ellipsis, which LAVA may have decoded as Windows-1252. */
static struct unit_name split(struct span text)
{
    static const char *const ellipses[] = {"…", "...", "â€¦"};

    for (size_t i = 0; i < COUNT_OF(ellipses); i++) {
        struct span tail = text;

        if (scan_past(&tail, ellipses[i]))
            return (struct unit_name){
                .head = {text.data, text.length - tail.length - strlen(ellipses[i])},
                .tail = without_escape(tail),
                .is_cut = true};
    }
    return (struct unit_name){.head = text, .tail = text};
}

struct unit_name unit_name_of(struct span text)
{
    struct unit_name name = split(text);
    struct span rest = name.head;
    const struct span word = span_take_until(&rest, ' ');

    if (has_unit_type(word) && (rest.length == 0 || rest.data[0] == '-'))
        name.id = word;
    return name;
}

/* How many characters the two have in common at that end, or -1 if they contradict each other. */
static ptrdiff_t agreement(struct span a, struct span b, bool at_end)
{
    const size_t length = (size_t)min_u64(a.length, b.length);

    if (at_end) {
        a = span_after(a, a.length - length);
        b = span_after(b, b.length - length);
    }
    a.length = b.length = length;
    return span_equal(a, b) ? (ptrdiff_t)length : -1;
}

static bool ends_agree(const struct unit_name *a, struct span head, struct span tail)
{
    const ptrdiff_t heads = agreement(a->head, head, false), tails = agreement(a->tail, tail, true);

    return heads >= 0 && tails >= 0 && heads + tails >= AGREEMENT_MIN;
}

/* Whether `a` is an id alone, as in "Job a.service/start running", and is that of `b`. */
static bool is_id_of(const struct unit_name *a, const struct unit_name *b)
{
    if (span_find(a->head, " ") < a->head.length || span_find(a->tail, " ") < a->tail.length)
        return false;
    if (b->id.length > 0)
        return ends_agree(a, b->id, b->id);
    return b->is_cut && span_find(b->tail, " ") < b->tail.length &&
           agreement(a->head, b->head, false) >= AGREEMENT_MIN;
}

bool unit_names_agree(const struct unit_name *a, const struct unit_name *b)
{
    if (a->id.length > 0 && b->id.length > 0)
        return span_equal(a->id, b->id);
    return (a->is_cut || b->is_cut) &&
           (ends_agree(a, b->head, b->tail) || is_id_of(a, b) || is_id_of(b, a));
}

struct span unit_name_key(const struct unit_name *name, struct output *buffer)
{
    if (name->id.length > 0 || name->is_cut)
        return name->id;
    if (!span_starts_with(name->head, "/dev/"))
        return name->head;
    output_clear(buffer);
    for (size_t i = 1; i < name->head.length; i++) {
        const char c = name->head.data[i];

        if (c == '/')
            output_char(buffer, '-');
        else if (is_letter(c) || is_digit(c) || c == ':' || c == '_' || c == '.')
            output_char(buffer, c);
        else
            output_format(buffer, "\\x%02x", (uint8_t)c);
    }
    output_text(buffer, ".device");
    return output_contents(buffer);
}
