#include "io/demand/demand.h"

#include "io/demand/tntp_trips.h"
#include "io/demand/trip_table.h"
#include "io/hdf5/reader.h"

typedef struct {
    ox_stream stream;
    enum { UNKNOWN, TNTP, TABLE } format;
    ox_tntp_trips tntp;
    ox_trip_table table;
    ox_pairs pairs;
} reader;

// What is given for demand by mistake, and is known by its name or by how a first line begins.
static const struct {
    const char *title, *ending, *beginnings[3];
} mistakes[] = {{"a Matrix Market file", NULL, {"%%MatrixMarket"}},
                {"a DIMACS graph", ".gr", {"p sp ", "c 9th DIMACS"}},
                {"XML, such as a GraphML network", NULL, {"<?xml", "<graphml"}},
                {"TNTP's flows on links", "_flow.tntp", {NULL}},
                {"TNTP's coordinates", "_node.tntp", {NULL}},
                {"a matrix in one of Visum's formats", NULL, {"$V;", "$O;", "$OR;"}},
                {"Parquet, which pandas can save as CSV", ".parquet", {"PAR1\x15"}}};

static ox_status refuse_mistake(const char *path, size_t mistake) {
    return OX_REFUSE("%s is %s. For `demand`, give " OX_DEMAND_FORMATS, ox_shown_path(path),
                     mistakes[mistake].title);
}

static ox_status check_file(const char *path) {
    OX_TRY(ox_check_input(path));
    if (ox_is_h5_file(path) || ox_has_ending(path, ".omx"))
        return OX_REFUSE(
            "%s is HDF5, such as an Open Matrix (OMX) file. For `demand`, give " OX_DEMAND_FORMATS
            ". Python converts it: f = openmatrix.open_file(FILE); zones = f.map_entries(LOOKUP); "
            "pandas.DataFrame(f[MATRIX][:], zones, zones).stack().to_csv('trips.csv', "
            "header=False)",
            path);
    for (size_t i = 0; i < OX_COUNT_OF(mistakes); i++)
        if (mistakes[i].ending != NULL && ox_has_ending(path, mistakes[i].ending))
            return refuse_mistake(path, i);
    return OX_OK;
}

// Leaves the format unknown at a comment.
static ox_status detect_format(reader *self, ox_span line) {
    for (size_t i = 0; i < OX_COUNT_OF(mistakes); i++)
        for (size_t k = 0; k < 3 && mistakes[i].beginnings[k] != NULL; k++)
            if (ox_span_begins(line, mistakes[i].beginnings[k]))
                return refuse_mistake(self->stream.path, i);
    if (memchr(line.begin, '\0', ox_span_length(line)) != NULL)
        return OX_REFUSE("%s is not text. For `demand`, give " OX_DEMAND_FORMATS,
                         ox_shown_path(self->stream.path));
    if (ox_span_length(ox_trim(line)) > 0 && !ox_uncomment(&line, self->pairs.is_text))
        self->format = ox_begins_tntp_trips(line) ? TNTP : TABLE;
    return OX_OK;
}

static ox_status blame(reader *self, ox_status status) {
    if (status != OX_BAD_INPUT)
        return status;
    self->stream.line = self->pairs.line;
    return ox_stream_blame_line(&self->stream);
}

static ox_status read_pairs(reader *self, const char *path) {
    ox_pairs *pairs = &self->pairs;
    OX_TRY(check_file(path));
    OX_TRY(ox_stream_open(&self->stream, path));
    for (ox_span line;;) {
        OX_TRY(ox_stream_line(&self->stream, &line));
        if (line.begin == NULL)
            break;
        pairs->line = self->stream.line;
        if (!pairs->is_text) // among labels it is one
            OX_TRY(blame(self, ox_check_first_cell(line, false)));
        if (self->format == UNKNOWN)
            OX_TRY(detect_format(self, line));
        OX_TRY(blame(self, self->format == TNTP
                               ? ox_tntp_trips_read_line(&self->tntp, line, pairs)
                               : ox_trip_table_read_line(&self->table, line, pairs)));
    }
    if (pairs->count == 0)
        return OX_REFUSE("%s has no pairs. For `demand`, give " OX_DEMAND_FORMATS,
                         ox_shown_path(path));
    return blame(self, self->format == TNTP ? ox_tntp_trips_finish(&self->tntp, pairs)
                                            : ox_trip_table_finish(&self->table, pairs));
}

ox_status ox_demand_read(const char *path, bool is_text, ox_trips_sink *sink, void *context) {
    reader self = {.pairs = {.is_text = is_text, .sink = sink, .context = context}};
    const ox_status status = read_pairs(&self, path);
    ox_stream_close(&self.stream);
    ox_text_free(&self.tntp.origin_text);
    ox_trip_table_free(&self.table);
    return status;
}
