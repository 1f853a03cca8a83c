#include "formats/linux/tracepoint/layouts.h"

#define WAKEUPS "sched_wakeup sched_waking sched_wakeup_new"
#define SOFTIRQS "softirq_entry softirq_exit softirq_raise"
#define WORK "workqueue_execute_start workqueue_execute_end workqueue_activate_work"

/* Patterns must match a whole line. Any line that none matches is split at its NAME= words. */
static const struct event_layout LAYOUTS[] = {
    {"sched_switch", "prev_comm={c} prev_pid={d} prev_prio={d} prev_state={t} ==> "
                     "next_comm={c} next_pid={d} next_prio={d}"},
    {"sched_switch", "{c prev_comm}:{d prev_pid} [{d prev_prio}] {p prev_state} ==> "
                     "{c next_comm}:{d next_pid} [{d next_prio}]"},
    {"sched_switch", "prev_comm={c} prev_pid={d} prev_prio={d} prev_state={t} "
                     "next_comm={c} next_pid={d} next_prio={d}"},
    {"sched_switch", "task {c prev_comm}:{d prev_pid} [{d prev_prio}] ({t prev_state}) ==> "
                     "{c next_comm}:{d next_pid} [{d next_prio}]"},
    {WAKEUPS, "comm={c} pid={d} prio={d} target_cpu={d}"},
    {WAKEUPS, "{c comm}:{d pid} [{d prio}] CPU:{d target_cpu}"},
    {WAKEUPS, "comm={c} pid={d} prio={d} success={d} target_cpu={d}"},
    {WAKEUPS, "{c comm}:{d pid} [{d prio}] success={d} CPU:{d target_cpu}"},
    {WAKEUPS, "{c comm}:{d pid} [{d prio}]<CANT FIND FIELD success> CPU:{d target_cpu}"},
    {"sched_stat_runtime", "comm={c} pid={d} runtime={u} [ns] vruntime={u} [ns]"},
    {"sched_stat_runtime", "comm={c} pid={d} runtime={u} [ns]"},
    {"sched_migrate_task", "comm={c} pid={d} prio={d} orig_cpu={d} dest_cpu={d}"},
    {"sched_process_fork", "comm={c parent_comm} pid={d parent_pid} child_comm={c} child_pid={d}"},
    {"sched_process_exec", "filename={s} pid={d} old_pid={d}"},
    {"sched_process_exit sched_process_free sched_process_wait", "comm={c} pid={d} prio={d}"},
    {"sched_blocked_reason", "pid={d} iowait={u io_wait} caller={f}"},
    {"task_newtask", "pid={d} comm={c} clone_flags={x} oom_score_adj={d}"},
    {"task_rename", "pid={d} oldcomm={c} newcomm={c} oom_score_adj={d}"},
    {SOFTIRQS, "vec={u} [action={s -}]"},
    {SOFTIRQS, "vec={u}"},
    {"irq_handler_entry", "irq={d} name={s}"},
    {"irq_handler_exit", "irq={d} ret={h}"},
    {"ipi_entry ipi_exit", "({s reason})"},
    {"ipi_raise", "target_mask={s target_cpus} ({s reason})"},
    {"cpu_idle cpu_frequency", "state={u} cpu_id={u}"},
    {"cpu_frequency_limits", "min={u min_freq} max={u max_freq} cpu_id={u}"},
    {"clock_set_rate clock_enable clock_disable", "{s name} state={u} cpu_id={u}"},
    {"initcall_start", "func={f}"},
    {"initcall_finish", "func={f} ret={d}"},
    {"module_load", "taints={u} name={s}"},
    {"module_load", "{s name} {s -}"},
    {"module_load module_free", "{s name}"},
    {"sys_enter", "NR {d id} ({s args})"},
    {"sys_exit", "NR {d id} = {d ret}"},
    {WORK, "work struct {x work}: function {f function}"},
    {WORK, "work struct {x work} function={f}"},
    {WORK, "work struct {x work}"},
    {WORK, "work={x} function={f}"},
    {"workqueue_queue_work", "work struct={x work} function={f} workqueue={s} req_cpu={d} cpu={d}"},
    /* Until it has entropy to hash them with, the kernel prints (____ptrval____) for pointers. */
    {WORK, "work struct {c work}: function {f function}"},
    {WORK, "work struct {c work} function={f}"},
    {WORK, "work struct {c work}"},
    {"workqueue_queue_work", "work struct={c work} function={f} workqueue={s} req_cpu={d} cpu={d}"},
    {"hrtimer_expire_entry", "hrtimer={x} function={f} now={d}"},
    {"hrtimer_expire_entry", "hrtimer={x} now={d} function={f}"},
    {"hrtimer_expire_exit hrtimer_cancel", "hrtimer={x}"},
    {"timer_expire_entry", "timer={x} function={f} now={u} baseclk={u}"},
    {"timer_expire_entry", "timer={x} function={f} now={u}"},
    {"timer_expire_exit timer_cancel timer_init", "timer={x}"},
    {"tasklet_entry tasklet_exit", "tasklet={x} function={f func}"},
    {"signal_deliver", "sig={d} errno={d} code={d} sa_handler={x} sa_flags={x}"},
    {"print", "ip={f} buf={l}"},
    {"print", "{f ip}: {l buf}"},
    {"print", "{f ip}:{l buf}"},
    {"bprint bputs", "{f ip}: {s text}"},
    {"function", "ip={f} parent_ip={f}"},
    {"function", "{f ip} <-- {f parent_ip}"},
    {"function", "{f ip} <-{f parent_ip}"},
    {"function", "{f ip}"},
};

