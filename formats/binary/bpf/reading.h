/* What the files that read a BPF object share. */
#ifndef UBT_BINARY_BPF_READING_H
#define UBT_BINARY_BPF_READING_H

#include "common/base/diag.h"
#include "common/base/map.h"
#include "formats/binary/bpf/object.h"
#include "formats/binary/elf/symbol_table.h"

enum {
    ELF_SYMBOL_OBJECT = 1
};

struct bpf_reading {
    struct bpf_object *object;
    ARRAY(struct span) section_names;
    ARRAY(struct elf_symbol) symbols;
    struct map maps; /* by section and offset; that of a section of variables is at 0 */
};

_Noreturn void bpf_refuse_damage(const struct bpf_reading *reading, uint64_t offset,
                                 const char *format, ...) PRINTF_LIKE(3, 4);
/* The index of the first section with this name, or NONE. */
uint32_t bpf_section_named(const struct bpf_reading *reading, struct span name);
struct cursor bpf_section_bytes(struct bpf_reading *reading, uint32_t section);
/* The index of the function that holds this place, or NONE. */
uint32_t bpf_function_at(const struct bpf_object *object, uint32_t section, uint64_t offset);
/* A linker leaves the code of a weak function that it has overridden, without a symbol. */
bool bpf_is_overridden(const struct bpf_object *object, uint32_t section, uint64_t offset);

/* Adds the maps that .maps defines. */
void bpf_read_maps(struct bpf_reading *reading);
/* Puts the map at `symbol` in the map of maps that has this offset in .maps. */
void bpf_add_slot(struct bpf_reading *reading, uint64_t offset, const struct elf_symbol *symbol,
                  uint64_t file_offset);
/* Adds the variables and the externs, and the maps that hold them. */
void bpf_read_variables(struct bpf_reading *reading);
/* Gives each function its references. Needs the maps and the externs. */
void bpf_read_references(struct bpf_reading *reading);
/* Gives each function its type, lines and CO-RE relocations, from .BTF.ext. */
void bpf_read_extension(struct bpf_reading *reading);

#endif
