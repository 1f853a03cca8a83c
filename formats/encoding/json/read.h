/*
 * Reads JSON a token at a time, in bounded memory. The input is a sequence of values, as
 * `journalctl -o json` writes; a document is a sequence of one. A byte order mark, a comma before a
 * closing bracket, and the NaN and Infinity that Python writes (read as strings) are accepted.
 *
 *     while (json_read(json, &value) == JSON_OBJECT)
 *         while (json_read_key(json, &key))
 *             if (span_is(key, "MESSAGE"))
 *                 json_read_scalar(json, &value);
 *             else
 *                 json_skip(json);
 *
 * After an error every call reports an end, so loops finish; json_error() then says what it was.
 */
#ifndef UBT_ENCODING_JSON_READ_H
#define UBT_ENCODING_JSON_READ_H

#include "common/io/input.h"
#include "formats/encoding/json/number.h"

enum {
    JSON_DEPTH_MAX = 1000,    /* deeper nesting is an error */
    JSON_STRING_MAX = 1 << 20 /* a longer string is truncated */
};

enum json_kind {
    JSON_END, /* of the enclosing array or of the input, or an error */
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_STRING,
    JSON_NUMBER,
    JSON_TRUE,
    JSON_FALSE,
    JSON_NULL,
};

struct json_value {
    enum json_kind kind;
    struct span text; /* a string unescaped, or another scalar as written; until the next call */
    struct json_number number;
};

enum json_fault {
    JSON_INTACT,
    JSON_CUT, /* the input ends inside a value */
    JSON_MALFORMED,
    JSON_TOO_DEEP,
};

struct json_error {
    enum json_fault fault;
    uint64_t offset;
    const char *text; /* such as "expected a colon" */
};

struct json;

/* Reads from the input's position. Nothing else may use the input until json_close(). */
struct json *json_open(struct input *in);
/* Leaves the input after the last token. Accepts NULL. */
void json_close(struct json *json);

/*
 * The value after a key, the next element of an array, or the next value at the top. An object or
 * an array is entered: read it to its end, or call json_leave().
 */
enum json_kind json_read(struct json *json, struct json_value *value);
/* As json_read(), but passes over the contents of an object or an array. */
enum json_kind json_read_scalar(struct json *json, struct json_value *value);
/* Enters the next value if it is of `kind`, JSON_OBJECT or JSON_ARRAY; else passes over it. */
bool json_enter(struct json *json, enum json_kind kind);
/* The next key, valid until the next call. False at the object's end. */
bool json_read_key(struct json *json, struct span *key);
/*
 * json_read_key() and json_read() in one, and faster. Both results are valid until the next call.
 * False at the object's end.
 */
bool json_read_member(struct json *json, struct span *key, struct json_value *value);

/* These check only that strings end and brackets balance. */
void json_skip(struct json *json);
/* Passes over the rest of the innermost object or array. */
void json_leave(struct json *json);

/* Leaves a value that was just read, if it is an object or an array. */
static inline void json_pass(struct json *json, const struct json_value *value)
{
    if (value->kind == JSON_OBJECT || value->kind == JSON_ARRAY)
        json_leave(json);
}

/* How many objects and arrays are open. */
size_t json_depth(const struct json *json);
uint64_t json_offset(const struct json *json);
const struct json_error *json_error(const struct json *json);
/* Clears an error, and goes on at the top level from the next line. False if there is none. */
bool json_resume_at_next_line(struct json *json);

#endif
