#include "formats/binary/elf/identity.h"

#include "formats/binary/elf/code_symbols.h"
#include "formats/binary/elf/contents.h"

enum {
    SEGMENT_EXECUTABLE = 1,
    NOTE_BUILD_ID = 3,
    /* Notes may share bytes, so no more than this is read of all of them together. */
    NOTE_BYTES_MAX = 1 << 20,
    CHECKSUM_CHUNK = 1 << 16,
};

struct segment_header {
    uint32_t type, flags;
    uint64_t offset, address, file_size, memory_size, alignment;
};

struct identity_reader {
    struct elf *elf;
    struct elf_identity *identity;
    uint64_t note_bytes;
    ARRAY(struct segment_header) loads;
};

struct build_id build_id_of(struct span bytes)
{
    struct build_id id = {0};

    for (size_t i = 0; i < bytes.length && i < BUILD_ID_SIZE; i++) {
        id.bytes[i] = (uint8_t)bytes.data[i];
        if (id.bytes[i] != 0)
            id.length = (size_t)min_u64(bytes.length, BUILD_ID_SIZE);
    }
    return id;
}

struct build_id build_id_in_notes(struct span notes, bool big_endian)
{
    struct cursor cursor = cursor_over(notes, big_endian);

    while (cursor.left > 0) {
        const uint32_t name_size = cursor_u32(&cursor);
        const uint32_t size = cursor_u32(&cursor);
        const uint32_t type = cursor_u32(&cursor);
        const struct span name = cursor_bytes(&cursor, name_size);

        cursor_skip(&cursor, -name_size % 4);

        const struct span contents = cursor_bytes(&cursor, size);

        if (type == NOTE_BUILD_ID && span_is(span_until_nul(name), "GNU"))
            return build_id_of(contents);
        cursor_skip(&cursor, -size % 4);
    }
    return (struct build_id){0};
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return a->length > 0 && memcmp(a->bytes, b->bytes, BUILD_ID_SIZE) == 0;
}

static void read_notes(struct identity_reader *identity_reader, uint64_t offset, uint64_t size)
{
    struct span notes;

    if (identity_reader->identity->build_id.length > 0 ||
        size > NOTE_BYTES_MAX - identity_reader->note_bytes)
        return;
    identity_reader->note_bytes += size;
    if (elf_load(identity_reader->elf, offset, size, "the notes", &notes))
        identity_reader->identity->build_id =
            build_id_in_notes(notes, identity_reader->elf->big_endian);
}

static struct segment_header parse_segment(const struct elf *elf, struct span bytes)
{
    struct cursor cursor = cursor_over(bytes, elf->big_endian);
    struct segment_header header = {.type = cursor_u32(&cursor)};

    if (elf->word_size == 8)
        header.flags = cursor_u32(&cursor);
    header.offset = cursor_sized(&cursor, elf->word_size);
    header.address = cursor_sized(&cursor, elf->word_size);
    cursor_skip(&cursor, elf->word_size); /* physical address */
    header.file_size = cursor_sized(&cursor, elf->word_size);
    header.memory_size = cursor_sized(&cursor, elf->word_size);
    if (elf->word_size == 4)
        header.flags = cursor_u32(&cursor);
    header.alignment = cursor_sized(&cursor, elf->word_size);
    return header;
}

static struct elf_segment segment_of(const struct segment_header *header)
{
    return (struct elf_segment){header->offset, header->address, header->file_size, header->type};
}

static void read_segments(struct identity_reader *identity_reader)
{
    struct elf *elf = identity_reader->elf;
    const struct elf_table table = elf->segment_table;
    const size_t least_size = 8 + 6 * elf->word_size;
    struct span bytes = {0};

    if (table.count > 0 && table.entry_size < least_size)
        elf_note_problem(elf, table.entry_size_offset,
                         "program headers of %" PRIu64 " bytes, where %zu are expected",
                         table.entry_size, least_size);
    else if (table.count > 0)
        elf_load(elf, table.offset, table.count * table.entry_size, "the program headers", &bytes);
    for (size_t at = 0; at < bytes.length; at += (size_t)table.entry_size) {
        const struct segment_header header = parse_segment(elf, span_after(bytes, at));

        if (header.type == ELF_SEGMENT_LOAD)
            array_push(&identity_reader->loads, header);
        else if (header.type == ELF_SEGMENT_NOTES && elf->sections.count == 0)
            read_notes(identity_reader, header.offset, header.file_size);
        else
            array_push(&identity_reader->identity->other_segments, segment_of(&header));
    }
}

/*
 * A debug file keeps the segments' addresses but may lose their offsets. A linker puts each at the
 * first offset after the last that is congruent to its address, so they can be worked out again.
 */
static void restore_offsets(struct identity_reader *identity_reader)
{
    bool lost = false;
    uint64_t end = 0;

    for (size_t i = 0; i < identity_reader->loads.count; i++) {
        const struct segment_header *load = &identity_reader->loads.items[i];

        lost |= (load->flags & SEGMENT_EXECUTABLE) && load->file_size < load->memory_size;
    }
    for (size_t i = 0; lost && i < identity_reader->loads.count; i++) {
        struct segment_header *load = &identity_reader->loads.items[i];

        load->offset = end + (load->address - end) % max_u64(load->alignment, 1);
        load->file_size = load->memory_size;
        end = load->offset + load->file_size;
    }
}

