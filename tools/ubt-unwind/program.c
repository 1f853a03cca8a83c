#include "tools/ubt-unwind/program.h"

enum {
    ENTRY_OFFSET = 24 /* in the ELF header */
};

static void read_entry_and_stubs(struct elf *elf, void *context)
{
    static const char *const stubs[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    struct program *program = context;
    struct span entry;

    if (elf_load(elf, ENTRY_OFFSET, elf->word_size, "the entry point", &entry))
        program->entry = load_sized((const uint8_t *)entry.data, entry.length, elf->big_endian);
    if (elf->machine == ELF_MACHINE_ARM)
        program->entry &= ~UINT64_C(1);
    for (size_t i = 0; i < COUNT_OF(stubs); i++) {
        const uint32_t index = elf_find_named_section(elf, stubs[i]);
        const struct elf_section *section = index == NONE ? NULL : &elf->sections.items[index];

        if (section)
            array_push(
                &program->stubs,
                (struct cfi_range){section->address, .end = section->address + section->size});
    }
}

struct program *programs_get(struct programs *programs, struct binary *binary)
{
    for (size_t i = 0; i < programs->list.count; i++)
        if (programs->list.items[i]->binary == binary)
            return programs->list.items[i];

    struct program *program = allocate(1, sizeof *program);

    array_push(&programs->list, program);
    program->owner = programs;
    program->binary = binary;
    cfi_file_read(&program->tables, programs->files, binary);
    binary_read(programs->files, binary, read_entry_and_stubs, program);
    return program;
}

void programs_free(struct programs *programs)
{
    for (size_t i = 0; i < programs->list.count; i++) {
        cfi_file_free(&programs->list.items[i]->tables);
        array_free(&programs->list.items[i]->stubs);
        array_free(&programs->list.items[i]->mode_ranges);
        free(programs->list.items[i]);
    }
    array_free(&programs->list);
    input_close(programs->in);
}

static uint8_t byte_at(const struct program *program, uint64_t offset)
{
    struct programs *cache = program->owner;
    const struct binary *binary = program->binary;
    const uint64_t page_offset = offset - offset % CODE_PAGE_SIZE;

    if (cache->opened != program) {
        input_close(cache->in);
        cache->in = binary->kept ? NULL : open_regular_file(binary->path);
    }
    if (cache->opened != program || cache->page_offset != page_offset) {
        const struct input *in = binary->kept ? binary->kept : cache->in;

        cache->opened = program;
        cache->page_offset = page_offset;
        cache->page_length = in ? input_read_at(in, page_offset, cache->page, CODE_PAGE_SIZE) : 0;
    }
    return offset - page_offset < cache->page_length ? cache->page[offset - page_offset] : 0;
}

static uint8_t loaded_byte(const struct program *program, uint64_t address)
{
    const struct elf_identity *identity = &program->binary->identity;

    for (size_t i = 0; i < identity->segments.count && !identity->lacks_code; i++) {
        const struct elf_segment *segment = &identity->segments.items[i];

        if (address - segment->address < segment->size)
            return byte_at(program, segment->offset + address - segment->address);
    }
    return 0;
}

uint32_t program_word(const struct program *program, uint64_t address)
{
    uint32_t word = 0;

    for (unsigned i = 0; i < sizeof word; i++)
        word |= (uint32_t)loaded_byte(program, address + i) << i * 8;
    return word;
}

struct elf_call program_call_before(struct program *program, uint64_t address)
{
    uint8_t bytes[8] = {0};
    const struct elf_contents code = {span_of_bytes(bytes, sizeof bytes), address - sizeof bytes,
                                      NULL};

    store_u32(bytes, program_word(program, code.address), false);
    store_u32(bytes + 4, program_word(program, code.address + 4), false);
    return elf_call_before(program->binary->identity.machine, &code, address);
}

bool program_has_stub_at(const struct program *program, uint64_t address)
{
    for (size_t i = 0; i < program->stubs.count; i++)
        if (program->stubs.items[i].start <= address && address < program->stubs.items[i].end)
            return true;
    return false;
}
