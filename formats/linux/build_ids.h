/* The build-ids of the running kernel and its modules, from /sys. */
#ifndef UBT_LINUX_BUILD_IDS_H
#define UBT_LINUX_BUILD_IDS_H

#include "formats/binary/elf/identity.h"

/* Of the running kernel, or of one of its modules if that name is not empty. */
struct build_id build_id_of_kernel(struct span module);

#endif
