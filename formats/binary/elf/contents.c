#include "formats/binary/elf/contents.h"

#include "common/io/inflate.h"
#include "common/io/scratch.h"
#include "common/io/unpack.h"

enum {
    PACKED_WITH_ZLIB = 1,
    PACKED_WITH_ZSTD = 2,
    /* Real sections compress about tenfold, but a small, repetitive one compresses much more. */
    UNPACKED_BYTES_PER_FILE_BYTE = 64,
    UNPACKED_BYTES_FOR_ANY_FILE = 16 << 20,
};

uint32_t elf_find_contents(struct elf *elf, const char *name)
{
    uint32_t index = elf_find_named_section(elf, name);

    if (index == NONE && span_starts_with(span_of(name), ".debug_")) {
        char *old_name = format_string(".z%s", name + 1);

        index = elf_find_named_section(elf, old_name);
        free(old_name);
    }
    return index != NONE && elf->sections.items[index].type != ELF_SECTION_NO_BITS ? index : NONE;
}

struct elf_contents elf_range_contents(struct elf *elf, uint64_t offset, uint64_t size,
                                       const char *what)
{
    struct span bytes;

    if (!elf_load(elf, offset, size, what, &bytes))
        return (struct elf_contents){0};
    return (struct elf_contents){.bytes = bytes, .memory = elf->loaded.items[--elf->loaded.count]};
}

static uint64_t unpacked_size_limit(const struct elf *elf)
{
    return min_u64(SIZE_MAX / 4, max_u64(UNPACKED_BYTES_FOR_ANY_FILE,
                                         elf->in->size * UNPACKED_BYTES_PER_FILE_BYTE));
}

/* Stops soon after `limit` bytes. Returns what is wrong, or NULL. */
static const char *run_unpacker(const char *program, struct span packed, uint64_t limit,
                                struct output *out)
{
    struct output scratch = scratch_open();

    output_span(&scratch, packed);

    const struct unpacker unpacker = unpacker_try(program, scratch_rewind(&scratch));

    if (unpacker.pid < 0)
        return "cannot be run";
    while (out->used <= limit && unpacker_read(unpacker, out) > 0)
        continue;
    return unpacker_finish(unpacker) && out->used <= limit ? NULL : "finds it damaged or too large";
}

static struct elf_contents contents_of(struct output *out, bool is_sound)
{
    if (is_sound)
        return (struct elf_contents){.bytes = output_contents(out), .memory = out->buffer};
    output_free(out);
    return (struct elf_contents){0};
}

static bool unpack_with(struct elf *elf, const struct elf_section *section, const char *name,
                        const char *program, struct span packed, uint64_t limit, struct output *out)
{
    const char *problem = run_unpacker(program, packed, limit, out);

    return !problem || elf_note_problem(elf, section->offset, "%s is compressed with %s, which %s",
                                        name, program, problem);
}

static bool unpack(struct elf *elf, const struct elf_section *section, const char *name,
                   struct span stored, struct output *out)
{
    const bool is_old = !(section->flags & ELF_FLAG_COMPRESSED);
    struct cursor cursor = cursor_over(stored, elf->big_endian || is_old);
    const uint32_t first = cursor_u32(&cursor); /* "ZLIB" in the old header */
    const uint32_t method = is_old ? PACKED_WITH_ZLIB : first;

    cursor_skip(&cursor, is_old ? 0 : elf->word_size - 4);

    const uint64_t size = cursor_sized(&cursor, is_old ? 8 : elf->word_size);

    cursor_skip(&cursor, is_old ? 0 : elf->word_size); /* alignment */

    const struct span packed = cursor_bytes(&cursor, cursor.left);

    if (cursor.overrun || (method != PACKED_WITH_ZLIB && method != PACKED_WITH_ZSTD))
        return elf_note_problem(elf, section->offset, "%s is compressed in an unknown way", name);
    if (size > unpacked_size_limit(elf))
        return elf_note_problem(elf, section->offset,
                                "%s unpacks to %" PRIu64 " bytes, over %d times the file's size",
                                name, size, UNPACKED_BYTES_PER_FILE_BYTE);
    if (method == PACKED_WITH_ZSTD && !unpack_with(elf, section, name, "zstd", packed, size, out))
        return false;
    if ((method == PACKED_WITH_ZLIB && inflate_zlib(packed, size, out) != INFLATE_OK) ||
        out->used != size)
        return elf_note_problem(elf, section->offset,
                                "%s does not unpack to the %" PRIu64 " bytes that it states", name,
                                size);
    return true;
}

struct elf_contents elf_section_contents(struct elf *elf, const char *name)
{
    const uint32_t index = elf_find_contents(elf, name);

    return index == NONE ? (struct elf_contents){0} : elf_contents_at(elf, index, name);
}

struct elf_contents elf_contents_at(struct elf *elf, uint32_t index, const char *name)
{
    const struct elf_section *section = &elf->sections.items[index];
    struct span own_name = {0};
    struct elf_contents stored = elf_range_contents(elf, section->offset, section->size, name);
    struct output out = {0};

    stored.address = section->address;
    elf_section_name(elf, index, &own_name);
    if (!stored.memory || (!(section->flags & ELF_FLAG_COMPRESSED) && span_is(own_name, name)))
        return stored;

    const bool is_sound = unpack(elf, section, name, stored.bytes, &out);

    free(stored.memory);
    return contents_of(&out, is_sound);
}

struct elf_contents elf_xz_contents(struct elf *elf, const char *name)
{
    const struct elf_contents stored = elf_section_contents(elf, name);
    struct output out = {0};
    const bool is_sound = stored.bytes.length > 0 &&
                          unpack_with(elf, &elf->sections.items[elf_find_contents(elf, name)], name,
                                      "xz", stored.bytes, unpacked_size_limit(elf), &out);

    free(stored.memory);
    return contents_of(&out, is_sound);
}
