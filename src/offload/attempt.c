#include "offload/attempt.h"

#include "offload/pipeline.h"
#include "offload/recover.h"

hoist_status attempt_run(struct attempt *attempt, struct link *link, const struct level3_call *call,
                         const struct tiling *tiling, struct thread_pool pool) {
    *attempt = (struct attempt){0};
    TRY(plan_make(call, tiling, &attempt->plan));
    TRY(link_grow_arena(link, attempt->plan.memory));
    struct region output = level3_operand(call, OPERAND_C);
    copiers_prefault(link->copiers, &output);
    hoist_status status = pipeline_run(link, &attempt->plan, pool);
    attempt->delivered = link->down.finished;
    attempt->traffic =
        (struct traffic){link->up.bytes_moved, .from_device = link->down.bytes_moved};
    return status;
}

bool attempt_finish(struct attempt *attempt, const struct level3_call *call,
                    const struct cpu_blas *blas) {
    bool begun = attempt->delivered.transfers > 0 || attempt->delivered.columns > 0;
    if (begun)
        recover(call, &attempt->plan, attempt->delivered, blas);
    plan_free(&attempt->plan);
    return begun;
}
