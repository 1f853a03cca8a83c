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
    program->reader = &programs->readers[programs->list.count % OPEN_PROGRAMS];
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
    for (size_t i = 0; i < OPEN_PROGRAMS; i++)
        input_close(programs->readers[i].in);
}

/* The bytes of the file from an offset to the end of its block. */
static struct span block_from(const struct program *program, uint64_t offset)
{
    struct code_reader *reader = program->reader;
    const struct binary *binary = program->binary;
    const size_t place = offset % CODE_BLOCK_SIZE;

    if (reader->program != program) {
        input_close(reader->in);
        reader->in = binary->kept ? NULL : open_regular_file(binary->path);
    }
    if (reader->program != program || reader->offset != offset - place) {
        const struct input *in = binary->kept ? binary->kept : reader->in;

        reader->program = program;
        reader->offset = offset - place;
        reader->length = in ? input_read_at(in, reader->offset, reader->block, CODE_BLOCK_SIZE) : 0;
    }
    return span_after(span_of_bytes(reader->block, reader->length),
                      (size_t)min_u64(place, reader->length));
}

/* Some of the bytes that are loaded from an address on; none if the file lacks the first. */
static struct span loaded_from(const struct program *program, uint64_t address)
{
    const struct elf_identity *identity = &program->binary->identity;

    for (size_t i = 0; i < identity->segments.count && !identity->lacks_code; i++) {
        const struct elf_segment *segment = &identity->segments.items[i];
        const uint64_t place = address - segment->address;

        if (place < segment->size) {
            const struct span bytes = block_from(program, segment->offset + place);

            return (struct span){bytes.data, (size_t)min_u64(bytes.length, segment->size - place)};
        }
    }
    return (struct span){0};
}

/* The bytes that the file lacks are left as they are. */
static void read_code(const struct program *program, uint64_t address, uint8_t *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const struct span loaded = loaded_from(program, address + done);
        const size_t step = (size_t)min_u64(loaded.length, size - done);

        if (step > 0)
            memcpy(bytes + done, loaded.data, step);
        done += step > 0 ? step : 1;
    }
}

uint32_t program_word(const struct program *program, uint64_t address)
{
    uint8_t bytes[4] = {0};

    read_code(program, address, bytes, sizeof bytes);
    return load_u32(bytes, false);
}

struct elf_call program_call_before(struct program *program, uint64_t address)
{
    uint8_t bytes[8] = {0};
    const struct elf_contents code = {span_of_bytes(bytes, sizeof bytes), address - sizeof bytes,
                                      NULL};

    read_code(program, code.address, bytes, sizeof bytes);
    return elf_call_before(program->binary->identity.machine, &code, address);
}

bool program_has_stub_at(const struct program *program, uint64_t address)
{
    for (size_t i = 0; i < program->stubs.count; i++)
        if (program->stubs.items[i].start <= address && address < program->stubs.items[i].end)
            return true;
    return false;
}
