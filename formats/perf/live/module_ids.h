/* The build-ids that the kernel does not put in its records: its own, and before Linux 5.12 all. */
#ifndef UBT_PERF_LIVE_MODULE_IDS_H
#define UBT_PERF_LIVE_MODULE_IDS_H

#include "formats/binary/elf/identity.h"

/* For a struct live_system. A module that cannot be read has none. */
struct build_id build_id_of_module(const struct module *module);
/* Likewise. */
bool module_has_go_code(const struct module *module);

#endif
