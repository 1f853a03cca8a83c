/* Decoding by the kernel's format files. */
#include "common/base/bytes.h"
#include "common/base/memory.h"
#include "formats/linux/tracepoint/event_format.h"
#include "formats/linux/tracepoint/format_text.h"
#include "tests/unit/check.h"

static const char EVERY_KIND[] =
    "name: all\nID: 7\nformat:\n"
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
    "\tfield:s8 tiny;\toffset:2;\tsize:1;\tsigned:1;\n"
    "\tfield:u8 byte;\toffset:2;\tsize:1;\tsigned:0;\n"
    "\tfield:short old;\toffset:4;\tsize:2;\n"
    "\tfield:short unsigned int older;\toffset:4;\tsize:2;\n"
    "\tfield:int error;\toffset:8;\tsize:4;\tsigned:1;\n"
    "\tfield:u32 flags;\toffset:8;\tsize:4;\tsigned:0;\n"
    "\tfield:u32 shifted;\toffset:8;\tsize:4;\tsigned:0;\n"
    "\tfield:const char *name;\toffset:16;\tsize:8;\tsigned:0;\n"
    "\tfield:unsigned long ip;\toffset:16;\tsize:8;\tsigned:0;\n"
    "\tfield:char comm[sizeof(x[0]) + 1];\toffset:24;\tsize:4;\tsigned:0;\n"
    "\tfield:unsigned char address[4];\toffset:24;\tsize:4;\tsigned:0;\n"
    "\tfield:__data_loc char[] path;\toffset:28;\tsize:4;\tsigned:1;\n"
    "\tfield:__data_loc u8[] data;\toffset:28;\tsize:4;\tsigned:0;\n"
    "\tfield:__rel_loc char[] near;\toffset:32;\tsize:4;\tsigned:1;\n"
    "\tfield:__data_loc ancient;\toffset:6;\tsize:2;\n"
    "\tfield:char buf[];\toffset:36;\tsize:0;\tsigned:1;\n"
    "\tfield:u32 words[];\toffset:36;\tsize:0;\tsigned:0;\n\n"
    "print fmt: \"100%% \\\"a,b\\\" %s %*d %x\" \" %#08x %x %pS\", f(REC->old, \",)\"), REC->byte, "
    "REC->older, REC->error, ((unsigned)(REC->flags)), REC->shifted >> 2, (void *)REC->ip\n";

static const struct {
    const char *name;
    enum field_kind kind;
    struct value value;
} EXPECTED[] = {
    {"tiny", FIELD_SIGNED, {(uint64_t)-2, NULL}},
    {"byte", FIELD_UNSIGNED, {254, NULL}},
    {"old", FIELD_SIGNED, {(uint64_t)-3, NULL}},
    {"older", FIELD_UNSIGNED, {65533, NULL}},
    {"error", FIELD_SIGNED, {(uint64_t)-4, NULL}},
    {"flags", FIELD_HEX, {0xfffffffc, NULL}},
    {"shifted", FIELD_UNSIGNED, {0xfffffffc, NULL}},
    {"name", FIELD_HEX, {UINT64_C(0xffffffff81000010), NULL}},
    {"ip", FIELD_HEX, {UINT64_C(0xffffffff81000010), NULL}},
    {"comm", FIELD_TEXT, {4, "full"}},
    {"address", FIELD_BYTES, {4, "full"}},
    {"path", FIELD_TEXT, {2, "ab"}},
    {"data", FIELD_BYTES, {3, "ab\0"}},
    {"near", FIELD_TEXT, {3, "cde"}},
    {"ancient", FIELD_TEXT, {1, "b"}},
    {"buf", FIELD_TEXT, {2, "ab"}},
    {"words", FIELD_BYTES, {7, "ab\0cde\0"}},
};

enum {
    RAW_SIZE = 43,
    VALUES_MAX = 32
};

static void fill_raw(uint8_t raw[RAW_SIZE], bool big_endian)
{
    memset(raw, 0xfe, RAW_SIZE);
    store_u16(raw + 4, 0xfffd, big_endian);
    store_u16(raw + 6, 37, big_endian);
    store_u32(raw + 8, 0xfffffffc, big_endian);
    store_u64(raw + 16, UINT64_C(0xffffffff81000010), big_endian);
    memcpy(raw + 24, "full", 5);
    store_u32(raw + 28, 3 << 16 | 36, big_endian);
    store_u32(raw + 32, 4 << 16 | 3, big_endian);
    memcpy(raw + 36, "ab\0cde", 7);
}

