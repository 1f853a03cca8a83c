#include "common/io/inflate.h"

enum {
    ZLIB_DEFLATE = 8,
    ZLIB_WINDOW_MAX = 7,
    ZLIB_DICTIONARY = 0x20,
    ZLIB_HEADER_DIVISOR = 31,
    ADLER_MODULUS = 65521,
    ADLER_RUN = 1 << 20, /* this many bytes cannot overflow a 64-bit sum */

    BLOCK_STORED = 0,
    BLOCK_FIXED = 1,
    BLOCK_DYNAMIC = 2,

    /* The literal alphabet has the bytes, the end of a block, and then the lengths of matches. */
    END_OF_BLOCK = 256,
    LAST_LENGTH = 285,
    LITERAL_SYMBOLS = 288,
    LAST_DISTANCE = 29,
    DISTANCE_SYMBOLS = 32,
    MATCH_MAX = 258,
    COPY_STEP = 8,

    CODE_BITS_MAX = 15,
    TABLE_BITS = 11,
    NO_SYMBOL = 0xffff,
};

/* Reads bits, the least significant of each byte first. Past the end it reads zeros. */
struct bit_reader {
    const uint8_t *bytes;
    size_t size;
    size_t next; /* the first byte that is not counted in `count`; may pass `size` */
    uint64_t bits;
    unsigned count;
};

/* A canonical Huffman code. */
struct huffman {
    /* Indexed by the next bits: symbol << 4 | code length, or 0 if the code is longer. */
    uint16_t table[1 << TABLE_BITS];
    uint16_t counts[CODE_BITS_MAX + 1]; /* of the codes of each length */
    uint16_t symbols[LITERAL_SYMBOLS];  /* in the order of their codes */
};

struct inflater {
    struct bit_reader in;
    struct output *out;
    size_t start; /* of the unpacked bytes in `out` */
    uint64_t limit;
    struct huffman literals;
    struct huffman distances;
};

/* Leaves at least 56 bits to take, which is enough for a length and its distance. */
static ALWAYS_INLINE void refill(struct bit_reader *in)
{
    uint64_t word = 0;

    if (LIKELY(in->next + sizeof word <= in->size))
        word = load_u64(in->bytes + in->next, false);
    else
        for (size_t i = in->size; i > in->next; i--)
            word = word << 8 | in->bytes[i - 1];
    in->bits |= word << in->count;
    in->next += (63 - in->count) / 8;
    in->count |= 56;
}

static ALWAYS_INLINE uint32_t take_bits(struct bit_reader *in, unsigned count)
{
    const uint32_t value = (uint32_t)in->bits & ((1U << count) - 1);

    in->bits >>= count;
    in->count -= count;
    return value;
}

static uint32_t read_bits(struct bit_reader *in, unsigned count)
{
    refill(in);
    return take_bits(in, count);
}

static ALWAYS_INLINE bool is_past_end(const struct bit_reader *in)
{
    return in->next - in->count / 8 > in->size;
}

/* Takes whole bytes, from the next byte boundary: `count`, or as many as there are. */
static struct span take_bytes(struct bit_reader *in, size_t count)
{
    const size_t first = in->next - in->count / 8;

    *in = (struct bit_reader){.bytes = in->bytes, .size = in->size, .next = first + count};
    if (first >= in->size)
        return (struct span){0};
    return span_of_bytes(in->bytes + first, (size_t)min_u64(count, in->size - first));
}

static unsigned reverse_bits(unsigned value, unsigned count)
{
    unsigned reversed = 0;

    for (; count > 0; count--, value >>= 1)
        reversed = reversed << 1 | (value & 1);
    return reversed;
}

/* `lengths` has each symbol's code length, or 0. False if so many codes cannot exist. */
static bool huffman_build(struct huffman *code, const uint8_t *lengths, unsigned symbol_count)
{
    unsigned next_code[CODE_BITS_MAX + 1], next_place[CODE_BITS_MAX + 1];

    memset(code, 0, sizeof *code);
    for (unsigned symbol = 0; symbol < symbol_count; symbol++)
        code->counts[lengths[symbol]]++;
    for (unsigned length = 1, first = 0, place = 0; length <= CODE_BITS_MAX; length++) {
        next_code[length] = first;
        next_place[length] = place;
        if (first + code->counts[length] > 1U << length)
            return false;
        first = (first + code->counts[length]) << 1;
        place += code->counts[length];
    }
    for (unsigned symbol = 0; symbol < symbol_count; symbol++) {
        const unsigned length = lengths[symbol];

        if (length == 0)
            continue;
        code->symbols[next_place[length]++] = (uint16_t)symbol;
        if (length > TABLE_BITS)
            continue;
        for (unsigned index = reverse_bits(next_code[length]++, length); index < 1U << TABLE_BITS;
             index += 1U << length)
            code->table[index] = (uint16_t)(symbol << 4 | length);
    }
    return true;
}

