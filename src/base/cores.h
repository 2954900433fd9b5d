/* The processors that this process may use, and threads that keep out of the program's way. */
#ifndef HOIST_BASE_CORES_H
#define HOIST_BASE_CORES_H

#include <pthread.h>

#include "base/status.h"

/* Within the affinity masks and the cgroup's quota. */
int usable_cores(void);

/* The tightest quota, in cores, on the groups listed in `membership`; INT_MAX if there is none. */
int cgroup_cores(const char *membership, const char *cgroup_root);

/* The thread takes no signals, and may run on any of the process's cores. */
hoist_status start_thread(pthread_t *thread, const char *name, void *(*run)(void *),
                          void *argument);

/* A hint inside a busy wait. */
static inline void spin_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

#endif
