/*
 * inflate_zlib() against gzip. usage: inflate sample N | gzip -n | inflate check N
 * The seed is fixed, so both commands make the same sample.
 */
#include "common/io/inflate.h"

#include "common/io/input.h"
#include "tests/unit/check.h"

enum {
    GZIP_HEADER_SIZE = 10,
    GZIP_TRAILER_SIZE = 8,
};

/* Pieces of noise, of bytes with very unequal frequencies, and of repeats from near and far. */
static void add_piece(struct output *sample, size_t kind, size_t length)
{
    const size_t distance = 1 + (size_t)(random_number() % 40000);

    for (size_t i = 0; i < length; i++) {
        uint64_t byte = random_bits() >> 24;

        if (kind == 1)
            byte = (byte & (0 - byte)) % 251;
        else if (kind > 1 && distance <= sample->used)
            byte = sample->buffer[sample->used - distance];
        output_char(sample, (char)byte);
    }
}

/* gzip gives the short ones fixed codes, stores the noise, and makes codes for the others. */
static struct output make_sample(size_t number)
{
    static const struct {
        size_t size, kinds, piece_max;
    } SAMPLES[] = {{0, 1, 1},      {1, 1, 1},        {90, 4, 12},       {100000, 1, 99},
                   {3000, 4, 300}, {300000, 4, 600}, {1200000, 9, 9000}};
    struct output sample = {0};

    CHECK(number < COUNT_OF(SAMPLES));
    while (sample.used < SAMPLES[number].size) {
        const size_t kind = random_below(SAMPLES[number].kinds);

        add_piece(&sample, kind, 1 + random_below(SAMPLES[number].piece_max));
    }
    return sample;
}

static struct output zlib_from_gzip(struct span gzip, struct span sample)
{
    struct output zlib = {0};
    uint32_t low = 1, high = 0;

    CHECK(gzip.length > GZIP_HEADER_SIZE + GZIP_TRAILER_SIZE);
    gzip.length -= GZIP_TRAILER_SIZE;
    output_text(&zlib, "\x78\x9c");
    output_span(&zlib, span_after(gzip, GZIP_HEADER_SIZE));
    for (size_t i = 0; i < sample.length; i++) {
        low = (low + (uint8_t)sample.data[i]) % 65521;
        high = (high + low) % 65521;
    }
    output_little_endian(&zlib, swap_u32(high << 16 | low), 4);
    return zlib;
}

/* Unpacks after a byte that must stay. Returns the size of the result, which starts `sample`. */
static size_t unpack_start(struct span zlib, uint64_t limit, enum inflate_result expected,
                           struct span sample)
{
    struct output out = {0};

    output_char(&out, '!');
    CHECK(inflate_zlib(zlib, limit, &out) == expected);

    const size_t size = out.used - 1;

    CHECK(out.buffer[0] == '!' && size <= sample.length);
    CHECK(span_equal(span_after(output_contents(&out), 1), (struct span){sample.data, size}));
    output_free(&out);
    return size;
}

static void test_limits_and_cuts(struct span zlib, struct span sample)
{
    CHECK(unpack_start(zlib, UINT64_MAX, INFLATE_OK, sample) == sample.length);
    CHECK(unpack_start(zlib, sample.length, INFLATE_OK, sample) == sample.length);
    for (size_t limit = sample.length; limit-- > 0; limit /= 16)
        CHECK(unpack_start(zlib, limit, INFLATE_TOO_LARGE, sample) == limit);
    CHECK(unpack_start((struct span){zlib.data, zlib.length - 1}, UINT64_MAX, INFLATE_DAMAGED,
                       sample) == sample.length);
    for (size_t cut = 0; cut < zlib.length; cut += cut < 200 ? 1 : 2 * cut)
        unpack_start((struct span){zlib.data, cut}, UINT64_MAX, INFLATE_DAMAGED, sample);
}

/* Some bits are padding, so a flip may also change nothing. */
static void test_flipped_bits(struct output *zlib, struct span sample)
{
    struct output out = {0};
    size_t refused = 0;

    for (size_t i = 0; i < 300 && zlib->used > 0; i++) {
        uint8_t *byte = &zlib->buffer[random_below(zlib->used)];
        const uint8_t sound = *byte;

        *byte ^= (uint8_t)(1U << random_below(8));
        output_clear(&out);
        if (inflate_zlib(output_contents(zlib), UINT64_MAX, &out) == INFLATE_OK)
            CHECK(span_equal(output_contents(&out), sample));
        else
            refused++;
        *byte = sound;
    }
    CHECK(refused > 200);
    output_free(&out);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);

    struct output sample = make_sample(strtoul(argv[2], NULL, 10));

    if (strcmp(argv[1], "sample") == 0) {
        CHECK(sample.used == 0 || fwrite(sample.buffer, sample.used, 1, stdout) == 1);
    } else {
        struct input *in = input_open("-");
        struct output zlib = zlib_from_gzip(input_peek(in, SIZE_MAX / 4), output_contents(&sample));

        test_limits_and_cuts(output_contents(&zlib), output_contents(&sample));
        if (sample.used < 10000)
            test_flipped_bits(&zlib, output_contents(&sample));
        output_free(&zlib);
        input_close(in);
    }
    output_free(&sample);
    return 0;
}