/* What the table would hold for `bits`, were it large enough for every code. */
static uint32_t find_long_code(const struct huffman *code, uint64_t bits)
{
    /* `rank` is the bits read so far minus the first code of that length. */
    for (unsigned length = 1, rank = 0, place = 0; length <= CODE_BITS_MAX; length++, bits >>= 1) {
        rank = rank << 1 | (unsigned)(bits & 1);
        if (rank < code->counts[length])
            return (uint32_t)code->symbols[place + rank] << 4 | length;
        rank -= code->counts[length];
        place += code->counts[length];
    }
    return (uint32_t)NO_SYMBOL << 4;
}

static ALWAYS_INLINE uint32_t take_symbol(struct bit_reader *in, const struct huffman *code)
{
    uint32_t entry = code->table[in->bits & ((1U << TABLE_BITS) - 1)];

    if (UNLIKELY(entry == 0))
        entry = find_long_code(code, in->bits);
    take_bits(in, entry & 15);
    return entry >> 4;
}

static void use_fixed_codes(struct inflater *inflater)
{
    uint8_t lengths[LITERAL_SYMBOLS];

    memset(lengths, 8, LITERAL_SYMBOLS);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    huffman_build(&inflater->literals, lengths, LITERAL_SYMBOLS);
    memset(lengths, 5, DISTANCE_SYMBOLS);
    huffman_build(&inflater->distances, lengths, DISTANCE_SYMBOLS);
}

/* Symbols up to 15 are lengths; 16 repeats the last length, and 17 and 18 are runs of zeros. */
static bool read_code_lengths(struct bit_reader *in, const struct huffman *code, uint8_t *lengths,
                              unsigned count)
{
    for (unsigned done = 0; done < count;) {
        refill(in);

        const uint32_t symbol = take_symbol(in, code);

        if (symbol < 16) {
            lengths[done++] = (uint8_t)symbol;
            continue;
        }

        const uint32_t run =
            symbol == 18 ? 11 + take_bits(in, 7) : 3 + take_bits(in, symbol == 16 ? 2 : 3);

        if (symbol == NO_SYMBOL || run > count - done || (symbol == 16 && done == 0))
            return false;
        memset(lengths + done, symbol == 16 ? lengths[done - 1] : 0, run);
        done += run;
    }
    return true;
}

static bool read_dynamic_codes(struct inflater *inflater)
{
    static const uint8_t ORDER[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                    11, 4,  12, 3, 13, 2, 14, 1, 15};
    struct bit_reader *in = &inflater->in;
    const unsigned literal_count = 257 + read_bits(in, 5);
    const unsigned distance_count = 1 + read_bits(in, 5);
    const unsigned length_count = 4 + read_bits(in, 4);
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    struct huffman length_code;

    for (unsigned i = 0; i < length_count; i++)
        lengths[ORDER[i]] = (uint8_t)read_bits(in, 3);
    return huffman_build(&length_code, lengths, COUNT_OF(ORDER)) &&
           read_code_lengths(in, &length_code, lengths, literal_count + distance_count) &&
           huffman_build(&inflater->literals, lengths, literal_count) &&
           huffman_build(&inflater->distances, lengths + literal_count, distance_count);
}

/* After the first eight, each four symbols have one more extra bit. */
static ALWAYS_INLINE uint32_t take_length(struct bit_reader *in, uint32_t symbol)
{
    const uint32_t index = symbol - (END_OF_BLOCK + 1);

    if (index < 8)
        return 3 + index;
    if (symbol == LAST_LENGTH)
        return MATCH_MAX;

    const unsigned extra = index / 4 - 1;

    return 3 + ((4 + index % 4) << extra) + take_bits(in, extra);
}

/* After the first four, each two symbols have one more extra bit. */
static ALWAYS_INLINE uint32_t take_distance(struct bit_reader *in, uint32_t symbol)
{
    if (symbol < 4)
        return 1 + symbol;

    const unsigned extra = symbol / 2 - 1;

    return 1 + ((2 + symbol % 2) << extra) + take_bits(in, extra);
}

/* May write up to COPY_STEP bytes too many. */
static ALWAYS_INLINE void copy_match(uint8_t *to, size_t distance, size_t length)
{
    const uint8_t *from = to - distance;

    if (distance >= COPY_STEP)
        for (size_t i = 0; i < length; i += COPY_STEP)
            memcpy(to + i, from + i, COPY_STEP);
    else
        for (size_t i = 0; i < length; i++)
            to[i] = from[i];
}

