/* The namespaces, types and functions that a unit's entries are declared in. */
#ifndef UBT_BINARY_DWARF_CONTAINERS_H
#define UBT_BINARY_DWARF_CONTAINERS_H

#include "formats/binary/dwarf/units.h"

enum dwarf_container_kind {
    CONTAINER_NAMESPACE,
    CONTAINER_FUNCTION,
    CONTAINER_TYPE,
    CONTAINER_LAMBDA, /* a type without a name that has an operator() */
};

struct dwarf_container {
    uint64_t offset; /* of its entry */
    enum dwarf_container_kind kind;
    uint32_t number; /* of a type without a name, among those of its kind and scope; from 1 */
};

/* The innermost around an entry, or NULL. The first call reads the whole unit. */
const struct dwarf_container *dwarf_container_of(struct dwarf_unit *unit, uint64_t offset);
/* Accepts NULL. */
void dwarf_containers_free(struct dwarf_containers *containers);

#endif
