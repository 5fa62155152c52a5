// One text file that all ranks write, in rounds. Every function is collective.
#ifndef OX_IO_OUTPUTS_SHARED_TEXT_H
#define OX_IO_OUTPUTS_SHARED_TEXT_H

#include "io/outputs/output.h"
#include "mpi/comm.h"

typedef struct {
    ox_comm *comm; // NULL until it is opened
    ox_temporary_file temporary;
    ox_text text;     // this rank's part of the next round
    uint64_t written; // by all ranks
} ox_shared_text;

// Whatever this returns, call ox_shared_text_finish.
ox_status ox_shared_text_open(ox_shared_text *file, ox_comm *comm, const char *path);
// Writes each rank's text in turn, and empties it.
ox_status ox_shared_text_flush(ox_shared_text *file);
// Puts the file in place if every rank passes OX_OK, and removes it otherwise. It is safe on a
// zeroed file.
ox_status ox_shared_text_finish(ox_shared_text *file, ox_status status);

#endif
