#include "engine/history.h"

#include <stdio.h>

#include "base/memory.h"

enum { STANDING_ANALYTICS = 4 };

// A column of numbers.
typedef struct {
    const char *table;
    char name[32];
    ox_h5_type type;
    size_t word; // of a row
} column;

#define WORD_OF(member) (offsetof(ox_batch_row, member) / sizeof(uint64_t))
#define COLUMN(table, member, type) \
    { table, #member, type, WORD_OF(member) }

static const column own_columns[] = {COLUMN("effort", collectives, OX_H5_COUNT),
                                     COLUMN("effort", work, OX_H5_COUNT),
                                     COLUMN("batches", inserted, OX_H5_COUNT),
                                     COLUMN("batches", deleted, OX_H5_COUNT),
                                     COLUMN("batches", reweighted, OX_H5_COUNT),
                                     COLUMN("batches", ignored, OX_H5_COUNT),
                                     COLUMN("batches", vertices, OX_H5_COUNT),
                                     COLUMN("batches", edges, OX_H5_COUNT),
                                     COLUMN("batches", seconds, OX_H5_REAL),
                                     COLUMN("batches", exchange_rounds, OX_H5_COUNT),
                                     COLUMN("batches", exchanged_bytes, OX_H5_COUNT),
                                     COLUMN("batches", peak_rank_bytes, OX_H5_COUNT)};

static size_t column_count(void) {
    return OX_COUNT_OF(own_columns) + OX_OWN_STAGES + ox_analytic_count;
}

// The stages' times follow the columns above.
static column column_at(size_t i, char path[OX_H5_PATH_BYTES]) {
    static const char *const own_stages[OX_OWN_STAGES] = {"prepare", "apply"};
    column found = {.table = "batches", .type = OX_H5_REAL};
    if (i < OX_COUNT_OF(own_columns)) {
        found = own_columns[i];
    } else {
        const size_t stage = i - OX_COUNT_OF(own_columns);
        found.word = WORD_OF(stage_seconds) + stage;
        snprintf(found.name, sizeof found.name, "%s_seconds",
                 stage < OX_OWN_STAGES ? own_stages[stage]
                                       : ox_analytics[stage - OX_OWN_STAGES]->name);
    }
    snprintf(path, OX_H5_PATH_BYTES, "%s/%s", found.table, found.name);
    return found;
}

// Scripts may count on the columns of the first analytics. A later one has its own only in runs
// that want it.
static bool is_written(const ox_engine *engine, size_t i) {
    const size_t first = OX_COUNT_OF(own_columns) + OX_OWN_STAGES;
    return i < first + STANDING_ANALYTICS || engine->states[i - first] != NULL;
}

static ox_h5_run all_rows(const ox_engine *engine) {
    return (ox_h5_run){0, 0, engine->row_count, sizeof(ox_batch_row) / sizeof(uint64_t)};
}

static const char *strategy_of(const ox_batch_row *row) {
    return row->recomputing == 0 ? "incremental" : row->updating == 0 ? "recompute" : "mixed";
}

static ox_status write_tables(const ox_engine *engine, ox_h5 *file, ox_text *text) {
    OX_TRY(ox_h5_put_strings(file, "batches/label", &engine->labels));
    ox_text_add(text, "label");
    for (size_t i = 0; i < column_count(); i++) {
        char path[OX_H5_PATH_BYTES];
        const column numbers = column_at(i, path);
        if (!is_written(engine, i))
            continue;
        OX_TRY(ox_h5_put_column(file, path, numbers.type, all_rows(engine), engine->rows,
                                numbers.word));
        if (strcmp(numbers.table, "batches") == 0)
            ox_text_add(text, ",%s", numbers.name);
    }
    ox_text_add(text, ",strategy");
    OX_TRY(text->status);
    OX_TRY(ox_h5_note_text(file, "batches", "columns", ox_text_string(text)));
    OX_TRY(ox_h5_note_text(file, "effort", "columns", "collectives,work"));
    text->length = 0;
    for (size_t i = 0; i < engine->row_count; i++)
        ox_text_add_string(text, strategy_of(&engine->rows[i]));
    return ox_h5_put_strings(file, "batches/strategy", text);
}

ox_status ox_history_write(const ox_engine *engine, ox_h5 *file) {
    ox_text text = {0};
    const ox_status status = write_tables(engine, file, &text);
    ox_text_free(&text);
    return status;
}

// An analytic may have no column in the file.
static ox_status read_tables(ox_engine *engine, const ox_h5_reader *reader, ox_text *strategies) {
    ox_h5_shape rows;
    OX_TRY(ox_h5_inspect(reader, "batches/label", 1, &rows, NULL));
    OX_TRY(ox_h5_expect(reader, "batches/strategy", rows));
    if (rows.size[0] == 0)
        return OX_REFUSE("%s is damaged: it has no batch 0", reader->path);
    OX_NEW(engine->rows, rows.size[0]);
    engine->row_count = engine->row_capacity = rows.size[0];
    for (size_t i = 0; i < column_count(); i++) {
        char path[OX_H5_PATH_BYTES];
        const column numbers = column_at(i, path);
        if (i < OX_COUNT_OF(own_columns) || ox_h5_has(reader, path))
            OX_TRY(ox_h5_read(reader, path, numbers.type, all_rows(engine), engine->rows,
                              numbers.word));
    }
    OX_TRY(ox_h5_read_strings(reader, "batches/strategy", strategies));
    ox_batch_row *row = engine->rows;
    OX_EACH_STRING (strategy, strategies) {
        row->updating = strcmp(strategy, "recompute") != 0;
        row->recomputing = strcmp(strategy, "incremental") != 0;
        row++;
    }
    return ox_h5_read_strings(reader, "batches/label", &engine->labels);
}

ox_status ox_history_read(ox_engine *engine, const ox_h5_reader *reader) {
    ox_text strategies = {0};
    const ox_status status = read_tables(engine, reader, &strategies);
    ox_text_free(&strategies);
    return status;
}
