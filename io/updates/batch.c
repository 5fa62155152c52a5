#include "io/updates/batch.h"

#include <stdlib.h>

void ox_parsed_batch_clear(ox_parsed_batch *batch) {
    batch->exists = batch->is_open = false;
    batch->lines.changes.count = batch->advance_count = batch->advances_before = 0;
    batch->label.length = batch->earlier_label.length = batch->remarks.length = 0;
    batch->deferred = (ox_deferred){.pieces = batch->deferred.pieces};
    batch->deferred.pieces.length = 0;
    ox_labels_clear(&batch->lines.inserted);
    ox_labels_clear(&batch->lines.others);
}

void ox_parsed_batch_free(ox_parsed_batch *batch) {
    ox_change_lines_free(&batch->lines);
    ox_text_free(&batch->deferred.pieces);
    ox_text_free(&batch->label);
    ox_text_free(&batch->earlier_label);
    ox_text_free(&batch->remarks);
    free(batch->advances);
    free(batch->places);
    *batch = (ox_parsed_batch){0};
}
