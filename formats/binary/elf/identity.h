/* An ELF file's build-id, debug link and loaded segments: everything but its symbols. */
#ifndef UBT_BINARY_ELF_IDENTITY_H
#define UBT_BINARY_ELF_IDENTITY_H

#include "common/stream/format.h"
#include "formats/binary/elf/elf.h"

/* Cut, or padded with zeros, as in a recording. */
struct build_id {
    uint8_t bytes[BUILD_ID_SIZE];
    size_t length; /* 0 if there is none */
};

enum elf_segment_type {
    ELF_SEGMENT_LOAD = 1,
    ELF_SEGMENT_NOTES = 4,
    ELF_SEGMENT_EH_FRAME_INDEX = 0x6474e550,
    ELF_SEGMENT_ARM_INDEX = 0x70000001,
};

struct elf_segment {
    uint64_t offset;
    uint64_t address;
    uint64_t size;
    uint32_t type;
};

struct elf_identity {
    uint16_t machine;
    size_t word_size;
    bool big_endian;
    bool is_relocatable;
    bool is_stripped;
    bool has_dwarf;
    bool has_go_code;
    bool lacks_code; /* it is a separate debug file */
    struct build_id build_id;
    char *debug_link; /* the name of its debug file, or NULL */
    uint32_t debug_checksum;
    ARRAY(struct elf_segment) segments; /* those that are loaded, by offset */
    ARRAY(struct elf_segment) other_segments;
};

struct build_id build_id_of(struct span bytes);
/* Finds it in a sequence of ELF notes. */
struct build_id build_id_in_notes(struct span notes, bool big_endian);
/* False if either is absent. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);

/* Damage is reported as in elf.h. Free the identity whatever the result. */
bool elf_read_identity(struct elf *elf, struct elf_identity *identity);
void elf_identity_free(struct elf_identity *identity);
/* Converts a file offset to an address in the symbol table's terms; false if it is not loaded. */
bool elf_address_of(const struct elf_identity *identity, uint64_t offset, uint64_t *address);
/* The checksum that a link to this file would have. */
uint32_t elf_debug_checksum(const struct input *in);

/* The first machine of the family that runs on what uname(1) calls `name`; 0 if it is unknown. */
uint16_t elf_family_named(struct span name);
uint16_t elf_family_of(uint16_t machine);

#endif
