#include "formats/binary/symbols/cfi_file.h"

static struct cfi_section section_of(const struct binary *binary, struct elf_contents contents)
{
    return (struct cfi_section){contents.bytes, contents.address, binary->identity.word_size,
                                binary->identity.big_endian, false};
}

/* A file without section headers still has a segment that points to it. */
static void read_eh_frame(struct cfi_table *table, struct files *files, struct binary *program)
{
    const struct cfi_section header =
        section_of(program, binary_segment(files, program, ELF_SEGMENT_EH_FRAME_INDEX));
    struct cfi_section section = section_of(program, binary_section(files, program, ".eh_frame"));
    uint64_t address;

    if (section.bytes.length == 0 && cfi_header_target(&header, &address))
        section = section_of(program, binary_loaded_from(files, program, address));
    cfi_table_read_indexed(table, &section, &header);
}

static void read_exidx(struct exidx_table *table, struct files *files, struct binary *program)
{
    table->index = section_of(program, binary_segment(files, program, ELF_SEGMENT_ARM_INDEX));

    const uint64_t first = exidx_first_long_entry(&table->index);

    if (first != UINT64_MAX)
        table->entries = section_of(program, binary_loaded_from(files, program, first));
}

void cfi_file_read(struct cfi_file *file, struct files *files, struct binary *program)
{
    *file = (struct cfi_file){0};
    if (!program->identity.lacks_code) {
        read_eh_frame(&file->eh_frame, files, program);
        if (program->identity.machine == ELF_MACHINE_ARM)
            read_exidx(&file->exidx, files, program);
    }
    cfi_file_add_debug(file, files, program);
}

void cfi_file_add_debug(struct cfi_file *file, struct files *files, struct binary *debug)
{
    if (file->debug_frame.section.bytes.length > 0)
        return;

    struct cfi_section section = section_of(debug, binary_section(files, debug, ".debug_frame"));

    section.is_debug_frame = true;
    cfi_table_read(&file->debug_frame, &section);
}

bool cfi_file_bounds(const struct cfi_file *file, uint64_t address, uint64_t *start, uint64_t *end)
{
    struct cfi_fde fde;
    struct exidx_entry entry;
    struct cfi_row row;

    if (cfi_table_find(&file->eh_frame, address, &fde) == CFI_FOUND ||
        cfi_table_find(&file->debug_frame, address, &fde) == CFI_FOUND) {
        *start = fde.start;
        *end = fde.end;
        return true;
    }
    if (!exidx_find(&file->exidx, address, &entry) ||
        exidx_row(&file->exidx, &entry, &row) != EXIDX_ROW)
        return false;
    *start = entry.start;
    *end = entry.end;
    return true;
}

void cfi_file_free(struct cfi_file *file)
{
    cfi_table_free(&file->eh_frame);
    cfi_table_free(&file->debug_frame);
}
