/* The processors that this process may use, and threads that keep out of the program's way. */
#ifndef HOIST_BASE_CORES_H
#define HOIST_BASE_CORES_H

#include <pthread.h>

#include "base/status.h"

/* Calls `run` on `count` threads at once, the caller among them, and returns when all have. This is
 * the signature of OpenBLAS's gotoblas_pthread; with a stride of 0 all get the same argument. */
typedef int (*pool_function)(int count, void (*run)(void *), void *argument, int stride);

/* Threads of someone else's that may be borrowed. */
struct thread_pool {
    pool_function run;
    int size; /* with the caller; 0 for no pool */
};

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
