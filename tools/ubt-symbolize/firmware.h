/* Names the frames of a firmware image from the map that the user gave, and checks that it fits. */
#ifndef UBT_SYMBOLIZE_FIRMWARE_H
#define UBT_SYMBOLIZE_FIRMWARE_H

#include "common/stream/trace.h"
#include "common/stream/writer.h"
#include "formats/binary/symbols/symbol_file.h"
#include "formats/uboot/naming.h"

struct firmware {
    const char *path; /* NULL if no map was given */
    uint64_t base;
    bool has_base;
    bool passes_all;
    bool forced;
    bool is_loaded;
    struct symbols symbols;
    struct symbol_file_report file;
    /* Of the current part. */
    struct image_fit fit;
    bool used_name_in_doubt;
};

/* Reads the map, if one was given and it is not yet read. */
void firmware_load(struct firmware *firmware);
bool firmware_has_frame(const struct trace_part *part, uint32_t id);
/* `output` is the frame's id in the writer. */
void firmware_name_frame(struct firmware *firmware, const struct trace_part *part, uint32_t id,
                         uint32_t output, struct writer *writer);
/* The name that firmware_name_frame() has given a frame from the map. */
struct frame_name firmware_find_name(const struct firmware *firmware, const struct trace_part *part,
                                     uint32_t id);
/* Fails if the map is another build's, unless it is forced. */
void firmware_end_part(struct firmware *firmware, const struct trace_part *part,
                       struct writer *writer);
void firmware_free(struct firmware *firmware);

#endif
