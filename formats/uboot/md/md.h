/* Reads a serial console's log in which U-Boot's `md` has printed a trace. */
#ifndef UBT_UBOOT_MD_MD_H
#define UBT_UBOOT_MD_MD_H

#include "formats/reader.h"

extern const struct reader CONSOLE_READER;

/*
 * For input that no reader has recognised, since a dump may follow any amount of text. False, with
 * the input used up and nothing written, if it is no console log.
 */
bool console_read_if_log(struct input *in, struct writer *writer,
                         const struct read_options *options);

/*
 * For a boot log: reads only the trace, if md has dumped one. Otherwise false, with nothing written
 * and the input where it was. In a pipe, the dump must begin in the first 16 MiB.
 */
bool console_read_if_dump(struct input *in, struct writer *writer,
                          const struct read_options *options);

#endif
