// GraphML, streamed through expat. Its edges are the rows of a table, with a column for each key.
#ifndef OX_IO_FORMATS_GRAPHML_H
#define OX_IO_FORMATS_GRAPHML_H

#include "io/formats/layout.h"

// Adds this rank's share of the nodes, and an even share of the edges in the order of the file.
ox_status ox_read_graphml(const ox_comm *comm, const ox_layout *layout, ox_parsed *parsed);

#endif
