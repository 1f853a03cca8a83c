/* Prints the dsq and layers views. */
#include "common/profile/sched/queues_view.h"
#include "common/tool/timed.h"
#include "tools/ubt-sched/sched.h"

static const char NONE_ON_CPUS[] = "the CPUs that --cpu names have no dispatches; the figures of "
                                   "'scxtop trace' belong to no CPU, so leave --cpu out for those";

static void put_queue(struct table *table, uint64_t id)
{
    static const char *const built_in[] = {"global", "local", "bypass"};
    struct output name = {0};

    if (id < DSQ_BUILT_IN)
        output_decimal(&name, id);
    else if (id - DSQ_INVALID - 1 < COUNT_OF(built_in))
        output_text(&name, built_in[id - DSQ_INVALID - 1]);
    else if (id >= DSQ_LOCAL_ON && id - DSQ_LOCAL_ON <= UINT32_MAX)
        output_format(&name, "local:%" PRIu64, id - DSQ_LOCAL_ON);
    else
        output_format(&name, "0x%" PRIx64, id);
    table_text(table, output_contents(&name));
    output_free(&name);
}

static void put_if(struct table *table, bool known, uint64_t value)
{
    if (known)
        table_number(table, value);
    else
        table_blank(table);
}

static void put_figures(struct table *table, const struct queue_row *row)
{
    const struct duration_summary latency = row->latency;

    table_number(table, latency.count);
    put_if(table, latency.count > 0, row->latency_mean);
    put_if(table, latency.count > 0, latency.median);
    put_if(table, latency.count > 0, latency.p99);
    put_if(table, latency.count > 0, latency.greatest);
    put_if(table, row->depths > 0, row->depth_mean);
    put_if(table, row->depths > 0, row->depth_max);
    table_number(table, row->slices);
    put_if(table, row->slices > 0, row->used_mean);
    if (row->given > 0)
        table_share(table, row->used, row->given);
    else
        table_blank(table);
}

static void print_rows(struct sched *sched, const struct queues_view *view, size_t count,
                       bool by_layer)
{
    const struct column columns[] = {
        by_layer ? (struct column){"layer", "layer", COLUMN_ID}
                 : (struct column){"dsq", "dsq", COLUMN_TEXT},
        {"dispatches", "dispatches", COLUMN_COUNT},
        {"latency_mean_ns", "mean latency", COLUMN_DURATION},
        {"latency_median_ns", "median", COLUMN_DURATION},
        {"latency_p99_ns", "p99", COLUMN_DURATION},
        {"latency_max_ns", "max", COLUMN_DURATION},
        {"depth_mean", "mean depth", COLUMN_COUNT},
        {"depth_max", "max depth", COLUMN_COUNT},
        {"slices", "slices", COLUMN_COUNT},
        {"slice_used_mean_ns", "mean used", COLUMN_DURATION},
        {"slice_used_ppm", "of given", COLUMN_SHARE},
    };
    struct table table = tool_table(sched->tool, &sched->table, columns, COUNT_OF(columns));

    for (size_t i = 0; i < count && i < table_row_limit(&sched->table, UINT64_MAX); i++) {
        const struct queue_row *row = queues_view_row(view, i);

        if (by_layer)
            table_number(&table, row->id);
        else
            put_queue(&table, row->id);
        put_figures(&table, row);
    }
    table_end(&table);
}

static void show(struct sched *sched, bool by_layer, const char *if_none)
{
    struct trace *trace = &sched->profile.trace;
    struct queues_view *view = queues_view_new(trace, &sched->cpus, by_layer);

    tool_read_timed(sched->tool, trace, &QUEUES_VIEW_HANDLERS, view, "a schedule");

    const size_t count = queues_view_finish(view);

    if (count == 0 && !trace_is_empty(trace))
        diag_warn("%s", sched->cpus.list.count > 0 ? NONE_ON_CPUS : if_none);
    print_rows(sched, view, count, by_layer);
    queues_view_free(view);
}

void show_queues(struct sched *sched)
{
    show(sched, false,
         "the trace has no dispatch queues; record them with 'scxtop trace' while a sched_ext "
         "scheduler runs");
}

void show_layers(struct sched *sched)
{
    show(sched, true,
         "the trace has no layers; record scxtop's raw events while scx_layered runs, since "
         "'scxtop trace' leaves layers out");
}
