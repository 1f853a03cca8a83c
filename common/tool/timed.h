/* Reads a stream for a tool or an option that requires times. */
#ifndef UBT_TOOL_TIMED_H
#define UBT_TOOL_TIMED_H

#include "common/tool/tool.h"

/*
 * As tool_read(), but fails before the first event of a part that has no times. `user` names what
 * needs them, as in "a timeline" or "--range"; if it is NULL, nothing does.
 */
void tool_read_timed(struct tool *tool, struct trace *trace, const struct stream_handlers *handlers,
                     void *context, const char *user);
/* tool_read_timed() for a timeline. Warns if the trace lacks names or is only a function list. */
void tool_read_timeline(struct tool *tool, struct trace *trace,
                        const struct stream_handlers *handlers, void *context);

#endif
