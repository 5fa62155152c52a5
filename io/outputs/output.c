#include "io/outputs/output.h"

#include <errno.h>
#include <unistd.h>

ox_status ox_text_output_open(ox_text_output *output, const char *path) {
    *output = (ox_text_output){0};
    const bool is_standard = path == NULL || strcmp(path, "-") == 0;
    if (is_standard || ox_is_pipe(path)) {
        snprintf(output->temporary.path, PATH_MAX, "%s", is_standard ? "standard output" : path);
        output->file = is_standard ? stdout : fopen(path, "w");
        return output->file != NULL ? OX_OK
                                    : OX_REFUSE("cannot write %s: %s", path, strerror(errno));
    }
    OX_TRY(ox_temporary_open(&output->temporary, path));
    output->file = fdopen(dup(output->temporary.descriptor), "w");
    return output->file != NULL
               ? OX_OK
               : ox_temporary_finish(&output->temporary, true, ox_cannot_write(&output->temporary));
}

ox_status ox_text_output_finish(ox_text_output *output, ox_status status) {
    if (output->file == NULL)
        return status;
    bool failed = fflush(output->file) != 0 || ferror(output->file) != 0;
    if (output->file != stdout)
        failed |= fclose(output->file) != 0;
    output->file = NULL;
    if (failed && status == OX_OK)
        status = ox_cannot_write(&output->temporary);
    return ox_temporary_finish(&output->temporary, true, status);
}
