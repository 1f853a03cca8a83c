/*
 * The input keeps zeros after its last byte, so the loops here need no bounds: they stop at a NUL,
 * and only then ask whether it is the end of the buffer.
 */
#include "formats/encoding/json/read.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "common/base/array.h"
#include "common/io/output.h"
#include "formats/encoding/text/scan.h"

enum {
    NUMBER_LENGTH_MAX = 1000,
    END_OF_INPUT = -1,
    REPLACEMENT_CHARACTER = 0xfffd,
};

struct json {
    struct input *in;
    const char *at;
    const char *end;
    size_t depth;
    bool needs_comma; /* a value has been read since the last bracket or comma */
    struct json_error error;
    ARRAY(char) unescaped;
    struct output key;                /* of json_read_member() */
    char closers[JSON_DEPTH_MAX + 1]; /* by depth: the bracket that ends it, or NUL at the top */
};

uint64_t json_offset(const struct json *json)
{
    if (json->error.fault != JSON_INTACT)
        return json->error.offset;
    return input_offset(json->in) + (uint64_t)(json->at - (const char *)input_data(json->in));
}

static void skip_consumed(struct json *json)
{
    input_skip(json->in, (size_t)(json_offset(json) - input_offset(json->in)));
}

/* Whether `wanted` bytes are at hand. The buffer may move. */
static bool fill(struct json *json, size_t wanted)
{
    if (json->error.fault != JSON_INTACT)
        return false;
    skip_consumed(json);

    const size_t available = input_fill(json->in, wanted);

    json->at = (const char *)input_data(json->in);
    json->end = json->at + available;
    return available >= wanted;
}

/* Keeps the first error, and leaves an empty buffer, so that every later call finds an end. */
static enum json_kind set_error(struct json *json, enum json_fault fault, const char *text)
{
    static const char NOTHING[INPUT_SLACK];

    if (json->error.fault == JSON_INTACT) {
        json->error = (struct json_error){fault, json_offset(json), text};
        json->at = json->end = NOTHING;
    }
    return JSON_END;
}

static enum json_kind set_cut(struct json *json)
{
    return set_error(json, JSON_CUT, "the JSON stops short");
}

static enum json_kind unexpected(struct json *json, int c, const char *text)
{
    return c == END_OF_INPUT ? set_cut(json) : set_error(json, JSON_MALFORMED, text);
}

static ALWAYS_INLINE const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static int peek_past_blanks(struct json *json)
{
    for (;;) {
        const char *at = skip_blanks(json->at);

        json->at = at;
        if (at < json->end)
            return (uint8_t)*at;
        if (!fill(json, 1))
            return END_OF_INPUT;
    }
}

/* Moves to the next token, and returns its first byte. */
static ALWAYS_INLINE int peek(struct json *json)
{
    json->at += *json->at == ' ';
    return LIKELY((uint8_t)*json->at > ' ') ? (uint8_t)*json->at : peek_past_blanks(json);
}

/*
 * The first quote, backslash or control character. Flipping bit 1 puts the quote just above the
 * control characters, so that one comparison finds both.
 */
static ALWAYS_INLINE const char *find_special(const char *at)
{
#ifdef __SSE2__
    for (;; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const void *)at);
        const __m128i flipped = _mm_xor_si128(bytes, _mm_set1_epi8(2));
        const unsigned marks = (unsigned)_mm_movemask_epi8(
            _mm_or_si128(_mm_cmpeq_epi8(flipped, _mm_min_epu8(flipped, _mm_set1_epi8(0x20))),
                         _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));

        if (marks)
            return at + (unsigned)__builtin_ctz(marks);
    }
#else
    for (;; at += sizeof(uint64_t)) {
        const uint64_t bytes = load_u64((const uint8_t *)at, false);
        const uint64_t marks = (((bytes ^ EACH_BYTE(2)) - EACH_BYTE(0x21)) |
                                ((bytes ^ EACH_BYTE('\\')) - EACH_BYTE(1))) &
                               ~bytes & EACH_BYTE(0x80);

        if (marks)
            return at + first_marked(marks);
    }
#endif
}

