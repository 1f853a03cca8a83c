#include "tests/fuzz/parsers.h"

#include "common/io/inflate.h"
#include "common/profile/profile.h"
#include "formats/binary/elf/code_symbols.h"
#include "formats/binary/elf/identity.h"
#include "formats/binary/elf/stubs.h"
#include "formats/binary/symbols/jit_replay.h"
#include "formats/binary/symbols/listing/kallsyms_pieces.h"
#include "formats/binary/symbols/listing/listing.h"
#include "formats/chrome/write/write.h"
#include "formats/folded/read/read.h"
#include "formats/ftrace/write/write.h"
#include "formats/linux/tracepoint/atrace_marker.h"
#include "formats/pprof/write/write.h"
#include "formats/uboot/config.h"
#include "tests/fuzz/bpf.h"

enum {
    SOME_ADDRESS = 0x1010,
    INFLATE_LIMIT = 100000,
};

struct conversion {
    struct trace trace;
    struct dat_writer *writer;
};

static void convert_calls(void *conversion, struct call_run *run)
{
    dat_writer_add_calls(((struct conversion *)conversion)->writer, run);
}

static void convert_end(void *conversion)
{
    dat_writer_end_part(((struct conversion *)conversion)->writer);
}

/* Chrome's writer also has the model of a schedule behind it. */
static void parse_stream(struct input *in)
{
    struct output out = {0};
    struct trace trace = {0};
    struct chrome_writer *chrome = chrome_writer_new(&out, &trace, true);
    struct conversion conversion = {0};
    struct profile profile = {0};

    stream_read(in, &trace, &CHROME_HANDLERS, chrome);
    chrome_writer_finish(chrome);

    input_seek(in, 0);
    conversion.writer = dat_writer_new(&conversion.trace, (struct dat_style){0});
    stream_read(in, &conversion.trace,
                &(struct stream_handlers){.calls = convert_calls, .end_part = convert_end},
                &conversion);
    dat_writer_finish(conversion.writer, &out);

    input_seek(in, 0);
    stream_read(in, &profile.trace, &PROFILE_HANDLERS, &profile);
    pprof_write(&out, profile_choose(&profile, CHOOSE_ANY), &profile);
}

static void parse_maps(struct input *in)
{
    struct jit_map jit = {0};
    struct symbols symbols = {0};
    struct kallsyms kernel = {0};

    jit_map_update(&jit, in);
    jit_map_find(&jit, SOME_ADDRESS);

    input_seek(in, 0);
    listing_read(in, &symbols);
    symbols_finish(&symbols);

    input_seek(in, 0);
    kallsyms_read(&kernel, in);
    input_seek(in, 0);
    kallsyms_read_modules(&kernel, in);
    kallsyms_finish(&kernel);
    kallsyms_find(&kernel, SOME_ADDRESS);

    struct kallsyms_pieces *pieces = kallsyms_pieces_open(in);

    for (size_t i = 0; i < kernel.symbols.list.count; i += 1 + i / 2)
        kallsyms_pieces_find(pieces, kernel.symbols.list.items[i].address);
}

static void parse_elf(struct input *in)
{
    struct symbols symbols = {0};
    struct symbols stubs = {0};
    struct elf_identity identity = {0};
    struct elf_functions functions = {0};
    struct elf elf;
    uint64_t address = SOME_ADDRESS;

    if (!elf_open(&elf, in))
        return;
    if (elf_add_code_symbols(&elf, &symbols))
        symbols_finish(&symbols);
    elf_read_identity(&elf, &identity);
    elf_read_functions(&elf, &functions);
    elf_read_stubs(&elf, &functions, &stubs);
    elf_address_of(&identity, address, &address);
    elf_function_at(&functions, address);
    elf_stub_at(&stubs, address);
}

static void parse_folded(struct input *in)
{
    struct folded folded = {0};

    folded_read(&folded, in);
    folded_finish(&folded, true);
}

/* Few inputs start with a zlib header, so each is given one. */
static void parse_zlib(struct input *in)
{
    struct output packed = {0}, unpacked = {0};

    output_text(&packed, "\x78\x9c");
    output_span(&packed, input_peek(in, input_fill(in, 1)));
    inflate_zlib(span_of_bytes(reallocate(packed.buffer, packed.used, 1), packed.used),
                 INFLATE_LIMIT, &unpacked);
    if (unpacked.used > INFLATE_LIMIT)
        abort();
}

static void parse_marker(struct input *in)
{
    marker_parse(input_peek(in, input_fill(in, 1)));
}

static struct uboot_config config;

static void parse_config(struct input *in)
{
    uboot_config_read(&config, in);
    uboot_config_excludes(&config, "board_init_r");
}

/* Where the map has one name for an address, the replay has the same. */
static void parse_jitdump(struct input *in)
{
    struct jitdump dump = {0};
    struct jit_map map = {0};
    struct jit_replay replay = {0};

    jitdump_update(&dump, &map, in);
    for (size_t i = 0; i < map.list.count; i++) {
        const uint64_t address = map.list.items[i].address;
        const struct jit_match match = jit_map_find(&map, address);
        const uint32_t last = jit_replay_find(&replay, &dump, &map, address, dump.last_time);

        if (match.listing == JIT_ONE_NAME &&
            (last == NONE || !span_equal(map.list.items[last].name, match.symbol.name)))
            abort();
    }
}

void release_libc_memory(void)
{
    uboot_config_free(&config);
}

const struct fuzzed_parser FUZZED_PARSERS[] = {
    {"unwind", parse_unwind_tables},
    {"dwarf", parse_debug_info},
    {"go", parse_go_table},
    {"jitdump", parse_jitdump},
    {"stream", parse_stream},
    {"copy", parse_by_copying},
    {"maps", parse_maps},
    {"atrace", parse_marker},
    {"elf", parse_elf},
    {"bpf", parse_bpf},
    {"flame-text", parse_folded},
    {"config", parse_config},
    {"zlib", parse_zlib},
    {0},
};
