#include "tools/ubt-symbolize/unnamed.h"

#include "common/base/units.h"
#include "tools/ubt-symbolize/jit_findings.h"

/* report_totals() replaces the remedy where another fits the file with the most. */
static const struct finding_kind UNNAMED_FRAMES = {
    "unnamed_frames", SEVERITY_NOTICE, "frames without a name",
    "install that file's debug symbols, or give them with -e"};

static const struct finding_kind OTHER_BUILDS = {
    "other_builds", SEVERITY_DAMAGE, "files whose build-id is not the recorded one",
    "their frames have no names; give the build that ran with -e or --symfs, or record again"};

static const struct finding_kind CHANGED_FILES = {
    "changed_files", SEVERITY_DAMAGE, "files that have changed since they were recorded",
    "their frames have no names; give the build that ran with -e or --symfs, or record again, "
    "with perf's --buildid-mmap"};

static const struct finding_kind DAMAGED_BINARIES = {
    "damaged_binaries", SEVERITY_DAMAGE, "damaged ELF files",
    "names from them are missing; copy or install them again"};

static const struct finding_kind HIDDEN_KERNEL = {
    "hidden_kernel_frames", SEVERITY_NOTICE, "kernel frames without a name",
    "every address in /proc/kallsyms is 0, because of kernel.kptr_restrict; run as root, or give "
    "-k a copy made by root"};

static const struct finding_kind OTHER_KERNEL = {
    "other_kernel_frames", SEVERITY_DAMAGE, "kernel frames whose symbols are another kernel's",
    "they have no names; give -k a copy of /proc/kallsyms from the boot that was recorded"};

static const struct finding_kind UNKNOWN_SLIDE = {
    "unplaced_kernel_frames", SEVERITY_NOTICE, "kernel frames that KASLR may have moved",
    "they have no names; give -k a copy of /proc/kallsyms from the boot that was recorded, or "
    "use --force if it had no KASLR"};

static const struct finding_kind OTHER_BOOT = {
    "unverified_kernel_frames", SEVERITY_NOTICE, "kernel frames whose list may be another build's",
    "they have no names; give -k the vmlinux or the recorded boot's kallsyms, or use --force"};

static const struct finding_kind UNVERIFIED_FILES = {
    "unverified_files", SEVERITY_NOTICE, "local files used for another machine's recording",
    "it has no build-ids to check them by, so names may be wrong; give that machine's files with "
    "--symfs"};

static const struct finding_kind MANGLED_FRAMES = {"mangled_frames", SEVERITY_NOTICE,
                                                   "frames whose C++ or Rust name is left mangled",
                                                   "install GNU binutils, or use --no-demangle"};

struct unnamed_module {
    const char *reason;
    uint32_t kind; /* enum module_kind */
    bool is_found;
    uint64_t frames;
};

struct unnamed_report {
    struct findings *findings;
    uint64_t part;
    struct names paths;
    ARRAY(struct unnamed_module) modules; /* by path, which several modules may share */
    uint64_t frames;
};

static bool is_first_report(const struct unnamed_report *report, struct binary *binary)
{
    const bool is_first = binary->reported_in_part != report->part;

    binary->reported_in_part = report->part;
    return is_first;
}

/* These two return whether the problem applies. `binary` may be NULL. */

static bool report_damage(struct unnamed_report *report, struct binary *binary)
{
    if (binary && binary->problem && is_first_report(report, binary))
        findings_add(report->findings, &DAMAGED_BINARIES, 1, "%s: %s", binary->path,
                     binary->problem);
    return binary && binary->problem;
}

static bool report_file(struct unnamed_report *report, const struct finding_kind *kind,
                        struct binary *binary)
{
    if (binary && is_first_report(report, binary))
        findings_add(report->findings, kind, 1, "%s", binary->path);
    return binary != NULL;
}

/* NULL if the user could do nothing about it, as for an address between functions. */
static const char *why_unnamed(const struct module *module, const struct module_symbols *source)
{
    if (source->kernel.table)
        return NULL;
    if (source->found.symbols)
        return source->found.symbols->identity.is_stripped && !span_is(module->path, "[vdso]")
                   ? "stripped"
                   : NULL;
    switch (module->kind) {
    case MODULE_KERNEL:
        return "not known to be the running kernel";
    case MODULE_KERNEL_MODULE:
        return "no symbols";
    case MODULE_FILE:
        return module->anchor.length > 0 ? "not found under its process's root" : "not found";
    default:
        return NULL;
    }
}

