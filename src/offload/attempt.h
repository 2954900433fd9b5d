/* One call's trip through a device. */
#ifndef HOIST_OFFLOAD_ATTEMPT_H
#define HOIST_OFFLOAD_ATTEMPT_H

#include "base/cpu_blas.h"
#include "base/report.h"
#include "offload/plan.h"
#include "transfer/link.h"

struct attempt {
    struct plan plan;
    struct progress delivered;
    struct traffic traffic;
};

/* Runs the call on the device. Call it inside the back end's enter and leave. */
hoist_status attempt_run(struct attempt *attempt, struct link *link, const struct level3_call *call,
                         const struct tiling *tiling, struct thread_pool pool);

/* Has the CPU complete a call that the device had begun to write; this needs no device. Returns
 * false if the call's output is untouched, so that the whole of it is still to do. */
bool attempt_finish(struct attempt *attempt, const struct level3_call *call,
                    const struct cpu_blas *blas);

#endif
