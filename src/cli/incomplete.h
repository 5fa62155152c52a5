// Telling the reader of results that their run stopped early.
#ifndef OX_CLI_INCOMPLETE_H
#define OX_CLI_INCOMPLETE_H

#include "io/hdf5/reader.h"

ox_status ox_warn_if_incomplete(const ox_h5_reader *reader);

#endif