static void read_debug_link(struct elf *elf, struct elf_identity *identity)
{
    const uint32_t section = elf_find_named_section(elf, ".gnu_debuglink");
    struct span link;

    if (section == NONE || !elf_load_section(elf, section, "the debug link", &link))
        return;

    struct cursor cursor = cursor_over(link, elf->big_endian);
    const struct span name = cursor_string(&cursor);

    cursor_skip(&cursor, 3 - name.length % 4);
    identity->debug_checksum = cursor_u32(&cursor);
    if (!cursor.overrun)
        identity->debug_link = copy_span(span_basename(name));
}

static int compare_offsets(const void *left, const void *right)
{
    const struct elf_segment *a = left;
    const struct elf_segment *b = right;

    if (a->offset != b->offset)
        return compare_u64(a->offset, b->offset);
    return a->size != b->size ? compare_u64(a->size, b->size) : compare_u64(a->address, b->address);
}

bool elf_read_identity(struct elf *elf, struct elf_identity *identity)
{
    struct identity_reader identity_reader = {.elf = elf, .identity = identity};

    *identity = (struct elf_identity){.machine = elf->machine,
                                      .word_size = elf->word_size,
                                      .big_endian = elf->big_endian,
                                      .is_relocatable = elf->type == ELF_TYPE_RELOCATABLE,
                                      .is_stripped = elf_is_stripped(elf)};
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct elf_section *section = &elf->sections.items[i];

        if (section->type == ELF_SECTION_NOTES)
            read_notes(&identity_reader, section->offset, section->size);
        if (section->type == ELF_SECTION_NO_BITS && (section->flags & ELF_FLAG_EXECUTABLE))
            identity->lacks_code = true;
    }
    read_segments(&identity_reader);
    if (identity->lacks_code)
        restore_offsets(&identity_reader);
    for (size_t i = 0; i < identity_reader.loads.count; i++) {
        const struct segment_header *load = &identity_reader.loads.items[i];

        if (load->file_size > 0)
            array_push(&identity->segments, segment_of(load));
    }
    array_sort(&identity->segments, compare_offsets);
    array_free(&identity_reader.loads);
    read_debug_link(elf, identity);
    identity->has_dwarf = elf_find_contents(elf, ".debug_info") != NONE;
    identity->has_go_code = elf_find_contents(elf, ".noptrdata") != NONE;
    return !elf->problem;
}

void elf_identity_free(struct elf_identity *identity)
{
    free(identity->debug_link);
    array_free(&identity->segments);
    array_free(&identity->other_segments);
}

bool elf_address_of(const struct elf_identity *identity, uint64_t offset, uint64_t *address)
{
    const struct elf_segment *first = identity->segments.items;

    for (size_t count = identity->segments.count; count > 1; count -= count / 2)
        if (first[count / 2].offset <= offset)
            first += count / 2;
    if (!first || offset < first->offset || offset - first->offset >= first->size)
        return false;
    *address = offset - first->offset + first->address;
    return true;
}

/* Row n is for a byte that has n more after it, so that four are taken in one step. */
static void fill_checksum_table(uint32_t table[4][256])
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t sum = byte;

        for (size_t row = 0; row < 4; row++) {
            for (int bit = 0; bit < 8; bit++)
                sum = sum >> 1 ^ (sum & 1 ? UINT32_C(0xedb88320) : 0);
            table[row][byte] = sum;
        }
    }
}

uint32_t elf_debug_checksum(const struct input *in)
{
    uint8_t *chunk = allocate(CHECKSUM_CHUNK, 1);
    uint32_t table[4][256];
    uint32_t sum = UINT32_MAX;

    fill_checksum_table(table);
    for (uint64_t offset = 0; offset < in->size; offset += CHECKSUM_CHUNK) {
        const size_t size = input_read_at(in, offset, chunk, CHECKSUM_CHUNK);
        size_t i = 0;

        for (; i + 4 <= size; i += 4) {
            sum ^= load_u32(chunk + i, false);
            sum = table[3][sum & 0xff] ^ table[2][sum >> 8 & 0xff] ^ table[1][sum >> 16 & 0xff] ^
                  table[0][sum >> 24];
        }
        for (; i < size; i++)
            sum = sum >> 8 ^ table[0][(sum ^ chunk[i]) & 0xff];
    }
    free(chunk);
    return ~sum;
}

uint16_t elf_family_named(struct span name)
{
    if (span_starts_with(name, "x86") ||
        (span_starts_with(name, "i") && span_ends_with(name, "86")))
        return ELF_MACHINE_386;
    if (span_starts_with(name, "arm") || span_starts_with(name, "aarch64"))
        return ELF_MACHINE_ARM;
    return span_starts_with(name, "riscv") ? ELF_MACHINE_RISCV : 0;
}

uint16_t elf_family_of(uint16_t machine)
{
    if (machine == ELF_MACHINE_X86_64)
        return ELF_MACHINE_386;
    return machine == ELF_MACHINE_AARCH64 ? ELF_MACHINE_ARM : machine;
}
