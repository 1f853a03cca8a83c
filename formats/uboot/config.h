/*
 * The configuration file of U-Boot's proftool: lines of "include-func RE" and "exclude-func RE",
 * comments and blanks. The expressions are POSIX basic and unanchored; every function is included
 * at first, and later lines win. A zeroed struct is an empty configuration.
 */
#ifndef UBT_UBOOT_CONFIG_H
#define UBT_UBOOT_CONFIG_H

#include "common/base/patterns.h"
#include "common/io/input.h"

struct uboot_config {
    struct patterns patterns;
    ARRAY(bool) excludes; /* by pattern */
};

/* Adds the lines of a file after those already read. Fails, naming the line, on a bad one. */
void uboot_config_read(struct uboot_config *config, struct input *in);
bool uboot_config_excludes(struct uboot_config *config, const char *function);
void uboot_config_free(struct uboot_config *config);

#endif