static void report_mismatch(struct unnamed_report *report, const struct module_symbols *source)
{
    static const char *const signs[] = {[KERNEL_OTHER_BUILD] = "it has another build-id",
                                        [KERNEL_OTHER_SIZE] = "its code has another size",
                                        [KERNEL_OTHER_ENTRIES] = "its functions start elsewhere"};

    if (source->kernel.fit == KERNEL_UNKNOWN_SLIDE)
        findings_add(report->findings, &UNKNOWN_SLIDE, source->unnamed, NULL);
    else if (source->kernel.fit == KERNEL_OTHER_BOOT)
        findings_add(report->findings, &OTHER_BOOT, source->unnamed, NULL);
    else
        findings_add(report->findings, &OTHER_KERNEL, source->unnamed, "%s",
                     signs[source->kernel.fit]);
}

static void report_module(struct unnamed_report *report, const struct module *module,
                          const struct module_symbols *source)
{
    const struct found *found = &source->found;
    const char *reason = why_unnamed(module, source);
    bool is_explained = report_file(report, &OTHER_BUILDS, found->other_build);

    is_explained |= report_file(report, &OTHER_BUILDS, source->kernel.other_build);
    is_explained |= report_file(report, &CHANGED_FILES, found->changed);
    is_explained |= report_damage(report, source->kernel.damaged);
    is_explained |= report_damage(report, found->program);
    is_explained |= report_damage(report, found->symbols);
    if (reason && source->unnamed > 0)
        is_explained |= report_damage(report, found->damaged);
    if (found->is_unverified && is_first_report(report, found->program))
        findings_add(report->findings, &UNVERIFIED_FILES, 1, "%s", found->program->path);
    if (is_explained || !reason || source->unnamed == 0)
        return;
    if (source->kernel.fit != KERNEL_FITS) {
        report_mismatch(report, source);
        return;
    }
    if (source->kernel.is_hidden) {
        findings_add(report->findings, &HIDDEN_KERNEL, source->unnamed, NULL);
        return;
    }

    const uint32_t id = names_intern(&report->paths, module->path);

    array_extend(&report->modules, (size_t)id + 1);
    report->modules.items[id].reason = reason;
    report->modules.items[id].kind = module->kind;
    report->modules.items[id].is_found = found->symbols != NULL;
    report->modules.items[id].frames += source->unnamed;
    report->frames += source->unnamed;
}

static void report_totals(const struct unnamed_report *report)
{
    struct finding_kind kind = UNNAMED_FRAMES;
    uint32_t most = 0;

    if (report->frames == 0)
        return;
    for (uint32_t i = 0; i < report->modules.count; i++)
        if (report->modules.items[i].frames > report->modules.items[most].frames)
            most = i;

    const struct unnamed_module *module = &report->modules.items[most];

    if (module->kind != MODULE_FILE)
        kind.meaning = "give -k a copy of /proc/kallsyms from the boot that was recorded";
    else if (!module->is_found)
        kind.meaning = "give that file with -e, or the recorded machine's files with --symfs";
    findings_add(report->findings, &kind, report->frames, "%s in %.*s: %s",
                 format_count(module->frames).text, SPAN_ARGS(names_text(&report->paths, most)),
                 module->reason);
}

void report_unnamed(const struct native *native, const struct trace *trace,
                    struct findings *findings)
{
    struct unnamed_report report = {.findings = findings, .part = trace->part_count};

    for (size_t i = 0; i < native->part.sources.count; i++) {
        const struct module_symbols *source = &native->part.sources.items[i];

        if (source->jit.list.count > 0)
            report_jit(&source->jit, source->unnamed, native->batches + 1, findings);
        else
            report_module(&report, &trace->part.modules.items[i], source);
    }
    report_totals(&report);
    findings_add(findings, &MANGLED_FRAMES, native->part.left_mangled, "c++filt %s",
                 native->demangler.failure ? native->demangler.failure : "gave nothing");
    names_free(&report.paths);
    array_free(&report.modules);
}