static void check_every_kind(bool big_endian)
{
    struct event_formats *formats = event_formats_new(big_endian);
    struct value values[VALUES_MAX];
    uint8_t raw[RAW_SIZE];

    CHECK(event_formats_add(formats, span_of("test"), span_of("name: x\n")) == NONE);
    CHECK(event_formats_add(formats, span_of("test"), span_of(EVERY_KIND)) == 7);
    CHECK(event_formats_find(formats, 8) == NULL);

    const struct event_format *format = event_formats_find(formats, 7);
    const struct event_type *type = event_format_type(format);

    CHECK(span_is(type->name, "test:all") && type->field_count == COUNT_OF(EXPECTED));
    fill_raw(raw, big_endian);
    CHECK(event_format_decode(format, span_of_bytes(raw, RAW_SIZE), values));
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++) {
        const struct value value = EXPECTED[i].value;

        CHECK(span_is(type->fields[i].name, EXPECTED[i].name));
        CHECK(type->fields[i].kind == EXPECTED[i].kind && values[i].number == value.number);
        CHECK(!value.data || span_equal(value_span(values[i]), value_span(value)));
    }
    for (size_t size = 0; size < RAW_SIZE; size++) {
        CHECK(!event_format_decode(format, span_of_bytes(raw, size), values));
        CHECK(values[1].number == (size > 2 ? 254 : 0) && values[13].number == 0);
    }
    event_formats_free(formats);
}

static uint64_t mask_of(const char *print)
{
    return print_format_sleep_mask(span_of(print));
}

static void check_sleep_masks(void)
{
    CHECK(mask_of("\"%s\", REC->prev_state ? f() : \"R\"") == UINT64_MAX);
    CHECK(mask_of("\"%s\", REC->prev_state & (1024-1) ? f() : \"R\"") == 1023);
    CHECK(mask_of("\"%s\", (REC->prev_state & ((((0x0 | 0x1 | 0xfe) + 1) << 1) - 1)) ?") == 511);
    CHECK(mask_of("\"%s\", (REC->prev_state & (TASK_REPORT_MAX - 1)) ?") == 255);
    CHECK(mask_of("") == 255);
}

/* Two bits: prev_runnable, and above it prev_exited if the type has that. */
static uint64_t meaning_of_state(const char *print, uint8_t state)
{
    struct event_formats *formats = event_formats_new(false);
    char *text = format_string("name: sched_switch\nID: 1\n"
                               "\tfield:u8 prev_state;\toffset:0;\tsize:1;\tsigned:0;\n"
                               "print fmt: \"%%s\", %s\n",
                               print);
    struct value values[VALUES_MAX] = {{0}};

    event_formats_add(formats, span_of("sched"), span_of(text));
    CHECK(event_format_decode(event_formats_find(formats, 1), span_of_bytes(&state, 1), values));
    event_formats_free(formats);
    free(text);
    return values[1].number | values[2].number << 1;
}

static void check_states(void)
{
    static const char OLD[] =
        "REC->prev_state & (TASK_STATE_MAX-1) ? __print_flags(REC->prev_state, \"|\", { 1, \"S\"} "
        ", { 16, \"Z\" }, { 32, \"X\" }, { 64, \"x\" }, { 128, \"K\" }, { 512, \"P\" }) : \"R\"";
    static const char NEW[] =
        "(REC->prev_state & 0xff) ? __print_flags(REC->prev_state, \"|\", { 0x0001, \"S\" }, "
        "{ 0x0010, \"X\" }, { 0x0020, \"Z\" }, { 0x0040, \"P\" }, { 0x0080, \"I\" }) : \"R\"";

    CHECK(mask_of(OLD) & 512);
    CHECK(!(mask_of(OLD) & 1024));
    CHECK(meaning_of_state(OLD, 0) == 1);
    CHECK(meaning_of_state(OLD, 1) == 0);
    CHECK(meaning_of_state(OLD, 64) == 2);
    CHECK(meaning_of_state(NEW, 64) == 0);
}

/* Whatever a damaged format makes of damaged bytes lies within them. */
static void check_damage(void)
{
    static const char NOISE[] = "0123456789[]();:,*%\"\\\n ";
    struct event_formats *formats = event_formats_new(false);
    char *text = copy_span(span_of(EVERY_KIND));
    struct value values[VALUES_MAX];
    uint8_t raw[RAW_SIZE];

    for (int i = 0; i < 20; i++)
        text[random_below(strlen(EVERY_KIND))] = NOISE[random_below(strlen(NOISE))];
    fill_raw(raw, false);
    raw[random_below(RAW_SIZE)] = (uint8_t)random_bits();

    const uint32_t id = event_formats_add(formats, span_of("test"), span_of(text));
    const struct event_format *format = event_formats_find(formats, id);

    if (format) {
        const struct event_type *type = event_format_type(format);

        event_format_decode(format, span_of_bytes(raw, RAW_SIZE), values);
        for (size_t i = 0; i < type->field_count; i++)
            if (type->fields[i].kind >= FIELD_TEXT && values[i].number > 0)
                CHECK((uint64_t)(values[i].data - (char *)raw) + values[i].number <= RAW_SIZE);
    }
    event_formats_free(formats);
    free(text);
}

int main(void)
{
    check_every_kind(false);
    check_every_kind(true);
    check_sleep_masks();
    check_states();
    for (int i = 0; i < 2000; i++)
        check_damage();
    return 0;
}
