/* Hands a LAPACK call to its driver. */
#ifndef HOIST_OFFLOAD_LAPACK_DISPATCH_H
#define HOIST_OFFLOAD_LAPACK_DISPATCH_H

#include "base/cpu_blas.h"
#include "offload/lapack/trip.h"

/* Whether there is a driver for the call's job letters. */
bool driver_takes_form(const struct lapack_call *call);

/* Returns OFFLOADED unless a look at the operands on the host says that the call should stay. */
enum route driver_screen(const struct lapack_call *call, const struct cpu_blas *library);

/* Call it inside the back end's enter and leave, with its solver started. The trip that it
 * returns tells how it went; it has no memory to free. */
struct trip driver_run(struct link *link, const struct cpu_blas *library,
                       const struct lapack_call *call, struct matrix copy_of_a,
                       struct thread_pool pool);

#endif
