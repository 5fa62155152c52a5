#include "base/free_memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/ids.h"

// The number after `key` at the start of one of a file's lines, or `otherwise`.
static size_t read_number(const char *folder, const char *name, const char *key, size_t otherwise) {
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "r");
    if (file == NULL)
        return otherwise;
    while (fgets(text, sizeof text, file) != NULL) {
        if (strncmp(text, key, strlen(key)) != 0)
            continue;
        char *end;
        const size_t number = strtoull(text + strlen(key), &end, 10);
        otherwise = end > text + strlen(key) ? number : otherwise;
        break;
    }
    fclose(file);
    return otherwise;
}

static size_t left_of(size_t limit, size_t used) {
    return limit == SIZE_MAX ? limit : limit - OX_MIN(used, limit);
}

// Any group up to the root may have a limit. Cached files give way, so they do not count as used.
static size_t free_in_groups(char *group, size_t root_length, bool is_version_2) {
    size_t least = SIZE_MAX;
    for (;;) {
        const size_t limit =
            read_number(group, is_version_2 ? "memory.max" : "memory.limit_in_bytes", "", SIZE_MAX);
        const size_t used =
            read_number(group, "memory.stat", is_version_2 ? "anon " : "total_rss ", 0);
        least = OX_MIN(least, left_of(limit, used));
        char *slash = strrchr(group + root_length, '/');
        if (slash == NULL)
            return least;
        *slash = '\0';
    }
}

// Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
size_t ox_free_cgroup_bytes(const char *memberships, const char *mount) {
    size_t least = SIZE_MAX;
    FILE *file = fopen(memberships, "r");
    if (file == NULL)
        return least;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        const bool is_version_2 = strncmp(line, "0::", 3) == 0;
        const char *path = strchr(line, '/');
        if (path == NULL || (!is_version_2 && strstr(line, ":memory:") == NULL))
            continue;
        char group[PATH_MAX];
        snprintf(group, sizeof group, "%.1000s%s%s", mount, is_version_2 ? "" : "/memory", path);
        const size_t left = free_in_groups(group, strlen(group) - strlen(path), is_version_2);
        least = OX_MIN(least, left);
    }
    fclose(file);
    return least;
}

size_t ox_free_host_bytes(void) {
    size_t least = read_number("/proc", "meminfo", "MemAvailable:", 0) << 10;
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY)
        least = OX_MIN(least, left_of(address_space.rlim_cur,
                                      read_number("/proc/self", "status", "VmSize:", 0) << 10));
    const size_t in_groups = ox_free_cgroup_bytes("/proc/self/cgroup", "/sys/fs/cgroup");
    return OX_MIN(least, in_groups);
}
