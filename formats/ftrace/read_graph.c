#include "formats/ftrace/read_graph.h"

static uint32_t site_of(struct graph *graph, uint64_t function)
{
    const uint32_t frame = dat_kernel_frame(graph->frames, FRAME_FUNCTION, function);

    array_extend(&graph->sites, (size_t)frame + 1);
    if (graph->sites.items[frame] == 0)
        graph->sites.items[frame] = writer_site(graph->frames->writer, frame, NONE) + 1;
    return graph->sites.items[frame] - 1;
}

void graph_enter(struct graph *graph, struct moment moment, uint64_t function, int64_t depth)
{
    const uint32_t site = site_of(graph, function);

    array_extend(&graph->threads, (size_t)moment.thread + 1);

    struct graph_thread *thread = &graph->threads.items[moment.thread];

    /*
     * Depths show which calls ended in a gap. They prove nothing elsewhere: an interrupt that comes
     * just before an exit is recorded has the depth of the function that is leaving.
     */
    thread->open.count = repair_depth(graph->repair, moment.thread);
    for (; thread->open.count > 0 && array_last(&thread->open)->gaps != graph->gaps &&
           array_last(&thread->open)->depth >= depth;
         thread->open.count--)
        repair_lose_exit(graph->repair, moment);
    repair_enter(graph->repair, moment, site, site);
    array_push(&thread->open, (struct graph_frame){depth, graph->gaps});
}

void graph_exit(struct graph *graph, struct moment moment, uint64_t function)
{
    const uint32_t site = site_of(graph, function);

    if (!repair_exit(graph->repair, moment, site))
        repair_orphan(graph->repair, moment, site);
}

void graph_finish(struct graph *graph)
{
    repair_finish(graph->repair);
    for (size_t i = 0; i < graph->threads.count; i++)
        array_free(&graph->threads.items[i].open);
    array_free(&graph->threads);
    array_free(&graph->sites);
}
