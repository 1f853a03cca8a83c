/* What a Trace Event file draws on the tracks of threads, and how it names tracks. */
#ifndef UBT_CHROME_WRITE_THREADS_H
#define UBT_CHROME_WRITE_THREADS_H

#include "formats/chrome/write/samples.h"
#include "formats/picture/tracks/tracks.h"

struct chrome_track {
    struct slices slices;
    struct sampler sampler;
};

/* Set `file` and the trace of `tracks`, and zero the rest. */
struct chrome_threads {
    struct chrome_file *file;
    struct tracks tracks;
    ARRAY(struct chrome_track) list; /* beside that of `tracks` */
};

/* Finds or adds a track. Adding moves the others. */
struct chrome_track *chrome_threads_find(struct chrome_threads *threads, uint32_t thread,
                                         uint32_t cpu, uint32_t type);
/* Finishes the part's tracks, writes their names, and releases them. */
void chrome_threads_end_part(struct chrome_threads *threads);
/* `what` is thread_name or process_name. Empties `name`. */
void chrome_put_name(struct chrome_file *file, const char *what, struct chrome_place place,
                     struct output *name);

#endif
