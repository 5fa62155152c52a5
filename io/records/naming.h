// How a graph names its vertices. The labels are sharded: a rank is the *home* of one range of
// keys.
#ifndef OX_IO_RECORDS_NAMING_H
#define OX_IO_RECORDS_NAMING_H

#include "io/hdf5/reader.h"
#include "io/hdf5/writer.h"
#include "io/records/changes.h"

typedef struct {
    bool is_text;
    bool is_one_based;      // its format counts vertices from 1, so MOSP's files are shifted
    uint64_t zone_count;    // the vertices from 1 to this are where a TNTP network's trips begin
    bool has_guards;        // what is typed was written by ox_text_add_name
    ox_label_set labels;    // with text: one for each vertex whose home is this rank
    ox_label_set mentioned; // those that the user has typed, on every rank
    ox_label_set
        first_listed; // of those, each that began a file of vertices, and may be its header
} ox_naming;

void ox_naming_free(ox_naming *naming);

// Reads a vertex that the user has typed. A label may be quoted as in CSV. A failure gives the
// cause alone.
ox_status ox_naming_parse(ox_naming *naming, ox_span text, ox_name *name);
// A number, or a label that was mentioned, for a message.
ox_excerpt ox_naming_show(const ox_naming *naming, ox_name name);

bool ox_is_home_of(const ox_comm *comm, ox_name key);

// Moves labels that ranks hold as they found them to their homes. Collective.
ox_status ox_naming_settle(ox_comm *comm, ox_naming *naming);

// Adds the labels of a batch's insertions. If one of those or of the others has the key of another
// label, it adds none, and every rank gets that message. Collective.
ox_status ox_naming_admit(ox_comm *comm, ox_naming *naming, const ox_label_set *inserted,
                          const ox_label_set *others, bool *collides);

// Replaces `found` by the labels of those among some records' first `ends` names that have one.
// Collective.
ox_status ox_naming_fetch(ox_comm *comm, const ox_naming *naming, ox_records records, uint32_t ends,
                          ox_label_set *found);

// Drops every label but those of the names that some rank lists, one in each record. Collective.
ox_status ox_naming_keep_only(ox_comm *comm, ox_naming *naming, ox_records names);

// The first and the last of all labels, in the order of their bytes. Collective.
ox_status ox_naming_range(ox_comm *comm, const ox_naming *naming, ox_excerpt range[2]);

// Collective.
ox_status ox_naming_write(const ox_naming *naming, ox_h5 *file);
// Reads all but the labels.
ox_status ox_naming_read_kind(const ox_h5_reader *reader, ox_naming *naming);
// Also reads share number `rank` of the labels.
ox_status ox_naming_read(const ox_h5_reader *reader, int rank, int ranks, ox_naming *naming);

#endif
