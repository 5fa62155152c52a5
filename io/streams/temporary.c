#include "io/streams/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// A link keeps pointing at the output, even before that exists. False if a path is too long.
static bool follow_links(const char *path, char found[PATH_MAX]) {
    enum { MOST_LINKS = 40 };
    char target[PATH_MAX];
    size_t length = strlen(path);
    if (length >= PATH_MAX)
        return false;
    memcpy(found, path, length + 1);
    ssize_t got;
    for (int links = 0; (got = readlink(found, target, sizeof target)) > 0; links++) {
        length = target[0] == '/' ? 0 : (size_t)(ox_base_name(found) - found);
        if (links == MOST_LINKS || length + (size_t)got >= PATH_MAX)
            return false;
        memcpy(found + length, target, (size_t)got);
        found[length + (size_t)got] = '\0';
    }
    return true;
}

ox_status ox_temporary_name(ox_temporary_file *temporary, const char *path) {
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (ox_is_pipe(path) || path[0] == '\0' || (exists && !S_ISREG(about.st_mode)))
        return OX_REFUSE("cannot write '%s': this output must be a regular file", path);
    if (!follow_links(path, temporary->path))
        return OX_REFUSE("the output's path is too long");
    snprintf(temporary->partial, sizeof temporary->partial, "%s.partial", temporary->path);
    snprintf(temporary->lock, sizeof temporary->lock, "%s.lock", temporary->path);
    return OX_OK;
}

ox_status ox_cannot_write(const ox_temporary_file *temporary) {
    return OX_FAIL("cannot write %s: %s", temporary->path, strerror(errno));
}

// The temporary file is always a new file. So where the file system has no locks, two jobs still
// never write into one, and the job whose temporary file has lost its name can tell.
static ox_status open_temporary(ox_temporary_file *temporary, const char *path, bool creates) {
    struct stat old;
    OX_TRY(ox_temporary_name(temporary, path));
    const bool replaces = creates && stat(temporary->path, &old) == 0;
    const mode_t mode = replaces ? (old.st_mode & 0777) | S_IRUSR | S_IWUSR : 0666;
    if (creates)
        unlink(temporary->partial);
    temporary->descriptor =
        open(temporary->partial, O_WRONLY | O_CLOEXEC | (creates ? O_CREAT | O_EXCL : 0), mode);
    temporary->is_open = temporary->descriptor >= 0;
    if (temporary->is_open && replaces)
        fchmod(temporary->descriptor, mode); // whatever the umask
    return temporary->is_open ? OX_OK : ox_cannot_write(temporary);
}

ox_status ox_temporary_open(ox_temporary_file *temporary, const char *path) {
    return open_temporary(temporary, path, true);
}

ox_status ox_temporary_open_shared(ox_temporary_file *temporary, ox_comm *comm, const char *path) {
    if (comm->rank == 0)
        OX_TRY(open_temporary(temporary, path, true));
    OX_TRY(ox_comm_alltoall(comm));
    return comm->rank == 0 ? OX_OK : open_temporary(temporary, path, false);
}

// A new name outlives a crash only once its folder is synced. Some file systems cannot do that.
static void sync_folder_of(const char *path) {
    char folder[PATH_MAX];
    ox_folder_of(path, folder);
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

void ox_temporary_remove(const ox_temporary_file *temporary) {
    if (ox_is_open_as(temporary->descriptor, temporary->partial))
        unlink(temporary->partial);
}

static ox_status put_in_place(const ox_temporary_file *temporary) {
    if (fsync(temporary->descriptor) != 0)
        return ox_cannot_write(temporary);
    if (!ox_is_open_as(temporary->descriptor, temporary->partial))
        return OX_FAIL("another job has begun to write %s, or its temporary file was removed",
                       temporary->path);
    if (rename(temporary->partial, temporary->path) != 0)
        return ox_cannot_write(temporary);
    sync_folder_of(temporary->path);
    return OX_OK;
}

ox_status ox_temporary_finish(ox_temporary_file *temporary, bool places, ox_status status) {
    if (!temporary->is_open)
        return status;
    if (places && status == OX_OK)
        status = put_in_place(temporary);
    if (places && status != OX_OK)
        ox_temporary_remove(temporary);
    close(temporary->descriptor);
    temporary->is_open = false;
    return status;
}
