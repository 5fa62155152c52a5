// The locks are fcntl's, since those of flock hold within one node on some parallel file systems.
// They belong to the open file and not to the process, so that two jobs in one process exclude each
// other too.
#include "io/outputs/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// A job that was just killed may take some seconds to go.
enum { TRIES = 50, PAUSE_MICROSECONDS = 100000 };

// A holder removes the file before it lets go, so a lock on a file without that name is worthless.
static bool try_to_lock(int descriptor, const char *path) {
    struct flock whole = {.l_type = F_WRLCK};
    if (fcntl(descriptor, F_OFD_SETLK, &whole) != 0 &&
        (errno != EINVAL || fcntl(descriptor, F_SETLK, &whole) != 0))
        return errno != EAGAIN && errno != EACCES;
    return ox_is_open_as(descriptor, path);
}

// A file with anything in it is not a lock's own.
static bool is_empty(int descriptor) {
    return lseek(descriptor, 0, SEEK_END) == 0;
}

ox_status ox_lock_take(ox_lock *lock, const ox_temporary_file *temporary, const char *shown) {
    for (int i = 0; i < TRIES; i++) {
        lock->descriptor = open(temporary->lock, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (lock->descriptor < 0)
            return OX_REFUSE("cannot write %s: %s", shown, strerror(errno));
        if (try_to_lock(lock->descriptor, temporary->lock)) {
            if (is_empty(lock->descriptor)) // if this job is killed, the next may be another user's
                fchmod(lock->descriptor, 0666);
            return OX_OK;
        }
        close(lock->descriptor);
        usleep(PAUSE_MICROSECONDS);
    }
    return OX_REFUSE("another job is writing %s; wait for it, or choose another name", shown);
}

void ox_lock_release(const ox_lock *lock, const ox_temporary_file *temporary) {
    if (is_empty(lock->descriptor) && ox_is_open_as(lock->descriptor, temporary->lock))
        unlink(temporary->lock);
    close(lock->descriptor);
}