static void append(struct json *json, const char *bytes, size_t count)
{
    count = (size_t)min_u64(count, JSON_STRING_MAX - json->unescaped.count);
    array_reserve(&json->unescaped, json->unescaped.count + count + 1);
    memcpy(json->unescaped.items + json->unescaped.count, bytes, count);
    json->unescaped.count += count;
}

static void append_utf8(struct json *json, uint32_t code)
{
    static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    const size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4];

    for (size_t i = more; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(LEADS[more] | code);
    append(json, bytes, more + 1);
}

/* The value of the \uXXXX at the position, or NONE. */
static uint32_t peek_code_unit(struct json *json)
{
    uint32_t unit = 0;

    if (!fill(json, 6) || json->at[0] != '\\' || json->at[1] != 'u')
        return NONE;
    for (size_t i = 2; i < 6; i++) {
        if (hex_digit(json->at[i]) < 0)
            return NONE;
        unit = unit << 4 | (uint32_t)hex_digit(json->at[i]);
    }
    return unit;
}

static void take_code_point(struct json *json, uint32_t code)
{
    json->at += 6;
    if (code >> 10 == 0xd800 >> 10) {
        const uint32_t low = peek_code_unit(json);

        if (low >> 10 == 0xdc00 >> 10) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
            json->at += 6;
        }
    }
    append_utf8(json, code >> 11 == 0xd800 >> 11 ? REPLACEMENT_CHARACTER : code);
}

/* An escape that JSON does not have stays as it is written. */
static void take_escape(struct json *json)
{
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    const char *letter = fill(json, 2) ? memchr(LETTERS, json->at[1], sizeof LETTERS - 1) : NULL;
    const uint32_t unit = letter ? NONE : peek_code_unit(json);

    if (unit != NONE) {
        take_code_point(json, unit);
        return;
    }
    append(json, letter ? &MEANINGS[letter - LETTERS] : "\\", 1);
    json->at += letter ? 2 : 1;
}

/* For a string that has escapes, or that goes past the buffer. */
static bool copy_string(struct json *json, struct span *text)
{
    json->unescaped.count = 0;
    for (;;) {
        const char *special = find_special(json->at);

        append(json, json->at, (size_t)(special - json->at));
        json->at = special;
        if (*special == '"')
            break;
        if (*special == '\\') {
            take_escape(json);
        } else if (special < json->end && *special != '\n') {
            append(json, json->at++, 1);
        } else if (special < json->end || !fill(json, 1)) {
            unexpected(json, *json->at ? '\n' : END_OF_INPUT, "a string lacks its closing quote");
            return false;
        }
    }
    json->at++;
    *text = (struct span){json->unescaped.items, json->unescaped.count};
    return true;
}

static ALWAYS_INLINE bool take_string(struct json *json, struct span *text)
{
    const char *start = ++json->at;
    const char *special = find_special(start);

    if (UNLIKELY(*special != '"' || special - start > JSON_STRING_MAX))
        return copy_string(json, text);
    *text = (struct span){start, (size_t)(special - start)};
    json->at = special + 1;
    return true;
}

static enum json_kind take_word(struct json *json, struct json_value *value)
{
    static const struct {
        const char *text;
        enum json_kind kind;
    } WORDS[] = {{"true", JSON_TRUE},  {"false", JSON_FALSE},     {"null", JSON_NULL},
                 {"NaN", JSON_STRING}, {"Infinity", JSON_STRING}, {"-Infinity", JSON_STRING}};

    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (*json->at != WORDS[i].text[0])
            continue;

        const struct span word = span_of(WORDS[i].text);
        const bool whole = fill(json, word.length);

        if (memcmp(json->at, word.data, whole ? word.length : (size_t)(json->end - json->at)) != 0)
            break;
        if (!whole)
            return set_cut(json);
        json->at += word.length;
        value->text = word;
        return WORDS[i].kind;
    }
    return set_error(json, JSON_MALFORMED, "expected a value");
}

