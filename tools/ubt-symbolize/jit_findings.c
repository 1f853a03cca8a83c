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
    "to tell them apart by time, record with 'perf record -k 1', and run 'perf inject -j'"};

static const struct finding_kind OUTDATED_JIT_NAMES = {
    "outdated_jit_names", SEVERITY_NOTICE, "frames of JIT code whose address was reused later",
    "their later samples may have the wrong name; leave out --no-wait, or record to a file first"};

static const struct finding_kind DAMAGED_JITDUMPS = {
    "damaged_jitdumps", SEVERITY_DAMAGE, "jitdumps that are cut or damaged",
    "code that was compiled later has no names; let the program exit by itself"};

void report_jit(const struct jit_sources *sources, uint64_t unlisted, uint64_t batch,
                struct findings *findings)
{
    const struct jit_source *own = &sources->list.items[0];

    findings_add(findings, &REUSED_JIT_CODE, sources->reused, NULL);
    findings_add(findings, &OUTDATED_JIT_NAMES, jit_sources_count_outdated(sources, batch), NULL);
    if (own->dump && own->dump->dump.problem)
        findings_add(findings, &DAMAGED_JITDUMPS, 1, "%s, offset %" PRIu64 ": %s", own->dump->path,
                     own->dump->map.resume, own->dump->dump.problem);
    if (sources->has_file)
        return;
    if (own->dump_path.length > 0)
        findings_add(findings, &JITDUMP_FRAMES, unlisted, "%.*s", SPAN_ARGS(own->dump_path));
    else
        findings_add(findings, &UNNAMED_JIT_FRAMES, unlisted, "no %.*s", SPAN_ARGS(own->map_path));
}