static bool is_over_limit(const struct inflater *inflater)
{
    return inflater->out->used - inflater->start > inflater->limit;
}

/*
 * Unpacks symbols until the output's buffer is nearly full or the limit is passed. Returns
 * END_OF_BLOCK at that symbol, NO_SYMBOL at damage, and otherwise 0.
 */
static uint32_t unpack_symbols(struct inflater *inflater)
{
    struct output *out = inflater->out;
    uint8_t *at = output_reserve(out, MATCH_MAX + COPY_STEP);
    const uint8_t *first = out->buffer + inflater->start;
    const uint8_t *last = at + min_u64(out->capacity - out->used - (MATCH_MAX + COPY_STEP),
                                       inflater->limit - (size_t)(at - first));
    struct bit_reader in = inflater->in; /* a copy, which can stay in registers */
    uint32_t stop = 0;

    while (at <= last) {
        refill(&in);

        const uint32_t symbol = take_symbol(&in, &inflater->literals);

        if (symbol < END_OF_BLOCK && LIKELY(!is_past_end(&in))) {
            *at++ = (uint8_t)symbol;
            continue;
        }
        if (symbol <= END_OF_BLOCK || symbol > LAST_LENGTH) {
            stop = symbol == END_OF_BLOCK ? END_OF_BLOCK : NO_SYMBOL;
            break;
        }

        const uint32_t length = take_length(&in, symbol);
        const uint32_t code = take_symbol(&in, &inflater->distances);
        const uint32_t distance = code <= LAST_DISTANCE ? take_distance(&in, code) : 0;

        if (distance == 0 || distance > (size_t)(at - first) || is_past_end(&in)) {
            stop = NO_SYMBOL;
            break;
        }
        copy_match(at, distance, length);
        at += length;
    }
    inflater->in = in;
    output_advance(out, at);
    return stop;
}

static bool unpack_stored_block(struct inflater *inflater)
{
    const struct span header = take_bytes(&inflater->in, 4);

    if (header.length < 4)
        return false;

    const uint32_t sizes = load_u32((const uint8_t *)header.data, false);

    if ((sizes & 0xffff) != ~sizes >> 16)
        return false;
    output_span(inflater->out, take_bytes(&inflater->in, sizes & 0xffff));
    return true;
}

/* False at damage. */
static bool unpack_block(struct inflater *inflater)
{
    const uint32_t type = read_bits(&inflater->in, 2);
    uint32_t stop = 0;

    if (type == BLOCK_STORED)
        return unpack_stored_block(inflater);
    if (type == BLOCK_FIXED)
        use_fixed_codes(inflater);
    else if (type != BLOCK_DYNAMIC || !read_dynamic_codes(inflater))
        return false;
    while (stop == 0 && !is_over_limit(inflater))
        stop = unpack_symbols(inflater);
    return stop != NO_SYMBOL;
}

static uint32_t adler32(struct span bytes)
{
    uint64_t low = 1, high = 0;

    for (size_t i = 0; i < bytes.length;) {
        for (const size_t end = (size_t)min_u64(bytes.length, i + ADLER_RUN); i < end; i++) {
            low += (uint8_t)bytes.data[i];
            high += low;
        }
        low %= ADLER_MODULUS;
        high %= ADLER_MODULUS;
    }
    return (uint32_t)(high << 16 | low);
}

static bool read_zlib_header(struct bit_reader *in)
{
    const uint32_t method = read_bits(in, 8);
    const uint32_t flags = read_bits(in, 8);

    return (method & 15) == ZLIB_DEFLATE && method >> 4 <= ZLIB_WINDOW_MAX &&
           !(flags & ZLIB_DICTIONARY) && (method << 8 | flags) % ZLIB_HEADER_DIVISOR == 0;
}

enum inflate_result inflate_zlib(struct span packed, uint64_t limit, struct output *out)
{
    struct inflater inflater = {.in = {(const uint8_t *)packed.data, packed.length, 0, 0, 0},
                                .out = out,
                                .start = out->used,
                                .limit = limit};

    if (!read_zlib_header(&inflater.in))
        return INFLATE_DAMAGED;
    for (bool is_last = false; !is_last;) {
        is_last = read_bits(&inflater.in, 1);
        if (!unpack_block(&inflater))
            return INFLATE_DAMAGED;
        if (is_over_limit(&inflater)) {
            out->used = inflater.start + (size_t)limit;
            return INFLATE_TOO_LARGE;
        }
    }

    const struct span checksum = take_bytes(&inflater.in, 4);

    if (checksum.length < 4 || load_u32((const uint8_t *)checksum.data, true) !=
                                   adler32(span_after(output_contents(out), inflater.start)))
        return INFLATE_DAMAGED;
    return INFLATE_OK;
}
