/* What unwinding needs of a program or library. Addresses are those of its symbol table. */
#ifndef UBT_UNWIND_PROGRAM_H
#define UBT_UNWIND_PROGRAM_H

#include "formats/binary/elf/calls.h"
#include "formats/binary/symbols/cfi_file.h"

enum {
    CODE_BLOCK_SIZE = 256,
    OPEN_PROGRAMS = 16,
};

/* Code of 32-bit Arm whose instruction set a symbol gives. */
struct mode_range {
    uint64_t start, end;
    bool is_thumb;
};

struct program {
    struct programs *owner;
    struct binary *binary;
    struct code_reader *reader; /* which it may share with other programs */
    struct cfi_file tables;
    bool has_read_debug_file;
    bool has_sought_python;
    struct cfi_range python; /* its interpreter, if it is CPython */
    uint64_t entry;
    ARRAY(struct cfi_range) stubs;        /* the sections of the PLT */
    ARRAY(struct mode_range) mode_ranges; /* by start; each ends at the next, if that is sooner */
};

/* An open file, with the block of code that was last read from it. */
struct code_reader {
    const struct program *program; /* or NULL */
    struct input *in;
    uint64_t offset;
    size_t length;
    uint8_t block[CODE_BLOCK_SIZE];
};

/* Set `files` in a zeroed struct. */
struct programs {
    struct files *files;
    ARRAY(struct program *) list;
    struct code_reader readers[OPEN_PROGRAMS];
};

/* Reads the file's tables when it is first asked for. */
struct program *programs_get(struct programs *programs, struct binary *binary);
void programs_free(struct programs *programs);

/* Four bytes of code, the least significant first. Those that the file lacks are 0. */
uint32_t program_word(const struct program *program, uint64_t address);
/* The call that would return to an address. */
struct elf_call program_call_before(struct program *program, uint64_t address);
bool program_has_stub_at(const struct program *program, uint64_t address);

#endif
