#include "io/updates/deferred.h"

static size_t aligned(size_t offset) {
    return (offset + _Alignof(ox_piece) - 1) / _Alignof(ox_piece) * _Alignof(ox_piece);
}

static ox_piece *last_piece(const ox_deferred *deferred) {
    return (ox_piece *)(deferred->pieces.data + deferred->last);
}

static ox_status begin_piece(ox_deferred *deferred, const char *path, ox_piece piece) {
    static const char padding[_Alignof(ox_piece)];
    ox_text *pieces = &deferred->pieces;
    deferred->last = aligned(pieces->length);
    deferred->path = path;
    piece.bytes = sizeof piece + strlen(path) + 1;
    ox_text_add_bytes(pieces, padding, deferred->last - pieces->length);
    ox_text_add_bytes(pieces, (const char *)&piece, sizeof piece);
    ox_text_add_string(pieces, path);
    return pieces->status;
}

ox_status ox_defer_line(ox_deferred *deferred, const char *path, const ox_piece *start,
                        uint64_t piece_changes, ox_span line) {
    ox_text *pieces = &deferred->pieces;
    if (deferred->path != path || last_piece(deferred)->changes == piece_changes)
        OX_TRY(begin_piece(deferred, path, *start));
    const uint64_t lines = start->first_line + 1 - last_piece(deferred)->first_line;
    for (uint64_t idle = last_piece(deferred)->lines + 1; idle < lines; idle++)
        ox_text_add_bytes(pieces, "\n", 1);
    ox_text_add_bytes(pieces, line.begin, ox_span_length(line));
    ox_text_add_bytes(pieces, "\n", 1);
    OX_TRY(pieces->status);
    ox_piece *piece = last_piece(deferred);
    piece->lines = lines;
    piece->bytes = pieces->length - deferred->last;
    piece->changes++;
    deferred->changes++;
    return OX_OK;
}

ox_status ox_defer_range(ox_deferred *deferred, const char *path, ox_piece start,
                         uint64_t piece_changes, uint64_t count) {
    for (; count > 0; count -= start.changes) {
        start.changes = start.lines = OX_MIN(count, piece_changes);
        OX_TRY(begin_piece(deferred, path, start));
        deferred->changes += start.changes;
        start.first_line += start.changes;
        start.first_change += start.changes;
    }
    return OX_OK;
}

const ox_piece *ox_piece_at(const ox_deferred *deferred, size_t offset) {
    return offset < deferred->pieces.length ? (const ox_piece *)(deferred->pieces.data + offset)
                                            : NULL;
}

size_t ox_piece_end(const ox_deferred *deferred, size_t offset) {
    return OX_MIN(aligned(offset + ox_piece_at(deferred, offset)->bytes), deferred->pieces.length);
}

const char *ox_piece_path(const ox_piece *piece) {
    return (const char *)(piece + 1);
}

ox_span ox_piece_text(const ox_piece *piece) {
    const char *path = ox_piece_path(piece);
    return (ox_span){path + strlen(path) + 1, (const char *)piece + piece->bytes};
}
