#include "formats/perfetto/read/task_state.h"

#include "formats/encoding/protobuf/read.h"
#include "formats/linux/kernel_version.h"

enum {
    SYSTEM_UTSNAME = 1,
    UTSNAME_RELEASE = 3,
};

bool task_state_take_system(enum state_encoding *encoding, struct span message)
{
    struct protobuf_field system[SYSTEM_UTSNAME + 1], utsname[UTSNAME_RELEASE + 1];
    uint32_t version;

    if (!protobuf_gather(message, system, COUNT_OF(system)) ||
        !protobuf_gather(system[SYSTEM_UTSNAME].bytes, utsname, COUNT_OF(utsname)))
        return false;
    if (!kernel_version_parse(utsname[UTSNAME_RELEASE].bytes, &version))
        return true;
    if (version < LINUX_VERSION(3, 9))
        *encoding = STATES_BEFORE_3_9;
    else if (version < LINUX_VERSION(4, 14))
        *encoding = STATES_BEFORE_4_14;
    else
        *encoding = STATES_REPORTED;
    return true;
}
