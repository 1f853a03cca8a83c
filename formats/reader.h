/* What the readers of all outside formats have in common, and the table of them. */
#ifndef UBT_FORMATS_READER_H
#define UBT_FORMATS_READER_H

#include "common/io/input.h"
#include "common/stream/writer.h"

struct read_options {
    bool has_depth_limit;
    uint32_t depth_limit; /* calls this deep have no exits; 0: all have */
};

struct reader {
    const char *name;        /* for -f */
    const char *description; /* "a U-Boot trace" */
    /* Looks at the start of the input without consuming it. NULL if the content cannot tell. */
    bool (*recognise)(struct input *in);
    /*
     * Writes the input's contents to the writer's current part, and to further parts if it holds
     * several recordings. Damage goes to the writer's findings; input that is of no use calls
     * fail().
     */
    void (*read)(struct input *in, struct writer *writer, const struct read_options *options);
};

/* Ends with NULL. */
extern const struct reader *const READERS[];

/* NULL if no reader recognises the input. */
const struct reader *reader_for(struct input *in);

/* Reads one file into a part of its own. With a NULL `reader`, the content chooses one. */
void read_trace(struct input *in, const struct reader *reader, struct writer *writer,
                const struct read_options *options);

/* What a file seems to be, for a message: "a U-Boot trace", "an ELF file", "text". */
const char *describe_content(struct input *in);

#endif
