#include "tools/ubt-symbolize/jit_findings.h"

static const struct finding_kind UNNAMED_JIT_FRAMES = {
    "unnamed_jit_frames", SEVERITY_NOTICE, "frames of JIT code without a name",
    "run node with --perf-basic-prof, Java with -XX:+UnlockDiagnosticVMOptions "
    "-XX:+DumpPerfMapAtExit"};

static const struct finding_kind JITDUMP_FRAMES = {
    "jitdump_frames", SEVERITY_NOTICE, "frames of JIT code whose jitdump is missing",
    "keep that file where it was written, or at the same path under --symfs"};

static const struct finding_kind REUSED_JIT_CODE = {
    "reused_jit_code", SEVERITY_NOTICE, "frames of JIT code that several functions had in turn",
    "naming them by time takes a jitdump (node --perf-prof), and ubt-record or "
    "'perf record -k mono'"};

static const struct finding_kind OUTDATED_JIT_NAMES = {
    "outdated_jit_names", SEVERITY_NOTICE, "frames of JIT code whose address was reused later",
    "their later samples may have the wrong name; leave out --no-wait"};

static const struct finding_kind DAMAGED_JITDUMPS = {
    "damaged_jitdumps", SEVERITY_DAMAGE, "jitdumps that are cut or damaged",
    "later samples are named only by a map (node --perf-basic-prof), or by --force, which may name "
    "freed code; copy the file again, or let the program exit by itself"};

static const struct finding_kind FOREIGN_JITDUMPS = {
    "foreign_jitdumps", SEVERITY_DAMAGE, "jitdumps that another process wrote",
    "their names are not used; put back the recorded process's file, or record again"};

static const struct finding_kind UNLISTED_JIT_FRAMES = {
    "unlisted_jit_frames", SEVERITY_NOTICE,
    "frames of JIT code whose map or jitdump has none of them",
    "that file is cut or of another run; record again, and let the program exit by itself"};

/* Several modules may lead to one file. */
static bool is_first_report(struct jit_file *file, uint64_t batch)
{
    const bool is_first = file->reported_in_batch != batch;

    file->reported_in_batch = batch;
    return is_first;
}

/* Returns whether there was something to report. */
static bool report_dump(const struct jit_source *source, uint64_t unlisted, uint64_t batch,
                        struct findings *findings)
{
    struct jit_file *file = source->dump;
    const char *damage = jit_source_dump_damage(source);

    if (!file) {
        if (source->dump_path.length == 0 || (source->map && source->map->was_of_use))
            return false;
        findings_add(findings, &JITDUMP_FRAMES, unlisted, "%.*s", SPAN_ARGS(source->dump_path));
    } else if (jit_source_has_foreign_dump(source)) {
        if (is_first_report(file, batch))
            findings_add(findings, &FOREIGN_JITDUMPS, 1, "%s is of pid %" PRIu32, file->path,
                         file->dump.pid);
    } else if (!damage || (!file->dump.problem && unlisted == 0)) {
        return false;
    } else if (is_first_report(file, batch)) {
        findings_add(findings, &DAMAGED_JITDUMPS, 1, "%s, offset %" PRIu64 ": %s", file->path,
                     file->map.resume, damage);
    }
    return true;
}

/* Runtimes leave some stubs unlisted, so a file is in doubt only if it has named nothing at all. */
static void report_unlisted(const struct jit_sources *sources, uint64_t unlisted,
                            struct findings *findings)
{
    const struct jit_source *own = &sources->list.items[0];
    const struct jit_file *file = own->dump ? own->dump : own->map;

    if (jit_source_has_foreign_map(own)) {
        findings_add(findings, &UNLISTED_JIT_FRAMES, unlisted, "a later process overwrote %.*s",
                     SPAN_ARGS(own->map_path));
        return;
    }
    for (size_t i = 0; i < sources->list.count; i++) {
        const struct jit_source *source = &sources->list.items[i];

        if ((source->dump && source->dump->was_of_use) || (source->map && source->map->was_of_use))
            return;
    }
    if (file && file->map.size > 0)
        findings_add(findings, &UNLISTED_JIT_FRAMES, unlisted, "%s", file->path);
    else
        findings_add(findings, &UNNAMED_JIT_FRAMES, unlisted, file ? "%.*s is empty" : "no %.*s",
                     SPAN_ARGS(own->map_path));
}

void report_jit(const struct jit_sources *sources, uint64_t unlisted, uint64_t batch,
                struct findings *findings)
{
    bool is_explained = false;

    findings_add(findings, &REUSED_JIT_CODE, sources->reused, NULL);
    findings_add(findings, &OUTDATED_JIT_NAMES, jit_sources_count_outdated(sources, batch), NULL);
    for (size_t i = 0; i < sources->list.count && !is_explained; i++)
        if (i == 0 || unlisted > 0)
            is_explained = report_dump(&sources->list.items[i], unlisted, batch, findings);
    if (!is_explained)
        report_unlisted(sources, unlisted, findings);
}
