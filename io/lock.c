#include "io/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// A job that was just killed may take some seconds to go.
enum { TRIES = 50, PAUSE_MICROSECONDS = 100000 };

// A holder removes the file before it lets go, so a lock on a file without a name is worthless.
static bool try_to_lock(int descriptor) {
    struct stat about;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0)
        return errno != EWOULDBLOCK;
    return fstat(descriptor, &about) != 0 || about.st_nlink > 0;
}

ox_status ox_lock_take(ox_lock *lock, const char *path) {
    ox_draft draft;
    ox_lock wanted;
    OX_TRY(ox_draft_name(&draft, path));
    snprintf(wanted.path, sizeof wanted.path, "%s.lock", draft.path);
    for (int i = 0; i < TRIES; i++) {
        wanted.descriptor = open(wanted.path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (wanted.descriptor < 0)
            return OX_REFUSE("cannot write %s: %s", path, strerror(errno));
        if (try_to_lock(wanted.descriptor)) {
            *lock = wanted;
            return OX_OK;
        }
        close(wanted.descriptor);
        usleep(PAUSE_MICROSECONDS);
    }
    return OX_REFUSE("another job is writing %s; wait for it, or choose another name", path);
}

// A file with anything in it is not a lock's own.
void ox_lock_release(ox_lock *lock) {
    if (lock->path[0] == '\0')
        return;
    if (lseek(lock->descriptor, 0, SEEK_END) == 0)
        unlink(lock->path);
    close(lock->descriptor);
    lock->path[0] = '\0';
}
