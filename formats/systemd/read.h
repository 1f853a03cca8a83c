/* Reads `systemctl show`: the boot and its phases, and beside them each unit that has started. */
#ifndef UBT_SYSTEMD_READ_H
#define UBT_SYSTEMD_READ_H

#include "formats/reader.h"

extern const struct reader SYSTEMCTL_READER;

#endif
