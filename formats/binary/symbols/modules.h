/* Which files stand for a stream's modules, given where and on what kernel it was recorded. */
#ifndef UBT_BINARY_SYMBOLS_MODULES_H
#define UBT_BINARY_SYMBOLS_MODULES_H

#include "formats/binary/symbols/search.h"

/* Call this before each part, with the input that the stream comes from. */
void search_begin_part(struct search *search, const struct input *stream);
struct origin search_origin(struct search *search, const struct trace *trace);
/* The part's module of kind MODULE_KERNEL, or a zeroed one if it has none. */
const struct module *search_kernel_module(struct search *search, const struct trace *trace);
/* The build-id of the running kernel. */
const struct build_id *search_running_id(struct search *search);
bool search_kernel_is_running(struct search *search, const struct module *kernel,
                              struct origin origin);
/* For a module of kind MODULE_FILE or MODULE_KERNEL_MODULE. Each call searches anew. */
struct found search_module(struct search *search, const struct trace *trace,
                           const struct module *module);
/* Fails if a given file or the root cannot be used. */
void search_check_paths(const struct search *search);

#endif
