#include "tools/ubt-symbolize/source_findings.h"

#include "common/base/units.h"

static const struct finding_kind NO_DEBUG_INFO = {
    "no_debug_info", SEVERITY_NOTICE, "frames in files without debug information",
    "for lines and inlined calls, build with -g, or install the debug package"};

static const struct finding_kind PARTIAL_DEBUG_INFO = {
    "partial_debug_info", SEVERITY_NOTE, "frames in the few files without debug information",
    "they have no lines or inlined calls; the debug packages of those files would add them"};

static const struct finding_kind DAMAGED_DEBUG_INFO = {
    "damaged_debug_info", SEVERITY_DAMAGE, "files whose debug information cannot all be read",
    "some lines and inlined calls are missing; copy, install or build them again"};

static const struct finding_kind MISSING_SHARED_FILES = {
    "missing_dwz_files", SEVERITY_DAMAGE, "debug files whose shared dwz file is missing",
    "some inlined calls count as part of their callers; install it, or give it with -e"};

static const struct finding_kind SPLIT_DEBUG_INFO = {
    "split_debug_info", SEVERITY_NOTICE, "files whose .dwo files are missing or of another build",
    "inlined calls count as part of their callers; put the .dwo files or the .dwp beside the "
    "program, or give them with -e"};

static const struct finding_kind ALREADY_EXPANDED = {
    "already_inlined", SEVERITY_NOTICE, "frames that an earlier --inline has expanded",
    "they get no lines; give --inline and --lines to one ubt-symbolize"};

static const struct finding_kind UNCLEAR_SITES = {
    "unclear_call_sites", SEVERITY_NOTE, "call sites without a line",
    "U-Boot rounds return addresses, and calls on several lines fit these"};

static const struct finding_kind OTHER_BUILD_FUNCTIONS = {
    "other_build_lines", SEVERITY_NOTICE, "traced functions that the ELF file has elsewhere",
    "they have no lines; give -m and -e the files of one build"};

static const struct finding_kind DEEP_FRAMES = {
    "deep_inlined_frames", SEVERITY_DAMAGE,
    "frames left out of stacks that inlined calls made too deep",
    "their samples count for the frame at depth 65,536; leave out --inline"};

/*
 * Nearly every program uses some library that has none, so only a majority is worth a warning.
 * The warning of frames without a name has the same remedy, and is not repeated.
 */
static void report_without_dwarf(const struct source_counts *counts, const struct trace *trace,
                                 struct findings *findings)
{
    uint64_t total = 0;
    size_t most = 0;

    for (size_t i = 0; i < counts->without_dwarf.count; i++) {
        total += counts->without_dwarf.items[i];
        if (counts->without_dwarf.items[i] > counts->without_dwarf.items[most])
            most = i;
    }
    if (total == 0)
        return;

    const struct module *module = &trace->part.modules.items[most];
    struct finding_kind kind = total > counts->frames / 2 ? NO_DEBUG_INFO : PARTIAL_DEBUG_INFO;

    if (findings_count(findings, "unnamed_frames") > 0)
        kind.severity = SEVERITY_NOTE;
    findings_add(findings, &kind, total, "of %s, with %s in %.*s",
                 format_count(counts->frames).text,
                 format_count(counts->without_dwarf.items[most]).text,
                 SPAN_ARGS(module->path.length > 0 ? module->path : span_of("the firmware")));
}

/*
 * A file is reported in the first part that meets a flaw in it, and in each later one that uses it.
 */
static void report_file(const struct debug_file *file, struct findings *findings)
{
    const struct dwarf_flaws *flaws = dwarf_flaws(file->dwarf);
    const char *path = file->binary->path;

    if (debug_file_damage(file))
        findings_add(findings, &DAMAGED_DEBUG_INFO, 1, "%s: %s", path, debug_file_damage(file));
    if (flaws->lacks_shared)
        findings_add(findings, &MISSING_SHARED_FILES, 1, "%s needs %s", path,
                     file->shared_path ? file->shared_path : "one that it does not name");
    if (flaws->missing_split.length > 0 && !debug_file_damage(file))
        findings_add(findings, &SPLIT_DEBUG_INFO, 1, "%s needs %.*s", path,
                     SPAN_ARGS(flaws->missing_split));
}

void report_sources(const struct source_counts *counts, struct debug_files *files,
                    const struct trace *trace, struct findings *findings)
{
    for (size_t i = 0; i < files->list.count; i++) {
        if (files->list.items[i]->was_opened)
            report_file(files->list.items[i], findings);
        files->list.items[i]->was_opened = false;
    }
    report_without_dwarf(counts, trace, findings);
    findings_add(findings, &ALREADY_EXPANDED, counts->already_expanded, NULL);
    findings_add(findings, &UNCLEAR_SITES, counts->unclear_sites, NULL);
    findings_add(findings, &OTHER_BUILD_FUNCTIONS, counts->other_build_functions, NULL);
    findings_add(findings, &DEEP_FRAMES, counts->deep_frames, NULL);
}
