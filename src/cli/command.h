// The commands of `oxbow`, one in each command_*.c.
#ifndef OX_CLI_COMMAND_H
#define OX_CLI_COMMAND_H

#include "cli/options.h"
#include "mpi/comm.h"

typedef struct {
    const char *name;     // one word, or two
    const char *operands; // as the usage line shows them, with the options that are required
    const char *purpose;
    const char *examples;
    size_t least_operands, most_operands;
    const ox_option *tables[OX_OPTION_TABLES];
    bool on_first_rank; // the other ranks, if any, have nothing to do
    // The caller makes the ranks agree on the status, and prints the message.
    ox_status (*run)(ox_comm *comm, ox_options *options);
} ox_command;

extern const ox_command ox_run_command, ox_export_command, ox_path_command, ox_convert_command,
    ox_generate_graph_command, ox_generate_updates_command, ox_info_command, ox_doctor_command;

#endif
