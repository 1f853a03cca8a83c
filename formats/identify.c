#include "formats/identify.h"

#include "common/io/lines.h"
#include "common/stream/format.h"
#include "formats/binary/elf/elf.h"
#include "formats/binary/symbols/listing/listing.h"
#include "formats/boot/recognise.h"
#include "formats/chrome/read/recognise.h"
#include "formats/folded/read/recognise.h"
#include "formats/foreign/foreign.h"
#include "formats/ftrace/dat.h"
#include "formats/ftrace/text/recognise.h"
#include "formats/perf/data/recognise.h"
#include "formats/perf/text/columns.h"
#include "formats/perfetto/read/recognise.h"
#include "formats/pprof/read/recognise.h"
#include "formats/systemd/properties.h"
#include "formats/uboot/layout.h"
#include "formats/uboot/md/recognise.h"

enum {
    MAGIC_SIZE_MAX = sizeof DAT_MAGIC - 1,
    SNIFF_SIZE = 512,
    FEW_BYTES = 32,
};

const char *content_description(enum content content)
{
    static const char *const descriptions[] = {
        [CONTENT_STREAM] = "a ubt stream",
        [CONTENT_PERF] = "a perf.data",
        [CONTENT_PERF_TEXT] = "perf script text",
        [CONTENT_TRACE_DAT] = "a trace.dat",
        [CONTENT_FTRACE_TEXT] = "ftrace text",
        [CONTENT_UBOOT] = "a U-Boot trace",
        [CONTENT_PERFETTO] = "a Perfetto trace",
        [CONTENT_CHROME] = "Chrome's trace events or a V8 profile",
        [CONTENT_PPROF] = "a pprof profile",
        [CONTENT_MD_LOG] = "a console log with an md dump",
        [CONTENT_BOOT] = "a boot log or bootstage records",
        [CONTENT_FOLDED] = "folded stacks",
        [CONTENT_STACK_MAP] = "the stack maps of bpftrace or bcc",
        [CONTENT_SYSTEMCTL] = "the output of systemctl show",
        [CONTENT_NOTHING] = "nothing",
        [CONTENT_ZEROS] = "zeros",
        [CONTENT_FEW_BYTES] = "only a few bytes (a file cut inside its header?)",
        [CONTENT_ELF] = "an ELF file",
        [CONTENT_JITDUMP] = "a jitdump",
        [CONTENT_FOREIGN] = "a profile in a format that ubt does not read",
        [CONTENT_SYMBOL_MAP] = "a symbol map",
        [CONTENT_DIFFERENTIAL] = "folded stacks with two counts",
        [CONTENT_OTHER_TEXT] = "text",
        [CONTENT_OTHER_BINARY] = "binary data of no known kind",
    };

    return descriptions[content];
}

static enum content identify_other(struct span start)
{
    size_t zeros = 0;

    while (zeros < start.length && start.data[zeros] == 0)
        zeros++;
    if (zeros == start.length)
        return start.length == 0 ? CONTENT_NOTHING : CONTENT_ZEROS;
    if (start.length < FEW_BYTES && !looks_like_text(start))
        return CONTENT_FEW_BYTES;
    if (elf_recognise(start))
        return CONTENT_ELF;
    if (span_starts_with(start, "DTiJ") || span_starts_with(start, "JiTD"))
        return CONTENT_JITDUMP;
    if (listing_recognise(start))
        return CONTENT_SYMBOL_MAP;
    return looks_like_text(start) ? CONTENT_OTHER_TEXT : CONTENT_OTHER_BINARY;
}

/*
 * A row of md.q, or a frame that bcc prints, can look like a sample's address. The test for perf's
 * text would double the time to read a boot log.
 */
static bool is_perf_text(struct input *in)
{
    bool is_certain;

    return !boot_log_has_banner(in) && perf_text_recognise(in, &is_certain) &&
           (is_certain || (!md_recognise(in) && !stack_map_recognise(in)));
}

/* Formats with a magic number come first, and a console log, which may hold any text, last. */
enum content identify_content(struct input *in)
{
    const struct span magic = input_peek(in, MAGIC_SIZE_MAX);

    if (span_starts_with(magic, STREAM_MAGIC))
        return CONTENT_STREAM;
    if (perf_recognise(magic))
        return CONTENT_PERF;
    if (span_starts_with(magic, DAT_MAGIC))
        return CONTENT_TRACE_DAT;
    if (stash_recognise(in) || device_tree_recognise(in))
        return CONTENT_BOOT;
    /* A profile of gperftools can start as a short function list does. */
    if (uboot_detect_layout(in))
        return foreign_recognise(in) ? CONTENT_FOREIGN : CONTENT_UBOOT;
    if (show_recognise(in))
        return CONTENT_SYSTEMCTL;
    if (chrome_recognise(in))
        return CONTENT_CHROME;
    if (pprof_recognise(in))
        return CONTENT_PPROF;
    if (foreign_recognise(in))
        return CONTENT_FOREIGN;
    if (ftrace_text_recognise(in))
        return CONTENT_FTRACE_TEXT;
    if (is_perf_text(in))
        return CONTENT_PERF_TEXT;
    if (perfetto_recognise(in))
        return CONTENT_PERFETTO;

    const enum boot_evidence evidence = boot_log_evidence(in);

    if (evidence == EVIDENCE_OF_BOOT)
        return CONTENT_BOOT;
    if (md_recognise(in))
        return CONTENT_MD_LOG;
    if (evidence == EVIDENCE_OF_CONSOLE)
        return CONTENT_BOOT;
    if (stack_map_recognise(in))
        return CONTENT_STACK_MAP;

    const unsigned counts = folded_recognise(in);

    if (counts > 0)
        return counts == 1 ? CONTENT_FOLDED : CONTENT_DIFFERENTIAL;
    return identify_other(input_peek(in, SNIFF_SIZE));
}
