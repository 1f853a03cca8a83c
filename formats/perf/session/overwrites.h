/*
 * Whether a file on this machine still has the contents that a recording mapped. A file that is
 * overwritten in place keeps its inode, so only its times can tell.
 */
#ifndef UBT_PERF_SESSION_OVERWRITES_H
#define UBT_PERF_SESSION_OVERWRITES_H

#include "common/stream/format.h"

struct mapping_time {
    uint64_t mapped; /* on the recording's clock */
    uint64_t latest; /* likewise: of any record that is known so far */
    /* on the wall clock: the recording file's last write; 0 if there is no file */
    uint64_t written;
    uint64_t created; /* the same, for its creation */
};

/* The `version` for a module that has an inode; 0 if that file is not here. */
uint64_t overwrites_version(const struct module *module, struct mapping_time time);
/*
 * Whether the file at the module's path was written between the mapping and the recording's end.
 * perf collects build-ids at the end, so it then lists the id of a build that did not run.
 */
bool overwrites_during_recording(const struct module *module, struct mapping_time time);

#endif
