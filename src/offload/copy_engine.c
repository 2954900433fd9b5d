#include "offload/caller.h"
#include "offload/engine.h"
#include "offload/start_up.h"

bool engine_copy(const struct options *options, const struct cpu_blas *blas,
                 const struct vector_copy *copy) {
    if (options->offload == OFFLOAD_NEVER || !is_worth_spreading(copy))
        return false;
    struct caller caller;
    caller_save(&caller);
    struct thread_pool pool = {cpu_blas_pool(blas).run,
                               cpu_blas_threads(blas, current_machine().cores)};
    if (pool.size > 1)
        spread_copy(copy, pool);
    caller_restore(&caller);
    return pool.size > 1;
}