static ALWAYS_INLINE enum json_kind take_number(struct json *json, struct json_value *value)
{
    size_t length;
    bool valid;

    for (;;) {
        length = (size_t)(json_number_parse(json->at, &value->number, &valid) - json->at);
        if (UNLIKELY(length > NUMBER_LENGTH_MAX))
            return set_error(json, JSON_MALFORMED, "a number has over 1000 digits");
        if (LIKELY(json->at + length < json->end))
            break;
        if (fill(json, length + 1))
            continue;
        if (json->depth > 0)
            return set_cut(json);
        break;
    }
    if (UNLIKELY(!valid))
        return take_word(json, value);
    value->text = (struct span){json->at, length};
    json->at += length;
    return JSON_NUMBER;
}

static ALWAYS_INLINE enum json_kind enter(struct json *json, int bracket)
{
    if (json->depth == JSON_DEPTH_MAX)
        return set_error(json, JSON_TOO_DEEP, "the JSON is nested over 1000 deep");
    json->closers[++json->depth] = bracket == '{' ? '}' : ']';
    json->needs_comma = false;
    json->at++;
    return bracket == '{' ? JSON_OBJECT : JSON_ARRAY;
}

static void take_closer(struct json *json)
{
    json->at++;
    json->depth--;
    json->needs_comma = true;
}

/* Moves to the next member or element. False after the closing bracket, or an error. */
static ALWAYS_INLINE bool reach_item(struct json *json, char closer, int *first)
{
    int c = peek(json);

    if (json->needs_comma && c == ',') {
        json->at++;
        c = peek(json);
    } else if (json->needs_comma && c != closer) {
        unexpected(json, c, "expected a comma or a closing bracket");
        return false;
    }
    if (c == closer)
        take_closer(json);
    *first = c;
    return c != closer;
}

static ALWAYS_INLINE enum json_kind take_value(struct json *json, struct json_value *value)
{
    int c;

    if (json->closers[json->depth] != ']')
        c = peek(json);
    else if (!reach_item(json, ']', &c))
        return JSON_END;
    json->needs_comma = true;
    if (c == '"')
        return take_string(json, &value->text) ? JSON_STRING : JSON_END;
    if (is_digit((char)c) || c == '-')
        return take_number(json, value);
    value->text = (struct span){0};
    if (c == '{' || c == '[')
        return enter(json, c);
    if (c == END_OF_INPUT)
        return json->depth > 0 ? set_cut(json) : JSON_END;
    return take_word(json, value);
}

enum json_kind json_read(struct json *json, struct json_value *value)
{
    value->kind = take_value(json, value);
    if (UNLIKELY(value->kind == JSON_END))
        value->text = (struct span){0};
    return value->kind;
}

/* Reading on to the colon may move the buffer, so the key is copied first. */
static bool take_distant_colon(struct json *json, struct span *key)
{
    if (key->data != json->unescaped.items) {
        json->unescaped.count = 0;
        append(json, key->data, key->length);
        key->data = json->unescaped.items;
    }

    const int c = peek(json);

    if (c != ':') {
        unexpected(json, c, "expected a colon");
        return false;
    }
    json->at++;
    return true;
}

bool json_read_key(struct json *json, struct span *key)
{
    int c;

    if (!reach_item(json, '}', &c))
        return false;
    if (UNLIKELY(c != '"')) {
        unexpected(json, c, "expected a key in quotes");
        return false;
    }
    if (!take_string(json, key))
        return false;
    if (UNLIKELY(*json->at != ':'))
        return take_distant_colon(json, key);
    json->at++;
    return true;
}

static NEVER_INLINE bool read_any_member(struct json *json, struct span *key,
                                         struct json_value *value)
{
    if (!json_read_key(json, key))
        return false;
    output_clear(&json->key);
    output_span(&json->key, *key);
    *key = output_contents(&json->key);
    return json_read(json, value) != JSON_END;
}

/* The position after a string with no escape that starts at `at`, or NULL. */
static ALWAYS_INLINE const char *scan_plain_string(const char *at, struct span *text)
{
    const char *quote = find_special(at + 1);

    *text = (struct span){at + 1, (size_t)(quote - at - 1)};
    return LIKELY(*quote == '"' && text->length <= JSON_STRING_MAX) ? quote + 1 : NULL;
}

