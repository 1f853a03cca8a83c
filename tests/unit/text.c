/* Spans, escaping, and the lines of a file. */
#include "common/io/lines.h"
#include "formats/encoding/text/scan.h"
#include "tests/unit/check.h"

static void test_spans(void)
{
    struct span words = span_of(" one\xc2\xa0\ttwo ");

    CHECK(span_is(span_trim(span_of("\xc2\xa0 a b\t\xc2\xa0")), "a b"));
    CHECK(span_is(span_take_word(&words), "one") && span_is(span_take_word(&words), "two"));
    CHECK(span_take_word(&words).length == 0);
    CHECK(span_find(span_of("aab"), "ab") == 1 && span_find(span_of("aa"), "ab") == 2);
    CHECK(span_is(span_basename(span_of("/a/b")), "b"));
    CHECK(span_compare(span_of("a"), span_of("ab")) < 0);
    CHECK(span_compare(span_of("\xff"), span_of("a")) > 0);
}

static bool escapes_to(struct span text, enum escape_style style, struct span expected)
{
    struct output out = {0};

    output_escaped(&out, text, style);

    const bool equal = span_equal(output_contents(&out), expected);

    output_free(&out);
    return equal;
}

static void test_escapes(void)
{
    const struct span text = span_of("a;\"<\t\\\xc3\xa9\xff");

    CHECK(escapes_to(text, ESCAPE_TERMINAL, span_of("a;\"<\\x09\\\xc3\xa9\\xff")));
    CHECK(escapes_to(text, ESCAPE_TSV, span_of("a;\"<\\t\\\\\xc3\xa9\\xff")));
    CHECK(escapes_to(text, ESCAPE_FOLDED, span_of("a:\"<\\x09\\\xc3\xa9\\xff")));
    CHECK(escapes_to(text, ESCAPE_JSON, span_of("a;\\\"<\\t\\\\\xc3\xa9\\\\xff")));
    CHECK(escapes_to(text, ESCAPE_XML, span_of("a;&quot;&lt;\\x09\\\xc3\xa9\\xff")));
    /* An overlong form, a surrogate, and a line separator. */
    CHECK(escapes_to(span_of("\xc0\x80\xed\xa0\x80\xe2\x80\xa8"), ESCAPE_TERMINAL,
                     span_of("\\xc0\\x80\\xed\\xa0\\x80\\xe2\\x80\\xa8")));
}

static void test_escaped_text_is_fit_for_a_terminal(void)
{
    struct output out = {0};

    for (unsigned i = 0; i < 20000; i++) {
        const uint64_t bytes = random_bits();

        output_clear(&out);
        output_escaped(&out, span_of_bytes(&bytes, sizeof bytes), i % (ESCAPE_XML + 1));
        for (size_t j = 0; j < out.used; j++)
            CHECK(out.buffer[j] >= ' ' && out.buffer[j] != 0x7f);
        CHECK(escapes_to(output_contents(&out), ESCAPE_TERMINAL, output_contents(&out)));
    }
    output_free(&out);
}

struct character {
    const char *utf8;
    uint16_t utf16[2];
};

static const struct character LETTERS[] = {{"a", {'a'}},
                                           {"\xc3\xa9", {0xe9}},
                                           {"\xe0\xa8\x8d", {0x0a0d}},
                                           {"\xf0\x9f\x90\xa7", {0xd83d, 0xdc27}}};
static const struct character ENDS[] = {{"\n", {'\n'}}, {"\r\n", {'\r', '\n'}}, {"\r", {'\r'}}};
static const struct character MARK = {"\xef\xbb\xbf", {0xfeff}};

static void put(struct output *file, const struct character *character, enum text_encoding encoding)
{
    if (encoding == TEXT_BYTES)
        output_text(file, character->utf8);
    for (size_t i = 0; encoding != TEXT_BYTES && i < 2 && character->utf16[i]; i++) {
        const uint16_t unit = character->utf16[i];

        output_little_endian(file, encoding == TEXT_UTF16_BIG ? swap_u16(unit) : unit, 2);
    }
}

/* `expected` has each line followed by a newline. */
static void check_lines(struct span file, struct span expected, bool last_is_unfinished)
{
    struct input *in = input_from_memory(file, "file");
    struct lines lines = lines_open(in);
    struct span line;

    for (uint64_t number = 1; expected.length > 0; number++) {
        CHECK(lines_next(&lines, &line) && lines.number == number);
        CHECK(span_equal(line, span_take_until(&expected, '\n')));
        CHECK(lines.unfinished == (expected.length == 0 && last_is_unfinished));
    }
    CHECK(!lines_next(&lines, &line));
    lines_close(&lines);
    input_close(in);
}

static void test_random_lines(enum text_encoding encoding, const struct character *end)
{
    struct output file = {0}, expected = {0};
    const bool unfinished = random_below(2) == 0;

    put(&file, &MARK, encoding);
    for (int lines = 20; lines >= 0; lines--) {
        const size_t length = random_below(random_below(2) ? 3 : 600) + (lines == 0);

        for (size_t i = 0; i < length; i++) {
            const struct character *letter = &LETTERS[random_below(COUNT_OF(LETTERS))];

            put(&file, letter, encoding);
            output_text(&expected, letter->utf8);
        }
        if (lines > 0 || !unfinished)
            put(&file, end, encoding);
        output_char(&expected, '\n');
    }
    CHECK(looks_like_text(output_contents(&file)));
    check_lines(output_contents(&file), output_contents(&expected), unfinished);
    output_free(&file);
    output_free(&expected);
}

static void test_words_of_bytes(void)
{
    for (int round = 0; round < 100000; round++) {
        char bytes[24];
        const struct span text = {bytes, 8 + random_below(sizeof bytes - 7)};
        size_t last = text.length;
        uint64_t expected;
        uint32_t value;

        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(random_below(12) ? "0123456789abcdefABCDEF"[random_below(22)]
                                               : (int)random_below(256));

        const bool is_hex = count_hex(text) >= 8 && span_to_hex((struct span){bytes, 8}, &expected);
        const size_t end = random_below(text.length + 1);

        CHECK(eight_hex_digits(text, 0, &value) == is_hex && (!is_hex || value == expected));
        for (size_t i = 0; i < end; i++)
            last = bytes[i] == 'a' ? i : last;
        CHECK(find_last(text, end, 'a') == last);
    }
}

int main(void)
{
    test_spans();
    test_words_of_bytes();
    test_escapes();
    test_escaped_text_is_fit_for_a_terminal();
    for (unsigned i = 0; i < 180; i++)
        test_random_lines(i % 3, &ENDS[i / 3 % 3]);
    check_lines(span_of(""), span_of(""), false);
    check_lines(span_of("a\r\n\nb\r\rc"), span_of("a\n\nb\n\nc\n"), true);
    check_lines(span_of("a\r\r\n\r\r\nb\r\r"), span_of("a\n\nb\n\n"), false);
    check_lines(span_of_bytes("a\0\r\0\r\0\n\0b\0", 10), span_of("a\nb\n"), true);
    check_lines(span_of_bytes("a\0\n\0b\0\n\0", 8), span_of("a\nb\n"), false);
    /* First halves of surrogate pairs, and a file that is cut in a code unit. */
    check_lines(span_of_bytes("\xfe\xff\xd8\x3d\0a\xd8\x3d\0b\xd8\x3d\0\n\0c\0", 17),
                span_of("\ufffda\ufffdb\ufffd\nc\n"), true);
    CHECK(!looks_like_text(span_of_bytes("\1\0\0\0\1\0\0\0", 8)));
    return 0;
}
