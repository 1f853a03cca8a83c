/* The version of a kernel, as the macro KERNEL_VERSION() makes it. */
#ifndef UBT_LINUX_KERNEL_VERSION_H
#define UBT_LINUX_KERNEL_VERSION_H

#include "common/base/span.h"

#define LINUX_VERSION(major, minor) ((major) << 16 | (minor) << 8)

/* Of a release such as "6.1.0-59-amd64". False unless it starts with two numbers. */
bool kernel_version_parse(struct span release, uint32_t *version);
/* From uname's release and version, and /proc/version_signature or NULL. */
uint32_t kernel_version_from(const char *release, const char *version, const char *signature);
uint32_t kernel_version_running(void);

#endif
