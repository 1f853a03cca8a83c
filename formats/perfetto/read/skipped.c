#include "formats/perfetto/read/skipped.h"

#include "common/io/output.h"

enum {
    KINDS_IN_WARNING = 3
};

struct field_name {
    uint32_t number;
    const char *name;
};

static const struct field_name EVENT_NAMES[] = {
    {14, "clock_enable"},
    {15, "clock_disable"},
    {16, "clock_set_rate"},
    {35, "lowmemory_kill"},
    {45, "block_rq_issue"},
    {46, "mm_vmscan_direct_reclaim_begin"},
    {47, "mm_vmscan_direct_reclaim_end"},
    {48, "mm_vmscan_kswapd_wake"},
    {49, "mm_vmscan_kswapd_sleep"},
    {50, "binder_transaction"},
    {51, "binder_transaction_received"},
    {52, "binder_set_priority"},
    {53, "binder_lock"},
    {54, "binder_locked"},
    {55, "binder_unlock"},
    {56, "workqueue_activate_work"},
    {59, "workqueue_queue_work"},
    {67, "cgroup_attach_task"},
    {68, "cgroup_mkdir"},
    {70, "cgroup_rmdir"},
    {80, "tracing_mark_write"},
    {97, "mm_filemap_add_to_page_cache"},
    {98, "mm_filemap_delete_from_page_cache"},
    {125, "block_rq_complete"},
    {126, "block_rq_insert"},
    {298, "kfree"},
    {299, "kmalloc"},
    {307, "mm_page_alloc"},
    {310, "mm_page_free"},
    {313, "rss_stat"},
    {314, "ion_heap_shrink"},
    {315, "ion_heap_grow"},
    {320, "clk_enable"},
    {321, "clk_disable"},
    {322, "clk_set_rate"},
    {323, "binder_transaction_alloc_buf"},
    {324, "signal_deliver"},
    {325, "signal_generate"},
    {326, "oom_score_adj_update"},
    {327, "generic"},
    {328, "mm_event_record"},
    {331, "zero"},
    {332, "gpu_frequency"},
    {335, "ion_stat"},
    {341, "thermal_temperature"},
    {342, "cdev_update"},
    {348, "dpu_tracing_mark_write"},
    {351, "dma_heap_stat"},
    {359, "rss_stat_throttled"},
    {360, "netif_receive_skb"},
    {361, "net_dev_xmit"},
    {404, "wakeup_source_activate"},
    {405, "wakeup_source_deactivate"},
    {414, "dma_fence_init"},
    {415, "dma_fence_emit"},
    {416, "dma_fence_signaled"},
    {417, "dma_fence_wait_start"},
    {418, "dma_fence_wait_end"},
    {437, "funcgraph_entry"},
    {438, "funcgraph_exit"},
    {485, "binder_command"},
    {486, "binder_return"},
    {551, "hrtimer_start"},
    {552, "hrtimer_cancel"},
    {553, "hrtimer_expire_entry"},
    {554, "hrtimer_expire_exit"},
    {555, "timer_start"},
    {556, "timer_cancel"},
    {557, "timer_expire_entry"},
    {558, "timer_expire_exit"},
};

static const struct field_name PACKET_NAMES[] = {
    {5, "chrome_events"},        {7, "sys_stats"},        {9, "process_stats"},
    {11, "track_event"},         {37, "profile_packet"},  {38, "battery"},
    {39, "android_log"},         {40, "power_rails"},     {46, "trigger"},
    {47, "packages_list"},       {51, "chrome_metadata"}, {52, "gpu_counter_event"},
    {66, "perf_sample"},         {67, "cpu_info"},        {70, "initial_display_state"},
    {71, "gpu_mem_total_event"}, {84, "statsd_atom"},     {86, "android_system_property"},
};

static const struct finding_kind SKIPPED = {"skipped", SEVERITY_NOTICE,
                                            "events and packets of kinds that ubt does not read",
                                            "the rest is not affected; -v counts each kind"};

void skipped_count(struct skipped *skipped, enum skipped_class class, uint32_t number)
{
    const uint32_t place =
        map_find_or_add(&skipped->places, pair_key(class, number), skipped->kinds.count);

    if (place == skipped->kinds.count) {
        store_count(skipped->store, LIMIT_SKIPPED_KINDS, 1);
        array_push(&skipped->kinds, (struct skipped_kind){class, number, 0});
    }
    skipped->kinds.items[place].count++;
}

static int commonest_first(const void *left, const void *right)
{
    const struct skipped_kind *a = left, *b = right;

    return a->count != b->count
               ? compare_u64(b->count, a->count)
               : compare_u64(pair_key(a->class, a->number), pair_key(b->class, b->number));
}

/* The caller frees it. */
static char *name_of(const struct skipped_kind *kind)
{
    const bool is_packet = kind->class == SKIPPED_PACKET;
    const struct field_name *names = is_packet ? PACKET_NAMES : EVENT_NAMES;
    const size_t count = is_packet ? COUNT_OF(PACKET_NAMES) : COUNT_OF(EVENT_NAMES);
    const char *prefix = is_packet ? "packet." : "";

    for (size_t i = 0; i < count; i++)
        if (names[i].number == kind->number)
            return format_string("%s%s", prefix, names[i].name);
    return format_string("%sfield_%" PRIu32, prefix, kind->number);
}

static void add_note(struct findings *findings, const char *name, uint64_t count)
{
    char *key = format_string("skipped:%s", name);
    char *what = format_string("skipped %s", name);

    findings_add(findings,
                 &(struct finding_kind){key, SEVERITY_NOTE, what, "ubt does not read this kind"},
                 count, NULL);
    free(key);
    free(what);
}

void skipped_finish(struct skipped *skipped, struct findings *findings)
{
    struct output commonest = {0};
    uint64_t total = 0;

    array_sort(&skipped->kinds, commonest_first);
    for (size_t i = 0; i < skipped->kinds.count; i++) {
        const struct skipped_kind *kind = &skipped->kinds.items[i];
        char *name = name_of(kind);

        if (i <= KINDS_IN_WARNING)
            output_format(&commonest, "%s%s", i ? ", " : "", i < KINDS_IN_WARNING ? name : "...");
        add_note(findings, name, kind->count);
        total += kind->count;
        free(name);
    }
    findings_add(findings, &SKIPPED, total, "%.*s", SPAN_ARGS(output_contents(&commonest)));
    output_free(&commonest);
    array_free(&skipped->kinds);
    map_free(&skipped->places);
}
