/* The process's one device: started on demand, used by one thread at a time, and never torn down.
 */
#ifndef HOIST_OFFLOAD_LEASE_H
#define HOIST_OFFLOAD_LEASE_H

#include "base/cpu_blas.h"
#include "base/report.h"
#include "transfer/link.h"

/* Returns OFFLOADED while the device may be used; otherwise, why it never will be again. */
enum route lease_outlook(void);

/* The same for a call that needs the device's solver. */
enum route lease_solver_outlook(void);
bool lease_has_solver(void);

/* Null until the device has started. */
const struct device *lease_device(void);

/* Waits for the device, and starts it if need be. On OFFLOADED the caller holds it, entered. */
enum route lease_take(const struct options *options, int cores, struct link **link);

bool lease_is_held_here(void);

/* For the holder. Starts the solver if need be. */
hoist_status lease_start_solver(void);

/* The library's threads, if the holder may borrow them. */
struct thread_pool lease_pool(const struct cpu_blas *blas);

/* Says how the work went, and returns the route to report. */
enum route lease_return(enum routine routine, hoist_status status);

void lease_after_fork(void);

#endif
