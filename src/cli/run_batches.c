// Only the first rank reads the updates; the others get an empty part of each batch. While it waits
// for input, all ranks keep meeting, so that they notice a signal and none seems to have stalled.
#include <inttypes.h>

#include "base/clock.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "cli/signals.h"
#include "graph/strict.h"

static const double POLL_SECONDS = 0.1;

static bool reads_a_pipe(const ox_updates *updates) {
    for (size_t i = 0; i < updates->file_count; i++)
        if (ox_is_pipe(updates->files[i].path))
            return true;
    return false;
}

// For the first rank.
static ox_status read_next(ox_run_state *run, const ox_parsed_batch **batch, ox_next *next) {
    if (!ox_prefetch_is_ready(&run->prefetch, POLL_SECONDS))
        return OX_OK;
    run->bad_updates = ox_prefetch_next(&run->prefetch, batch);
    snprintf(run->bad_message, sizeof run->bad_message, "%s", ox_message());
    *next = run->bad_updates != OX_OK ? OX_NEXT_UNREADABLE
            : (*batch)->exists        ? OX_NEXT_BATCH
                                      : OX_NEXT_NOTHING;
    OX_EACH_STRING (remark, &(*batch)->remarks)
        ox_warn("%s", remark);
    return (*batch)->earlier_label.length > 0
               ? ox_engine_label(&run->engine, (*batch)->earlier_label.data)
               : OX_OK;
}

// At the limit, files are read on to see if anything is left. A pipe might never tell.
static ox_status find_next(ox_run_state *run, const ox_parsed_batch **batch, ox_next *next) {
    static const ox_parsed_batch empty;
    *batch = &empty;
    *next = OX_NEXT_UNKNOWN;
    if (run->job.comm->rank == 0) {
        OX_TRY(read_next(run, batch, next));
        if (run->engine.row_count > run->last_batch &&
            (*next != OX_NEXT_UNKNOWN || reads_a_pipe(&run->updates)))
            *next = OX_MAX(*next, OX_NEXT_PAST_LIMIT);
    }
    if (ox_signals_caught())
        *next = OX_MAX(*next, OX_NEXT_SIGNALLED);
    return OX_OK;
}

enum { SAVES = 1, SAVES_COMMITTED = 2, SAVINGS = 4 }; // before the next batch

// Agrees on what is next and on what to save before it, and shows the batch whose row that closes.
// Collective.
static ox_status meet(ox_engine *engine, double progress, ox_next *next, uint64_t *saving) {
    const bool shows = engine->is_open;
    uint64_t greatest = SAVINGS * (uint64_t)*next + *saving;
    OX_TRY(ox_engine_allreduce(engine, &greatest));
    *next = (ox_next)(greatest / SAVINGS);
    *saving = greatest % SAVINGS;
    const ox_batch_row *row = &engine->rows[engine->row_count - 1];
    if (shows)
        ox_progress(progress, "batch %zu: +%" PRIu64 " -%" PRIu64 " =%" PRIu64 " in %s",
                    engine->row_count - 1, row->inserted, row->deleted, row->reweighted,
                    ox_show_seconds(row->seconds).text);
    return OX_OK;
}

static ox_excerpt show_end(const ox_change_lines *lines, uint64_t change, uint64_t end) {
    const ox_name name = ox_change_end(ox_changes_at(&lines->changes, change), end);
    const bool is_inserted = ox_labels_find(&lines->inserted, name) != NULL;
    return ox_labels_show(is_inserted ? &lines->inserted : &lines->others, name);
}

static void explain_violation(const ox_parsed_batch *batch, ox_violation violation) {
    const ox_excerpt source = show_end(&batch->lines, violation.change, 0),
                     target = show_end(&batch->lines, violation.change, 1);
    const ox_update_place place = batch->places[violation.change];
    if (violation.kind == OX_SELF_LOOP)
        ox_set_message("the edge from %s to itself is a self-loop", source.text);
    else if (violation.kind == OX_MISSING_EDGE)
        ox_set_message("there is no edge from %s to %s", source.text, target.text);
    else
        ox_set_message("%s is a new vertex",
                       violation.kind == OX_NEW_SOURCE ? source.text : target.text);
    ox_set_message("%s:%" PRIu64 ": %s, which --strict refuses", ox_shown_path(place.path),
                   place.line, ox_message());
}

// Takes the batch's new labels, or ends the run before a batch that only the graph shows to be bad.
// Collective.
static ox_status admit(ox_run_state *run, const ox_parsed_batch *batch) {
    ox_job *job = &run->job;
    ox_violation violation = {OX_NO_VIOLATION, 0};
    bool collides = false;
    if (run->updates.keeps_places)
        OX_TRY(ox_find_violation(&job->graph, &batch->lines.changes, &violation));
    if (violation.kind == OX_NO_VIOLATION && job->naming.is_text)
        OX_TRY(ox_naming_admit(job->comm, &job->naming, &batch->lines.inserted,
                               &batch->lines.others, &collides));
    if (violation.kind == OX_NO_VIOLATION && !collides)
        return OX_OK;
    run->end = OX_NEXT_UNREADABLE;
    if (job->comm->rank != 0)
        return OX_OK;
    if (violation.kind != OX_NO_VIOLATION)
        explain_violation(batch, violation);
    run->bad_updates = OX_BAD_INPUT;
    snprintf(run->bad_message, sizeof run->bad_message, "%s", ox_message());
    return OX_OK;
}

static ox_status apply(ox_run_state *run, const ox_parsed_batch *batch) {
    const double start = ox_now();
    OX_TRY(admit(run, batch));
    if (run->end != OX_NEXT_BATCH)
        return OX_OK;
    const double admitting = ox_now() - start;
    const ox_edge_updates lines = {batch->lines.changes.records, batch->lines.changes.count,
                                   OX_CHANGE_HEAD + run->job.graph.objectives, false};
    OX_TRY(ox_engine_apply(&run->engine, lines, ox_text_string(&batch->label)));
    ox_batch_row *row = &run->engine.rows[run->engine.row_count - 1];
    row->seconds += admitting;
    row->stage_seconds[OX_STAGE_PREPARE] += admitting;
    ox_resume_log_advance(&run->checkpoint.resume_log, batch->advances, batch->advance_count, true);
    return run->verifies ? ox_engine_verify(&run->engine) : OX_OK;
}

ox_status ox_run_batches(ox_run_state *run) {
    ox_checkpoint *checkpoint = &run->checkpoint;
    for (double progress = 0;;) {
        const ox_parsed_batch *batch;
        OX_TRY(find_next(run, &batch, &run->end));
        uint64_t saving = (ox_checkpoint_is_due(checkpoint, run->engine.row_count) ? SAVES : 0) |
                          (batch->is_open ? SAVES_COMMITTED : 0);
        OX_TRY(meet(&run->engine, progress, &run->end, &saving));
        if (run->end <= OX_NEXT_BATCH && (saving & SAVES) != 0)
            OX_TRY(ox_run_save(run));
        if (run->end == OX_NEXT_BATCH && (saving & SAVES_COMMITTED) != 0)
            OX_TRY(ox_run_save_committed(run));
        if (run->end == OX_NEXT_BATCH) {
            OX_TRY(apply(run, batch));
            progress = batch->progress;
        }
        if (run->end == OX_NEXT_UNREADABLE || run->end == OX_NEXT_NOTHING)
            checkpoint->has_read_on = ox_resume_log_advance(
                &checkpoint->resume_log, batch->advances, batch->advances_before, false);
        if (run->end > OX_NEXT_BATCH)
            return OX_OK;
    }
}
