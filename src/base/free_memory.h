// How much more host memory this process and its fellows on the host may take.
#ifndef OX_BASE_FREE_MEMORY_H
#define OX_BASE_FREE_MEMORY_H

#include <stddef.h>

// The least of what the system has available, and what the process's control groups and its limit
// on address space leave. Slurm and containers limit a job by control groups.
size_t ox_free_host_bytes(void);

// What control groups leave, by a file like /proc/self/cgroup and the folder that they are mounted
// in. SIZE_MAX if they set no limit.
size_t ox_free_cgroup_bytes(const char *memberships, const char *mount);

#endif
