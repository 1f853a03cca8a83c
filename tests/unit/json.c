/* The JSON parser, on text that is in memory and on text that arrives a byte at a time. */
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/io/output.h"
#include "formats/encoding/json/read.h"
#include "tests/unit/check.h"

static void list_token(struct output *list, const struct json_value *value)
{
    output_format(list, "%c%.*s ", "?{[snTF0"[value->kind], SPAN_ARGS(value->text));
}

/* Writes the tokens with a blank after each, and passes over the value of the key "skip". */
/* NOLINTNEXTLINE(misc-no-recursion): the tests' documents are shallow */
static bool list_value(struct json *json, struct output *list)
{
    struct json_value value;
    struct span key;

    if (json_read(json, &value) == JSON_END)
        return false;
    list_token(list, &value);
    while (value.kind == JSON_ARRAY && list_value(json, list))
        continue;
    while (value.kind == JSON_OBJECT && json_read_key(json, &key)) {
        output_format(list, "%.*s:", SPAN_ARGS(key));
        if (span_is(key, "skip"))
            json_skip(json);
        else
            list_value(json, list);
    }
    return true;
}

static void check_input(struct input *in, const char *expected)
{
    struct json *json = json_open(in);
    struct output list = {0};

    do {
        while (list_value(json, &list))
            continue;
        if (json_error(json)->fault != JSON_INTACT)
            output_format(&list, "!%c%" PRIu64 " ", "?cmd"[json_error(json)->fault],
                          json_error(json) -> offset);
    } while (json_resume_at_next_line(json));
    if (!span_is(output_contents(&list), expected))
        fprintf(stderr, "found: %.*s\n", SPAN_ARGS(output_contents(&list)));
    CHECK(span_is(output_contents(&list), expected));
    output_free(&list);
    json_close(json);
    input_close(in);
}

/* A socket of packets gives each read one byte. */
static void check_tokens(const char *text, const char *expected)
{
    int ends[2];

    check_input(input_from_memory(span_of(text), "text"), expected);
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    if (fork() == 0) {
        while (*text && write(ends[1], text, 1) == 1)
            text++;
        _exit(0);
    }
    close(ends[1]);
    check_input(input_from_descriptor(ends[0], "bytes"), expected);
    wait(NULL);
}

static void test_tokens(void)
{
    check_tokens("\xef\xbb\xbf{\"a\" : [1, -2.5e3,true,false,null,],\r\n\"b\":{}}\n{}7",
                 "{ a:[ n1 n-2.5e3 Ttrue Ffalse 0null b:{ { n7 ");
    check_tokens("[\"\\\"\\\\\\/\\n\\u00e9\\ud83d\\ude00\\ud83dx\\q\t\",NaN,-Infinity]",
                 "[ s\"\\/\n\xc3\xa9\xf0\x9f\x98\x80\xef\xbf\xbdx\\q\t sNaN s-Infinity ");
    check_tokens("{\"skip\":{\"a\":[\"]}\\\"\",{}]},\"b\":1}", "{ skip:b:n1 ");
    check_tokens("{\"a\":12", "{ a:!c5 ");
    check_tokens("[tru", "[ !c1 ");
    check_tokens("{\"skip\":[[", "{ skip:!c10 ");
    check_tokens("[1 2]\n[3]", "[ n1 !m3 [ n3 ");
    check_tokens("{\"a\":\"b\n{\"c\" 1}\n[1.]\n{\"skip\":[}]}\n1",
                 "{ a:!m7 { !m13 [ !m17 { skip:!m30 n1 ");
}

/* Lists the members of an object, with the digits and the exponent of each number. */
static void list_members(struct output *list, struct span text, bool in_one_call)
{
    struct input *in = input_from_memory(text, "text");
    struct json *json = json_open(in);
    struct json_value value;
    struct span key;

    output_clear(list);
    for (bool more = json_enter(json, JSON_OBJECT); more; json_pass(json, &value)) {
        const size_t start = list->used;

        if (!(in_one_call ? json_read_member(json, &key, &value) : json_read_key(json, &key)))
            break;
        output_span(list, key);
        if (!in_one_call && json_read(json, &value) == JSON_END) {
            list->used = start;
            break;
        }
        list_token(list, &value);
        if (value.kind == JSON_NUMBER)
            output_format(list, "%" PRIu64 "e%" PRId32, value.number.digits, value.number.exponent);
    }
    output_format(list, "%d at %" PRIu64, (int)json_error(json)->fault, json_offset(json));
    json_close(json);
    input_close(in);
}

static void check_members(struct span text)
{
    struct output fast = {0}, general = {0};

    list_members(&fast, text, true);
    list_members(&general, text, false);
    CHECK(span_equal(output_contents(&fast), output_contents(&general)));
    output_free(&fast);
    output_free(&general);
}

/* The fast path agrees with the general one, wherever the text is cut or a byte is changed. */
static void test_members(void)
{
    static const char BYTES[] = "\"\\,:{}[] \n.e-0\xa2";
    char text[] =
        "{\"ts\":12.5, \"a long key of two blocks\": \"x\",\n \"o\":{\"k\":[]},\"\\u0041\":-1,"
        "\"n\":9999999999999999999,\"m\":99999999999999999999,\"t\":true,\"s\":\"\\n\"}";

    for (size_t at = 0; at < sizeof text - 1; at++) {
        const char original = text[at];

        check_members((struct span){text, at + 1});
        for (size_t i = 0; i < sizeof BYTES; i++) {
            text[at] = BYTES[i];
            check_members((struct span){text, sizeof text - 1});
        }
        text[at] = original;
    }
}

static void test_limits(void)
{
    struct output text = {0};
    struct json_value value;

    output_char(&text, '"');
    output_repeat(&text, 'x', JSON_STRING_MAX + 5);
    output_char(&text, '"');
    output_repeat(&text, '[', JSON_DEPTH_MAX + 1);

    struct input *in = input_from_memory(output_contents(&text), "text");
    struct json *json = json_open(in);

    CHECK(json_read(json, &value) == JSON_STRING && value.text.length == JSON_STRING_MAX);
    json_skip(json);
    CHECK(json_error(json)->fault == JSON_TOO_DEEP && json_error(json)->offset == text.used - 1);
    json_close(json);
    input_close(in);
    output_free(&text);
}

static struct json_number number_of(const char *text)
{
    struct json_number number;
    bool valid;

    CHECK(*json_number_parse(text, &number, &valid) == '\0' && valid);
    return number;
}

static bool scales_to(const char *text, int decimals, int64_t expected)
{
    int64_t result;

    return json_number_scale(number_of(text), decimals, &result) && result == expected;
}

static void test_numbers(void)
{
    uint64_t whole;

    CHECK(scales_to("1700000000123456.789", 3, INT64_C(1700000000123456789)));
    CHECK(scales_to("1700000000123456.7894999", 3, INT64_C(1700000000123456789)));
    CHECK(scales_to("0.29999999999999999999999999", 3, 300));
    CHECK(scales_to("-1.5E+2", 0, -150) && scales_to("5e-4", 3, 1) && scales_to("5e-5", 3, 0));
    CHECK(scales_to("1e-99999999999", 3, 0) && !scales_to("1e99999999999", 3, 0));
    CHECK(json_number_magnitude(number_of("18446744073709551615"), &whole) && whole == UINT64_MAX);
    CHECK(!json_number_magnitude(number_of("18446744073709551616"), &whole));
    CHECK(!json_number_magnitude(number_of("1.5"), &whole));
}

int main(void)
{
    test_tokens();
    test_members();
    test_limits();
    test_numbers();
    return 0;
}
