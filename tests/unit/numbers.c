/* Numbers as bytes and as text. */
#include "common/base/cursor.h"
#include "common/base/units.h"
#include "formats/linux/kernel_version.h"
#include "tests/unit/check.h"

static void test_varints(void)
{
    for (int i = 0; i < 10000; i++) {
        const uint64_t number = random_number();
        uint8_t bytes[2 * VARINT_MAX];
        const size_t size = (size_t)(store_varint(bytes, number) - bytes);
        const size_t more = (size_t)(store_varint(bytes + size, random_number()) - bytes);
        struct cursor followed = cursor_over(span_of_bytes(bytes, more), false);
        struct cursor whole = cursor_over(span_of_bytes(bytes, size), false);
        struct cursor cut = cursor_over(span_of_bytes(bytes, size - 1), false);

        CHECK(cursor_varint(&whole) == number && whole.left == 0 && !whole.overrun);
        CHECK(cursor_varint(&followed) == number && followed.left == more - size);
        CHECK(cursor_varint(&cut) == 0 && cut.overrun);
        CHECK(unzigzag(zigzag(number)) == number);
    }
    CHECK(zigzag(UINT64_MAX) == 1 && zigzag(1) == 2);
}

static void test_cursor(void)
{
    struct cursor big = cursor_over(span_of("\1\2\3\4\5\6\7"), true);
    struct cursor little = cursor_over(span_of("\1\2\3\4\5\6\7\10end"), false);

    CHECK(cursor_u16(&big) == 0x0102 && cursor_u32(&big) == 0x03040506 && !big.overrun);
    CHECK(cursor_u16(&big) == 0 && big.overrun && cursor_u8(&big) == 0);
    CHECK(cursor_u64(&little) == UINT64_C(0x0807060504030201));
    CHECK(cursor_string(&little).length == 0 && little.overrun);
}

static void test_parsing(void)
{
    static const char *const wrong[] = {"",       "5",   "ms", ".ms",
                                        "1.2.3s", "-1s", "1h", "18446744074s"};
    uint64_t value;

    CHECK(span_to_decimal(span_of("18446744073709551615"), &value) && value == UINT64_MAX);
    CHECK(!span_to_decimal(span_of("18446744073709551616"), &value));
    CHECK(span_to_hex(span_of("0XfFffffffffffffff"), &value) && value == UINT64_MAX);
    CHECK(!span_to_hex(span_of("10000000000000000"), &value));
    CHECK(!span_to_hex(span_of("0x"), &value) && !span_to_decimal(span_of(""), &value));
    CHECK(parse_duration(span_of("1.5ms"), &value) && value == 1500000);
    CHECK(parse_duration(span_of(".25 min"), &value) && value == UINT64_C(15000000000));
    CHECK(parse_duration(span_of("1.9ns"), &value) && value == 1);
    CHECK(parse_duration(span_of("0"), &value) && value == 0);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        CHECK(!parse_duration(span_of(wrong[i]), &value));
}

static void test_formatting(void)
{
    CHECK(strcmp(format_duration(999).text, "999 ns") == 0);
    CHECK(strcmp(format_duration(41105000).text, "41.11 ms") == 0);
    CHECK(strcmp(format_duration(999950).text, "1.000 ms") == 0);
    CHECK(strcmp(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615") == 0);
    CHECK(strcmp(format_share(2, 3).text, "66.7%") == 0);
    CHECK(strcmp(format_share(1, 0).text, "0.0%") == 0);

    /* What is printed can be typed, and is right to four digits. */
    for (int i = 0; i < 10000; i++) {
        const uint64_t time = random_number() >> 1;
        const struct numeral printed = format_duration(time);
        uint64_t typed;

        CHECK(parse_duration(span_of(printed.text), &typed));
        CHECK(distance_u64(typed, time) <= time / 2000);
    }
}

static void test_scaling(void)
{
    CHECK(scale_u64(UINT64_MAX, 2, 1) == UINT64_MAX);
    CHECK(scale_u64(5, 1, 2) == 3 && scale_u64(4, 1, 3) == 1);
    for (int i = 0; i < 10000; i++) {
        const uint64_t a = random_number() | 1;
        const uint64_t b = random_number();
        const uint64_t factor = random_bits() >> 32;

        CHECK(scale_u64(b, a, a) == b);
        CHECK(scale_u64((a >> 32 | 1) * factor, b >> 32, a >> 32 | 1) == factor * (b >> 32));
    }
}

static void test_kernel_versions(void)
{
    CHECK(kernel_version_from("6.8.12-rt", "#1 SMP", NULL) == 0x06080c);
    CHECK(kernel_version_from("4.9.337", "#1 SMP", NULL) == 0x0409ff);
    CHECK(kernel_version_from("6.1.0-18-amd64", "#1 Debian 6.1.76-1 (2024-02-01)", NULL) ==
          0x06014c);
    CHECK(kernel_version_from("6.1.0-rpi7-rpi-v8", "#1 Debian 1:6.1.63-1+rpt1", NULL) == 0x06013f);
    CHECK(kernel_version_from("5.15.7", "#1 for Debian 12", NULL) == 0x050f07);
    CHECK(kernel_version_from("5.4.0-12-generic", "#15-Ubuntu",
                              "Ubuntu 5.4.0-12.15-generic 5.4.8") == 0x050408);
}

int main(void)
{
    test_varints();
    test_cursor();
    test_parsing();
    test_formatting();
    test_scaling();
    test_kernel_versions();
    return 0;
}
