/*
 * The libFuzzer harness. UBT_FUZZ names the parser: a format of ubt-read, or a row of PARSERS.
 * A parser may refuse its input; what a reader writes without refusing must be a valid stream.
 */
#include <setjmp.h>
#include <stdio.h>

#include "common/base/diag.h"
#include "common/model/profile.h"
#include "formats/bpf/object.h"
#include "formats/elf/code_symbols.h"
#include "formats/folded/read.h"
#include "formats/listing/listing.h"
#include "formats/reader.h"
#include "formats/uboot/config.h"
#include "tests/fuzz/reclaim.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static jmp_buf refused;

static void on_refusal(void)
{
    longjmp(refused, 1);
}

static void on_invalid_stream(void)
{
    abort();
}

static void parse_stream(struct input *in)
{
    struct profile profile = {0};

    stream_read(in, &profile.trace, &PROFILE_HANDLERS, &profile);
    profile_choose(&profile, WISH_ANY);
}

static void parse_listing(struct input *in)
{
    struct symbols symbols = {0};

    listing_read(in, &symbols);
    symbols_finish(&symbols);
}

static void parse_elf(struct input *in)
{
    struct symbols symbols = {0};
    struct elf elf;

    if (elf_open(&elf, in) && elf_add_code_symbols(&elf, &symbols))
        symbols_finish(&symbols);
}

static void parse_bpf(struct input *in)
{
    struct bpf_object object = {0};

    bpf_object_read(&object, in);
}

static void parse_folded(struct input *in)
{
    struct folded folded = {0};

    folded_read(&folded, in);
    folded_finish(&folded, true);
}

static void parse_config(struct input *in)
{
    struct uboot_config config = {0};

    uboot_config_read(&config, in);
    uboot_config_excludes(&config, "board_init_r");
    uboot_config_free(&config);
}

static const struct {
    const char *name;
    void (*parse)(struct input *in);
} PARSERS[] = {
    {"stream", parse_stream}, {"listing", parse_listing}, {"elf", parse_elf},
    {"folded", parse_folded}, {"config", parse_config},   {"bpf", parse_bpf},
};

static void read_and_validate(struct input *in, const struct reader *reader)
{
    struct output stream = {0};
    struct writer *writer = writer_open(&stream);

    read_trace(in, reader, writer, &(struct read_options){0});
    writer_finish(writer);
    diag_configure(&(struct diag_settings){.program = "fuzz", .on_failure = on_invalid_stream});

    struct trace trace = {0};

    stream_read(input_from_memory(output_contents(&stream), "what the reader wrote"), &trace,
                &(struct stream_handlers){0}, NULL);
}

static void parse(const char *name, struct input *in)
{
    for (size_t i = 0; i < COUNT_OF(PARSERS); i++) {
        if (strcmp(name, PARSERS[i].name) == 0) {
            PARSERS[i].parse(in);
            return;
        }
    }
    for (const struct reader *const *reader = READERS; *reader; reader++) {
        if (strcmp(name, (*reader)->name) == 0) {
            read_and_validate(in, *reader);
            return;
        }
    }
    fprintf(stderr, "UBT_FUZZ=%s names no parser\n", name);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("UBT_FUZZ");

    diag_configure(&(struct diag_settings){"fuzz", VERBOSITY_QUIET, .on_failure = on_refusal});
    reclaim_begin();
    if (setjmp(refused) == 0)
        parse(name ? name : "", input_from_memory(span_of_bytes(data, size), "input"));
    reclaim_all();
    return 0;
}