/* The position after a plain string or a short number that lies within the buffer, or NULL. */
static ALWAYS_INLINE const char *scan_plain_scalar(const struct json *json, const char *at,
                                                   struct json_value *value)
{
    if (*at == '"') {
        value->kind = JSON_STRING;
        return scan_plain_string(at, &value->text);
    }

    const char *end = is_digit(*at) ? json_number_parse_short(at, &value->number) : NULL;

    if (!end || end == json->end)
        return NULL;
    value->kind = JSON_NUMBER;
    value->text = (struct span){at, (size_t)(end - at)};
    return end;
}

/* Most members are plain, and are read here without a call. Nothing is changed until one is. */
bool json_read_member(struct json *json, struct span *key, struct json_value *value)
{
    const char *at = json->at;

    if (*at == '}') {
        take_closer(json);
        return false;
    }
    if (json->needs_comma && *at++ != ',')
        return read_any_member(json, key, value);
    if (UNLIKELY(*at != '"') && *(at = skip_blanks(at)) != '"')
        return read_any_member(json, key, value);
    at = scan_plain_string(at, key);
    if (UNLIKELY(!at || *at != ':'))
        return read_any_member(json, key, value);
    at += 1 + (at[1] == ' ');
    if (*at == '{' && json->depth < JSON_DEPTH_MAX) {
        json->at = at;
        *value = (struct json_value){.kind = enter(json, '{')};
        return true;
    }
    at = scan_plain_scalar(json, at, value);
    if (UNLIKELY(!at))
        return read_any_member(json, key, value);
    json->at = at;
    json->needs_comma = true;
    return true;
}

void json_leave(struct json *json)
{
    const size_t depth = json->depth;
    struct span text;

    while (json->depth >= depth && depth > 0) {
        const char c = *json->at;

        if (c == '"')
            take_string(json, &text);
        else if (c == '{' || c == '[')
            enter(json, c);
        else if (c == json->closers[json->depth])
            take_closer(json);
        else if (c == '}' || c == ']')
            set_error(json, JSON_MALFORMED, "the brackets do not match");
        else if (c != '\0')
            json->at++;
        else if (json->at < json->end)
            set_error(json, JSON_MALFORMED, "found a NUL");
        else if (!fill(json, 1))
            break;
    }
    if (json->depth >= depth && depth > 0)
        set_cut(json);
}

enum json_kind json_read_scalar(struct json *json, struct json_value *value)
{
    json_read(json, value);
    json_pass(json, value);
    return value->kind;
}

void json_skip(struct json *json)
{
    struct json_value value;

    json_read_scalar(json, &value);
}

bool json_enter(struct json *json, enum json_kind kind)
{
    struct json_value value;

    if (json_read(json, &value) != kind)
        json_pass(json, &value);
    return value.kind == kind;
}

/* Starts at the top level, from the input's position. */
static void restart(struct json *json)
{
    const size_t available = input_fill(json->in, 1);

    /* After input_seek() the buffer may hold stale bytes there. */
    memset(input_data(json->in) + available, 0, INPUT_SLACK);
    json->at = (const char *)input_data(json->in);
    json->end = json->at + available;
    json->depth = 0;
    json->error = (struct json_error){0};
}

struct json *json_open(struct input *in)
{
    struct json *json = allocate(1, sizeof *json);

    json->in = in;
    restart(json);
    if (*json->at == '\xef' && fill(json, 3) && memcmp(json->at, "\xef\xbb\xbf", 3) == 0)
        json->at += 3;
    return json;
}

void json_close(struct json *json)
{
    if (!json)
        return;
    skip_consumed(json);
    array_free(&json->unescaped);
    output_free(&json->key);
    free(json);
}

size_t json_depth(const struct json *json)
{
    return json->depth;
}

const struct json_error *json_error(const struct json *json)
{
    return &json->error;
}

bool json_resume_at_next_line(struct json *json)
{
    const uint8_t *newline = NULL;

    skip_consumed(json);
    for (size_t available; !newline && (available = input_fill(json->in, 1)) > 0;) {
        const uint8_t *data = input_data(json->in);

        newline = memchr(data, '\n', available);
        input_skip(json->in, newline ? (size_t)(newline - data) + 1 : available);
    }
    restart(json);
    return json->at < json->end;
}
