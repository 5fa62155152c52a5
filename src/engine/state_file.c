#include "engine/state_file.h"

static const char *const lines[] = {[OX_STATE_RUNNING] = "running\n",
                                    [OX_STATE_DONE] = "done\n",
                                    [OX_STATE_STOPPED] = "stopped\n",
                                    [OX_STATE_INTERRUPTED] = "interrupted\n",
                                    [OX_STATE_STUCK] = "stuck\n"};

ox_status ox_state_file_claim(ox_job *job, const char *path) {
    OX_TRY(ox_job_claim(job, path, OX_OUTPUT_TEXT));
    FILE *file = !ox_is_pipe(path) && job->comm->rank == 0 ? fopen(path, "r") : NULL;
    if (file == NULL)
        return OX_OK;
    char head[32] = "";
    bool is_state = fread(head, 1, sizeof head - 1, file) == 0;
    fclose(file);
    for (size_t i = 0; i < OX_COUNT_OF(lines); i++)
        is_state |= strcmp(head, lines[i]) == 0;
    return is_state
               ? OX_OK
               : OX_REFUSE("`state-file` %s holds other data; remove it, or choose another name",
                           path);
}

ox_status ox_state_file_write(const ox_job *job, const char *path, ox_state state) {
    if (path == NULL || job->comm->rank != 0)
        return OX_OK;
    ox_text_output output;
    const ox_status status = ox_text_output_open(&output, path);
    if (status == OX_OK)
        fputs(lines[state], output.file);
    return ox_text_output_finish(&output, status);
}
