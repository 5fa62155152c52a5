// The state file, which tells a job script in one word how a run stands. With a NULL path there is
// none.
#ifndef OX_ENGINE_STATE_FILE_H
#define OX_ENGINE_STATE_FILE_H

#include "engine/job.h"

typedef enum {
    OX_STATE_RUNNING,
    OX_STATE_DONE,
    OX_STATE_STOPPED,
    OX_STATE_INTERRUPTED,
    OX_STATE_STUCK,
} ox_state;

// Refuses a file that holds anything but a state. Collective.
ox_status ox_state_file_claim(ox_job *job, const char *path);
// The first rank writes it.
ox_status ox_state_file_write(const ox_job *job, const char *path, ox_state state);

#endif
