#include "common/stream/findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/diag.h"
#include "common/base/units.h"

const struct finding_kind FINDING_EMPTY = {"empty", SEVERITY_EMPTY, "the trace is empty",
                                           "it has no calls and no events"};

const struct finding_kind FINDING_CUT_FILE = {
    "cut_files", SEVERITY_DAMAGE, "files cut short",
    "whole records were kept and the rest is missing; copy or save the file again"};

const struct finding_kind FINDING_GARBLED_RECORDS = {"garbled_records", SEVERITY_DAMAGE,
                                                     "garbled records",
                                                     "they were dropped, so counts are too low"};

const struct finding_kind FINDING_STACK_COPIES = {
    "dwarf_stacks", SEVERITY_NOTE,
    "samples with a copy of the stack to unwind (--call-graph dwarf)",
    "they lack their callers in user code until ubt-unwind has found them"};

const struct finding_kind FINDING_LINK_REGISTERS = {
    "link_registers", SEVERITY_NOTE, "samples with a link register that is not in their call chain",
    "they may lack their leaf's caller until ubt-unwind has checked them"};

const struct finding_kind FINDING_UNWOUND_STACKS = {"unwound_stacks", SEVERITY_NOTE,
                                                    "stack copies given to ubt-unwind",
                                                    "it has replaced them by frames"};

const struct finding_kind FINDING_COMPLETE_STACKS = {"complete_stacks", SEVERITY_NOTE,
                                                     "unwound stacks that reach their root",
                                                     "they have all their callers"};

const struct finding_kind FINDING_LOST_RECORDS = {
    "lost_records", SEVERITY_DAMAGE, "records lost while recording",
    "the buffer was full, so counts are too low; record at a lower rate, or with a larger buffer"};

const struct finding_kind FINDING_THROTTLES = {
    "throttles", SEVERITY_NOTICE, "times the kernel throttled sampling",
    "it paused until its next tick, so bursts are undercounted; record at a lower rate"};

void findings_merge(struct findings *findings, const struct finding *finding)
{
    const uint32_t index = names_intern(&findings->keys, finding->key);

    if (index < findings->list.count) {
        add_up(&findings->list.items[index].count, finding->count);
        return;
    }

    struct finding copy = *finding;

    copy.key = names_text(&findings->keys, index);
    copy.what = pool_copy(&findings->texts, finding->what);
    copy.where = pool_copy(&findings->texts, finding->where);
    copy.meaning = pool_copy(&findings->texts, finding->meaning);
    array_push(&findings->list, copy);
}

void findings_add(struct findings *findings, const struct finding_kind *kind, uint64_t count,
                  const char *where, ...)
{
    char place[1024];
    va_list values;

    if (count == 0)
        return;
    place[0] = '\0';
    va_start(values, where);
    if (where && names_find(&findings->keys, span_of(kind->key)) == NONE)
        vsnprintf(place, sizeof place, where, values);
    va_end(values);
    findings_merge(findings,
                   &(struct finding){kind->severity, count, span_of(kind->key), span_of(kind->what),
                                     span_of(place), span_of(kind->meaning)});
}

uint64_t findings_count(const struct findings *findings, const char *key)
{
    const uint32_t index = names_find(&findings->keys, span_of(key));

    return index == NONE ? 0 : findings->list.items[index].count;
}

const struct finding *findings_damage(const struct findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].severity == SEVERITY_DAMAGE)
            return &findings->list.items[i];
    return NULL;
}

void findings_subtract(struct findings *findings, const struct names *keys)
{
    struct findings rest = {.subject = findings->subject};

    for (size_t i = 0; i < findings->list.count; i++)
        if (names_find(keys, findings->list.items[i].key) == NONE)
            findings_merge(&rest, &findings->list.items[i]);
    findings_clear(findings);
    *findings = rest;
}

void findings_clear(struct findings *findings)
{
    array_free(&findings->list);
    names_free(&findings->keys);
    pool_free(&findings->texts);
}

void finding_note_flaw(const struct finding *finding)
{
    char what[200];

    if (finding->severity == SEVERITY_DAMAGE || finding->severity == SEVERITY_EMPTY) {
        snprintf(what, sizeof what, "%.*s", SPAN_ARGS(finding->what));
        diag_flaw(what);
    }
}

void finding_announce(const struct finding *finding, const char *subject)
{
    const bool counted = finding->severity != SEVERITY_EMPTY;
    const bool placed = finding->where.length > 0;
    char *cause = format_string("%s%s%s%s%s%s%s%s", subject ? subject : "", subject ? ": " : "",
                                finding->what.data, counted ? ": " : "",
                                counted ? format_count(finding->count).text : "",
                                placed ? " (" : "", finding->where.data, placed ? ")" : "");

    if (finding->severity == SEVERITY_NOTE)
        diag_info("%s; %s", cause, finding->meaning.data);
    else if (finding->severity == SEVERITY_NOTICE)
        diag_advise(cause, finding->meaning.data);
    else
        diag_warn("%s; %s", cause, finding->meaning.data);
    free(cause);
    finding_note_flaw(finding);
}
