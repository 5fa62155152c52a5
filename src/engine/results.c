#include "engine/results.h"

#include <stdio.h>

#include "base/memory.h"
#include "engine/ranks.h"

const char *ox_row_strategy(const ox_batch_row *row) {
    return row->recomputing == 0 ? "incremental" : row->updating == 0 ? "recompute" : "mixed";
}

static int ascending(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static ox_status describe_updates(const ox_engine *engine, ox_text *summary) {
    const size_t count = engine->row_count - 1;
    const ox_batch_row *last = &engine->rows[count];
    ox_batch_row sum = {0};
    double *seconds;
    OX_NEW(seconds, count);
    for (size_t i = 0; i < count; i++) {
        const ox_batch_row *row = &engine->rows[i + 1];
        sum.inserted += row->inserted;
        sum.deleted += row->deleted;
        sum.reweighted += row->reweighted;
        sum.ignored += row->ignored;
        seconds[i] = row->seconds;
    }
    qsort(seconds, count, sizeof *seconds, ascending);
    ox_text_add(summary,
                "Batches   %s: %s edges inserted, %s deleted, %s reweighted; %s lines ignored\n",
                ox_show_count(count).text, ox_show_count(sum.inserted).text,
                ox_show_count(sum.deleted).text, ox_show_count(sum.reweighted).text,
                ox_show_count(sum.ignored).text);
    ox_text_add(summary, "          each took %s at the median, and %s at most\n",
                ox_show_seconds((seconds[(count - 1) / 2] + seconds[count / 2]) / 2).text,
                ox_show_seconds(seconds[count - 1]).text);
    ox_text_add(summary, "          the graph ends with %s vertices and %s edges\n",
                ox_show_count(last->vertices).text, ox_show_count(last->edges).text);
    free(seconds);
    return OX_OK;
}

ox_status ox_results_describe(const ox_engine *engine, ox_text *summary) {
    if (engine->row_count > 1)
        OX_TRY(describe_updates(engine, summary));
    for (size_t i = 0; i < ox_analytic_count; i++)
        if (engine->states[i] != NULL)
            OX_TRY(ox_analytics[i]->describe(engine->states[i], summary));
    return summary->status;
}

// The table is a dataset for each column, and an attribute with their order.
typedef struct {
    const ox_engine *engine;
    ox_h5 *file;
    ox_text columns;
    char path[64];
} table;

static const char *add_column(table *self, const char *name, const char *suffix) {
    ox_text_add(&self->columns, "%s%s%s", self->columns.length > 0 ? "," : "", name, suffix);
    snprintf(self->path, sizeof self->path, "batches/%s%s", name, suffix);
    return self->path;
}

static ox_status write_numbers(table *self, const char *path, ox_h5_type type, size_t offset) {
    const ox_engine *engine = self->engine;
    const size_t count = engine->graph->slice.rank == 0 ? engine->row_count : 0;
    OX_TRY(ox_h5_put(self->file, path, type, (ox_h5_shape){1, {engine->row_count}}, NULL));
    const ox_h5_run run = {0, 0, count, sizeof(ox_batch_row) / sizeof(uint64_t)};
    return ox_h5_write(self->file, path, run, engine->rows, offset / sizeof(uint64_t));
}

static ox_status write_strategies(table *self) {
    ox_text words = {0};
    for (size_t i = 0; i < self->engine->row_count; i++) {
        const char *word = ox_row_strategy(&self->engine->rows[i]);
        ox_text_add_bytes(&words, word, strlen(word) + 1);
    }
    const ox_status status =
        ox_h5_put_strings(self->file, add_column(self, "strategy", ""), &words);
    ox_text_free(&words);
    return status;
}

static ox_status write_batches(table *self) {
#define COUNT_COLUMN(member) \
    { #member, OX_H5_COUNT, offsetof(ox_batch_row, member) }
    static const struct {
        const char *name;
        ox_h5_type type;
        size_t offset;
    } columns[] = {COUNT_COLUMN(inserted),
                   COUNT_COLUMN(deleted),
                   COUNT_COLUMN(reweighted),
                   COUNT_COLUMN(ignored),
                   COUNT_COLUMN(vertices),
                   COUNT_COLUMN(edges),
                   {"seconds", OX_H5_REAL, offsetof(ox_batch_row, seconds)},
                   COUNT_COLUMN(exchange_rounds),
                   COUNT_COLUMN(exchanged_bytes),
                   COUNT_COLUMN(peak_rank_bytes)};
    static const char *const own_stages[OX_OWN_STAGES] = {"prepare", "apply"};

    OX_TRY(ox_h5_put_strings(self->file, add_column(self, "label", ""), &self->engine->labels));
    for (size_t i = 0; i < OX_COUNT_OF(columns); i++)
        OX_TRY(write_numbers(self, add_column(self, columns[i].name, ""), columns[i].type,
                             columns[i].offset));
    for (size_t i = 0; i < OX_OWN_STAGES + ox_analytic_count; i++) {
        const char *stage =
            i < OX_OWN_STAGES ? own_stages[i] : ox_analytics[i - OX_OWN_STAGES]->name;
        OX_TRY(write_numbers(self, add_column(self, stage, "_seconds"), OX_H5_REAL,
                             offsetof(ox_batch_row, stage_seconds) + i * sizeof(double)));
    }
    OX_TRY(write_strategies(self));
    OX_TRY(self->columns.status);
    return ox_h5_note_text(self->file, "batches", "columns", ox_text_string(&self->columns));
}

static ox_status write_effort(table *self) {
    OX_TRY(write_numbers(self, "effort/collectives", OX_H5_COUNT,
                         offsetof(ox_batch_row, collectives)));
    OX_TRY(write_numbers(self, "effort/work", OX_H5_COUNT, offsetof(ox_batch_row, work)));
    return ox_h5_note_text(self->file, "effort", "columns", "collectives,work");
}

ox_status ox_results_write(const ox_engine *engine, ox_h5 *file) {
    table batches = {.engine = engine, .file = file};
    const ox_status status = write_batches(&batches);
    ox_text_free(&batches.columns);
    OX_TRY(status);
    OX_TRY(write_effort(&batches));
    for (size_t i = 0; i < ox_analytic_count; i++) {
        if (engine->states[i] == NULL)
            continue;
        uint64_t digest;
        OX_TRY(ox_analytics[i]->write(engine->states[i], file));
        OX_TRY(ox_analytics[i]->digest(engine->states[i], &digest));
        OX_TRY(ox_h5_note_count(file, ox_analytics[i]->name, "digest", digest));
    }
    return ox_ranks_write(engine, file);
}
