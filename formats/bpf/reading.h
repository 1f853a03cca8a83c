/* What the files that read a BPF object share. */
#ifndef UBT_BPF_READING_H
#define UBT_BPF_READING_H

#include "common/base/diag.h"
#include "common/base/map.h"
#include "formats/bpf/btf.h"
#include "formats/bpf/object.h"
#include "formats/elf/symbol_table.h"

struct bpf_reading {
    struct bpf_object *object;
    ARRAY(struct span) section_names;
    ARRAY(struct elf_symbol) symbols;
    struct btf btf;
    struct map maps; /* by section and offset; that of a section of variables is at 0 */
};

_Noreturn void bpf_refuse_damage(const struct bpf_reading *reading, uint64_t offset,
                                 const char *format, ...) PRINTF_LIKE(3, 4);
/* The index of the first section with this name, or NONE. */
uint32_t bpf_section_named(const struct bpf_reading *reading, struct span name);
struct cursor bpf_section_bytes(struct bpf_reading *reading, uint32_t section);
/* The index of the function that holds this place, or NONE. */
uint32_t bpf_function_at(const struct bpf_object *object, uint32_t section, uint64_t offset);

/* Adds the maps that .maps defines. */
void bpf_read_maps(struct bpf_reading *reading);
/* The map for a section of variables, which is added when first needed; NONE for other sections. */
uint32_t bpf_map_of_section(struct bpf_reading *reading, uint32_t section);
/* Gives each function its references. Needs the maps. */
void bpf_read_references(struct bpf_reading *reading);

#endif