/* A name that ends with an underscore stands for all that start with it. */
static const struct {
    const char *system;
    const char *events;
} SYSTEMS[] = {
    {"sched", "sched_"},
    {"ftrace", "print bprint bputs function kernel_stack user_stack"},
    {"irq", "irq_handler_ softirq_ tasklet_"},
    {"raw_syscalls", "sys_enter sys_exit"},
    {"syscalls", "sys_enter_ sys_exit_"},
    {"task", "task_newtask task_rename"},
    {"power", "cpu_idle cpu_idle_miss cpu_frequency cpu_frequency_limits suspend_resume "
              "clock_set_rate clock_enable clock_disable device_pm_callback_ wakeup_source_"},
    {"timer", "timer_ hrtimer_ itimer_ tick_stop"},
    {"workqueue", "workqueue_"},
    {"initcall", "initcall_"},
    {"module", "module_"},
    {"ipi", "ipi_"},
    {"irq_vectors", "local_timer_ reschedule_ call_function_ irq_work_entry irq_work_exit"},
    {"preemptirq", "irq_disable irq_enable preempt_disable preempt_enable"},
    {"block", "block_"},
    {"signal", "signal_generate signal_deliver"},
    {"exceptions", "page_fault_user page_fault_kernel"},
    {"kmem", "kmalloc kmalloc_node kfree kmem_cache_ mm_page_ rss_stat"},
    {"vmscan", "mm_vmscan_"},
    {"filemap", "mm_filemap_"},
    {"compaction", "mm_compaction_"},
    {"cpuhp", "cpuhp_"},
    {"rcu", "rcu_"},
    {"clk", "clk_"},
    {"binder", "binder_"},
    {"ext4", "ext4_"},
    {"f2fs", "f2fs_"},
    {"net", "net_dev_ netif_"},
    {"lock", "contention_begin contention_end"},
    {"printk", "console"},
};

static bool is_listed(struct span event, const char *list)
{
    for (struct span rest = span_of(list); rest.length > 0;) {
        const struct span name = span_take_until(&rest, ' ');
        const bool is_prefix = span_ends_with(name, "_") && event.length > name.length;

        if (span_equal(name, (struct span){event.data, is_prefix ? name.length : event.length}))
            return true;
    }
    return false;
}

const struct event_layout *event_layout_next(struct span event, const struct event_layout *last)
{
    for (size_t i = last ? (size_t)(last - LAYOUTS) + 1 : 0; i < COUNT_OF(LAYOUTS); i++)
        if (is_listed(event, LAYOUTS[i].events))
            return &LAYOUTS[i];
    return NULL;
}

const char *event_system(struct span event)
{
    for (size_t i = 0; i < COUNT_OF(SYSTEMS); i++)
        if (is_listed(event, SYSTEMS[i].events))
            return SYSTEMS[i].system;
    return NULL;
}
