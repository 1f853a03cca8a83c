/* This machine, and whether a recording was made on it. */
#ifndef UBT_BINARY_SYMBOLS_HOST_H
#define UBT_BINARY_SYMBOLS_HOST_H

#include <time.h>

#include "common/stream/trace.h"
#include "formats/binary/elf/identity.h"

/* How a recording's facts compare with this machine. A missing fact sets no flag. */
struct origin {
    bool same_release;
    bool same_host;
    bool has_host;
    struct timespec ended_by; /* the recording was over by then; 0 if that is unknown */
    bool is_elsewhere;        /* the host's name and the kernel's release both differ */
    uint16_t other_family;    /* of its processor, as in identity.h, if known and not this one's */
};

struct origin host_compare(const struct trace *trace);
/* Whether a local file is known to differ from the one mapped by a module without a build-id. */
bool host_file_has_changed(const char *path, const struct module *module, struct origin origin);

/* The vdso that the running kernel gave this process, or NULL. */
struct input *host_open_vdso(void);

#endif
