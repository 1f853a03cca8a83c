/* The version of a kernel, as the macro KERNEL_VERSION() makes it. */
#ifndef UBT_LINUX_KERNEL_VERSION_H
#define UBT_LINUX_KERNEL_VERSION_H

#include <stdint.h>

/* From uname's release and version, and /proc/version_signature or NULL. */
uint32_t kernel_version_from(const char *release, const char *version, const char *signature);
uint32_t kernel_version_running(void);

#endif
