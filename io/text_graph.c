// Parsing a text graph in parallel. The text is cut into blocks, dealt to the ranks in turn, and a
// rank cuts each of its blocks again for its threads. A line belongs to the block where it starts.
// Gzip cannot be entered in the middle, so every rank inflates all of it but parses only its part.
#include <inttypes.h>
#include <omp.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/tuning.h"
#include "io/layout.h"

// One thread's part of a block.
typedef struct {
    ox_changes changes;
    ox_status status;
    const char *bad_line;
    char message[OX_MESSAGE_BYTES];
} piece;

typedef struct {
    const ox_world *world;
    ox_layout layout;
    ox_stream stream;
    piece *pieces;
    size_t piece_count;
    ox_changes *changes;
    uint64_t bad_offset; // of this rank's first bad line
} parser;

static const char *next_line_start(ox_span text, size_t from) {
    const char *at = text.begin + from;
    while (at > text.begin && at < text.end && !ox_ends_line(at[-1]))
        at++;
    return at;
}

static void parse_piece(const ox_layout *layout, ox_span text, piece *result) {
    ox_changes changes = result->changes; // a copy, or threads would fight over its cache line
    changes.count = 0;
    while (text.begin < text.end) {
        ox_span line = {text.begin, text.begin};
        while (line.end < text.end && !ox_ends_line(*line.end))
            line.end++;
        const ox_status status = ox_layout_read(layout, line, &changes);
        if (status != OX_OK) {
            result->status = status;
            result->bad_line = line.begin;
            snprintf(result->message, sizeof result->message, "%s", ox_message());
            break;
        }
        text.begin = line.end + (line.end < text.end);
    }
    result->changes = changes;
}

// `text` has just been taken from the stream.
static ox_status parse_block(parser *self, ox_span text) {
    const size_t length = (size_t)(text.end - text.begin), count = self->piece_count;
#pragma omp parallel for if (length > 1 << 14)
    for (size_t i = 0; i < count; i++) {
        const ox_span part = {next_line_start(text, ox_share_start(length, i, count)),
                              next_line_start(text, ox_share_start(length, i + 1, count))};
        parse_piece(&self->layout, part, &self->pieces[i]);
    }
    for (const piece *part = self->pieces; part < self->pieces + count; part++) {
        if (part->status == OX_BAD_INPUT)
            self->bad_offset = self->stream.offset - (uint64_t)(text.end - part->bad_line);
        if (part->status != OX_OK) {
            ox_set_message("%s", part->message);
            return part->status;
        }
        OX_TRY(ox_changes_append(self->changes, part->changes.records, part->changes.count));
    }
    return OX_OK;
}

static ox_status parse_blocks(parser *self) {
    const uint64_t block = ox_tuning.text_block_bytes, first = self->layout.first_edge;
    ox_stream *stream = &self->stream;
    ox_span text;
    OX_TRY(ox_stream_seek(stream, first));
    for (uint64_t start = first + (uint64_t)self->world->rank * block;;
         start += (uint64_t)self->world->ranks * block) {
        OX_TRY(ox_stream_skip_to(stream, start));
        OX_TRY(ox_stream_lines_before(stream, start + block, &text));
        OX_TRY(parse_block(self, text));
        if (stream->offset < start + block)
            return OX_OK;
    }
}

static ox_status parse_part(parser *self, const char *path) {
    const ox_layout *layout = &self->layout;
    OX_TRY(ox_changes_declare(self->changes, 1, layout->vertices, self->world->rank,
                              self->world->ranks));
    OX_TRY(ox_stream_open(&self->stream, path));
    OX_NEW(self->pieces, (size_t)omp_get_max_threads());
    self->piece_count = (size_t)omp_get_max_threads();
    for (size_t i = 0; i < self->piece_count; i++)
        self->pieces[i].changes.words = self->changes->words;
    return parse_blocks(self);
}

// Only the file's first bad line is reported, whichever rank met it. Collective.
static ox_status agree_on_lines(ox_world *world, const parser *self, const char *path,
                                ox_status status) {
    if (status != OX_OK && self->bad_offset == UINT64_MAX)
        return status;
    uint64_t values[2] = {0, ~self->bad_offset}; // edges, and the earliest offset
    for (size_t i = 0; i < self->changes->count; i++)
        values[0] += ox_change_operation(ox_changes_at(self->changes, i)) == OX_INSERT;
    OX_TRY(ox_world_combine(world, values, 1, 1));
    if (values[1] != 0)
        return values[1] == ~self->bad_offset ? ox_stream_blame(path, self->bad_offset) : OX_OK;
    const ox_layout *layout = &self->layout;
    if (layout->counts_line != 0 && values[0] != layout->edges)
        return OX_REFUSE("%s:%" PRIu64 ": the problem line declares %" PRIu64 " arcs, but the file "
                         "has %" PRIu64 "%s",
                         path, layout->counts_line, layout->edges, values[0],
                         values[0] < layout->edges ? "; is it truncated?" : "");
    return OX_OK;
}

ox_status ox_read_text_graph(ox_world *world, const ox_input *input, ox_edge_list *list) {
    parser self = {.world = world, .changes = &list->changes, .bad_offset = UINT64_MAX};
    OX_TRY(ox_layout_find(input, world->ranks, &self.layout));
    ox_layout_describe(&self.layout, list->reading, sizeof list->reading);
    memcpy(list->doubt, self.layout.doubt, sizeof list->doubt);
    list->changes.words = OX_CHANGE_HEAD + self.layout.weights;
    const ox_status status = parse_part(&self, input->path);
    for (size_t i = 0; i < self.piece_count; i++)
        ox_changes_free(&self.pieces[i].changes);
    free(self.pieces);
    ox_stream_close(&self.stream);
    return agree_on_lines(world, &self, input->path, status);
}
