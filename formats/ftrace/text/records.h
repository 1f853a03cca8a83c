/* Writes the records of one recording in ftrace text as events and calls. */
#ifndef UBT_FTRACE_TEXT_RECORDS_H
#define UBT_FTRACE_TEXT_RECORDS_H

#include "common/source/stack_table.h"
#include "common/source/threads.h"
#include "formats/ftrace/text/calls.h"
#include "formats/ftrace/text/queue.h"
#include "formats/ftrace/text/survey.h"
#include "formats/linux/tracepoint/printed_fields.h"

struct text_records {
    struct writer *writer;
    struct text_survey *survey;
    uint32_t recording; /* its place in the file, from 0 */
    struct threads threads;
    struct stack_table stacks;
    struct text_frames frames;
    struct text_fields fields;
    struct text_calls calls;
    struct map running; /* by CPU: the thread of lines that have no column of tasks */
    struct output name;
    struct output text;
    ARRAY(uint32_t) path;
    bool has_switches;
};

void text_records_begin(struct text_records *records, struct writer *writer,
                        struct text_survey *survey, uint32_t recording);
void text_records_write(struct text_records *records, struct text_record *record);
/* Ends the open calls, and releases everything. */
void text_records_finish(struct text_records *records);

/* For graph_lines.c: an event whose `body` is "NAME: FIELDS" or the like. */
void text_records_write_event(struct text_records *records, struct text_record *record,
                              uint32_t thread);
/* The thread of a line that has a tid. */
uint32_t text_records_thread(struct text_records *records, const struct ftrace_line *line);

/* In graph_lines.c. The first takes a LINE_GRAPH or a LINE_BANNER. */
void text_records_write_graph(struct text_records *records, struct text_record *record);
/* The fields of trace-cmd's funcgraph_entry or funcgraph_exit. False if they are neither form. */
bool text_records_write_funcgraph(struct text_records *records, struct text_record *record,
                                  struct span fields, bool enters);

#endif
