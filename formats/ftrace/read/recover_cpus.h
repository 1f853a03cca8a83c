/*
 * Version 7 stores the offsets of each CPU's pages after all the pages, so a truncated file lacks
 * them. The CPUs can still be separated, though their numbers are lost.
 */
#ifndef UBT_FTRACE_READ_RECOVER_CPUS_H
#define UBT_FTRACE_READ_RECOVER_CPUS_H

#include "formats/ftrace/read/file.h"

/* Adds an instance with the CPUs found in a section of pages, numbered from 0. */
void dat_recover_cpus(struct dat_file *file, struct dat_extent section, bool compressed);

#endif
