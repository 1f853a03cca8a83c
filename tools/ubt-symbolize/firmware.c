#include "tools/ubt-symbolize/firmware.h"

#include "common/base/diag.h"
#include "formats/symbol_file.h"

static const struct finding_kind UNNAMED_FUNCTIONS = {
    "unnamed_functions", SEVERITY_DAMAGE, "traced functions without a name",
    "they are shown as addresses and keep their time; check that the map is from the traced build"};

void firmware_load(struct firmware *firmware)
{
    if (firmware->path)
        symbol_file_load(firmware->path, &firmware->symbols);
}

void firmware_name_frame(struct firmware *firmware, const struct trace_part *part, uint32_t id,
                         struct writer *writer)
{
    const struct frame *frame = &part->frames.items[id];
    const struct module *image = &part->modules.items[frame->module];

    if (!firmware->path && frame->looked_up)
        return;
    if (!firmware->path)
        fail("a U-Boot trace needs the symbols of its build; add -m System.map");

    const uint64_t base =
        firmware->has_base ? firmware->base : image_base(&firmware->symbols, image);
    const struct frame_name name = image_name_frame(&firmware->symbols, base, image->granule,
                                                    frame->kind, frame->address, &firmware->fit);

    writer_name(writer, id, &name);
}

static void pass_all_symbols(const struct symbols *symbols, const struct trace_part *part,
                             struct writer *writer)
{
    for (uint32_t module = 0; module < part->modules.count; module++) {
        if (part->modules.items[module].kind != MODULE_IMAGE)
            continue;
        for (size_t i = 0; i < symbols->list.count; i++)
            writer_symbol(writer, module, symbols->list.items[i].address,
                          symbols->list.items[i].name);
        return;
    }
}

void firmware_end_part(struct firmware *firmware, const struct trace_part *part,
                       struct writer *writer)
{
    const struct image_fit fit = firmware->fit;
    const uint64_t unnamed = fit.missed + fit.outside;

    firmware->fit = (struct image_fit){0};
    if (image_fit_is_bad(&fit) && !firmware->forced)
        fail("%s: %" PRIu64 " of the %" PRIu64
             " traced functions have no symbol in this map, so it "
             "is another build's; use the map of the build that ran, or --force",
             firmware->path, unnamed, fit.functions);
    if (unnamed > 0) {
        writer->findings.subject = firmware->path;
        findings_add(&writer->findings, &UNNAMED_FUNCTIONS, unnamed,
                     "of %" PRIu64 ", %" PRIu64 " of them outside the image, first at 0x%" PRIx64,
                     fit.functions, fit.outside, fit.first_unnamed);
    }
    if (firmware->passes_all)
        pass_all_symbols(&firmware->symbols, part, writer);
}

void firmware_free(struct firmware *firmware)
{
    symbols_free(&firmware->symbols);
}
