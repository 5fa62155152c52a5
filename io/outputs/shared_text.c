#include "io/outputs/shared_text.h"

#include <unistd.h>

ox_status ox_shared_text_open(ox_shared_text *file, ox_comm *comm, const char *path) {
    *file = (ox_shared_text){.comm = comm};
    return ox_temporary_open_shared(&file->temporary, comm, path);
}

ox_status ox_shared_text_flush(ox_shared_text *file) {
    uint64_t offset;
    OX_TRY(file->text.status);
    OX_TRY(ox_comm_exscan(file->comm, file->text.length, &offset, &file->written));
    for (size_t done = 0; done < file->text.length;) {
        const ssize_t wrote = pwrite(file->temporary.descriptor, file->text.data + done,
                                     file->text.length - done, (off_t)(offset + done));
        if (wrote < 0)
            return ox_cannot_write(&file->temporary);
        done += (size_t)wrote;
    }
    file->text.length = 0;
    return OX_OK;
}

ox_status ox_shared_text_finish(ox_shared_text *file, ox_status status) {
    if (file->comm == NULL)
        return status;
    if (status == OX_OK && fsync(file->temporary.descriptor) != 0)
        status = ox_cannot_write(&file->temporary);
    status = ox_comm_agree(file->comm, status);
    ox_text_free(&file->text);
    status = ox_temporary_finish(&file->temporary, file->comm->rank == 0, status);
    return ox_comm_agree(file->comm, status);
}
